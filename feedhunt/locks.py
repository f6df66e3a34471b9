"""Who may crawl into a data directory. The system frees these locks however their holder ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, Row

from feedhunt.errors import BusyError
from feedhunt.settings import Settings
from feedhunt.store import crawlers, lanes
from feedhunt.store.database import Store

# Long enough to outlast another command's glance at the lock.
PATIENCE = 0.3


def _lock(settings: Settings, name: str) -> BaseFileLock:
    return FileLock(settings.data / f"{name}.lock", thread_local=False)


@contextmanager
def _holding(lock: BaseFileLock, patience: float) -> Iterator[bool]:
    try:
        lock.acquire(patience)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def _is_held(settings: Settings, name: str) -> bool:
    with _holding(_lock(settings, name), 0) as got_it:
        return not got_it


def living_crawlers(settings: Settings, connection: Connection) -> list[Row[*tuple[Any, ...]]]:
    """A crawler that was killed leaves its row behind for a while, but not its lock."""
    rows = crawlers.alive(connection, time.time())
    return [row for row in rows if _is_held(settings, "service" if row.is_service else "crawl")]


@contextmanager
def crawling(settings: Settings, store: Store) -> Iterator[None]:
    """Crawlers share the work by leases. One that finds itself alone need not wait out those of a crashed one."""
    with _holding(_lock(settings, "crawl"), PATIENCE) as is_alone:
        if is_alone:
            with store.write() as connection:
                lanes.release_all(connection)
                crawlers.clear(connection)
        yield


@contextmanager
def serving(settings: Settings, store: Store) -> Iterator[None]:
    with _holding(_lock(settings, "service"), PATIENCE) as got_it:
        if not got_it:
            raise BusyError(f"a feedhunt service is already running on {settings.data}; see `feedhunt status`")
        with crawling(settings, store):
            yield


@contextmanager
def alone(settings: Settings) -> Iterator[None]:
    """For replacing the data."""
    with (
        _holding(_lock(settings, "service"), PATIENCE) as no_service,
        _holding(_lock(settings, "crawl"), 0) as no_crawl,
    ):
        if not (no_service and no_crawl):
            raise BusyError(f"feedhunt is crawling into {settings.data}; stop it first")
        yield
