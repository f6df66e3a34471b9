"""Saved searches, which send each new match to a webhook, and following a search as it happens."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from feedhunt.alerts.matching import Matcher
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.naming import find_blog
from feedhunt.plain import for_terminal
from feedhunt.search.posts import Posts
from feedhunt.search.results import Answer
from feedhunt.settings import Settings
from feedhunt.store import alerts, arrivals
from feedhunt.store.database import Store
from feedhunt.store.sql import is_id
from feedhunt.urls import clean_url, origin_of, redact

MOST_SAVED = 1000
FOLLOW_SECONDS = 0.5


@dataclass(frozen=True)
class SavedSearch:
    """`webhook` is shown without its path, which is often its password."""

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


class Alerts:
    """A match is new if its post first became searchable after the search was saved."""

    def __init__(self, settings: Settings, store: Store, posts: Posts) -> None:
        self._settings, self._store, self._posts = settings, store, posts
        self._matcher = Matcher(store, posts)

    def save(self, query: str, webhook: str, *, any_word: bool = False, blog: int | None = None) -> SavedSearch:
        """Saving the same search for the same webhook again changes nothing."""
        if not (url := clean_url(webhook)):
            raise UsageError(f"the webhook {redact(webhook)!r} is not an http(s) URL")
        if not query.strip() and blog is None:
            raise UsageError("a saved search needs a query")
        self._check(query)
        with self._store.write() as connection:
            blog = None if blog is None else find_blog(connection, blog).id
            wanted = {"query": query.strip(), "any_word": any_word, "blog": blog, "webhook": url}
            if (key := alerts.find(connection, wanted)) is None:
                if alerts.count(connection) >= MOST_SAVED:
                    raise UsageError(f"there are {MOST_SAVED:,} saved searches already, which is the limit")
                key = alerts.add(connection, wanted, time.time())
        return self.get(key)

    def all(self) -> list[SavedSearch]:
        with self._store.read() as connection:
            rows = alerts.listing(connection)
        return [
            SavedSearch(
                row.id, row.query, row.any_word, row.blog, _without_path(row.webhook), row.saved_at, row.sent,
                row.waiting, row.delivered_at, max(row.due, row.next_call) if row.waiting else None, row.error,
            )
            for row in rows
        ]  # fmt: skip

    def get(self, key: int | str) -> SavedSearch:
        found = next((search for search in self.all() if is_id(str(key)) and search.id == int(key)), None)
        if found is None:
            raise NotFoundError(f"there is no saved search {key}; `feedhunt alerts` lists them")
        return found

    def remove(self, key: int | str) -> SavedSearch:
        """Matches that were still waiting for the webhook go with it."""
        search = self.get(key)
        with self._store.write() as connection:
            alerts.remove(connection, search.id)
        return search

    def retry(self) -> None:
        """Make every waiting match due now."""
        with self._store.write() as connection:
            alerts.make_all_due(connection)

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


def _without_path(url: str) -> str:
    origin = origin_of(url)
    return origin if url == f"{origin}/" else f"{origin}/…"
