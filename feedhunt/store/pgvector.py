"""Finding near vectors in PostgreSQL, by pgvector's HNSW index over their signs."""

from collections.abc import Collection

from sqlalchemy import Connection, text

from feedhunt.store.vectors import StoredModel

OLDEST_VERSION = (0, 8)  # the first whose scans go on until a filter has let enough rows through
_VERSIONS = text("""
    SELECT coalesce(installed_version, default_version), installed_version IS NOT NULL,
           (SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
    FROM pg_available_extensions WHERE name = 'vector'
""")
_SCAN_OPTIONS = "SET hnsw.ef_search = 1000; SET hnsw.iterative_scan = relaxed_order; SET hnsw.scan_mem_multiplier = 8"


def problem(connection: Connection) -> str:
    """Why this server cannot search vectors. Empty if it can."""
    if not (row := connection.execute(_VERSIONS).first()):
        return "PostgreSQL lacks the pgvector extension; install pgvector 0.8 or later on the server"
    version, is_installed, may_install = row
    if tuple(map(int, version.split(".")[:2])) < OLDEST_VERSION:
        return f"PostgreSQL has pgvector {version}; upgrade it to 0.8 or later"
    if not (is_installed or may_install):
        return "pgvector is not enabled in this database; as a superuser, run CREATE EXTENSION vector"
    return ""


def has_index(connection: Connection, model: StoredModel) -> bool:
    return connection.scalar(text("SELECT to_regclass(:name)"), {"name": _index_name(model)}) is not None


def create_index(connection: Connection, model: StoredModel) -> None:
    """Models of one size share an index."""
    connection.exec_driver_sql(f"""
        CREATE EXTENSION IF NOT EXISTS vector;
        SET LOCAL maintenance_work_mem = '512MB';
        CREATE INDEX IF NOT EXISTS {_index_name(model)} ON vectors USING hnsw (({_signs(model)}) bit_hamming_ops)
        WHERE octet_length(code) = {model.dimensions}
    """)


def nearest(
    connection: Connection, model: StoredModel, bits: str, most: int, hidden: Collection[int], among: list[int] | None
) -> list[int]:
    """The posts whose signs differ least from a string of 0 and 1."""
    conditions = [f"octet_length(code) = {model.dimensions}", f"model_id = {model.id}"]
    if hidden:
        conditions.append("(SELECT feed_id FROM posts WHERE id = post_id) <> ALL(CAST(:hidden AS bigint[]))")
    if among is not None:
        conditions.append("post_id = ANY(CAST(:among AS bigint[]))")
    query = text(f"""
        SELECT post_id FROM vectors WHERE {" AND ".join(conditions)}
        ORDER BY {_signs(model)} <~> CAST(:bits AS bit({model.dimensions})) LIMIT {most:d}
    """)
    connection.exec_driver_sql(_SCAN_OPTIONS)
    return list(connection.scalars(query, {"bits": bits, "hidden": list(hidden), "among": among}))


def _index_name(model: StoredModel) -> str:
    return f"vectors_signs_{model.dimensions:d}"


def _signs(model: StoredModel) -> str:
    return f"CAST('x' || encode(substring(code FOR {model.dimensions // 8}), 'hex') AS bit({model.dimensions}))"
