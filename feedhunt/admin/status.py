"""The state of an installation at a glance."""

import shutil
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, func, select

from feedhunt.locks import living_crawlers
from feedhunt.store import changes, feeds, frontier, meta, tables, tasks
from feedhunt.store.records import FeedState, status_of_feed
from feedhunt.times import DAY, day_of
from feedhunt.urls import redact

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt

FAILURES_SHOWN = 5
GROWTH_DAYS = 7
COUNTS_IN_WORDS = {"admitted": "discovered URLs taken up", "fetched": "URLs fetched", "failed": "URLs failed"}


@dataclass(frozen=True)
class Failure:
    url: str
    error: str
    since: float


@dataclass(frozen=True)
class Status:
    data: str
    service: str  # running or stopped
    started: float | None
    workers: int  # running services, of which only a cluster has several
    crawlers: int
    paused_by: str
    sources: int
    feeds: dict[str, int]  # by status
    posts: int
    rejected_posts: int
    suspect_blogs: int
    unindexed: int
    due: int
    next_poll: float | None
    frontier: int
    failing: int
    failures: list[Failure]  # the latest few
    today: dict[str, int]
    disk_bytes: int
    free_bytes: int
    growth_bytes_a_day: int  # 0 until there has been a whole day to go by

    @property
    def today_in_words(self) -> list[tuple[str, int]]:
        """The largest count first."""
        return [(COUNTS_IN_WORDS.get(name, name), count) for name, count in Counter(self.today).most_common()]


def status_of(app: "Feedhunt") -> Status:
    now, data, task = time.time(), app.settings.data, tables.tasks.c
    with app.store.read() as connection:
        crawlers = living_crawlers(app.settings, connection)
        service = next((crawler for crawler in crawlers if crawler.is_service), None)
        by_status, posts, rejected_posts = _count_feeds(connection)
        failing = select(task.url, task.error, task.failing_since).where(task.failing_since.is_not(None))
        latest = connection.execute(failing.order_by(task.failing_since.desc()).limit(FAILURES_SHOWN))
        disk_bytes = _disk_bytes(app, connection)
        return Status(
            data=app.store.location,
            service="running" if service else "stopped",
            started=service.started_at if service else None,
            workers=sum(crawler.is_service for crawler in crawlers),
            crawlers=len(crawlers),
            paused_by=next((crawler.paused_by for crawler in crawlers if crawler.paused_by), ""),
            sources=connection.scalar(select(func.count()).select_from(tables.sources)) or 0,
            feeds=by_status,
            posts=posts,
            rejected_posts=rejected_posts,
            suspect_blogs=feeds.count(connection, feeds.IS_SUSPECT),
            unindexed=changes.count_pending(connection, changes.INDEX),
            due=tasks.count_due(connection, now),
            next_poll=connection.scalar(select(func.min(tables.lanes.c.due))),
            frontier=frontier.size(connection),
            failing=connection.scalar(select(func.count()).where(task.failing_since.is_not(None))) or 0,
            failures=[Failure(redact(url), error, since) for url, error, since in latest],
            today=meta.counts_today(connection, now),
            disk_bytes=disk_bytes,
            free_bytes=shutil.disk_usage(data).free,
            growth_bytes_a_day=_growth(connection, disk_bytes, posts + rejected_posts, now),
        )


def posts_added_by_day(app: "Feedhunt", since: float) -> dict[str, int]:
    with app.store.read() as connection:
        return {day: counts.get("posts added", 0) for day, counts in meta.counts_by_day(connection, since).items()}


def _count_feeds(connection: Connection) -> tuple[dict[str, int], int, int]:
    feed = tables.feeds.c
    groups = feed.state, feed.ruling, feed.verdict, feed.muted
    query = select(*groups, func.count(), func.sum(feed.posts), func.sum(feed.rejected_posts)).group_by(*groups)
    by_status, searchable, rejected = Counter[str](), 0, 0
    for state, ruling, verdict, muted, count, posts, rejected_posts in connection.execute(query):
        if state is not FeedState.REMOVED:
            by_status[status_of_feed(state, ruling, verdict)] += count
        searchable += 0 if muted or ruling == "block" else int(posts)
        rejected += int(rejected_posts)
    return dict(by_status.most_common()), searchable, rejected


def _growth(connection: Connection, disk_bytes: int, posts: int, now: float) -> int:
    """The posts that a recent day has brought, at the disk that a post has taken so far."""
    by_day = meta.counts_by_day(connection, now - (GROWTH_DAYS + 1) * DAY)
    # The earliest may be the very first, which brings every feed's back issues, and today is not over.
    days = [by_day[day] for day in sorted(by_day)[1:] if day != day_of(now)]
    added = sum(day.get("posts added", 0) + day.get("posts rejected", 0) for day in days)
    return int(disk_bytes * min(added, posts) / posts / len(days)) if posts and days else 0


def _disk_bytes(app: "Feedhunt", connection: Connection) -> int:
    if not app.settings.is_cluster:
        return size_of(app.settings.data)
    from feedhunt.admin import cluster

    return cluster.size(app, connection)


def size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # the index deletes files as it merges
            size += path.stat().st_size
    return size
