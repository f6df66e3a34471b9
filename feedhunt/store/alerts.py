"""Saved searches, and the queue of matches that their webhooks have yet to accept."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from feedhunt.store import arrivals
from feedhunt.store.sql import insert_new
from feedhunt.store.web_tables import deliveries, saved_searches

AnyRow: TypeAlias = Row[*tuple[Any, ...]]

_SEARCH, _DELIVERY = saved_searches.c, deliveries.c
_WAITING = select(func.count()).where(_DELIVERY.search_id == _SEARCH.id)
_queue = insert_new(deliveries)


def find(connection: Connection, search: Mapping[str, Any]) -> int | None:
    key: int | None = connection.scalar(select(_SEARCH.id).filter_by(**search))
    return key


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count(_SEARCH.id))) or 0


def add(connection: Connection, search: Mapping[str, Any], now: float) -> int:
    row = {**search, "saved_at": now, "last_arrival": arrivals.latest(connection)}
    return int(connection.execute(insert(saved_searches).returning(_SEARCH.id), row).scalar_one())


def listing(connection: Connection) -> Sequence[AnyRow]:
    """Each search, with how many matches are `waiting` and when the first is `due`."""
    due = _WAITING.with_only_columns(func.min(_DELIVERY.due)).label("due")
    return connection.execute(select(saved_searches, _WAITING.label("waiting"), due).order_by(_SEARCH.id)).all()


def remove(connection: Connection, key: int) -> None:
    connection.execute(delete(saved_searches).where(_SEARCH.id == key))
    connection.execute(delete(deliveries).where(_DELIVERY.search_id == key))


def make_all_due(connection: Connection) -> None:
    _change(connection, _SEARCH.failures > 0, next_call=0)
    connection.execute(update(deliveries).where(_DELIVERY.attempts > 0).values(due=0))


def behind(connection: Connection, most_queued: int) -> Sequence[AnyRow]:
    """The searches that have arrivals to look through, and room in their queues."""
    which = _SEARCH.last_arrival < arrivals.latest(connection), _WAITING.scalar_subquery() < most_queued
    return connection.execute(select(saved_searches).where(*which)).all()


def advance(connection: Connection, search: AnyRow, arrival: int, matches: Sequence[Mapping[str, Any]]) -> None:
    """Queue a search's matches up to an arrival, unless another worker just has."""
    unmoved = (_SEARCH.id == search.id) & (_SEARCH.last_arrival == search.last_arrival)
    if _change(connection, unmoved, last_arrival=arrival) and matches:
        connection.execute(_queue(connection), matches)


def with_matches_due(connection: Connection, now: float) -> Sequence[int]:
    has_due = select(_DELIVERY.id).where(_DELIVERY.search_id == _SEARCH.id, _DELIVERY.due <= now).exists()
    due = select(_SEARCH.id).where(_SEARCH.next_call <= now, has_due).order_by(_SEARCH.failures)
    return connection.scalars(due).all()


def lease(connection: Connection, key: int, now: float, until: float) -> AnyRow | None:
    """Take a search's webhook for a while. Returns its oldest match that is due, with `webhook` and `failures`."""
    oldest = (
        select(deliveries, _SEARCH.webhook, _SEARCH.failures)
        .join(saved_searches, _SEARCH.id == _DELIVERY.search_id)
        .where(_DELIVERY.search_id == key, _DELIVERY.due <= now)
        .order_by(_DELIVERY.due, _DELIVERY.post_id)
        .limit(1)
    )
    if not _change(connection, (_SEARCH.id == key) & (_SEARCH.next_call <= now), next_call=until):
        return None
    if not (delivery := connection.execute(oldest).first()):
        _change(connection, _SEARCH.id == key, next_call=0)
    return delivery


def record_sent(connection: Connection, delivery: AnyRow, now: float) -> None:
    connection.execute(delete(deliveries).where(_DELIVERY.id == delivery.id))
    done = {"sent": _SEARCH.sent + 1, "delivered_at": now}
    _change(connection, _SEARCH.id == delivery.search_id, next_call=0, failures=0, error="", **done)


def record_failure(connection: Connection, delivery: AnyRow, error: str, due: float, next_call: float) -> None:
    """The match is tried again at `due`, and its webhook is left alone until `next_call`."""
    again = update(deliveries).where(_DELIVERY.id == delivery.id)
    connection.execute(again.values(attempts=delivery.attempts + 1, due=due))
    _change(
        connection, _SEARCH.id == delivery.search_id, next_call=next_call, failures=delivery.failures + 1, error=error
    )


def _change(connection: Connection, which: ColumnElement[bool], **values: Any) -> bool:
    return bool(connection.execute(update(saved_searches).where(which).values(values)).rowcount)
