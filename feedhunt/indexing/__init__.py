"""Makes the index follow the store.

The store queues each change. A commit to the index carries a stamp, which the store then records as it takes those
changes off the queue. A crash between the two leaves the index one stamp ahead, and the changes are applied again.
Any other disagreement means that the index is not this store's, and it is rebuilt.

Changes leave the queue one by one, by id, so one whose transaction commits late is still there for the next batch.
"""

import logging
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import Connection

import index
from feedhunt.errors import StoreError
from feedhunt.settings import Settings
from feedhunt.store import arrivals, documents, meta, posts, tables
from feedhunt.store.database import LockMode, Store
from feedhunt.store.sql import chunked

log = logging.getLogger(__name__)

FOLDER = "index"
BATCH = 4000
BATCH_CHARACTERS = 32_000_000  # A batch of long posts ends early.


def open_index(settings: Settings, store: Store) -> "StoreIndex":
    if settings.is_cluster:
        from feedhunt.indexing.cluster import ClusterIndex

        return ClusterIndex(settings, store)
    return StoreIndex(settings, store, index.WhooshIndex(settings.data / FOLDER))


class StoreIndex:
    def __init__(self, settings: Settings, store: Store, engine: index.Engine) -> None:
        self.engine = engine
        self._settings, self._store = settings, store

    def is_sound(self) -> bool:
        stamp = self._stored_stamp()
        return bool(stamp) and self.engine.stamp() in (stamp, _successor(stamp))

    def catch_up(self, *, wait: bool = True) -> None:
        """Apply all queued changes. Without `wait`, leave them to whoever is writing the index already."""
        try:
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
        from feedhunt.locks import indexing

        with indexing(self._settings, wait) as got_it:
            yield got_it

    def _stored_stamp(self) -> str:
        with self._store.read() as connection:
            return meta.read(connection, meta.INDEX_STAMP)

    def _catch_up(self) -> None:
        try:
            if not self.is_sound():
                self._mend()
            while self._apply_batch():
                pass
        except index.IndexDamaged:
            self._mend()

    def _mend(self) -> None:
        self.check_is_ours()
        if (stored := self._stored_stamp()) and not stored.endswith(" 0"):
            log.warning("the index is missing, damaged or out of date; rebuilding it from the store")
        self._rebuild()

    def _apply_batch(self) -> bool:
        """Returns whether the batch was full, so that more may be waiting."""
        with self._store.read() as connection:
            stored = meta.read(connection, meta.INDEX_STAMP)
            waiting = documents.pending(connection, BATCH)
            changed, present = _read_posts(connection, waiting)
        changes = [change for change, post in waiting.items() if post in changed]
        if changes:
            self._store.flush()
            indexed = {document.id for document in present}
            self.engine.apply(present, changed - indexed, _successor(stored))
            self._settle(changes, indexed, stored)
        return len(waiting) == BATCH or len(changes) < len(waiting)

    def _rebuild(self, on_progress: Callable[[int], None] = lambda posts: None) -> None:
        def batches() -> Iterator[list[index.Document]]:
            for rows in documents.in_batches(self._store, posts.IS_SEARCHABLE & existing):
                yield [documents.document_of(row) for row in rows]
                indexed.update(changed.intersection(row.id for row in rows))
                on_progress(len(rows))
            self._store.flush()

        if not self._stored_stamp():
            with self._store.write(LockMode.NONE) as connection:
                meta.replace(connection, meta.INDEX_STAMP, "", f"{secrets.token_hex(8)} 0")
        stored = self._stored_stamp()
        with self._store.read() as connection:
            covered = documents.pending(connection, None)
            # Later posts are in the queue. To go on after them would put off the commit for as long as a crawl lasts.
            existing = tables.posts.c.id <= posts.last_id(connection)
        changed, indexed = set(covered.values()), set[int]()
        self.engine.rebuild(batches(), _successor(stored))
        self._settle(list(covered), indexed, stored)

    def _settle(self, changes: list[int], indexed: Collection[int], stored: str) -> None:
        with self._store.write(LockMode.NONE) as connection:
            if not meta.replace(connection, meta.INDEX_STAMP, stored, _successor(stored)):
                raise StoreError("another worker has taken over the index")
            arrivals.record(connection, indexed)
            documents.settle(connection, changes)


def _read_posts(connection: Connection, changes: Mapping[int, int]) -> tuple[set[int], list[index.Document]]:
    """The ids of as many changed posts as fit in a batch, and those of them that are searchable."""
    changed, present, characters = set[int](), list[index.Document](), 0
    for ids in chunked(dict.fromkeys(changes.values()), documents.POSTS_A_READ):
        rows = documents.searchable(connection, ids)
        changed.update(ids)
        present += map(documents.document_of, rows)
        characters += sum(len(row.text) for row in rows)
        if characters >= BATCH_CHARACTERS:
            break
    return changed, present


def _successor(stamp: str) -> str:
    store, number = stamp.split()
    return f"{store} {int(number) + 1}"
