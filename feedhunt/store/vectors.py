"""Posts' vectors, the models that made them, and the queue of posts to embed."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, func, insert, literal, select, update

from feedhunt.store import changes, direct, tables
from feedhunt.store.database import LockMode, Store
from feedhunt.store.direct import among
from feedhunt.store.feeds import IS_SUSPECT
from feedhunt.store.posts import IS_KEPT, IS_SEARCHABLE, last_id
from feedhunt.store.sql import lock_names, upsert
from feedhunt.store.tables import feeds, posts
from feedhunt.store.vector_tables import vector_blocks, vector_models, vector_queue, vectors

CONSUMER = "vectors"
NOTE = "vectors note"  # the name, in `meta`, of what the service says holds its work up
QUEUED_AT_ONCE = 10_000
LEASE_SECONDS = 300


class StoredModel(NamedTuple):
    id: int
    name: str
    fingerprint: str
    dimensions: int
    backlog: int


class Opening(NamedTuple):
    id: int
    title: str
    text: str


_MODELS = select(vector_models).order_by(vector_models.c.id)
_OF_POSTS = (vectors.c.model_id == bindparam("model")) & among(vectors.c.post_id, "ids")
_CODES = select(vectors.c.post_id, vectors.c.code).where(_OF_POSTS)
_DIGESTS = select(vectors.c.post_id, vectors.c.digest).where(_OF_POSTS)
_INSERT = insert(vectors)
_BLOGS = select(posts.c.id, posts.c.feed_id).where(among(posts.c.id, "ids"), IS_SEARCHABLE)


@contextmanager
def writing(store: Store) -> Iterator[Connection]:
    """A transaction on these tables. They run one at a time, so vectors commit in the order of their ids."""
    with store.write(LockMode.NONE) as connection:
        lock_names(connection, [CONSUMER])
        yield connection


def models(connection: Connection) -> list[StoredModel]:
    """The oldest first."""
    return list(map(StoredModel._make, direct.run(connection, _MODELS, {})))


def choose_model(store: Store, name: str, fingerprint: str, dimensions: int) -> None:
    """Make this the model that posts are embedded with. The vectors that are being searched stay for now."""
    with store.write(LockMode.EXCLUSIVE) as connection:  # so that no visit under way is missed
        lock_names(connection, [CONSUMER])
        changes.follow(connection, CONSUMER)
        known = models(connection)
        _drop_models(connection, [model.id for model in known[1:] if model.fingerprint != fingerprint])
        same = vector_models.c.fingerprint == fingerprint
        values: dict[str, object] = {"name": name, "fingerprint": fingerprint, "dimensions": dimensions}
        if not known or known[-1].fingerprint != fingerprint:
            values["backlog"] = last_id(connection)
        if not connection.execute(update(vector_models).where(same).values(values)).rowcount:
            connection.execute(insert(vector_models).values(values))


def drop_older_models(connection: Connection) -> None:
    _drop_models(connection, [model.id for model in models(connection)[:-1]])


def _drop_models(connection: Connection, ids: list[int]) -> None:
    if ids:
        for column in (vector_models.c.id, vectors.c.model_id, vector_blocks.c.model_id):
            connection.execute(delete(column.table).where(column.in_(ids)))


def has_unqueued(connection: Connection) -> bool:
    return bool(changes.pending(connection, CONSUMER, 1)) or any(model.backlog for model in models(connection))


def queue_some(connection: Connection) -> None:
    """Queue a batch of the changed posts and of each model's backlog, and delete the vectors of deleted posts."""
    changed = changes.pending(connection, CONSUMER, QUEUED_AT_ONCE)
    ids = {"ids": set(changed.values())}
    kept = select(posts.c.id).where(posts.c.id == vectors.c.post_id, IS_KEPT).exists()
    connection.execute(delete(vectors).where(among(vectors.c.post_id, "ids"), ~kept), ids)
    dequeue(connection, ids["ids"])
    _enqueue(connection, among(posts.c.id, "ids"), ids)
    changes.settle(connection, changed)
    for model in (model for model in models(connection) if model.backlog):
        rest = max(model.backlog - QUEUED_AT_ONCE, 0)
        _enqueue(connection, posts.c.id.between(rest + 1, model.backlog), {})
        connection.execute(update(vector_models).where(vector_models.c.id == model.id).values(backlog=rest))


def _enqueue(connection: Connection, which: ColumnElement[bool], values: Mapping[str, object]) -> None:
    # A date in the future does not put a post first.
    date = case((posts.c.published < posts.c.seen, posts.c.published), else_=posts.c.seen)
    rows = select(posts.c.id, date, literal(0.0)).where(which, IS_SEARCHABLE)
    statement = upsert(vector_queue)(lambda add: add.from_select(vector_queue.c, rows).on_conflict_do_nothing())
    connection.execute(statement(connection), values)


def dequeue(connection: Connection, post_ids: Collection[int]) -> None:
    connection.execute(delete(vector_queue).where(among(vector_queue.c.post_id, "ids")), {"ids": post_ids})


def lease(connection: Connection, most: int, now: float, *, even_leased: bool = False) -> list[int]:
    """Take the newest queued posts. A lease only saves others the work: embedding a post twice does no harm."""
    newest = select(vector_queue.c.post_id).order_by(vector_queue.c.date.desc()).limit(most)
    ids = list(connection.scalars(newest if even_leased else newest.where(vector_queue.c.leased_until <= now)))
    taken = update(vector_queue).where(vector_queue.c.post_id.in_(ids))
    connection.execute(taken.values(leased_until=now + LEASE_SECONDS))
    return ids


def is_queue_empty(connection: Connection) -> bool:
    return connection.scalar(select(vector_queue.c.post_id).limit(1)) is None


def count_waiting(connection: Connection) -> int:
    """How many searchable posts may need a new vector."""
    backlog = max((model.backlog for model in models(connection)), default=0)
    changed = select(tables.changes.c.post_id).where(tables.changes.c.consumer == CONSUMER)
    is_new = IS_SEARCHABLE & ~select(vector_queue).where(vector_queue.c.post_id == posts.c.id).exists()
    counts = (
        select(func.count()).select_from(vector_queue),
        select(func.count()).where(posts.c.id <= backlog, is_new),
        select(func.count()).where(posts.c.id.in_(changed), posts.c.id > backlog, is_new),
    )
    return sum(connection.scalar(count) or 0 for count in counts)


def openings(connection: Connection, post_ids: Collection[int], characters: int) -> list[Opening]:
    """The title and the start of the text of each of these posts that is not deleted."""
    query = select(posts.c.id, posts.c.title, posts.c.text)
    rows = connection.execute(query.where(among(posts.c.id, "ids"), IS_KEPT), {"ids": post_ids})
    return [Opening(key, title, text[:characters]) for key, title, text in rows]


def digests(connection: Connection, model_id: int, post_ids: Collection[int]) -> dict[int, int]:
    return dict(direct.run(connection, _DIGESTS, {"model": model_id, "ids": post_ids}))


def codes(connection: Connection, model_id: int, post_ids: Collection[int]) -> dict[int, bytes]:
    return dict(direct.run(connection, _CODES, {"model": model_id, "ids": post_ids}))


def save(connection: Connection, model_id: int, made: Mapping[int, tuple[int, bytes]]) -> None:
    """Store each post's digest and code. A replaced vector gets a new id, by which searchers notice it."""
    connection.execute(delete(vectors).where(_OF_POSTS), {"model": model_id, "ids": made})
    rows = [
        {"post_id": post, "model_id": model_id, "digest": digest, "code": code} for post, (digest, code) in made.items()
    ]
    direct.run_many(connection, _INSERT, rows)


def blogs_of(connection: Connection, post_ids: Collection[int]) -> dict[int, int]:
    """The blog of each of these posts that is searchable."""
    return dict(direct.run(connection, _BLOGS, {"ids": post_ids}))


def suspect_blogs(connection: Connection) -> set[int]:
    return set(connection.scalars(select(feeds.c.id).where(IS_SUSPECT)))


def posts_of(connection: Connection, blog: int, most: int | None = None) -> list[int]:
    """A blog's searchable posts, the latest to be stored first."""
    own = select(posts.c.id).where(posts.c.feed_id == blog, IS_SEARCHABLE)
    return list(connection.scalars(own.order_by(posts.c.id.desc()).limit(most)))
