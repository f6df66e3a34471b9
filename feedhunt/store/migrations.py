"""Makes a new store, or brings one that an earlier release wrote up to today's format."""

import logging
from collections.abc import Callable

from sqlalchemy import Connection, text

from feedhunt.errors import StoreError
from feedhunt.store import (  # noqa: F401 - each adds to the schema
    batches,
    link_tables,
    meta,
    site_tables,
    subject_tables,
    tables,
    vector_tables,
    web_tables,
)

log = logging.getLogger(__name__)


def _to_format_2(connection: Connection) -> None:
    from feedhunt.store import format_2

    _create_missing_tables(connection)
    format_2.upgrade(connection)


# Step n turns format n into format n + 1. Steps are only ever appended.
STEPS: list[Callable[[Connection], None]] = [_to_format_2]
FORMAT = len(STEPS) + 1


def stored_format(connection: Connection) -> int | None:
    if not connection.dialect.has_table(connection, tables.meta.name):
        return None
    return int(meta.read(connection, "format"))


def is_old(connection: Connection) -> bool:
    """Whether an earlier release wrote the store."""
    return (stored_format(connection) or FORMAT) < FORMAT


def bring_up_to_date(connection: Connection) -> None:
    found = stored_format(connection)
    if found is None:
        _create_missing_tables(connection)
    elif found > FORMAT:
        raise StoreError(f"this data is in format {found}, from a later feedhunt; this one reads up to {FORMAT}")
    else:
        for number, step in enumerate(STEPS[found - 1 :], found):
            log.warning("upgrading the store from format %d; earlier releases cannot open it afterwards", number)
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
