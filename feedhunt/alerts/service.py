"""Saved searches, which send their new matches somewhere, and following a search as it happens."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from sqlalchemy import Connection

from feedhunt.alerts import digests
from feedhunt.alerts.destinations import Destination, destination_of
from feedhunt.alerts.digests import Digest
from feedhunt.alerts.matching import Matcher
from feedhunt.errors import FetchError, NotFoundError, UsageError
from feedhunt.naming import find_blog
from feedhunt.plain import for_terminal, one_line
from feedhunt.search.posts import Posts
from feedhunt.search.results import Answer, Hit
from feedhunt.settings import Settings
from feedhunt.store import alerts, arrivals
from feedhunt.store.database import Store
from feedhunt.store.sql import is_id
from feedhunt.times import HOUR, duration

MOST_SAVED = 1000
NAME_LENGTH = 80
FOLLOW_SECONDS = 0.5
LASTING_FAILURE = HOUR


@dataclass(frozen=True)
class SavedSearch:
    """`to` names the destination, and `webhook` gives a webhook's site. The rest of an address is often a password."""

    id: int
    query: str
    any_word: bool
    blog: int | None
    webhook: str
    saved: float
    sent: int
    waiting: int
    delivered: float | None
    next_try: float | None
    error: str
    name: str
    to: str
    digest: Digest
    at: str
    next_digest: float | None
    private: bool  # whether private blogs' posts are sent
    state: str  # ok; retrying; failing, once that has gone on for an hour; or refused, which waiting will not mend

    @property
    def label(self) -> str:
        return self.name or self.query or "Every post"

    @property
    def needs_attention(self) -> bool:
        return self.state in ("failing", "refused")


def saved_searches(connection: Connection) -> list[SavedSearch]:
    return [_saved_search(row) for row in alerts.listing(connection)]


class Alerts:
    """A match is new if its post first became searchable after the search was saved.

    An alert is named by its id or by its name.
    """

    def __init__(self, settings: Settings, store: Store, posts: Posts) -> None:
        self._settings, self._store, self._posts = settings, store, posts
        self._matcher = Matcher(store, posts)

    def save(
        self,
        query: str,
        webhook: str = "",
        *,
        to: str = "",
        name: str = "",
        digest: Digest = "none",
        at: str | None = None,
        private: bool = False,
        any_word: bool = False,
        blog: int | None = None,
    ) -> SavedSearch:
        """Send a search's new matches to a `webhook` as JSON, or `to` a service by its Apprise URL.

        A digest goes `at` a time of day. A service gets private blogs' posts only with `private`. Saving the same
        search for the same destination and digest again makes no second alert.
        """
        destination = destination_of(self._settings, webhook, to)
        if not query.strip() and blog is None:
            raise UsageError("a saved search needs a query")
        self._check(query)
        with self._store.write() as connection:
            feed = None if blog is None else find_blog(connection, blog)
            if feed and feed.private and destination.apprise_url and not private:
                raise UsageError("that blog is private, and private blogs are sent to a service only if you say so")
            wanted = {"query": query.strip(), "any_word": any_word, "blog": feed.id if feed else None, "digest": digest}
            wanted["webhook"] = destination.address
            if (key := alerts.find(connection, wanted)) is None:
                if alerts.count(connection) >= MOST_SAVED:
                    raise UsageError(f"there are {MOST_SAVED:,} saved searches already, which is the limit")
                key = alerts.add(connection, wanted | {"service": destination.service}, time.time())
            _change(connection, key, name or None, digest, at, private or None)
        return self.get(key)

    def edit(
        self,
        key: int | str,
        *,
        webhook: str = "",
        to: str = "",
        name: str | None = None,
        digest: Digest | None = None,
        at: str | None = None,
        private: bool | None = None,
    ) -> SavedSearch:
        """Change what is given. A new destination gets the matches that were waiting for the old one."""
        key, destination = self.get(key).id, destination_of(self._settings, webhook, to) if webhook or to else None
        with self._store.write() as connection:
            _change(connection, key, name, digest, at, private)
            if destination:
                alerts.redirect(connection, key, destination.address, destination.service)
        return self.get(key)

    def all(self) -> list[SavedSearch]:
        with self._store.read() as connection:
            return saved_searches(connection)

    def get(self, key: int | str) -> SavedSearch:
        text = str(key).strip()
        for search in self.all():
            if search.id == int(text) if is_id(text) else text and search.name.casefold() == text.casefold():
                return search
        shown = "with that address" if "://" in text else text
        raise NotFoundError(f"there is no saved search {shown}; `feedhunt alerts` lists their ids and names")

    def remove(self, key: int | str) -> SavedSearch:
        """Matches that were still waiting go with it."""
        search = self.get(key)
        with self._store.write() as connection:
            alerts.remove(connection, search.id)
        return search

    def test(self, key: int | str | None = None, *, webhook: str = "", to: str = "") -> str:
        """Send an invented match now, to an alert's destination or to the one given. Returns what that is called.

        Raises FetchError, with the reason, if it is not accepted.
        """
        from feedhunt.alerts import delivery, senders

        if key is None:
            destination = destination_of(self._settings, webhook, to)
            search: Any = SimpleNamespace(id=0, query="", name="", digest="none")
        elif webhook or to:
            raise UsageError("test either a saved search or a destination, not both")
        else:
            key = self.get(key).id
            with self._store.read() as connection:
                search = _stored(connection, key)
            destination = delivery.destination(search)
        with self._store.read() as connection:
            if (wait := alerts.asked_to_wait_until(connection, destination.address) - time.time()) > 0:
                raise FetchError(f"{destination.shown} has asked to be left alone for another {duration(wait + 1)}")
        body = delivery.body_of(str(uuid.uuid4()), search, _example(), test=True)
        try:
            if refusal := senders.prepare(
                self._settings, destination, delivery.heading(search), search.digest, [body]
            ).send():
                raise refusal
        except FetchError as error:
            if error.retry_at:
                with self._store.write() as connection:
                    alerts.stay_away(connection, destination.address, error.retry_at)
            raise FetchError(f"the test message for {destination.shown} failed: {error}", status=error.status) from None
        if key is not None and search.error:
            with self._store.write() as connection:
                alerts.redirect(connection, search.id, destination.address, destination.service)
        return destination.shown

    def retry(self) -> None:
        """Make every match that has failed due now, though not before a time that its destination has named."""
        with self._store.write() as connection:
            alerts.make_all_due(connection)

    def hasten_digest(self, key: int | str) -> None:
        """Make an alert's next digest due now."""
        if (search := self.get(key)).digest == "none":
            raise UsageError(f"alert {search.id} has no digest")
        with self._store.write() as connection:
            alerts.change(connection, search.id, next_digest=time.time())

    def deliver(self) -> int:
        """Find the new matches and send those that are due, as the service does. Returns how many were accepted."""
        from feedhunt.alerts.delivery import Delivery

        return Delivery(self._settings, self._store, self._matcher).work()

    def follow(self, query: str, *, any_word: bool = False) -> Iterator[Answer]:
        """An endless stream of answers, each with the matches that have arrived since the one before."""
        self._check(query)
        with self._store.read() as connection:
            return self._following(query, any_word, arrivals.latest(connection), time.time())

    def _following(self, query: str, any_word: bool, arrival: int, since: float) -> Iterator[Answer]:
        while True:
            answer, last = self._matcher.matches_after(arrival, since, query, any_word)
            if answer:
                yield answer
            elif last == arrival:
                time.sleep(FOLLOW_SECONDS)
            arrival = last

    def _check(self, query: str) -> None:
        if for_terminal(query) != query:
            raise UsageError("the query holds control characters")
        self._posts.search(query, limit=0, match="all", among=())


def _stored(connection: Connection, key: int) -> Any:
    if not (search := alerts.get(connection, key)):
        raise NotFoundError(f"the saved search {key} has just been removed")
    return search


def _change(
    connection: Connection, key: int, name: str | None, digest: str | None, at: str | None, private: bool | None
) -> None:
    """None leaves a thing as it is."""
    search = _stored(connection, key)
    name = search.name if name is None else _checked_name(connection, key, name.strip())
    digest, private = digest or search.digest, search.private if private is None else private
    if at and digest == "none":
        raise UsageError("a time of day is for a daily or weekly digest")
    at = digests.check(digest, at or search.digest_at)
    alerts.change(connection, key, name=name, digest=digest, digest_at=at, private=private)
    if digest == "none":
        alerts.release(connection, key, None)
    elif (digest, at) != (search.digest, search.digest_at) or search.next_digest is None:
        alerts.change(connection, key, next_digest=digests.next_time(digest, at, time.time()))


def _checked_name(connection: Connection, key: int, name: str) -> str:
    if len(name) > NAME_LENGTH or one_line(name) != name or name.isdecimal():
        raise UsageError(f"an alert's name is one line of up to {NAME_LENGTH} characters, and not a number")
    for other in alerts.listing(connection) if name else ():
        if other.id != key and other.name.casefold() == name.casefold():
            raise UsageError(f"alert {other.id} is called {other.name!r} already")
    return name


def _saved_search(row: Any) -> SavedSearch:
    destination = Destination(row.webhook, row.service)
    error = row.error if row.waiting or row.refused else ""
    is_lasting = row.failing_since and time.time() - row.failing_since > LASTING_FAILURE
    return SavedSearch(
        id=row.id,
        query=row.query,
        any_word=row.any_word,
        blog=row.blog,
        webhook="" if row.service else destination.shown,
        saved=row.saved_at,
        sent=row.sent,
        waiting=row.waiting,
        delivered=row.delivered_at,
        next_try=None if row.due is None else max(row.due, row.next_call, row.retry_at),
        error=error,
        name=row.name,
        to=destination.shown,
        digest=row.digest,
        at=row.digest_at,
        next_digest=row.next_digest,
        private=destination.gets_private(row.private),
        state="ok" if not error else "refused" if row.refused else "failing" if is_lasting else "retrying",
    )


def _example() -> Hit:
    return Hit(
        id=0, url="https://example.org/a-test", title="A test from feedhunt", feed="https://example.org/feed",
        feed_id=0, blog="Example", via="", language="en", published=int(time.time()), author="", tags=[], enclosure="",
        duration=None, is_page=False, score=0, snippet="New matches will arrive like this.", highlights=[],
        title_highlights=[],
    )  # fmt: skip
