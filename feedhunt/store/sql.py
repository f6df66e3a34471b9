"""Small aids for writing each query once for every database."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, GenerativeSelect, Table, text
from xxhash import xxh3_64_intdigest

Item = TypeVar("Item")
Query = TypeVar("Query", bound=GenerativeSelect)
CHUNK = 900
CONCURRENT = "concurrent"
"""Set in a connection's `info` while others may write during its transaction."""

_LOCK_NAMES = text("SELECT pg_advisory_xact_lock(key) FROM unnest(CAST(:keys AS bigint[])) AS key")


def chunked(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    """Databases limit the values that one statement may bind."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def is_concurrent(connection: Connection) -> bool:
    return bool(connection.info.get(CONCURRENT))


def for_change(query: Query) -> Callable[[Connection], Query]:
    """Declares a query whose rows, if it is run in a transaction, nobody else can change until that ends."""
    locking = query.with_for_update()
    return lambda connection: locking if is_concurrent(connection) else query


def lock_names(connection: Connection, names: Iterable[str]) -> None:
    """Wait for other transactions that have named any of these. It guards rows that do not exist yet."""
    if is_concurrent(connection):
        connection.execute(_LOCK_NAMES, {"keys": sorted({xxh3_64_intdigest(name.encode()) >> 1 for name in names})})


def is_id(name: str) -> bool:
    """Whether typed text is a number that a key column can hold."""
    return name.isascii() and name.isdigit() and len(name) < 19


def upsert(table: Table) -> Callable[[Callable[[Any], Any]], Callable[[Connection], Executable]]:
    """Declares an INSERT .. ON CONFLICT, which each dialect builds alike from an `insert` of its own."""

    def declare(build: Callable[[Any], Any]) -> Callable[[Connection], Executable]:
        @cache
        def for_dialect(name: str) -> Executable:
            statement: Executable = build(import_module(f"sqlalchemy.dialects.{name}").insert(table))
            return statement

        return wraps(build)(lambda connection: for_dialect(connection.dialect.name))

    return declare


def insert_new(table: Table) -> Callable[[Connection], Executable]:
    """An insert that passes over the rows that exist."""
    return upsert(table)(lambda insert: insert.on_conflict_do_nothing())


def insert_or_set(table: Table, *columns: str) -> Callable[[Connection], Executable]:
    """An insert that, where the row exists, sets these columns."""
    return upsert(table)(
        lambda insert: insert.on_conflict_do_update(
            index_elements=list(table.primary_key), set_={name: insert.excluded[name] for name in columns}
        )
    )
