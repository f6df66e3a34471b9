"""Sends new matches to their webhooks, at least once each.

Queueing a match and moving its search's position among the arrivals are one transaction, and a match leaves the queue
only when its webhook has accepted it. So a crash may repeat a delivery, with the same id, but never loses one.
"""

import logging
import time
import uuid
from collections.abc import Sequence
from typing import Any

from feedhunt.alerts.matching import Matcher
from feedhunt.errors import FeedhuntError, FetchError
from feedhunt.fetch import calls
from feedhunt.plain import json_line
from feedhunt.search.results import Hit
from feedhunt.settings import Settings
from feedhunt.store import alerts
from feedhunt.store.database import LockMode, Store
from feedhunt.times import HOUR, MINUTE
from feedhunt.urls import endpoint_of

log = logging.getLogger(__name__)

FIRST_RETRY = 2.0
LONGEST_PAUSE = 5 * MINUTE  # for a webhook that keeps failing
LONGEST_RETRY = HOUR  # for one match that it keeps refusing
REFUSALS = (400, 409, 413, 422)  # the statuses that blame the match, not the webhook
LEASE_SECONDS = (calls.MOST_REDIRECTS + 1) * calls.CALL_SECONDS
TURN_SECONDS = 2.0
# Past this, further matches wait among the arrivals, where they take no room.
MOST_QUEUED = 10_000


class Delivery:
    def __init__(self, settings: Settings, store: Store, matcher: Matcher) -> None:
        self._settings, self._store, self._matcher = settings, store, matcher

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
        with self._store.read() as connection:
            searches = alerts.behind(connection, MOST_QUEUED)
        for search in searches:
            answer, last = self._matcher.matches_after(
                search.last_arrival, search.saved_at, search.query, search.any_word, search.blog
            )
            with self._store.write(LockMode.NONE) as connection:
                alerts.advance(
                    connection, search, last, [_delivery(search, hit) for hit in answer.hits] if answer else []
                )
        return bool(searches)

    def _searches_due(self) -> Sequence[int]:
        with self._store.read() as connection:
            return alerts.with_matches_due(connection, time.time())

    def _take_turn(self, search_id: int) -> int:
        """A turn is short, so that one busy webhook does not hold up the others."""
        sent, until = 0, time.monotonic() + TURN_SECONDS
        while time.monotonic() < until and (delivery := self._lease(search_id)) and self._send(delivery):
            sent += 1
        return sent

    def _lease(self, search_id: int) -> Any:
        now = time.time()
        with self._store.write(LockMode.NONE) as connection:
            return alerts.lease(connection, search_id, now, now + LEASE_SECONDS)

    def _send(self, delivery: Any) -> bool:
        url, headers = delivery.webhook, {"Content-Type": "application/json", "Idempotency-Key": delivery.id}
        try:
            calls.post(self._settings, endpoint_of(url), url, headers, delivery.body.encode())
        except FeedhuntError as error:
            self._put_off(delivery, error)
            return False
        with self._store.write(LockMode.NONE) as connection:
            alerts.record_sent(connection, delivery, time.time())
        return True

    def _put_off(self, delivery: Any, error: FeedhuntError) -> None:
        now, attempts, failures = time.time(), delivery.attempts + 1, delivery.failures + 1
        if failures == 1:
            log.warning("the webhook of saved search %d failed, and will be tried again: %s", delivery.search_id, error)
        is_refusal = isinstance(error, FetchError) and error.status in REFUSALS
        due = now + calls.backoff(attempts, FIRST_RETRY, LONGEST_RETRY if is_refusal else LONGEST_PAUSE)
        pause = now + calls.backoff(failures, FIRST_RETRY, LONGEST_PAUSE)
        with self._store.write(LockMode.NONE) as connection:
            alerts.record_failure(connection, delivery, str(error), due, pause)


def _delivery(search: Any, hit: Hit) -> dict[str, Any]:
    key = str(uuid.uuid5(uuid.NAMESPACE_URL, f"feedhunt:{search.saved_at}:{search.id}:{hit.id}"))
    body = json_line({"id": key, "search": {"id": search.id, "query": search.query}, "post": hit})
    return {"id": key, "search_id": search.id, "post_id": hit.id, "body": body, "due": time.time()}
