"""Records a list of blogs: OPML, URLs, pings, or an aggregator's posts."""

import time
from collections.abc import Sequence
from typing import Any

from feedhunt.crawl import leads, pings, schedule
from feedhunt.crawl.reading import FeedReading
from feedhunt.crawl.visit import Visit, after
from feedhunt.discovery import hints
from feedhunt.discovery.findings import Ping, PingList, UrlList
from feedhunt.errors import ParseError
from feedhunt.store import frontier, tasks
from feedhunt.store.memos import PingListState, pack, unpack
from feedhunt.store.records import Role, Task
from feedhunt.store.sql import chunked
from feedhunt.urls import bare_host, clean_url

# Other work gets its turn at the store between these. Taking one in twice, after a crash, does no harm.
ENTRIES_A_TRANSACTION = 2000
INTERVALS = {Role.PINGS: schedule.PING_LIST_INTERVAL, Role.AGGREGATOR: schedule.AGGREGATOR_INTERVAL}


def record_url_list(visit: Visit, found: UrlList, content: dict[str, Any]) -> None:
    if not found.urls and not found.is_opml:
        raise ParseError("it is not a page, a feed or a list of URLs")
    quota = None if visit.task.origin.is_named else visit.settings.site_pages
    for members in chunked(leads.members(visit.task, found), ENTRIES_A_TRANSACTION):
        with visit.recording() as connection:
            frontier.add(connection, members, frontier.Referrer.of(visit.task), time.time(), quota)
    if found.is_cut_off:
        visit.trouble = ParseError("the list is cut off before its end, so it may lack entries")
        content = content | tasks.FORGET_CONTENT | {"error": str(visit.trouble)}
    _finish(visit, role=Role.OPML if found.is_opml else Role.LIST, **content)


def record_ping_list(visit: Visit, found: PingList, content: dict[str, Any]) -> None:
    task = visit.task
    if task.origin.is_named:
        newest = task.memo.newest if isinstance(task.memo, PingListState) else 0
        _take(visit, pings.fresh_pings(found.pings, unpack(task.items), newest))
    memo = PingListState(max((ping.at or 0 for ping in found.pings), default=0))
    _finish(visit, role=Role.PINGS, items=pack(map(pings.mark_of, found.pings)), memo=memo, **content)


def record_aggregator(visit: Visit, reading: FeedReading, content: dict[str, Any]) -> None:
    urls = filter(None, (clean_url(post.url) for post in reading.feed.posts if post.url != reading.feed.home))
    _take(visit, [Ping(url, is_post=True) for url in urls if not hints.is_never_a_blog(bare_host(url))])
    _finish(visit, role=Role.AGGREGATOR, items=pack(reading.feed.item_hashes), **content)


def next_poll(task: Task, role: Role) -> float | None:
    if not task.is_seed:
        return None
    return after(schedule.FILE_INTERVAL if task.is_file else INTERVALS.get(role, schedule.LIST_INTERVAL))


def _take(visit: Visit, fresh: Sequence[Ping]) -> None:
    for some in chunked(fresh, ENTRIES_A_TRANSACTION):
        with visit.recording() as connection:
            task = visit.task
            referrer = frontier.Referrer.of(task)
            pings.record_pings(connection, visit.settings, some, referrer, task.reach, task.trust, time.time())
    visit.counts["pings"] += len(fresh)


def _finish(visit: Visit, role: Role, **values: Any) -> None:
    with visit.recording() as connection:
        visit.succeed(connection, visit.task, next_poll(visit.task, role), role=role, **values)
