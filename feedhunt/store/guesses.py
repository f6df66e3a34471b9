"""Guessed feed addresses that turned out wrong, so that no site is asked for one twice."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from feedhunt.store.records import task_id
from feedhunt.store.sql import insert_new
from feedhunt.store.tables import guesses

_MISSED = select(guesses.c.id).where(guesses.c.id == bindparam("key"))
_remember = insert_new(guesses)


def was_missed(connection: Connection, url: str) -> bool:
    return connection.scalar(_MISSED, {"key": task_id(url)}) is not None


def remember(connection: Connection, urls: Iterable[str], now: float) -> None:
    if rows := [{"id": task_id(url), "missed_at": now} for url in urls]:
        connection.execute(_remember(connection), rows)
