"""Sets up the tasks of site crawls and backfills, and finds them again by name."""

import time
from dataclasses import replace

from sqlalchemy import Connection

from feedhunt.discovery.lists import address_from
from feedhunt.domains import lane_of
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.privacy import Privacy
from feedhunt.sites.addresses import page_url
from feedhunt.sites.scope import top_of
from feedhunt.store import archives, feeds, frontier, lanes, rules, sites, tasks, visibility
from feedhunt.store.memos import Backfill
from feedhunt.store.records import Feed, FeedState, Lead, Origin, Role, Task, task_id
from feedhunt.store.site_rules import SiteRules
from feedhunt.store.sites import Site
from feedhunt.urls import bare_host, endpoint_of, holds_secret, redact, site_key

_AFRESH = {"failures": 0, "failing_since": None, "error": ""}


def register_site(connection: Connection, url: str, given: SiteRules | None, *, by_spider: bool) -> tuple[Feed, Site]:
    """The site, new or known, ready for a crawl from its start page."""
    key, home, now = _site_id(url), top_of(page_url(url)), time.time()
    if (ruling := rules.ruling_for(connection, url)) == "block":
        raise UsageError(f"{redact(url)} is blocked; `feedhunt spam` shows and changes the rules")
    lanes.wake(connection, {lane_of(url): now})  # a visit locks its lane and then its site, so we must too
    feed = feeds.of_task(connection, key)
    site = sites.get(connection, feed.id, lock=True) if feed else None
    if feed and site and feed.state is not FeedState.REMOVED:
        if by_spider and not site.by_spider:
            raise UsageError(f"{redact(url)} is a registered site; remove it before a spider chooses its pages")
        feeds.change(connection, feed, url=url, state=FeedState.ACTIVE)
        sites.change(
            connection, site, rules=given or site.rules, by_spider=by_spider, crawl_number=site.crawl_number + 1
        )
    else:
        if feed:
            sites.erase(connection, feed)
        host, folder = feeds.host_and_folder(home).values()
        feed = Feed(0, key, url, home, home, host, folder, int(now), Origin.OPERATOR, "", None)
        feed = replace(feed, is_site=True, listed=True, ruling=ruling)
        feeds.add(connection, feed)
        sites.add(connection, site := Site(feed.id, given or SiteRules(), by_spider))
    task = _task(connection, Lead(url, Origin.OPERATOR, 0, endpoint_of(url), role=Role.SITE, key=key))
    tasks.change(connection, task, url=url, trust=endpoint_of(url), due=None if by_spider else now, **_AFRESH)
    if holds_secret(url):
        visibility.change_feed(connection, feed, Privacy.SECRET)
    return feed, site


def find_site(connection: Connection, name: str | int) -> tuple[Feed, Site]:
    name, known = str(name).strip(), sites.all_feeds(connection)
    url = address_from(name)
    found = [feed for feed in known if name == str(feed.id) or (url and feed.task_id == _site_id(url))]
    if not found and url and site_key(url) == bare_host(url):
        found = [feed for feed in known if bare_host(url) in (feed.host, bare_host(feed.url))]
    if len(found) > 1:
        raise UsageError(f"{redact(name)} has {len(found)} sites; name one, such as {redact(found[0].url)}")
    if not found or not (site := sites.get(connection, found[0].id)):
        raise NotFoundError(f"no site is known as {redact(name)}; `feedhunt site list` lists them")
    return found[0], site


def site_at(connection: Connection, url: str) -> Site | None:
    """The site that `register_site` would take this URL for."""
    feed = feeds.of_task(connection, _site_id(url))
    return sites.get(connection, feed.id) if feed else None


def register_backfill(connection: Connection, feed: Feed) -> None:
    """Make a blog's backfill due. One that is unfinished keeps its progress."""
    if feed.is_site or not archives.takes_posts(feed):
        why = "a site, which has no feed" if feed.is_site else feed.status
        raise UsageError(f"{redact(feed.url)} cannot be backfilled: it is {why}")
    trust = polled.trust if (polled := tasks.get(connection, feed.task_id)) else ""
    task = _task(connection, Lead(feed.url, Origin.OPERATOR, 0, trust, role=Role.ARCHIVE, key=backfill_id(feed)))
    if not isinstance(task.memo, Backfill) or task.memo.is_done:
        tasks.change(connection, task, memo=Backfill(feed.id), **tasks.FORGET_CONTENT)
    tasks.change(connection, task, due=time.time(), **_AFRESH)


def backfill_id(feed: Feed) -> int:
    return task_id("", f"archive {feed.id}")


def _site_id(url: str) -> int:
    """One folder is one site, whichever of its pages the crawl starts from."""
    return task_id(f"http://{site_key(top_of(page_url(url)))}", "site")


def _task(connection: Connection, lead: Lead) -> Task:
    frontier.add(connection, [lead], frontier.Referrer(None, "", None), time.time())
    task = tasks.get(connection, lead.id)
    assert task
    return task
