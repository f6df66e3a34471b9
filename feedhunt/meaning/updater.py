"""Makes the vectors follow the posts.

Changed posts go into a queue in the store, from which any number of processes take the newest. A post leaves the queue
in the transaction that stores its vector, so a crash costs one batch's work at most.
"""

import time
from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from sqlalchemy import Connection
from xxhash import xxh32_intdigest

from feedhunt.meaning import codes, scan
from feedhunt.meaning.codes import Vectors
from feedhunt.meaning.models import DEFAULT_FINGERPRINT, OPENING, Model, ModelError, opening_of
from feedhunt.settings import Settings
from feedhunt.store import pgvector, vectors
from feedhunt.store.database import Store
from feedhunt.store.vectors import StoredModel
from feedhunt.times import HOUR

POSTS_A_THREAD = 64


class Post(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...


Judge: TypeAlias = Callable[[Settings, Store, Callable[[Sequence[Post]], Vectors]], object]
"""Judges some blogs again by their posts' vectors, and returns whether more are waiting."""


def queue_some(store: Store) -> bool:
    """Queue some changed posts, and delete the vectors of deleted ones. Returns whether there were any."""
    with store.read() as connection:
        if not vectors.has_unqueued(connection):
            return False
    with vectors.writing(store) as connection:
        vectors.queue_some(connection)
    return True


def queue_changes(store: Store) -> None:
    while queue_some(store):
        pass


def index_vectors(settings: Settings, store: Store) -> None:
    """Bring up to date what searches use to find near vectors."""
    if not settings.is_cluster:
        scan.pack(store)
        return
    with store.read() as connection:
        missing = [model for model in vectors.models(connection) if not pgvector.has_index(connection, model)]
        if not missing or pgvector.problem(connection):
            return
    with vectors.writing(store) as connection:
        for model in missing:
            pgvector.create_index(connection, model)


class Updater:
    """Embeds posts with one model. Making one chooses that model for the store."""

    def __init__(self, settings: Settings, store: Store, model: Model, threads: int, judge: Judge | None) -> None:
        from feedhunt.meaning.embedder import Embedder

        self._settings, self._store, self._batch = settings, store, POSTS_A_THREAD * threads
        self._embedder = Embedder(model, threads)
        # The spam filter's weights were fitted to one model's vectors.
        self._judge = judge if model.fingerprint == DEFAULT_FINGERPRINT else None
        self._repack_at = 0.0
        vectors.choose_model(store, model.name, model.fingerprint, model.dimensions)

    def judge_some(self) -> bool:
        """Judge some blogs by their vectors. Returns whether more are waiting."""
        return bool(self._judge and self._judge(self._settings, self._store, self.vectors_of))

    def embed_some(self, *, even_leased: bool = False) -> int:
        """Bring the vectors of the newest queued posts up to date. Returns how many were taken from the queue."""
        queue_changes(self._store)
        with vectors.writing(self._store) as connection:
            self._stored_model(connection)
            ids = vectors.lease(connection, self._batch, self._store.clock(connection), even_leased=even_leased)
            posts = vectors.openings(connection, ids, OPENING)
            vectors.dequeue(connection, set(ids) - {post.id for post in posts})
            if vectors.is_queue_empty(connection):
                vectors.drop_older_models(connection)
        if posts:
            self.vectors_of(posts)
        if not ids and time.monotonic() >= self._repack_at:
            self._repack_at = time.monotonic() + HOUR
            scan.clear_if_stale(self._store)
        index_vectors(self._settings, self._store)
        return len(ids)

    def vectors_of(self, posts: Sequence[Post]) -> Vectors:
        """One row for each post. Those whose stored vectors are missing or out of date are embedded, and stored."""
        digests = {post.id: _digest(post) for post in posts}
        with self._store.read() as connection:
            model = self._stored_model(connection)
            known = vectors.digests(connection, model.id, digests)
            found = vectors.codes(connection, model.id, [key for key in known if known[key] == digests[key]])
        stale = [post for post in posts if post.id not in found]
        made = self._embedder.embed_posts((post.title, post.text) for post in stale)
        new = dict(zip((post.id for post in stale), codes.encode(made), strict=True))
        with vectors.writing(self._store) as connection:
            model = self._stored_model(connection)
            # A post may have been edited or deleted meanwhile.
            same = [
                post.id for post in vectors.openings(connection, digests, OPENING) if _digest(post) == digests[post.id]
            ]
            vectors.save(connection, model.id, {key: (digests[key], new[key]) for key in same if key in new})
            vectors.dequeue(connection, same)
        found |= new
        return codes.decode([found[post.id] for post in posts], model.dimensions)

    def _stored_model(self, connection: Connection) -> StoredModel:
        chosen = vectors.models(connection)[-1:]
        if not chosen or chosen[0].fingerprint != self._embedder.model.fingerprint:
            raise ModelError("another process has changed the model; give each the same `meaning_model`, and restart")
        return chosen[0]


def _digest(post: Post) -> int:
    return xxh32_intdigest(opening_of(post.title, post.text).encode(errors="replace")) - 2**31
