"""One visit from end to end: fetch the task's URL, read what came, and hand it to what records its kind."""

import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import TypeAlias

from feedhunt import files
from feedhunt.crawl import ingest, listings, pages, schedule
from feedhunt.crawl.articles import visit_article
from feedhunt.crawl.feed_dedup import Relation
from feedhunt.crawl.reading import Context, FeedReading, read_document, read_feed
from feedhunt.crawl.visit import Visit, after, conditions_from, validators_of
from feedhunt.discovery import hints
from feedhunt.discovery.finder import follow_refreshes
from feedhunt.discovery.findings import Page, PingList, UrlList
from feedhunt.domains import lane_of, owner_of
from feedhunt.errors import FetchError, ParseError, PostponedError, RefusedError
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.privacy import Privacy
from feedhunt.store import feeds, frontier, rules, visibility
from feedhunt.store.memos import NO_HASHES
from feedhunt.store.records import Feed, FeedState, Origin, Role, Task, digest_of, task_id
from feedhunt.urls import clean_url, host_of, with_credentials_of

STUB_BYTES = 64 * 2**10  # A page that only says where a feed has gone is small.

_Reading: TypeAlias = FeedReading | pages.PageReading | UrlList | PingList


def run(visit: Visit) -> None:
    if visitor := visit_article if visit.task.role is Role.ARTICLE else visit.shared.visitors.get(visit.task.role):
        visitor(visit)
        return
    with visit.shared.store.read() as connection:
        feed = feeds.of_task(connection, visit.task.id) if visit.task.role is Role.FEED else None
        ruling = feed.ruling if feed else rules.ruling_for(connection, visit.task.url)
        blog = None if feed else pages.known_blog(connection, visit.task)
        is_dead_end = not feed and pages.is_dead_end(connection, visit.task)
    if blog:
        with visit.recording() as connection:
            pages.lead_to(connection, visit, blog, Role.PAGE)
    elif is_dead_end or ruling == "block" or (feed and feed.state in (FeedState.PAUSED, FeedState.REMOVED)):
        # A blocked source keeps its place in the schedule, in case the block is undone.
        _pass_over(visit, after(schedule.LIST_INTERVAL) if visit.task.is_seed and not feed else None)
    elif feed:
        _poll(visit, feed)
    else:
        visit.client.veto = lambda url: url != visit.task.url and _is_blocked(visit, url)
        _explore(visit)


def _is_blocked(visit: Visit, url: str) -> bool:
    with visit.shared.store.read() as connection:
        return rules.ruling_for(connection, url) == "block"


def _poll(visit: Visit, feed: Feed) -> None:
    task = visit.task
    response = _get(visit, task.url, ingest.conditions_for(task, time.time()))
    has_moved = task_id(response.lasting_url) != task.id
    if has_moved and response.status == HTTPStatus.NOT_MODIFIED:
        response = _get(visit, response.lasting_url)
    if _is_unchanged(task, response) and not has_moved:
        readings = _read_new_address(visit, feed, task.poll_state.moved_to) if response.body else []
        with visit.recording() as connection:
            ingest.record_unchanged(connection, visit, response)
    else:
        readings = _read_poll(visit, feed, response, has_moved)
    for reading in readings:
        _record_feed(visit, reading)


def _read_poll(visit: Visit, feed: Feed, response: Response, has_moved: bool) -> list[FeedReading]:
    """The feed as it was fetched and, if it says that it has moved, as it is at its new address."""
    workers = visit.shared.workers
    try:
        reading = workers.call(read_feed, response, _context(visit, feed, has_moved))
    except ParseError:
        page = workers.call(read_document, response, _context(visit)) if len(response.body) < STUB_BYTES else None
        if isinstance(page, Page) and (moved := _read_new_address(visit, feed, page.refresh)):
            return moved
        raise
    return [reading] if has_moved else [reading, *_read_new_address(visit, feed, reading.feed.moved_to)]


def _read_new_address(visit: Visit, feed: Feed, address: str) -> list[FeedReading]:
    """The feed at an address that a document names as its new one, if there is a feed, and it does not point back."""
    task = visit.task
    if not (url := clean_url(address)) or task_id(url := with_credentials_of(task.url, url)) == task.id:
        return []
    try:
        moved = visit.shared.workers.call(read_feed, _get(visit, url), _context(visit, feed, has_moved=True))
    except (FetchError, ParseError):
        return []
    return [] if task.id in map(task_id, (moved.response.lasting_url, moved.feed.moved_to)) else [moved]


def _explore(visit: Visit) -> None:
    """Visit a URL that is not a followed feed: it may be anything."""
    task = visit.task
    response = _fetch(visit) if _is_worth_a_get(visit) else None
    if response is None or not (response.body or task.is_seed or response.status == HTTPStatus.NOT_MODIFIED):
        _pass_over(visit)
    elif _is_unchanged(task, response):
        with visit.recording() as connection:
            due = pages.next_visit(visit) if task.role is Role.PAGE else listings.next_poll(visit.task, task.role)
            visit.succeed(connection, visit.task, due)
    else:
        _record(visit, *_read(visit, response))


def _is_worth_a_get(visit: Visit) -> bool:
    """HEAD is for links whose URL does not tell. A server that refuses it gets a GET, which stops at the headers."""
    task = visit.task
    if task.origin not in (Origin.PAGE, Origin.POST) or hints.hint_of(task.url) is not hints.Hint.UNKNOWN:
        return True
    try:
        return hints.may_be_readable(visit.client.fetch(Request(task.url, "HEAD")).content_type)
    except FetchError as error:
        if isinstance(error, RefusedError | PostponedError):
            raise
        return True


def _fetch(visit: Visit) -> Response:
    task, url = visit.task, visit.task.url
    if task.is_file:
        body = files.read_bytes(files.path_from(url))
        return Response(url, HTTPStatus.OK, body=body, private=True, lasting_url=url)
    headers = conditions_from(task.etag, task.modified)
    if task.role is Role.FEED or task.origin.is_named or hints.hint_of(url) is hints.Hint.FEED:
        return _get(visit, url, headers)
    return visit.client.fetch(Request(url, headers=headers, wants=hints.may_be_readable))


def _get(visit: Visit, url: str, headers: Mapping[str, str] | None = None) -> Response:
    task = visit.task
    is_personal = task.is_personal and owner_of(host_of(url)) == owner_of(host_of(task.url))
    return visit.client.fetch(Request(url, headers=headers or {}, obey_robots=not is_personal))


def _is_unchanged(task: Task, response: Response) -> bool:
    if response.status == HTTPStatus.NOT_MODIFIED:
        return True
    return digest_of(response.body) == task.digest and not task.poll_state.lacks_links


def _read(visit: Visit, response: Response) -> tuple[_Reading, Response]:
    """Read a document, with what it needs fetched: the target of a meta refresh, and a page's feed."""
    task, workers = visit.task, visit.shared.workers
    if task.role is Role.AGGREGATOR:
        return workers.call(read_feed, response, Context(int(time.time()), task.items, take_sample=False)), response
    if task.is_personal:  # It covers one feed, and no page or list.
        return workers.call(read_feed, response, _context(visit)), response
    reading, response = follow_refreshes(
        response, visit.client, lambda got: workers.call(read_document, got, _context(visit))
    )
    if not isinstance(reading, Page):
        return reading, response
    if task.role in (Role.PINGS, Role.OPML, Role.LIST):
        raise ParseError("it answered with a web page, not with its list")
    return pages.search_page(visit, reading, response, lambda: _context(visit)), response


def _record(visit: Visit, reading: _Reading, response: Response) -> None:
    if response.private and not visit.task.is_file and visit.task.privacy is not Privacy.SECRET:
        with visit.recording() as connection:
            visibility.change(connection, visit.task, Privacy.SECRET)
    content = {**validators_of(response), "digest": digest_of(response.body)}
    if response.lasting_url and lane_of(response.lasting_url) == visit.task.lane:
        content["url"] = response.lasting_url  # a list that has moved; it keeps its id, and so stays the same source
    match reading:
        case FeedReading() if visit.task.role is Role.AGGREGATOR:
            listings.record_aggregator(visit, reading, content)
        case FeedReading():
            _record_feed(visit, reading)
        case pages.PageReading():
            pages.record_page(visit, reading, response)
        case UrlList():
            listings.record_url_list(visit, reading, content)
        case PingList():
            listings.record_ping_list(visit, reading, content)


def _record_feed(visit: Visit, reading: FeedReading) -> None:
    with visit.recording() as connection:
        match = ingest.record_feed(connection, visit, reading)
        if match and not visit.failure:
            due = after(schedule.MIRROR_INTERVAL) if match.relation is Relation.MIRRORS else None
            pages.lead_to(connection, visit, match.blog, Role.FEED, due)
        elif not visit.failure:
            frontier.put_back(connection, visit.task)
    if visit.failure:
        visit.counts["fetched"] += 1
        raise visit.failure


def _pass_over(visit: Visit, due: float | None = None) -> None:
    with visit.recording() as connection:
        visit.succeed(connection, visit.task, due)


def _context(visit: Visit, feed: Feed | None = None, has_moved: bool = False) -> Context:
    settings, task, now = visit.settings, visit.task, int(time.time())
    if feed is None:
        return Context(now, take_sample=settings.spam_filter, subject=visit.shared.subject)
    # Each batch of a feed gets a time of its own, since a verdict covers the posts that arrived from a time on.
    now = max(now, (feed.updated_at or 0) + 1)
    items = NO_HASHES if has_moved else task.items
    return Context(
        now,
        items,
        feed.language,
        live=task.digest is not None,
        take_sample=settings.spam_filter,
        with_unchanged=task.poll_state.lacks_links,
        subject=visit.shared.subject,
    )
