"""Visits a web page: finds its blog's feed, and follows its links."""

import time
from collections.abc import Callable

from sqlalchemy import Connection

from feedhunt.crawl import leads, pings, schedule
from feedhunt.crawl.ingest import record_feed
from feedhunt.crawl.reading import Context, FeedReading, read_feed
from feedhunt.crawl.visit import Visit, after, validators_of
from feedhunt.discovery import links
from feedhunt.discovery.finder import Search, find_feed
from feedhunt.discovery.findings import Page
from feedhunt.discovery.platforms import likely_home
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.store import feeds, frontier, guesses, tasks
from feedhunt.store.records import Feed, FeedState, Origin, Role, task_id
from feedhunt.urls import is_below, site_key, with_credentials_of


def visit_page(visit: Visit, page: Page, response: Response, context: Callable[[], Context]) -> None:
    def read(url: str) -> FeedReading:
        fetched = visit.client.fetch(Request(with_credentials_of(response.url, url)))
        return visit.shared.workers.call(read_feed, fetched, context())

    def is_known(url: str) -> bool:
        with visit.shared.store.read() as connection:
            return _followed_feed(connection, with_credentials_of(response.url, url)) is not None

    def was_missed(url: str) -> bool:
        with visit.shared.store.read() as connection:
            return guesses.was_missed(connection, url)

    # Archives and tag pages are often noindex; only on a home page does it speak for the blog.
    opts_out = "noindex" in page.directives and site_key(page.url) == site_key(likely_home(page.url))
    is_wanted = visit.task.origin is Origin.OPERATOR or not opts_out
    search = find_feed(page, read, is_known, was_missed) if is_wanted else Search[FeedReading]()
    onward = links.page_links(page, has_feed=bool(search.chosen)) if visit.task.reach else []
    with visit.recording() as connection:
        guesses.remember(connection, search.missed_guesses, time.time())
        feed = _record_search(connection, visit, page, search)
        if search.read and not feed:
            frontier.put_back(connection, visit.task)
            return
        if not feed or (feed.is_polled and feed.effective_verdict == "accepted"):
            leads.follow(connection, visit.settings, visit.task, {link: link for link in onward}, Origin.PAGE)
        if feed or not search.passing_error:
            _finish(connection, visit, feed, response)
            return
    raise search.passing_error


def _record_search(connection: Connection, visit: Visit, page: Page, search: Search[FeedReading]) -> Feed | None:
    if search.read:
        return record_feed(connection, visit, search.read, page.url, search.chosen)
    feed = search.chosen and _followed_feed(connection, with_credentials_of(visit.task.url, search.chosen.url))
    if not feed or not (polling := tasks.get(connection, feed.task_id)):
        return None
    task, now = visit.task, time.time()
    frontier.pass_on(connection, task, polling.url, now)
    if is_below(page.url, feed.home) and feed.state is not FeedState.REMOVED:
        feeds.change(connection, feed, advertised=True, site=feed.home, **feeds.place_of(feed.home))
    if task.origin is Origin.PING and (polling.fetched_at or 0) < now - schedule.SHORTEST:
        pings.bring_forward(connection, feed, polling, now)
    return feed


def _finish(connection: Connection, visit: Visit, feed: Feed | None, response: Response) -> None:
    task = visit.task
    if feed and feed.task_id == task.id:
        return
    visit.counts["pages without a feed"] += not feed
    visit.succeed(
        connection,
        task,
        next_visit(visit),
        **validators_of(response),
        role=Role.PAGE,
        leads_to=feed.task_id if feed else None,
    )
    if feed:
        frontier.add_trails(connection, task.id, [feed.task_id])


def next_visit(visit: Visit) -> float | None:
    task = visit.task
    if not task.is_seed:
        return None
    gains_links = task.reach and task.origin is Origin.OPERATOR
    return after(schedule.SEED_PAGE_INTERVAL if gains_links else schedule.HOME_PAGE_INTERVAL)


def _followed_feed(connection: Connection, url: str) -> Feed | None:
    """The feed that a URL is or leads to, unless it is dead or dying."""
    task = tasks.destination(connection, tasks.get(connection, task_id(url)))
    feed = feeds.of_task(connection, task.id) if task and task.failures <= 1 else None
    return feed if feed and not feed.is_dead else None
