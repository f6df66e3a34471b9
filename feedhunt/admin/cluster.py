"""Filling, emptying and measuring a cluster."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeAlias

from sqlalchemy import Connection

import index
from feedhunt import locks
from feedhunt.errors import BusyError, UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.indexing.cluster import ClusterIndex
from feedhunt.meaning.updater import index_vectors
from feedhunt.settings import Settings
from feedhunt.store import meta, posts, transfer
from feedhunt.store.database import FILE_NAME, Store
from feedhunt.store.opening import open_store
from feedhunt.store.postgres import PostgresStore, as_postgres
from feedhunt.store.sqlite import SqliteStore
from feedhunt.subject import admission

OnProgress: TypeAlias = Callable[[Literal["rows", "posts"], int, int], None]
"""Told what is being moved, how many more have been, and how many there are."""


def migrate(settings: Settings, on_progress: OnProgress = lambda what, more, total: None) -> int:
    """Move the data directory's installation to the cluster, or go on doing so. Returns the posts that are indexed.

    The embedded data is left as it is.
    """
    path = settings.data / FILE_NAME
    if not path.exists():
        raise UsageError(f"{settings.data} holds no embedded installation; name the one to move with --data")
    with (
        locks.alone(settings),
        closing(SqliteStore(path)) as origin,
        _to_ourselves(settings) as (target, target_index),
    ):
        target_index.check_is_ours()
        _copy(origin, target, on_progress)
        index_vectors(settings, target)
        if not target_index.is_sound():
            with target.read() as connection:
                total = posts.count_searchable(connection)
            target_index.rebuild(lambda more: on_progress("posts", more, total))
        return target_index.engine.count()


def _copy(origin: SqliteStore, target: PostgresStore, on_progress: OnProgress) -> None:
    version = origin.fingerprint()
    with target.read() as connection:
        if meta.read(connection, transfer.MIGRATED) == version:
            return
        if transfer.holds_data(connection) and not meta.read(connection, transfer.PROGRESS):
            raise UsageError(f"{target.location} holds data already; name an empty database, or `feedhunt reset` it")
    with origin.read() as connection:
        total = transfer.count_rows(connection)
    transfer.copy_in_steps(origin, target, version, lambda more: on_progress("rows", more, total))
    if origin.fingerprint() != version:
        raise BusyError(f"{origin.path} changed while it was being moved; stop what writes to it, and migrate again")
    target.analyse()
    with target.write() as connection:
        admission.share(connection)
        transfer.finish(connection, version)


def restore(settings: Settings, copy: Path) -> None:
    with _to_ourselves(settings) as (target, target_index), closing(SqliteStore(copy)) as origin:
        with target_index.erasing(), origin.read() as source:
            transfer.replace_all(origin, source, target)
        target.analyse()
        index_vectors(settings, target)


def reset(settings: Settings) -> None:
    with _to_ourselves(settings) as (target, target_index), target_index.erasing():
        target.erase()


def holds_data(settings: Settings) -> bool:
    with closing(open_store(settings, to_replace=True)) as store, store.read() as connection:
        return transfer.holds_data(connection)


def size(store: Store, store_index: StoreIndex, connection: Connection) -> int:
    """The bytes of the database, and of the index if that can be had."""
    assert isinstance(store_index, ClusterIndex)
    total = as_postgres(store).size(connection)
    with suppress(index.IndexDamaged, index.IndexUnavailable):
        total += store_index.engine.size()
    return total


@contextmanager
def _to_ourselves(settings: Settings) -> Iterator[tuple[PostgresStore, ClusterIndex]]:
    with closing(as_postgres(open_store(settings, to_replace=True))) as store, store.claims() as claims:
        if not claims.take("crawl", locks.PATIENCE):
            raise BusyError(f"feedhunt is crawling into {store.location}; stop it first, on every machine")
        store_index = ClusterIndex(settings, store)
        with closing(store_index.engine):
            yield store, store_index
