"""Which crawling processes are alive."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, select

from feedhunt.store.sql import insert_or_set
from feedhunt.store.tables import crawlers

SILENT_FOR = 45.0

_beat = insert_or_set(crawlers, "seen_at", "paused_by")


def beat(connection: Connection, name: str, now: float, *, is_service: bool, paused_by: str) -> None:
    row = {"name": name, "is_service": is_service, "started_at": now, "seen_at": now, "paused_by": paused_by}
    connection.execute(_beat(connection), row)


def leave(connection: Connection, name: str, now: float) -> None:
    connection.execute(delete(crawlers).where((crawlers.c.name == name) | (crawlers.c.seen_at < now - SILENT_FOR)))


def clear(connection: Connection) -> None:
    connection.execute(delete(crawlers))


def alive(connection: Connection, now: float) -> Sequence[Row[*tuple[Any, ...]]]:
    query = select(crawlers).where(crawlers.c.seen_at >= now - SILENT_FOR).order_by(crawlers.c.started_at.desc())
    return connection.execute(query).all()
