"""Makes the index follow the store.

The store queues each change. A commit to the index carries a stamp, which the store then records as it takes those
changes off the queue. A crash between the two leaves the index one stamp ahead, and the changes are applied again.
Any other disagreement means that the index is not this store's, and it is rebuilt.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TypeVar

from sqlalchemy import Connection

import index
from feedhunt import locks
from feedhunt.errors import StoreError, UsageError
from feedhunt.progress import Progress
from feedhunt.settings import Settings
from feedhunt.store import arrivals, changes, citations, documents, meta, posts
from feedhunt.store.citations import Citing
from feedhunt.store.database import INDEX_FOLDER, LockMode, Store
from feedhunt.store.sql import chunked

log = logging.getLogger(__name__)

Result = TypeVar("Result")

RECHECK_SECONDS = 1.0
REBUILD_PATIENCE = 10.0  # seconds, in which a new or small index is ready
BATCH = 4000
BATCH_CHARACTERS = 32_000_000  # A batch of long posts ends early.


class RebuildingError(StoreError):
    """The index is being rebuilt in the background, and cannot answer yet."""


class StoreIndex:
    """The index of one store. With `in_background`, as in a web server, nobody waits long for a rebuild."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.in_background = False
        self._settings, self._store = settings, store
        self._checked_at = -RECHECK_SECONDS
        self._repairing = threading.Lock()
        self._repair: Future[None] | None = None
        self._wait_until = 0.0

    @cached_property
    def engine(self) -> index.Engine:
        return index.WhooshIndex(self._settings.data / INDEX_FOLDER)

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.close()

    def query(self, ask: Callable[[Connection], Result], *, is_retry: bool = False) -> Result:
        """Run a search, once the index is fit for it. The engine's errors become feedhunt's."""
        try:
            self._prepare()
            with self._store.read() as connection:
                return ask(connection)
        except index.QueryError as error:
            raise UsageError(str(error)) from None
        except index.IndexUnavailable as error:
            raise StoreError(str(error)) from None
        except index.IndexDamaged:
            if is_retry:
                raise
        self.check_is_ours()
        self._await(self.rebuild)
        return self.query(ask, is_retry=True)

    def _prepare(self) -> None:
        """Rebuild a missing index, and finish what a crawler that has ended left unindexed."""
        if time.monotonic() < self._checked_at + RECHECK_SECONDS:
            return
        with self._store.read() as connection:
            is_behind = bool(changes.pending(connection, changes.INDEX, 1))
            is_unattended = is_behind and not locks.living_crawlers(self._settings, connection)
        if not self.is_sound():
            self._await(self.catch_up)
        elif is_unattended:
            with suppress(StoreError):  # On a full disk, what is indexed can still be searched.
                self.catch_up(wait=False)
        self._checked_at = time.monotonic()

    def _await(self, work: Callable[[], None]) -> None:
        if not self.in_background:
            return work()
        with self._repairing:
            if not self._repair or self._repair.done():
                self._repair = ThreadPoolExecutor(1, "rebuild").submit(work)
                self._wait_until = time.monotonic() + REBUILD_PATIENCE
        try:
            return self._repair.result(max(self._wait_until - time.monotonic(), 0))
        except TimeoutError:
            raise RebuildingError("the index is being rebuilt; try again shortly") from None

    def is_sound(self) -> bool:
        stamp = self._stored_stamp()
        return bool(stamp) and self.engine.stamp() in (stamp, _successor(stamp))

    def catch_up(self, *, wait: bool = True) -> None:
        """Apply all queued changes. Without `wait`, leave them to whoever is writing the index already."""
        try:
            if self.in_background and not wait and not self.is_sound():
                return  # The next search starts the rebuild.
            with self._writing(wait) as got_it:
                if got_it:
                    self._catch_up()
        except OSError as error:
            raise StoreError(f"cannot write the index: {error}") from error

    def rebuild(self, on_progress: Callable[[int], None] = lambda posts: None) -> None:
        with self._writing(wait=True):
            self._rebuild(on_progress)
        self.catch_up()

    def check_is_ours(self) -> None:
        """Raises if building the index unasked would destroy another installation's. One in our folder is ours."""

    @contextmanager
    def _writing(self, wait: bool) -> Iterator[bool]:
        with locks.indexing(self._settings, wait) as got_it:
            yield got_it

    def _stored_stamp(self) -> str:
        with self._store.read() as connection:
            return meta.read(connection, meta.INDEX_STAMP)

    def _catch_up(self) -> None:
        try:
            if not self.is_sound():
                self._rebuild_unasked()
            while self._apply_batch():
                pass
        except index.IndexDamaged:
            self._rebuild_unasked()

    def _rebuild_unasked(self) -> None:
        self.check_is_ours()
        if (stored := self._stored_stamp()) and not stored.endswith(" 0"):
            log.warning("the index is missing, damaged or out of date; rebuilding it from the store")
        with self._store.read() as connection:
            progress = Progress("indexing", posts.count_searchable(connection))
        self._rebuild(progress.advance)

    def _apply_batch(self) -> bool:
        """Returns whether the batch was full, so that more may be waiting."""
        with self._store.read() as connection:
            stored = meta.read(connection, meta.INDEX_STAMP)
            waiting = changes.pending(connection, changes.INDEX, BATCH)
            if not waiting:
                return False
            changed, present, citing = _read_posts(connection, waiting)
        applied = [change for change, post in waiting.items() if post in changed]
        if applied:
            self._store.flush()
            indexed = {document.id for document in present}
            self.engine.apply(present, changed - indexed, _successor(stored))
            self._settle(applied, indexed, stored, changed, citing)
        return len(waiting) == BATCH or len(applied) < len(waiting)

    def _rebuild(self, on_progress: Callable[[int], None] = lambda posts: None) -> None:
        def batches() -> Iterator[list[index.Document]]:
            from feedhunt.indexing.citations import read_post

            for rows in documents.in_batches(self._store, with_hidden=True):
                yield [read_post(row, citing) for row in rows]
                unsaved.update(row.id for row in rows)
                if len(unsaved) >= BATCH:
                    with self._store.write(LockMode.NONE) as connection:
                        citations.replace(connection, unsaved, citing)
                    unsaved.clear()
                    citing.clear()
                indexed.update(changed.intersection(row.id for row in rows))
                on_progress(len(rows))
            self._store.flush()

        if not self._stored_stamp():
            with self._store.write(LockMode.NONE) as connection:
                meta.replace(connection, meta.INDEX_STAMP, "", f"{secrets.token_hex(8)} 0")
        stored = self._stored_stamp()
        with self._store.read() as connection:
            covered = changes.pending(connection, changes.INDEX, None)
        changed, indexed = set(covered.values()), set[int]()
        unsaved, citing = set[int](), dict[int, Citing]()
        self.engine.rebuild(batches(), _successor(stored))
        self._settle(list(covered), indexed, stored, unsaved | (changed - indexed), citing)

    def _settle(
        self,
        applied: list[int],
        indexed: Collection[int],
        stored: str,
        read: Collection[int],
        citing: Mapping[int, Citing],
    ) -> None:
        """Record a commit, and the citations of the posts that were `read` for it."""
        with self._store.write(LockMode.NONE) as connection:
            if not meta.replace(connection, meta.INDEX_STAMP, stored, _successor(stored)):
                raise StoreError("another worker has taken over the index")
            citations.replace(connection, read, citing)
            arrivals.record(connection, indexed)
            changes.settle(connection, applied)


def _read_posts(
    connection: Connection, waiting: Mapping[int, int]
) -> tuple[set[int], list[index.Document], dict[int, Citing]]:
    """The ids of as many changed posts as fit in a batch, those of them that are searchable, and their citations."""
    from feedhunt.indexing.citations import read_post  # Not at the top, where every search would wait for it.

    changed, present, citing, characters = set[int](), list[index.Document](), dict[int, Citing](), 0
    for ids in chunked(dict.fromkeys(waiting.values()), documents.POSTS_A_READ):
        rows = documents.searchable(connection, ids)
        changed.update(ids)
        present += (read_post(row, citing) for row in rows)
        characters += sum(len(row.text) for row in rows)
        if characters >= BATCH_CHARACTERS:
            break
    return changed, present, citing


def _successor(stamp: str) -> str:
    store, number = stamp.split()
    return f"{store} {int(number) + 1}"
