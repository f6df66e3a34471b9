"""Saved searches, which send each new match to a webhook, and following a search as it happens."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import delete, func, insert, select, update

from feedhunt.errors import NotFoundError, UsageError
from feedhunt.plain import for_terminal
from feedhunt.search.posts import MAX_LIMIT
from feedhunt.search.results import Answer, Hit
from feedhunt.store import arrivals, documents
from feedhunt.store.sql import is_id
from feedhunt.store.web_tables import deliveries, saved_searches
from feedhunt.urls import clean_url, origin_of, redact

if TYPE_CHECKING:
    from feedhunt.alerts.delivery import Delivery
    from feedhunt.app import Feedhunt

MOST_SAVED = 1000
ARRIVALS_AT_ONCE = 2000
FOLLOW_SECONDS = 0.5

_SEARCH = saved_searches.c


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

    def __init__(self, app: "Feedhunt") -> None:
        self._app, self._store = app, app.store

    def save(self, query: str, webhook: str, *, any_word: bool = False, blog: int | None = None) -> SavedSearch:
        """Saving the same search for the same webhook again changes nothing."""
        if not (url := clean_url(webhook)):
            raise UsageError(f"the webhook {redact(webhook)!r} is not an http(s) URL")
        if not query.strip() and blog is None:
            raise UsageError("a saved search needs a query")
        self._check(query)
        blog = None if blog is None else self._app.feeds.get(blog).id
        wanted = {"query": query.strip(), "any_word": any_word, "blog": blog, "webhook": url}
        with self._store.write() as connection:
            if (key := connection.scalar(select(_SEARCH.id).filter_by(**wanted))) is None:
                if (connection.scalar(select(func.count(_SEARCH.id))) or 0) >= MOST_SAVED:
                    raise UsageError(f"there are {MOST_SAVED:,} saved searches already, which is the limit")
                row = wanted | {"saved_at": time.time(), "last_arrival": arrivals.latest(connection)}
                key = connection.execute(insert(saved_searches).returning(_SEARCH.id), row).scalar_one()
        return self.get(key)

    def all(self) -> list[SavedSearch]:
        waiting = select(func.count()).where(deliveries.c.search_id == _SEARCH.id)
        due = waiting.with_only_columns(func.min(deliveries.c.due))
        query = select(saved_searches, waiting.label("waiting"), due.label("due")).order_by(_SEARCH.id)
        with self._store.read() as connection:
            rows = connection.execute(query).all()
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
            connection.execute(delete(saved_searches).where(_SEARCH.id == search.id))
            connection.execute(delete(deliveries).where(deliveries.c.search_id == search.id))
        return search

    def retry(self) -> None:
        """Make every waiting match due now."""
        with self._store.write() as connection:
            connection.execute(update(saved_searches).where(_SEARCH.failures > 0).values(next_call=0))
            connection.execute(update(deliveries).where(deliveries.c.attempts > 0).values(due=0))

    def deliver(self) -> int:
        """Find the new matches and send those that are due, as the service does. Returns how many were accepted."""
        return self._delivery.work()

    def follow(self, query: str, *, any_word: bool = False) -> Iterator[Answer]:
        """An endless stream of answers, each with the matches that have arrived since the one before."""
        self._check(query)
        with self._store.read() as connection:
            return self._following(query, any_word, arrivals.latest(connection), time.time())

    def matches_after(
        self, arrival: int, since: float, query: str, any_word: bool, blog: int | None = None
    ) -> tuple[Answer | None, int]:
        """The matches among the next arrivals, oldest first, and the arrival to go on from."""
        with self._store.read() as connection:
            news, last = arrivals.after(connection, arrival, since, ARRIVALS_AT_ONCE)
        if not news:
            return None, last
        answer = self._app.posts.search(
            query, limit=len(news), match="all", any_word=any_word, sort="newest", blog=blog, among=news
        )
        answer.hits = self._without_repeats(answer.hits[::-1], news, query, any_word, blog)
        return answer if answer.hits else None, last

    def _without_repeats(
        self, hits: list[Hit], news: list[int], query: str, any_word: bool, blog: int | None
    ) -> list[Hit]:
        """A post that has matched in one feed is no news when another feed, such as a planet's, repeats it."""
        with self._store.read() as connection:
            earlier = {
                row.id
                for hit in hits
                for row in documents.find_stored(connection, hit.url)
                if row.id < hit.id and row.feed_id != hit.feed_id and row.title == hit.title and not row.is_page
            }.difference(news)
        if not earlier:
            return hits
        limit = min(len(earlier), MAX_LIMIT)
        matched = self._app.posts.search(query, limit=limit, match="all", any_word=any_word, blog=blog, among=earlier)
        known = {(hit.url, hit.title) for hit in matched.hits}
        return [hit for hit in hits if (hit.url, hit.title) not in known]

    def _following(self, query: str, any_word: bool, arrival: int, since: float) -> Iterator[Answer]:
        while True:
            answer, last = self.matches_after(arrival, since, query, any_word)
            if answer:
                yield answer
            elif last == arrival:
                time.sleep(FOLLOW_SECONDS)
            arrival = last

    def _check(self, query: str) -> None:
        if for_terminal(query) != query:
            raise UsageError("the query holds control characters")
        self._app.posts.search(query, limit=0, among=())

    @cached_property
    def _delivery(self) -> "Delivery":
        from feedhunt.alerts.delivery import Delivery

        return Delivery(self._app)


def _without_path(url: str) -> str:
    origin = origin_of(url)
    return origin if url == f"{origin}/" else f"{origin}/…"
