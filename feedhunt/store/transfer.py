"""Copying one store's rows into another, of either kind."""

import json
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from sqlalchemy import Connection, Select, Table, delete, func, insert, select, tuple_

from feedhunt.store import meta, migrations, tables
from feedhunt.store.database import Store

PROGRESS = "migration"
"""A fact that exists only while a copy is unfinished."""
MIGRATED = "migrated from"
BATCH = 2000
BATCH_BYTES = 32_000_000  # of posts' text

_TABLES = [table for _, table in sorted(tables.metadata.tables.items()) if table is not tables.crawlers]
# These describe one installation's index and servers, and not its data.
_LOCAL_FACTS = (meta.INDEX_STAMP, meta.INDEX_HOME, PROGRESS, MIGRATED, "format")

Rows = list[dict[str, Any]]


def count_rows(connection: Connection) -> int:
    return sum(connection.scalar(select(func.count()).select_from(table)) or 0 for table in _TABLES)


def holds_data(connection: Connection) -> bool:
    """Whether anyone has given the store anything to keep."""
    kept = ("sources", "tasks", "feeds", "rules", "saved_searches")
    return any(connection.execute(select(tables.metadata.tables[name]).limit(1)).first() for name in kept)


def empty(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"TRUNCATE {', '.join(tables.metadata.tables)} RESTART IDENTITY")
    else:
        for table in tables.metadata.tables.values():
            connection.execute(delete(table))


def replace_all(origin: Store, source: Connection, target: Store) -> None:
    """In one transaction, so that the target has either its old rows or all the new."""
    with target.write() as connection:
        empty(connection)
        migrations.mark(connection)
        for table in _TABLES:
            for rows in _batches(source, table, None):
                connection.execute(insert(table), rows)
        target.set_last_ids(connection, origin.last_ids(source))


def copy_in_steps(origin: Store, target: Store, version: str, on_progress: Callable[[int], None]) -> None:
    """Each batch commits with a note of where it ends, from which a copy of the same `version` goes on."""
    with target.write() as connection:
        noted, table_name, after, done = json.loads(meta.read(connection, PROGRESS) or '["", "", null, 0]')
        if noted != version:
            table_name, after, done = "", None, 0
            empty(connection)
            migrations.mark(connection)
            meta.write(connection, PROGRESS, json.dumps([version, table_name, after, done]))
    on_progress(done)
    with origin.read() as source:
        for table in (table for table in _TABLES if table.name >= table_name):
            for rows in _batches(source, table, after if table.name == table_name else None):
                done += len(rows)
                with target.write() as connection:
                    connection.execute(insert(table), rows)
                    meta.write(connection, PROGRESS, json.dumps([version, table.name, _key(table, rows), done]))
                on_progress(len(rows))
        with target.write() as connection:
            target.set_last_ids(connection, origin.last_ids(source))


def finish(connection: Connection, version: str) -> None:
    meta.write(connection, MIGRATED, version)
    meta.remove(connection, PROGRESS)


def _batches(source: Connection, table: Table, after: list[Any] | None) -> Iterator[Rows]:
    query = select(table).order_by(*table.primary_key).limit(BATCH)
    if table is tables.meta:
        query = query.where(table.c.name.not_in(_LOCAL_FACTS))
    key = tuple_(*table.primary_key)
    while rows := _read(source, table, query.where(key > tuple(after)) if after else query):
        yield rows
        after = _key(table, rows)


def _read(source: Connection, table: Table, query: Select[*tuple[Any, ...]]) -> Rows:
    if table is tables.posts:
        sizes = list(accumulate(source.scalars(query.with_only_columns(table.c.size))))
        query = query.limit(max(1, bisect(sizes, BATCH_BYTES)))
    return list(map(dict, source.execute(query).mappings()))


def _key(table: Table, rows: Rows) -> list[Any]:
    return [rows[-1][column.name] for column in table.primary_key]
