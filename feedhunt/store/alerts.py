"""Saved searches, and the queue of matches that their destinations have yet to accept."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from feedhunt.store import arrivals
from feedhunt.store.feeds import is_shown
from feedhunt.store.posts import IS_SEARCHABLE
from feedhunt.store.sql import insert_new
from feedhunt.store.tables import feeds, posts
from feedhunt.store.web_tables import deliveries, saved_searches

AnyRow: TypeAlias = Row[*tuple[Any, ...]]

_SEARCH, _DELIVERY = saved_searches.c, deliveries.c
_WAITING = select(func.count()).where(_DELIVERY.search_id == _SEARCH.id)
_HEALTHY = {"error": "", "refused": False, "failing_since": None}
_queue = insert_new(deliveries)


def find(connection: Connection, search: Mapping[str, Any]) -> int | None:
    key: int | None = connection.scalar(select(_SEARCH.id).filter_by(**search))
    return key


def get(connection: Connection, key: int) -> AnyRow | None:
    return connection.execute(select(saved_searches).where(_SEARCH.id == key)).first()


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count(_SEARCH.id))) or 0


def add(connection: Connection, search: Mapping[str, Any], now: float) -> int:
    row = {**search, "saved_at": now, "last_arrival": arrivals.latest(connection)}
    return int(connection.execute(insert(saved_searches).returning(_SEARCH.id), row).scalar_one())


def change(connection: Connection, key: int, **values: Any) -> None:
    _change(connection, _SEARCH.id == key, **values)


def redirect(connection: Connection, key: int, address: str, service: str) -> None:
    """Give a search another destination, which gets what is waiting."""
    change(connection, key, webhook=address, service=service, next_call=0, retry_at=0, failures=0, **_HEALTHY)
    tried = (_DELIVERY.search_id == key) & (_DELIVERY.attempts > 0)
    connection.execute(update(deliveries).where(tried).values(attempts=0, due=0))


def listing(connection: Connection) -> Sequence[AnyRow]:
    """Each search, with how many matches are `waiting` and when the first that no digest holds is `due`."""
    due = _WAITING.with_only_columns(func.min(_DELIVERY.due)).where(~_DELIVERY.held).label("due")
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
    """Queue a search's matches up to an arrival, unless another worker just has or the search has been edited."""
    unmoved = (_SEARCH.id == search.id) & (_SEARCH.last_arrival == search.last_arrival)
    if _change(connection, unmoved & (_SEARCH.digest == search.digest), last_arrival=arrival) and matches:
        connection.execute(_queue(connection), matches)


def with_digest_due(connection: Connection, now: float) -> Sequence[AnyRow]:
    return connection.execute(select(saved_searches).where(_SEARCH.next_digest <= now)).all()


def release(connection: Connection, key: int, next_digest: float | None) -> None:
    """Let the matches go that were held for a digest."""
    change(connection, key, next_digest=next_digest)
    connection.execute(update(deliveries).where(_DELIVERY.search_id == key, _DELIVERY.held).values(held=False))


def with_matches_due(connection: Connection, now: float) -> Sequence[int]:
    has_due = select(_DELIVERY.id).where(_DELIVERY.search_id == _SEARCH.id, _is_due(now)).exists()
    return connection.scalars(select(_SEARCH.id).where(_is_free(now), has_due).order_by(_SEARCH.failures)).all()


def lease(connection: Connection, key: int, now: float, until: float) -> AnyRow | None:
    """Take a search's destination for a while. Returns the search."""
    return get(connection, key) if _change(connection, (_SEARCH.id == key) & _is_free(now), next_call=until) else None


def drop_withdrawn(connection: Connection, key: int, *, public: bool) -> None:
    """Drop the matches that a search no longer shows; with `public`, to visitors."""
    shown = (
        select(posts.c.id)
        .join(feeds, feeds.c.id == posts.c.feed_id)
        .where(posts.c.id == _DELIVERY.post_id, IS_SEARCHABLE, is_shown(public))
    )
    connection.execute(delete(deliveries).where(_DELIVERY.search_id == key, ~shown.exists()))


def due(connection: Connection, key: int, now: float, most: int) -> list[AnyRow]:
    """The oldest matches that are due and may go together: new ones, or those that were put off together."""
    query = select(deliveries).where(_DELIVERY.search_id == key, _is_due(now))
    rows = connection.execute(query.order_by(_DELIVERY.due, _DELIVERY.post_id).limit(most)).all()
    return [row for row in rows if (row.due == rows[0].due if rows[0].attempts else not row.attempts)]


def record_sent(connection: Connection, search: AnyRow, matches: Sequence[AnyRow], now: float, refusal: str) -> None:
    """`refusal` is that of some among several recipients. An error stays for as long as a match that met it."""
    connection.execute(delete(deliveries).where(_DELIVERY.id.in_([match.id for match in matches])))
    values: dict[str, Any] = {"sent": _SEARCH.sent + len(matches), "delivered_at": now, "next_call": 0, "failures": 0}
    has_failed = select(_DELIVERY.id).where(_DELIVERY.search_id == search.id, _DELIVERY.attempts > 0).limit(1)
    if refusal:
        values |= {"error": refusal, "refused": True, "failing_since": search.failing_since or now}
    elif not (search.error and connection.scalar(has_failed)):
        values |= _HEALTHY
    change(connection, search.id, **values)


def put_off(connection: Connection, matches: Sequence[AnyRow], until: float) -> None:
    again = update(deliveries).where(_DELIVERY.id.in_([match.id for match in matches]))
    connection.execute(again.values(attempts=_DELIVERY.attempts + 1, due=until))


def stay_away(connection: Connection, address: str, until: float) -> None:
    """Note a Retry-After, which binds every search that shares the destination."""
    _change(connection, _SEARCH.webhook == address, retry_at=until)


def asked_to_wait_until(connection: Connection, address: str) -> float:
    return connection.scalar(select(func.max(_SEARCH.retry_at)).where(_SEARCH.webhook == address)) or 0


def record_failure(connection: Connection, search: AnyRow, error: str, refused: bool, now: float, until: float) -> None:
    """The destination is left alone `until` a time, unless it has been replaced meanwhile."""
    state = {"error": error, "refused": refused, "failing_since": search.failing_since or now}
    same = (_SEARCH.id == search.id) & (_SEARCH.webhook == search.webhook)
    _change(connection, same, next_call=until, failures=search.failures + 1, **state)


def _is_due(now: float) -> ColumnElement[bool]:
    return (_DELIVERY.due <= now) & ~_DELIVERY.held


def _is_free(now: float) -> ColumnElement[bool]:
    return (_SEARCH.next_call <= now) & (_SEARCH.retry_at <= now)


def _change(connection: Connection, which: ColumnElement[bool], **values: Any) -> bool:
    return bool(connection.execute(update(saved_searches).where(which).values(values)).rowcount)
