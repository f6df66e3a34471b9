"""Who may crawl into the data, index it or replace it. These locks are freed however their holder ends."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from feedhunt.errors import BusyError
from feedhunt.settings import Settings
from feedhunt.store import crawlers, lanes
from feedhunt.store.database import Store

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from feedhunt.store.advisory_locks import AdvisoryLocks

JOINING_SECONDS = 10.0
# Long enough to outlast another command's glance at the lock.
PATIENCE = 0.3


def _lock(settings: Settings, name: str) -> "BaseFileLock":
    from filelock import FileLock  # slow to import, and a search seldom needs it

    return FileLock(settings.data / f"{name}.lock", thread_local=False)


@contextmanager
def _holding(lock: "BaseFileLock", patience: float) -> Iterator[bool]:
    try:
        lock.acquire(patience)
    except TimeoutError:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def _is_held(settings: Settings, connection: Connection, name: str) -> bool:
    if settings.is_cluster:
        from feedhunt.store.advisory_locks import is_claimed

        return is_claimed(connection, name)
    with suppress(OSError), _holding(_lock(settings, name), 0) as got_it:
        return not got_it
    return False  # Nobody crawls into a read-only directory.


def living_crawlers(settings: Settings, connection: Connection) -> list[Any]:
    """A crawler that was killed leaves its row behind for a while, but not its lock."""
    rows = crawlers.alive(connection, time.time())
    held = {name for name in ("service", "crawl") if rows and _is_held(settings, connection, name)}
    return [row for row in rows if ("service" if row.is_service else "crawl") in held]


def _clear_up(store: Store) -> None:
    """Crawlers share the work by leases. One that finds itself alone need not wait out those of a crashed one."""
    with store.write() as connection:
        lanes.release_all(connection)
        crawlers.clear(connection)


@contextmanager
def crawling(settings: Settings, store: Store) -> Iterator[None]:
    if settings.is_cluster:
        with _in_cluster(store, "crawl"):
            yield
        return
    with _holding(_lock(settings, "crawl"), PATIENCE) as is_alone:
        if is_alone:
            _clear_up(store)
        yield


@contextmanager
def serving(settings: Settings, store: Store) -> Iterator[Callable[[str], bool]]:
    """Yields the test of whether a recurring job is this service's to run. It stays so while the service lives."""
    if settings.is_cluster:
        with _in_cluster(store, "crawl", "service") as claims:
            yield lambda job: claims.take(f"job: {job}")
        return
    with _holding(_lock(settings, "service"), PATIENCE) as got_it:
        if not got_it:
            raise BusyError(f"a feedhunt service is already running on {settings.data}; see `feedhunt status`")
        with crawling(settings, store):
            yield lambda job: True


@contextmanager
def _in_cluster(store: Store, *names: str) -> Iterator["AdvisoryLocks"]:
    from feedhunt.store.postgres import as_postgres

    as_postgres(store).check_clock()
    with as_postgres(store).claims() as claims:
        is_alone = claims.take("crawl")
        if not all(claims.share(name, JOINING_SECONDS) for name in names):
            raise BusyError(f"the data in {store.location} is being replaced; try again when that has ended")
        if is_alone:
            _clear_up(store)
            claims.give_up("crawl")
        yield claims


def indexing(settings: Settings, wait: bool) -> AbstractContextManager[bool]:
    """For writing the embedded index."""
    return _holding(_lock(settings, "index"), -1 if wait else 0)


@contextmanager
def alone(settings: Settings) -> Iterator[None]:
    """For replacing or moving the embedded data."""
    with (
        _holding(_lock(settings, "service"), PATIENCE) as no_service,
        _holding(_lock(settings, "crawl"), 0) as no_crawl,
    ):
        if not (no_service and no_crawl):
            raise BusyError(f"feedhunt is crawling into {settings.data}; stop it first")
        yield
