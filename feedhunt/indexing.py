"""Makes the index follow the store.

The store queues each change. A commit to the index carries a stamp, which the store then records as it takes those
changes off the queue. A crash between the two leaves the index one stamp ahead, and the changes are applied again.
Any other disagreement means that the index is not this store's, and it is rebuilt.
"""

import logging
import secrets
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

import index
from feedhunt.errors import StoreError
from feedhunt.settings import Settings
from feedhunt.store import arrivals, documents, facts, posts
from feedhunt.store.database import Store

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger(__name__)

FOLDER = "index"
STAMP = "index stamp"
BATCH = 4000


class StoreIndex:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.engine: index.Engine = index.WhooshIndex(settings.data / FOLDER)
        self._settings, self._store = settings, store

    def is_sound(self) -> bool:
        stamp = self._stored_stamp()
        return bool(stamp) and self.engine.stamp() in (stamp, _successor(stamp))

    def catch_up(self, *, wait: bool = True) -> None:
        """Apply all queued changes. Without `wait`, leave them to whoever is writing the index already."""
        from filelock import Timeout

        try:
            with self._lock().acquire(-1 if wait else 0):
                try:
                    if not self.is_sound():
                        self._rebuild()
                    while self._apply_batch():
                        pass
                except index.IndexDamaged:
                    self._rebuild()
        except Timeout:
            pass
        except OSError as error:
            raise StoreError(f"cannot write the index: {error}") from error

    def rebuild(self, on_progress: Callable[[int], None] = lambda posts: None) -> None:
        with self._lock():
            self._rebuild(on_progress)
        self.catch_up()

    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._settings.data / "index.lock")

    def _stored_stamp(self) -> str:
        with self._store.read() as connection:
            return facts.read(connection, STAMP)

    def _apply_batch(self) -> bool:
        """Returns whether the batch was full, so that more may be waiting."""
        with self._store.read() as connection:
            changes = documents.pending(connection, BATCH)
            changed = sorted(set(changes.values()))
            present = [documents.document_of(row) for row in documents.searchable(connection, changed)]
        if changes:
            stamp = _successor(self._stored_stamp())
            self._store.flush()
            indexed = {document.id for document in present}
            self.engine.apply(present, set(changed) - indexed, stamp)
            self._settle(list(changes), indexed, stamp)
        return len(changes) == BATCH

    def _rebuild(self, on_progress: Callable[[int], None] = lambda posts: None) -> None:
        def batches() -> Iterator[list[index.Document]]:
            for rows in documents.in_batches(self._store, posts.IS_SEARCHABLE, BATCH):
                yield [documents.document_of(row) for row in rows]
                indexed.update(changed.intersection(row.id for row in rows))
                on_progress(len(rows))
            self._store.flush()

        stored = self._stored_stamp()
        if stored and not self.is_sound():
            log.warning("the index is missing, damaged or out of date; rebuilding it from the store")
        with self._store.read() as connection:
            covered = documents.pending(connection, None)
        changed, indexed = set(covered.values()), set[int]()
        stamp = _successor(stored or f"{secrets.token_hex(8)} 0")
        self.engine.rebuild(batches(), stamp)
        self._settle(list(covered), indexed, stamp)

    def _settle(self, changes: list[int], indexed: Collection[int], stamp: str) -> None:
        with self._store.write() as connection:
            arrivals.record(connection, indexed)
            documents.settle(connection, changes)
            facts.write(connection, STAMP, stamp)


def _successor(stamp: str) -> str:
    store, number = stamp.split()
    return f"{store} {int(number) + 1}"
