"""Whole sites, and blogs' archives."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from feedhunt.api.naming import find_blog
from feedhunt.crawl.sites.addresses import page_url
from feedhunt.crawl.sites.paging import Progress
from feedhunt.crawl.sites.scope import site_address, top_of
from feedhunt.discovery.lists import address_from
from feedhunt.domains import lane_of
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.store import archives, feeds, frontier, lanes, rules, sites, tables, tasks
from feedhunt.store.records import Feed, FeedState, Lead, Origin, Role, Task, task_id
from feedhunt.store.site_rules import SiteRules
from feedhunt.store.sites import Site
from feedhunt.urls import bare_host, endpoint_of, holds_secret, redact, site_key

if TYPE_CHECKING:
    from feedhunt.api.app import Feedhunt
    from feedhunt.api.spider import Action, Link, SpiderReport

_IS_SITE = tables.feeds.c.is_site & (tables.feeds.c.state != FeedState.REMOVED)
_AFRESH = {"failures": 0, "failing_since": None, "error": ""}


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

    def __init__(self, app: "Feedhunt") -> None:
        self._app, self._store = app, app.store

    def add(self, url: str, rules: SiteRules | None = None) -> SiteInfo:
        """Register a site for the next crawl, or give a known one new rules. Nothing is fetched."""
        with self._store.write() as connection:
            feed, site = _register(connection, site_address(url), rules, by_spider=False)
            return _info(connection, feed, site)

    def any(self) -> bool:
        with self._store.read() as connection:
            return bool(feeds.count(connection, _IS_SITE))

    def all(self) -> list[SiteInfo]:
        with self._store.read() as connection:
            known = [(feed, sites.get(connection, feed.id)) for feed in list(feeds.where(connection, _IS_SITE))]
            return [_info(connection, feed, site) for feed, site in known if site]

    def get(self, name: str | int) -> SiteInfo:
        with self._store.read() as connection:
            return _info(connection, *_find(connection, name))

    def rules_of(self, url: str) -> SiteRules:
        """The rules of the site that `add` would take this URL for; the defaults if it is new."""
        with self._store.read() as connection:
            feed = feeds.of_task(connection, _task_id(site_address(url)))
            site = sites.get(connection, feed.id) if feed else None
        return site.rules if site else SiteRules()

    def crawl_now(self, name: str | int) -> SiteInfo:
        """Make a site due, from its start page; the service or the next crawl does the work."""
        with self._store.write() as connection:
            feed, site = _find(connection, name)
            if site.by_spider:
                raise UsageError(f"a spider chooses the pages of {redact(feed.url)}; run it again, or add the site")
            return _info(connection, *_register(connection, feed.url, None, by_spider=False))

    def remove(self, name: str | int) -> SiteInfo:
        """Forget a site, and drop its pages."""
        with self._store.write() as connection:
            feed, site = _find(connection, name)
            info = _info(connection, feed, site)
            sites.erase(connection, feed)
        self._app.index.catch_up(wait=False)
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
        from feedhunt.api.spider import run_spider

        with self._store.write() as connection:
            feed, site = _register(connection, site_address(url), rules or SiteRules(), by_spider=True)
        return run_spider(self._app, feed, site, decide, None if folder is None else Path(folder).expanduser())

    def backfill(self, blog: str | int) -> BackfillInfo:
        """Have the service or the next crawl bring in a blog's older posts. An unfinished backfill goes on."""
        with self._store.write() as connection:
            feed = find_blog(connection, blog)
            if feed.is_site or not archives.takes_posts(feed):
                why = "a site, which has no feed" if feed.is_site else feed.status
                raise UsageError(f"{redact(feed.url)} cannot be backfilled: it is {why}")
            polled = tasks.get(connection, feed.task_id)
            trust = polled.trust if polled else ""
            task = _task(
                connection, Lead(feed.url, Origin.OPERATOR, 0, trust, role=Role.ARCHIVE, key=_archive_id(feed))
            )
            if not task.memo or task.memo["is_done"]:
                tasks.change(connection, task, memo=asdict(Progress(feed.id)), **tasks.FORGET_CONTENT)
            tasks.change(connection, task, due=time.time(), **_AFRESH)
        return self.backfill_info(feed.id)

    def backfill_info(self, blog: str | int) -> BackfillInfo:
        with self._store.read() as connection:
            feed = find_blog(connection, blog)
            task = tasks.get(connection, _archive_id(feed))
        if not task or not task.memo:
            raise NotFoundError(f"{redact(feed.url)} has not been backfilled")
        progress = Progress(**task.memo)
        return BackfillInfo(redact(feed.url), progress.way, progress.added, progress.is_done, task.error)


def _task_id(url: str) -> int:
    """One folder is one site, whichever of its pages the crawl starts from."""
    return task_id(f"http://{site_key(top_of(page_url(url)))}", "site")


def _archive_id(feed: Feed) -> int:
    return task_id("", f"archive {feed.id}")


def _task(connection: Connection, lead: Lead) -> Task:
    frontier.add(connection, [lead], frontier.Referrer(None, "", None), time.time())
    task = tasks.get(connection, lead.id)
    assert task
    return task


def _register(connection: Connection, url: str, given: SiteRules | None, *, by_spider: bool) -> tuple[Feed, Site]:
    """The site, new or known, ready for a crawl from its start page."""
    key, home, now = _task_id(url), top_of(page_url(url)), time.time()
    if (ruling := rules.ruling_for(connection, url)) == "block":
        raise UsageError(f"{redact(url)} is blocked; `feedhunt spam` shows and changes the rules")
    lanes.wake(connection, {lane_of(url): now})  # a visit locks its lane and then its site, so we must too
    feed = feeds.of_task(connection, key)
    site = sites.get(connection, feed.id, lock=True) if feed else None
    if feed and site and feed.state is not FeedState.REMOVED:
        if by_spider and not site.by_spider:
            raise UsageError(f"{redact(url)} is a registered site; remove it before a spider chooses its pages")
        feeds.change(connection, feed, url=url, state=FeedState.ACTIVE, private=feed.private or holds_secret(url))
        sites.change(connection, site, rules=given or site.rules, by_spider=by_spider, lap=site.lap + 1)
    else:
        if feed:
            sites.erase(connection, feed)
        place = feeds.place_of(home)
        feed = Feed(0, key, url, home, home, place["host"], place["folder"], int(now), Origin.OPERATOR, "", None)
        feed = replace(feed, is_site=True, listed=True, private=holds_secret(url), ruling=ruling)
        feeds.add(connection, feed)
        sites.add(connection, site := Site(feed.id, given or SiteRules(), by_spider))
    task = _task(connection, Lead(url, Origin.OPERATOR, 0, endpoint_of(url), role=Role.SITE, key=key))
    tasks.change(connection, task, url=url, trust=endpoint_of(url), due=None if by_spider else now, **_AFRESH)
    return feed, site


def _find(connection: Connection, name: str | int) -> tuple[Feed, Site]:
    name, known = str(name).strip(), list(feeds.where(connection, _IS_SITE))
    url = address_from(name)
    found = [feed for feed in known if name == str(feed.id) or (url and feed.task_id == _task_id(url))]
    if not found and url and site_key(url) == bare_host(url):
        found = [feed for feed in known if bare_host(url) in (feed.host, bare_host(feed.url))]
    if len(found) > 1:
        raise UsageError(f"{redact(name)} has {len(found)} sites; name one, such as {redact(found[0].url)}")
    if not found or not (site := sites.get(connection, found[0].id)):
        raise NotFoundError(f"no site is known as {redact(name)}; `feedhunt site list` lists them")
    return found[0], site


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
