"""The state of an installation at a glance."""

import shutil
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from feedhunt.alerts.service import SavedSearch, saved_searches
from feedhunt.errors import StoreError
from feedhunt.indexing import StoreIndex
from feedhunt.locks import living_crawlers
from feedhunt.meaning.service import MeaningStatus
from feedhunt.search.posts import Posts
from feedhunt.settings import Settings
from feedhunt.store import changes, feeds, frontier, lanes, meta, sources, tasks
from feedhunt.store.database import Store
from feedhunt.times import DAY, day_of
from feedhunt.urls import redact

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
    copies: int  # those of the posts that repeat another, and that a search folds into it
    rejected_posts: int
    meaning: MeaningStatus
    suspect_blogs: int
    unindexed: int
    due: int
    next_poll: float | None
    frontier: int
    failing: int
    failures: list[Failure]  # the latest few
    failing_alerts: list[SavedSearch]  # those that are refused, or have failed for an hour
    today: dict[str, int]
    disk_bytes: int
    free_bytes: int
    growth_bytes_a_day: int  # 0 until there has been a whole day to go by

    @property
    def today_in_words(self) -> list[tuple[str, int]]:
        """The largest count first."""
        return [(COUNTS_IN_WORDS.get(name, name), count) for name, count in Counter(self.today).most_common()]


def status_of(
    settings: Settings, store: Store, index: StoreIndex, posts_service: Posts, meaning: MeaningStatus
) -> Status:
    now, data, copies = time.time(), settings.data, _count_copies(store, index, posts_service)
    with store.read() as connection:
        crawlers = living_crawlers(settings, connection)
        service = next((crawler for crawler in crawlers if crawler.is_service), None)
        by_status, posts, rejected_posts = feeds.totals(connection)
        latest = tasks.failing(connection, FAILURES_SHOWN)
        disk_bytes = _disk_bytes(settings, store, index, connection)
        return Status(
            data=store.location,
            service="running" if service else "stopped",
            started=service.started_at if service else None,
            workers=sum(crawler.is_service for crawler in crawlers),
            crawlers=len(crawlers),
            paused_by=next((crawler.paused_by for crawler in crawlers if crawler.paused_by), ""),
            sources=sources.count(connection),
            feeds=by_status,
            posts=posts,
            copies=copies,
            meaning=meaning,
            rejected_posts=rejected_posts,
            suspect_blogs=feeds.count(connection, feeds.IS_TO_REVIEW),
            unindexed=changes.count_pending(connection, changes.INDEX),
            due=tasks.count_due(connection, now),
            next_poll=lanes.next_due(connection),
            frontier=frontier.size(connection),
            failing=tasks.count_failing(connection),
            failures=[Failure(redact(task.url), task.error, task.failing_since or 0) for task in latest],
            failing_alerts=[search for search in saved_searches(connection) if search.needs_attention],
            today=meta.counts_today(connection, now),
            disk_bytes=disk_bytes,
            free_bytes=shutil.disk_usage(data).free,
            growth_bytes_a_day=_growth(connection, disk_bytes, posts + rejected_posts, now),
        )


def posts_added_by_day(store: Store, since: float) -> dict[str, int]:
    with store.read() as connection:
        return {day: counts.get("posts added", 0) for day, counts in meta.counts_by_day(connection, since).items()}


def _count_copies(store: Store, index: StoreIndex, posts: Posts) -> int:
    """It is 0 while the index is behind the store, or out of reach."""
    with store.read() as connection:
        stored = 0 if changes.pending(connection, changes.INDEX, 1) else feeds.totals(connection)[1]
    with suppress(StoreError, OSError):
        if stored and index.is_sound():
            return max(stored - posts.search("", limit=0).total, 0)
    return 0


def _growth(connection: Connection, disk_bytes: int, posts: int, now: float) -> int:
    """The posts that a recent day has brought, at the disk that a post has taken so far."""
    by_day = meta.counts_by_day(connection, now - (GROWTH_DAYS + 1) * DAY)
    # The earliest may be the very first, which brings every feed's back issues, and today is not over.
    days = [by_day[day] for day in sorted(by_day)[1:] if day != day_of(now)]
    added = sum(day.get("posts added", 0) + day.get("posts rejected", 0) for day in days)
    return int(disk_bytes * min(added, posts) / posts / len(days)) if posts and days else 0


def _disk_bytes(settings: Settings, store: Store, index: StoreIndex, connection: Connection) -> int:
    if not settings.is_cluster:
        return size_of(settings.data)
    from feedhunt.admin import cluster

    return cluster.size(store, index, connection)


def size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # the index deletes files as it merges
            size += path.stat().st_size
    return size
