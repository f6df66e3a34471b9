"""Sends new matches to their destinations, at least once each.

Queueing a match and moving its search's position among the arrivals are one transaction, and a match leaves the queue
only when its destination has accepted it. So a crash may repeat a delivery, with the same id, but never loses one.
"""

import logging
import time
import uuid
from collections.abc import Sequence
from typing import Any

from feedhunt.alerts import digests, senders
from feedhunt.alerts.destinations import Destination
from feedhunt.alerts.matching import Matcher
from feedhunt.errors import FeedhuntError, FetchError, UsageError
from feedhunt.fetch import calls
from feedhunt.plain import json_line
from feedhunt.search.results import Hit
from feedhunt.search.visitors import for_visitors
from feedhunt.settings import Settings
from feedhunt.store import alerts
from feedhunt.store.database import LockMode, Store
from feedhunt.times import HOUR, MINUTE

log = logging.getLogger(__name__)

FIRST_RETRY = 2.0
LONGEST_PAUSE = 5 * MINUTE  # for a destination that keeps failing
LONGEST_RETRY = HOUR  # for one match that it keeps refusing
# Services ban an address that keeps sending what they refuse, and mail servers lock the account.
FIRST_PAUSE_WHEN_REFUSED, LONGEST_PAUSE_WHEN_REFUSED = MINUTE, 6 * HOUR
REFUSALS = (400, 409, 413, 422)  # the statuses that blame the match, not the destination
LEASE_SECONDS = (calls.MOST_REDIRECTS + 1) * calls.CALL_SECONDS
TURN_SECONDS = 2.0
MOST_A_MESSAGE = 100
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
            if not has_moved:  # so that a digest has all that has arrived
                self._release_digests()
            sent = sum(map(self._take_turn, self._searches_due()))
            total += sent
            if not (has_moved or sent):
                return total

    def _queue_matches(self) -> bool:
        with self._store.read() as connection:
            searches = alerts.behind(connection, MOST_QUEUED)
        for search in searches:
            public = not destination(search).gets_private(search.private)
            answer, last = self._matcher.matches_after(
                search.last_arrival, search.saved_at, search.query, search.any_word, search.blog, public=public
            )
            hits = [] if not answer else for_visitors(self._store, answer.hits) if public else answer.hits
            with self._store.write(LockMode.NONE) as connection:
                alerts.advance(connection, search, last, [_delivery(search, hit) for hit in hits])
        return bool(searches)

    def _release_digests(self) -> None:
        now = time.time()
        with self._store.read() as connection:
            searches = alerts.with_digest_due(connection, now)
        for search in searches:
            with self._store.write(LockMode.NONE) as connection:
                alerts.release(connection, search.id, digests.next_time(search.digest, search.digest_at, now))

    def _searches_due(self) -> Sequence[int]:
        with self._store.read() as connection:
            return alerts.with_matches_due(connection, time.time())

    def _take_turn(self, search_id: int) -> int:
        """A turn is short, so that one busy destination does not hold up the others."""
        sent, until = 0, time.monotonic() + TURN_SECONDS
        while time.monotonic() < until and (leased := self._lease(search_id)) and (count := self._send(*leased)):
            sent += count
        return sent

    def _lease(self, search_id: int) -> tuple[Any, Sequence[Any]] | None:
        now = time.time()
        with self._store.write(LockMode.NONE) as connection:
            if not (search := alerts.lease(connection, search_id, now, now + LEASE_SECONDS)):
                return None
            is_plain = search.digest == "none" and not destination(search).apprise_url
            if not is_plain:  # A match may have waited for a week, and been forgotten or made private meanwhile.
                alerts.drop_withdrawn(
                    connection, search_id, public=not destination(search).gets_private(search.private)
                )
            if matches := alerts.due(connection, search_id, now, 1 if is_plain else MOST_A_MESSAGE):
                return search, matches
            alerts.change(connection, search_id, next_call=0)
        return None

    def _send(self, search: Any, matches: Sequence[Any]) -> int:
        try:
            bodies = [match.body for match in matches]
            message = senders.prepare(self._settings, destination(search), heading(search), search.digest, bodies)
            matches = matches[: message.count]
            refusal = message.send()
        except FeedhuntError as error:
            self._put_off(search, matches, error)
            return 0
        if refusal and not search.refused:
            log.warning("alert %d: %s", search.id, refusal)
        with self._store.write(LockMode.NONE) as connection:
            alerts.record_sent(connection, search, matches, time.time(), str(refusal or ""))
        return len(matches)

    def _put_off(self, search: Any, matches: Sequence[Any], error: FeedhuntError) -> None:
        now, attempts, failures = time.time(), matches[0].attempts + 1, search.failures + 1
        failure = error if isinstance(error, FetchError) else FetchError("", lasting=isinstance(error, UsageError))
        is_refusal = failure.lasting and not failure.retry_at
        if is_refusal and not search.refused:
            log.warning("alert %d is refused, and keeps its matches; see `feedhunt alerts`: %s", search.id, error)
        elif failures == 1 and not search.refused:
            log.warning("alert %d failed, and will be tried again: %s", search.id, error)

        blames_match = failure.status in REFUSALS
        due = now + calls.backoff(attempts, FIRST_RETRY, LONGEST_RETRY if blames_match else LONGEST_PAUSE)
        pause = calls.backoff(failures, FIRST_RETRY, LONGEST_PAUSE)
        if is_refusal and not blames_match and destination(search).apprise_url:
            pause = calls.backoff(failures, FIRST_PAUSE_WHEN_REFUSED, LONGEST_PAUSE_WHEN_REFUSED)
        with self._store.write(LockMode.NONE) as connection:
            if failure.retry_at:
                alerts.stay_away(connection, search.webhook, failure.retry_at)
            else:
                # A list that is refused goes again in halves, until the match at fault is alone.
                half = len(matches) // 2 if blames_match else 0
                alerts.put_off(connection, matches[:half], due - 1)
                alerts.put_off(connection, matches[half:], due)
            alerts.record_failure(connection, search, str(error), is_refusal, now, now + pause)


def destination(search: Any) -> Destination:
    return Destination(search.webhook, search.service)


def heading(search: Any) -> str:
    return str(search.name or search.query or "feedhunt")


def body_of(key: str, search: Any, hit: Hit, **more: object) -> str:
    about = {"id": search.id, "query": search.query} | ({"name": search.name} if search.name else {})
    return json_line({"id": key, "search": about, "post": hit, **more})


def _delivery(search: Any, hit: Hit) -> dict[str, Any]:
    key = str(uuid.uuid5(uuid.NAMESPACE_URL, f"feedhunt:{search.saved_at}:{search.id}:{hit.id}"))
    row = {"id": key, "search_id": search.id, "post_id": hit.id, "body": body_of(key, search, hit)}
    return row | {"due": time.time(), "held": search.digest != "none"}
