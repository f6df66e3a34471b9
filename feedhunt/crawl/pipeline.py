"""One visit from end to end: fetch the task's URL, read what came, and hand it to what records its kind."""

import time
from http import HTTPStatus

from feedhunt import files
from feedhunt.crawl import ingest, listings, pages, schedule
from feedhunt.crawl.articles import visit_article
from feedhunt.crawl.reading import Context, FeedReading, Reading, read_document, read_feed
from feedhunt.crawl.visit import Visit, after, conditions_from, validators_of
from feedhunt.discovery import hints
from feedhunt.discovery.finder import follow_refreshes
from feedhunt.discovery.findings import Page, PingList, UrlList
from feedhunt.domains import lane_of
from feedhunt.errors import FetchError, ParseError, PostponedError, RefusedError
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.sites.archive import visit_archive
from feedhunt.sites.visits import visit_site
from feedhunt.store import feeds, frontier, rules
from feedhunt.store.records import Feed, FeedState, Origin, Role, Task, digest_of, task_id

SPECIAL_VISITS = {Role.ARTICLE: visit_article, Role.SITE: visit_site, Role.ARCHIVE: visit_archive}


def run(visit: Visit) -> None:
    if special := SPECIAL_VISITS.get(visit.task.role):
        special(visit)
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
    response = _fetch(visit, task.url)
    has_moved = task_id(response.lasting_url) != task.id
    if has_moved and response.status == HTTPStatus.NOT_MODIFIED:
        response = visit.client.fetch(Request(response.lasting_url))
    if _is_unchanged(task, response) and not has_moved:
        with visit.recording() as connection:
            ingest.record_unchanged(connection, visit, response)
        return
    _record_feed(visit, visit.shared.workers.call(read_feed, response, _context(visit, feed, has_moved)))


def _explore(visit: Visit) -> None:
    """Visit a URL that is not a followed feed: it may be anything."""
    task = visit.task
    response = _fetch(visit, task.url) if _is_worth_a_get(visit) else None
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


def _fetch(visit: Visit, url: str) -> Response:
    task = visit.task
    if task.is_file:
        body = files.read_bytes(files.path_from(url))
        return Response(url, HTTPStatus.OK, body=body, private=True, lasting_url=url)
    headers = conditions_from(task.etag, task.modified)
    if task.role is Role.FEED or task.origin.is_named or hints.hint_of(url) is hints.Hint.FEED:
        return visit.client.fetch(Request(url, headers=headers))
    return visit.client.fetch(Request(url, headers=headers, wants=hints.may_be_readable))


def _is_unchanged(task: Task, response: Response) -> bool:
    return response.status == HTTPStatus.NOT_MODIFIED or digest_of(response.body) == task.digest


def _read(visit: Visit, response: Response) -> tuple[Reading, Response]:
    workers = visit.shared.workers
    if visit.task.role is Role.AGGREGATOR:
        context = Context(int(time.time()), visit.task.items, take_sample=False)
        return workers.call(read_feed, response, context), response
    return follow_refreshes(response, visit.client, lambda got: workers.call(read_document, got, _context(visit)))


def _record(visit: Visit, reading: Reading, response: Response) -> None:
    content = {**validators_of(response), "digest": digest_of(response.body)}
    if response.lasting_url and lane_of(response.lasting_url) == visit.task.lane:
        content["url"] = response.lasting_url  # a list that has moved; it keeps its id, and so stays the same source
    match reading:
        case FeedReading() if visit.task.role is Role.AGGREGATOR:
            listings.record_aggregator(visit, reading, content)
        case FeedReading():
            _record_feed(visit, reading)
        case Page() if visit.task.role in (Role.PINGS, Role.OPML, Role.LIST):
            raise ParseError("it answered with a web page, not with its list")
        case Page():
            pages.visit_page(visit, reading, response, lambda: _context(visit))
        case UrlList():
            listings.record_url_list(visit, reading, content)
        case PingList():
            listings.record_ping_list(visit, reading, content)


def _record_feed(visit: Visit, reading: FeedReading) -> None:
    with visit.recording() as connection:
        feed = ingest.record_feed(connection, visit, reading)
        if feed is None:
            frontier.put_back(connection, visit.task)
        else:
            pages.lead_to(connection, visit, feed, Role.FEED)


def _pass_over(visit: Visit, due: float | None = None) -> None:
    with visit.recording() as connection:
        visit.succeed(connection, visit.task, due)


def _context(visit: Visit, feed: Feed | None = None, has_moved: bool = False) -> Context:
    settings, task, now = visit.settings, visit.task, int(time.time())
    if feed is None:
        subject = "" if task.origin is Origin.OPERATOR else settings.subject
        return Context(now, take_sample=settings.spam_filter, subject=subject)
    # Each batch of a feed gets a time of its own, since a verdict covers the posts that arrived from a time on.
    now = max(now, (feed.updated_at or 0) + 1)
    items = b"" if has_moved else task.items
    return Context(now, items, feed.language, live=task.digest is not None, take_sample=settings.spam_filter)
