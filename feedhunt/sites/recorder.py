"""Keeps a site crawl in the store, a batch of pages to a transaction, so that it can resume from any of them."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection

from feedhunt.errors import FetchError, PostponedError, StoppedError
from feedhunt.feeds.model import Post
from feedhunt.privacy import Privacy
from feedhunt.sites.drops import mark_drops
from feedhunt.sites.fetcher import Fetcher, Outcome
from feedhunt.sites.walk import Walk
from feedhunt.store import feeds, sites, visibility
from feedhunt.store.database import Store
from feedhunt.store.records import Feed
from feedhunt.store.site_records import PageStatus, Purpose, Reading, SitePage
from feedhunt.store.sites import Site
from feedhunt.urls import bare_host

BATCH_SECONDS = 1.0
BATCH_PAGES = 200


class Recorder:
    """`transaction` opens one. `counts` grows only by what has been committed."""

    def __init__(
        self,
        store: Store,
        transaction: Callable[[], AbstractContextManager[Connection]],
        feed: Feed,
        site: Site,
        walk: Walk,
        counts: Counter[str],
    ) -> None:
        self._store, self._transaction, self._feed, self._site, self._walk = store, transaction, feed, site, walk
        self._counts, self._batch_counts = counts, Counter[str]()
        self._pages: dict[int, Post] = {}
        self._readings: dict[int, bytes] = {}
        self._about: dict[str, object] = {}
        self._is_private = False

    def recall(self, entry: SitePage) -> Reading:
        if packed := self._readings.get(entry.key):
            return Reading.unpacked(packed)
        with self._store.read() as connection:
            return sites.reading(connection, self._feed.id, entry.key)

    def record(self, fetcher: Fetcher, may_go_on: Callable[[], bool] = lambda: True) -> Iterator[Outcome]:
        """Pass a fetcher's outcomes on, and save them as they come. The last batch is for `ending`."""
        saved_at = time.monotonic()
        try:
            for outcome in fetcher.outcomes(may_go_on):
                self._note(outcome)
                if fetcher.private:
                    self._is_private = True
                yield outcome
                if len(self._pages) >= BATCH_PAGES or time.monotonic() > saved_at + BATCH_SECONDS:
                    with self._saving():
                        pass
                    saved_at = time.monotonic()
        except FetchError as error:
            with self._saving() as connection:
                if not isinstance(error, PostponedError):  # the site is down, and the next try starts afresh
                    sites.change(connection, self._site, crawl_number=self._site.crawl_number + 1)
            raise

    @contextmanager
    def ending(self) -> Iterator[tuple[Connection, bool]]:
        """The last transaction, and whether the crawl is complete. Only a complete one drops pages."""
        is_complete, now = not self._walk.has_more(), time.time()
        dropped = mark_drops(self._walk, now) if is_complete else []
        with self._saving() as connection:
            if is_complete:
                self._batch_counts["pages dropped"] += sites.drop_pages(connection, self._feed.id, dropped)
                sites.forget_unreached(connection, self._site)
                sites.change(connection, self._site, crawl_number=self._site.crawl_number + 1, crawled_at=now)
            yield connection, is_complete

    def _note(self, outcome: Outcome) -> None:
        entry, reading = outcome.entry, outcome.reading
        if reading and not outcome.is_unchanged:
            self._readings[entry.key] = reading.packed()
        if not outcome.error:
            self._batch_counts["fetched"] += 1
        elif entry.purpose is not Purpose.SITEMAP:
            self._batch_counts["pages failed"] += outcome.is_broken
        if reading and entry.status is PageStatus.INDEXED:
            self._batch_counts["pages unchanged"] += outcome.is_unchanged
            if reading.post:
                self._pages[entry.key] = reading.post
                if entry.depth == 0:
                    self._about |= {"title": reading.post.title, "language": reading.post.language}

    @contextmanager
    def _saving(self) -> Iterator[Connection]:
        walk, home = self._walk, self._walk.scope.home
        with self._transaction() as connection:
            site = sites.get(connection, self._feed.id, lock=True)
            feed = feeds.of_task(connection, self._feed.task_id)
            if not site or site.crawl_number != walk.crawl_number or not feed or not feed.is_polled:
                raise StoppedError("the site was changed or removed during its crawl")
            about = dict(self._about)
            about = (feed.titled(str(about.pop("title"))) if "title" in about else {}) | about
            feeds.change(connection, feed, home=home, site=home, host=bare_host(home), **about)
            if self._is_private and not feed.private:
                visibility.change_feed(connection, feed, Privacy.SECRET)
            sites.change(connection, self._site, is_full=walk.is_full)
            sites.keep_entries(connection, feed.id, walk.changed.values())
            sites.keep_readings(connection, feed.id, self._readings)
            added, edited = sites.keep_pages(connection, feed, self._pages, int(time.time()))
            yield connection
        # A page's bytes may change, as with a nonce, while its text does not.
        kept = {"pages added": added, "pages edited": edited, "pages unchanged": len(self._pages) - added - edited}
        self._counts.update(self._batch_counts + Counter(kept))
        for batch in (walk.changed, self._readings, self._pages, self._batch_counts):
            batch.clear()
