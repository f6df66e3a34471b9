"""Whole sites, and blogs' archives."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from feedhunt.errors import NotFoundError, UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.naming import find_blog
from feedhunt.settings import Settings
from feedhunt.sites.registry import backfill_id, find_site, register_backfill, register_site, site_at
from feedhunt.sites.scope import site_address
from feedhunt.store import feeds, sites, tasks
from feedhunt.store.database import Store
from feedhunt.store.memos import Backfill
from feedhunt.store.records import Feed
from feedhunt.store.site_rules import SiteRules
from feedhunt.store.sites import Site
from feedhunt.urls import redact

if TYPE_CHECKING:
    from feedhunt.sites.spider import Action, Link, SpiderReport


@dataclass(frozen=True)
class SiteInfo:
    id: int
    url: str
    title: str
    status: str
    """`waiting`, `crawling`, `crawled`, `at page limit`, `failing` or `spider`; or as a feed's, if it is stopped."""
    pages: int
    waiting: int
    failed: int
    """Addresses that the latest crawl could not read."""
    crawled: float | None
    next_crawl: float | None
    error: str
    rules: SiteRules


@dataclass(frozen=True)
class BackfillInfo:
    feed: str
    way: str
    added: int
    is_done: bool
    error: str


class Sites:
    """A site is named by its id, its URL or its host."""

    def __init__(self, settings: Settings, store: Store, index: StoreIndex) -> None:
        self._settings, self._store, self._index = settings, store, index

    def add(self, url: str, rules: SiteRules | None = None) -> SiteInfo:
        """Register a site for the next crawl, or give a known one new rules. Nothing is fetched."""
        with self._store.write() as connection:
            feed, site = register_site(connection, site_address(url), rules, by_spider=False)
            return _info(connection, feed, site)

    def any(self) -> bool:
        with self._store.read() as connection:
            return bool(sites.all_feeds(connection))

    def all(self) -> list[SiteInfo]:
        with self._store.read() as connection:
            known = [(feed, sites.get(connection, feed.id)) for feed in sites.all_feeds(connection)]
            return [_info(connection, feed, site) for feed, site in known if site]

    def get(self, name: str | int) -> SiteInfo:
        with self._store.read() as connection:
            return _info(connection, *find_site(connection, name))

    def at(self, url: str) -> SiteInfo | None:
        """The site that `add` would take this URL for, if it is known."""
        with suppress(UsageError), self._store.read() as connection:
            if site := site_at(connection, site_address(url)):
                return _info(connection, feeds.get_many(connection, [site.feed_id])[site.feed_id], site)
        return None

    def rules_of(self, url: str) -> SiteRules:
        """The rules of the site that `add` would take this URL for; the defaults if it is new."""
        with self._store.read() as connection:
            site = site_at(connection, site_address(url))
        return site.rules if site else SiteRules()

    def crawl_now(self, name: str | int, rules: SiteRules | None = None) -> SiteInfo:
        """Make a site due, from its start page and with any new rules; the service or the next crawl does the work."""
        with self._store.write() as connection:
            feed, site = find_site(connection, name)
            if site.by_spider:
                raise UsageError(f"a spider chooses the pages of {redact(feed.url)}; run it again, or add the site")
            return _info(connection, *register_site(connection, feed.url, rules, by_spider=False))

    def remove(self, name: str | int) -> SiteInfo:
        """Forget a site, and drop its pages."""
        with self._store.write() as connection:
            feed, site = find_site(connection, name)
            info = _info(connection, feed, site)
            sites.erase(connection, feed)
        self._index.catch_up(wait=False)
        return info

    def spider(
        self,
        url: str,
        decide: Callable[["Link"], "Action"],
        *,
        folder: str | Path | None = None,
        rules: SiteRules | None = None,
    ) -> "SpiderReport":
        """Crawl a site now, on this thread, asking `decide` once about each link. Downloads go to `folder`."""
        from feedhunt.sites.spider import run_spider

        with self._store.write() as connection:
            feed, site = register_site(connection, site_address(url), rules or SiteRules(), by_spider=True)
        downloads = None if folder is None else Path(folder).expanduser()
        report = run_spider(self._settings, self._store, feed, site, decide, downloads)
        self._index.catch_up()
        return report

    def backfill(self, blog: str | int) -> BackfillInfo:
        """Have the service or the next crawl bring in a blog's older posts. An unfinished backfill goes on."""
        with self._store.write() as connection:
            register_backfill(connection, feed := find_blog(connection, blog))
        return self.backfill_info(feed.id)

    def backfill_info(self, blog: str | int) -> BackfillInfo:
        with self._store.read() as connection:
            feed = find_blog(connection, blog)
            task = tasks.get(connection, backfill_id(feed))
        if not task or not isinstance(progress := task.memo, Backfill):
            raise NotFoundError(f"{redact(feed.url)} has not been backfilled")
        return BackfillInfo(redact(feed.url), progress.way, progress.added, progress.is_done, task.error)


def _info(connection: Connection, feed: Feed, site: Site) -> SiteInfo:
    task = tasks.get(connection, feed.task_id)
    due, error = (task.due, task.error) if task else (None, "")
    waiting, failed = sites.progress(connection, feed.id)
    statuses = {
        feed.status: not feed.is_polled,
        "spider": site.by_spider,
        "failing": error,
        "crawling": waiting,
        "waiting": not site.crawled_at,
        "at page limit": site.is_full,
    }
    status = next((name for name, holds in statuses.items() if holds), "crawled")
    return SiteInfo(
        feed.id, redact(feed.url), feed.title, status, feed.posts, waiting, failed, site.crawled_at, due, error,
        site.rules,
    )  # fmt: skip
