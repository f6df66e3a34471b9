"""The blogs that visitors have suggested."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select, update

from feedhunt.store.records import digest_of
from feedhunt.store.sql import insert_new
from feedhunt.store.subject_tables import suggestions
from feedhunt.urls import site_key


class Suggestion(NamedTuple):
    id: int
    url: str
    note: str
    made_at: int


_OPEN = select(*(suggestions.c[name] for name in Suggestion._fields)).where(suggestions.c.is_open)
_add = insert_new(suggestions)


def add(connection: Connection, url: str, note: str, now: float) -> None:
    """A blog that has been suggested before, whatever became of that, is not taken again."""
    row = {"site": _hash(url), "url": url, "note": note, "made_at": int(now), "is_open": True}
    connection.execute(_add(connection), row)


def waiting(connection: Connection) -> list[Suggestion]:
    return [Suggestion(*row) for row in connection.execute(_OPEN.order_by(suggestions.c.id))]


def count_waiting(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(suggestions.c.is_open)) or 0


def find(connection: Connection, url: str) -> Suggestion | None:
    row = connection.execute(_OPEN.where(suggestions.c.site == _hash(url))).first()
    return Suggestion(*row) if row else None


def close(connection: Connection, key: int) -> None:
    connection.execute(update(suggestions).where(suggestions.c.id == key).values(is_open=False, url="", note=""))


def _hash(url: str) -> int:
    return digest_of(site_key(url).encode())
