"""Makes a new store, or brings one that an earlier release wrote up to today's format."""

from collections.abc import Callable

from sqlalchemy import Connection, Table, literal, text
from sqlalchemy.sql.schema import ScalarElementColumnDefault

from feedhunt.errors import StoreError
from feedhunt.store import meta, site_tables, tables, web_tables  # noqa: F401 - each adds to the schema


def _to_format_2(connection: Connection) -> None:
    for statement in (
        "ALTER TABLE passes RENAME TO tokens",
        "ALTER TABLE sites RENAME COLUMN lap TO crawl_number",
        "ALTER TABLE site_entries RENAME COLUMN lap TO crawl_number",
        "ALTER TABLE site_entries RENAME COLUMN place TO position",
        "ALTER TABLE site_entries RENAME COLUMN fate TO status",
    ):
        connection.exec_driver_sql(statement)
    _add_columns(connection, tables.samples, "trust", "doubt", "vectors")
    _add_columns(connection, tables.fingerprints, "seen")
    _add_columns(connection, tables.hosts, "updated_at", "spacing", "pause", "refused_at", "refusals")
    _add_columns(connection, tables.posts, "edited")
    _add_columns(connection, tables.changes, "consumer")
    connection.exec_driver_sql("CREATE INDEX changes_consumer ON changes (consumer, id)")
    _create_missing_tables(connection)


def _add_columns(connection: Connection, table: Table, *names: str) -> None:
    """Add columns as `tables.py` defines them. Rows that exist take the default."""
    dialect = connection.dialect
    for column in (table.c[name] for name in names):
        definition = f"{column.name} {column.type.compile(dialect)}"
        if isinstance(column.default, ScalarElementColumnDefault):
            value = literal(column.default.arg, column.type)
            definition += f" NOT NULL DEFAULT {value.compile(dialect=dialect, compile_kwargs={'literal_binds': True})}"
        connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


# Step n turns format n into format n + 1. Steps are only ever appended.
STEPS: list[Callable[[Connection], None]] = [_to_format_2]
FORMAT = len(STEPS) + 1


def stored_format(connection: Connection) -> int | None:
    if not connection.dialect.has_table(connection, tables.meta.name):
        return None
    return int(meta.read(connection, "format"))


def bring_up_to_date(connection: Connection) -> None:
    found = stored_format(connection)
    if found is None:
        _create_missing_tables(connection)
    elif found > FORMAT:
        raise StoreError(f"this data is in format {found}, from a later feedhunt; this one reads up to {FORMAT}")
    else:
        for step in STEPS[found - 1 :]:
            step(connection)
    mark(connection)


def mark(connection: Connection) -> None:
    meta.write(connection, "format", str(FORMAT))


def _create_missing_tables(connection: Connection) -> None:
    for table in tables.metadata.tables.values():
        for index in table.indexes:
            if "where" in index.info:
                index.dialect_options[connection.dialect.name]["where"] = text(index.info["where"])
    tables.metadata.create_all(connection)
