"""Takes new matches to their webhooks, at least once each.

Queueing a match and moving its search's place among the arrivals are one transaction, and a match leaves the queue
only when its webhook has accepted it. So a crash may repeat a delivery, with the same id, but never loses one.
"""

import logging
import time
import uuid
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, delete, func, select, update

from feedhunt.errors import FeedhuntError, FetchError
from feedhunt.fetch import calls
from feedhunt.plain import json_line
from feedhunt.search.results import Hit
from feedhunt.store import arrivals
from feedhunt.store.database import LockMode
from feedhunt.store.sql import insert_new
from feedhunt.store.web_tables import deliveries, saved_searches
from feedhunt.times import HOUR, MINUTE
from feedhunt.urls import endpoint_of

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt

log = logging.getLogger(__name__)

FIRST_RETRY = 2.0
LONGEST_PAUSE = 5 * MINUTE  # for a webhook that keeps failing
LONGEST_RETRY = HOUR  # for one match that it keeps refusing
REFUSALS = (400, 409, 413, 422)  # the statuses that blame the match, not the webhook
LEASE_SECONDS = (calls.MOST_REDIRECTS + 1) * calls.CALL_SECONDS
TURN_SECONDS = 2.0
# Past this, further matches wait among the arrivals, where they take no room.
MOST_QUEUED = 10_000

_SEARCH, _DELIVERY = saved_searches.c, deliveries.c
_queue = insert_new(deliveries)


class Delivery:
    def __init__(self, app: "Feedhunt") -> None:
        self._app, self._store = app, app.store

    def work(self) -> int:
        """Goes on until nothing is due. Returns how many matches were accepted."""
        total = 0
        while True:
            has_moved = self._queue_matches()
            sent = sum(map(self._take_turn, self._searches_due()))
            total += sent
            if not (has_moved or sent):
                return total

    def _queue_matches(self) -> bool:
        queued = select(func.count()).where(_DELIVERY.search_id == _SEARCH.id).scalar_subquery()
        with self._store.read() as connection:
            is_behind = _SEARCH.last_arrival < arrivals.latest(connection)
            searches = connection.execute(select(saved_searches).where(is_behind, queued < MOST_QUEUED)).all()
        for search in searches:
            answer, last = self._app.alerts.matches_after(
                search.last_arrival, search.saved_at, search.query, search.any_word, search.blog
            )
            unmoved = (_SEARCH.id == search.id) & (_SEARCH.last_arrival == search.last_arrival)
            with self._store.write(LockMode.NONE) as connection:
                if _change(connection, unmoved, last_arrival=last) and answer:
                    connection.execute(_queue(connection), [_delivery(search, hit) for hit in answer.hits])
        return bool(searches)

    def _searches_due(self) -> list[int]:
        now = time.time()
        has_due = select(_DELIVERY.id).where(_DELIVERY.search_id == _SEARCH.id, _DELIVERY.due <= now).exists()
        with self._store.read() as connection:
            due = select(_SEARCH.id).where(_SEARCH.next_call <= now, has_due).order_by(_SEARCH.failures)
            return list(connection.scalars(due))

    def _take_turn(self, search_id: int) -> int:
        """A turn is short, so that one busy webhook does not hold up the others."""
        sent, until = 0, time.monotonic() + TURN_SECONDS
        while time.monotonic() < until and (delivery := self._lease(search_id)) and self._send(delivery):
            sent += 1
        return sent

    def _lease(self, search_id: int) -> Any:
        now = time.time()
        oldest = (
            select(deliveries, _SEARCH.webhook, _SEARCH.failures)
            .join(saved_searches, _SEARCH.id == _DELIVERY.search_id)
            .where(_DELIVERY.search_id == search_id, _DELIVERY.due <= now)
            .order_by(_DELIVERY.due, _DELIVERY.post_id)
            .limit(1)
        )
        with self._store.write(LockMode.NONE) as connection:
            is_free = (_SEARCH.id == search_id) & (_SEARCH.next_call <= now)
            if not _change(connection, is_free, next_call=now + LEASE_SECONDS):
                return None
            if not (delivery := connection.execute(oldest).first()):
                _change(connection, _SEARCH.id == search_id, next_call=0)
            return delivery

    def _send(self, delivery: Any) -> bool:
        url, headers = delivery.webhook, {"Content-Type": "application/json", "Idempotency-Key": delivery.id}
        try:
            calls.post(self._app.settings, endpoint_of(url), url, headers, delivery.body.encode())
        except FeedhuntError as error:
            self._put_off(delivery, error)
            return False
        with self._store.write(LockMode.NONE) as connection:
            connection.execute(delete(deliveries).where(_DELIVERY.id == delivery.id))
            done = {"sent": _SEARCH.sent + 1, "delivered_at": time.time()}
            _change(connection, _SEARCH.id == delivery.search_id, next_call=0, failures=0, error="", **done)
        return True

    def _put_off(self, delivery: Any, error: FeedhuntError) -> None:
        now, attempts, failures = time.time(), delivery.attempts + 1, delivery.failures + 1
        if failures == 1:
            log.warning("the webhook of saved search %d failed, and will be tried again: %s", delivery.search_id, error)
        is_refusal = isinstance(error, FetchError) and error.status in REFUSALS
        due = now + calls.backoff(attempts, FIRST_RETRY, LONGEST_RETRY if is_refusal else LONGEST_PAUSE)
        pause = now + calls.backoff(failures, FIRST_RETRY, LONGEST_PAUSE)
        with self._store.write(LockMode.NONE) as connection:
            connection.execute(update(deliveries).where(_DELIVERY.id == delivery.id).values(attempts=attempts, due=due))
            _change(connection, _SEARCH.id == delivery.search_id, next_call=pause, failures=failures, error=str(error))


def _change(connection: Connection, which: Any, **values: Any) -> bool:
    return bool(connection.execute(update(saved_searches).where(which).values(values)).rowcount)


def _delivery(search: Any, hit: Hit) -> dict[str, Any]:
    key = str(uuid.uuid5(uuid.NAMESPACE_URL, f"feedhunt:{search.saved_at}:{search.id}:{hit.id}"))
    body = json_line({"id": key, "search": {"id": search.id, "query": search.query}, "post": hit})
    return {"id": key, "search_id": search.id, "post_id": hit.id, "body": body, "due": time.time()}
