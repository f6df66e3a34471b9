"""Visits a web page: finds its blog's feed, and follows its links."""

import time
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection

from feedhunt import privacy
from feedhunt.crawl import leads, pings, schedule
from feedhunt.crawl.feed_matching import is_dying, merge
from feedhunt.crawl.ingest import record_feed
from feedhunt.crawl.reading import Context, FeedReading, read_feed
from feedhunt.crawl.visit import Visit, after, validators_of
from feedhunt.discovery import hints, links
from feedhunt.discovery.finder import Candidate, Search, find_feed
from feedhunt.discovery.findings import Page
from feedhunt.discovery.platforms import likely_home, named_home, wider_home
from feedhunt.errors import FetchError
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.privacy import Privacy
from feedhunt.store import feeds, frontier, misses, posts, sources, tasks, visibility
from feedhunt.store.records import Feed, FeedState, Origin, Role, Task, task_id
from feedhunt.subject import promise
from feedhunt.times import DAY
from feedhunt.urls import is_below, redact, with_credentials_of, without_tracking

GUESS_MISSED_FOR = 365 * DAY
FEED_MISSED_FOR = DAY
# After this many of a site's linked pages have led to no feed, links into it are passed over for a while.
MOST_FEEDLESS_PAGES = 8
FEEDLESS_FOR = 30 * DAY
FEEDLESS = "feedless"


class _Memory:
    def __init__(self, visit: Visit, page_url: str) -> None:
        self._store, self._is_seed, self._page_url = visit.shared.store, visit.task.is_seed, page_url

    def site_of(self, feed_url: str) -> str:
        with self._store.read() as connection:
            feed = _followed_feed(connection, with_credentials_of(self._page_url, feed_url))
        return feed.site if feed else ""

    def was_missed(self, candidate: Candidate) -> bool:
        if self._is_seed and not candidate.is_guess:
            return False
        with self._store.read() as connection:
            return bool(misses.count(connection, candidate.url, "guess" * candidate.is_guess))


def known_blog(connection: Connection, task: Task) -> Feed | None:
    """The blog that a link leads into, if that spares a request. A page whose links are wanted is fetched anyway."""
    if not _is_plain_link(task) or (task.reach and task.origin is Origin.PAGE):
        return None
    return leads.blog_around(connection, task.url)


def is_dead_end(connection: Connection, task: Task) -> bool:
    """Whether a link leads into a site that has shown that it has no feed."""
    if not _is_plain_link(task) or task.reach or hints.hint_of(task.url) is hints.Hint.FEED:
        return False
    return misses.count(connection, likely_home(task.url), FEEDLESS) >= MOST_FEEDLESS_PAGES


def _is_plain_link(task: Task) -> bool:
    return _is_link(task) and not (task.hints.replaces or task.hints.is_blogroll)


class PageReading(NamedTuple):
    page: Page
    search: Search[FeedReading]
    wider_home: str  # where to look next if no feed was found


def search_page(visit: Visit, page: Page, response: Response, context: Callable[[], Context]) -> PageReading:
    """Fetch and read the feeds that a page may have."""

    def read(url: str) -> FeedReading:
        fetched = visit.client.fetch(Request(with_credentials_of(response.url, url)))
        return visit.shared.workers.call(read_feed, fetched, context())

    task = visit.task
    # A linked page leaves the guessing to its blog's home page, and so does one that says noindex: archives often do.
    wider = wider_home(page.url) if _is_link(task) else ""
    home = "" if wider and not hints.looks_like_blog_home(page.url) else named_home(page.url)
    if "noindex" in page.directives and task.origin is not Origin.OPERATOR:
        return PageReading(page, Search(), wider_home(page.url))
    return PageReading(page, find_feed(page, home, read, _Memory(visit, response.url)), wider)


def record_page(visit: Visit, reading: PageReading, response: Response) -> None:
    task, (page, search, wider) = visit.task, reading
    found = links.page_links(page, has_feed=bool(search.chosen), is_named=task.is_seed) if task.reach else []
    onward = dict.fromkeys(found, task.url)
    with visit.recording() as connection:
        for miss in search.missed:
            seconds = GUESS_MISSED_FOR if miss.is_guess else FEED_MISSED_FOR
            misses.remember(connection, miss.url, seconds, "guess" * miss.is_guess)
        if visit.task.privacy is Privacy.WITHHELD and search.read and privacy.is_plain(page.url, search.read.feed.home):
            visibility.change(connection, visit.task, Privacy.OPEN)  # It is only the blog's home page.
        feed = _record_search(connection, visit, page, search)
        if search.read and not feed:
            frontier.put_back(connection, visit.task)
            return
        if not feed or (feed.is_polled and feed.effective_verdict == "accepted"):
            labels = {without_tracking(anchor.url): anchor.label for anchor in page.anchors if visit.shared.subject}
            labelled = {url: labels.get(url, "") for url in [*onward, *page.blogrolls]}
            promises = promise.of_links(connection, visit.shared.subject, feed, labelled)
            leads.follow(connection, visit.settings, visit.task, onward, page.blogrolls, Origin.PAGE, promises)
        if feed:
            lead_to(connection, visit, feed, Role.PAGE, None, **validators_of(response))
            return
        if not search.passing_error:
            _record_no_feed(connection, visit, response, search.trouble, wider)
            return
    visit.counts["fetched"] += 1
    raise search.passing_error


def _is_link(task: Task) -> bool:
    """Any page of a blog, rather than one that was given as its home."""
    return task.origin in (Origin.PAGE, Origin.POST) or task.hints.is_post


def _record_search(connection: Connection, visit: Visit, page: Page, search: Search[FeedReading]) -> Feed | None:
    if search.read:
        match = record_feed(connection, visit, search.read, page.url, search.chosen)
        return match.blog if match else None
    url = with_credentials_of(visit.task.url, search.chosen.url) if search.chosen else ""
    if feed := _followed_feed(connection, url) if url else None:
        frontier.pass_on(connection, visit.task, url, time.time(), is_named=True)
    if feed and is_below(page.url, feed.home) and feed.state is not FeedState.REMOVED:
        feeds.change(connection, feed, advertised=True, site=feed.home, **feeds.host_and_folder(feed.home))
    return feed


def lead_to(
    connection: Connection, visit: Visit, feed: Feed, role: Role, due: float | None = None, **values: str
) -> None:
    """Finish a task that has led to a blog. The blog gains the task's depth and authority, and any ping."""
    task, now = visit.task, time.time()
    if feed.task_id == task.id:
        return
    for old in feeds.get_many(connection, filter(None, [task.hints.replaces])).values():
        if old.id != feed.id and feed.advertised and is_dying(connection, old):
            if feed.found_at >= int(visit.started_at):
                posts.carry_deletions(connection, old.id, feed.id)
            merge(connection, old, feed)
    is_stopped = feed.state in (FeedState.PAUSED, FeedState.REMOVED)
    if is_stopped and task.fetched_at is None and sources.exists(connection, task.id):  # It has been added again.
        feeds.change(connection, feed, state=FeedState.ACTIVE)
        tasks.reschedule(connection, feed.task_id, now)
    polling = tasks.get(connection, feed.task_id)
    frontier.pass_on(connection, task, feed.url, now, is_named=False)
    if task.origin is Origin.PING and polling and (polling.fetched_at or 0) < visit.started_at:
        pings.bring_forward(connection, feed, now)
    due = next_visit(visit) if role is Role.PAGE else due
    visit.succeed(connection, task, due, **values, role=role, leads_to=feed.task_id)


def _record_no_feed(connection: Connection, visit: Visit, response: Response, trouble: str, wider: str) -> None:
    task, due = visit.task, next_visit(visit)
    visit.counts["pages without a feed"] += 1
    if _is_link(task):
        misses.remember(connection, likely_home(task.url), FEEDLESS_FOR, FEEDLESS)
    if wider:
        leads.look_further(connection, task, wider)
    if not trouble:
        visit.succeed(connection, task, due, **validators_of(response), role=Role.PAGE, leads_to=None)
        return
    # The page may stay as it is while its feed is mended, so the next visit must not be conditional.
    visit.trouble, since = FetchError(trouble), task.failing_since or time.time()
    failing = {"error": redact(trouble), "failures": task.failures + 1, "failing_since": since if due else None}
    due = due and min(due, schedule.retry_at(task.failures + 1, time.time(), 0))
    visit.succeed(connection, task, due, **failing, **tasks.FORGET_CONTENT, role=Role.PAGE, leads_to=None)


def next_visit(visit: Visit) -> float | None:
    task = visit.task
    if not task.is_seed:
        return None
    gains_links = task.reach and task.origin is Origin.OPERATOR
    return after(schedule.SEED_PAGE_INTERVAL if gains_links else schedule.HOME_PAGE_INTERVAL)


def _followed_feed(connection: Connection, url: str) -> Feed | None:
    """The feed that a URL is or leads to, unless it is dead or dying."""
    task = tasks.destination(connection, tasks.get(connection, task_id(url)))
    feed = feeds.of_task(connection, task.id) if task else None
    return feed if feed and not is_dying(connection, feed) else None
