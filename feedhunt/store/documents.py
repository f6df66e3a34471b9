"""Posts as the index and its readers see them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Row, Text, bindparam, cast, delete, func, select

from feedhunt.store import feeds as feed_rows
from feedhunt.store.database import Store
from feedhunt.store.posts import IS_SEARCHABLE, url_hash
from feedhunt.store.sql import chunked, is_id
from feedhunt.store.tables import changes, feeds, posts
from feedhunt.urls import is_on_host
from index import Document, Standing

PAGE = 20

_POST_COLUMNS = (
    "id", "feed_id", "url", "title", "text", "language", "published", "seen", "author", "tags", "is_page", "state",
    "enclosure", "enclosure_type", "duration",
)  # fmt: skip
_POSTS = select(
    *(posts.c[name] for name in _POST_COLUMNS),
    feeds.c.url.label("feed_url"),
    feeds.c.title.label("blog"),
    feeds.c.host,
    feeds.c.private,
).join_from(posts, feeds, feeds.c.id == posts.c.feed_id)
_BY_IDS = _POSTS.where(posts.c.id.in_(bindparam("ids", expanding=True)), IS_SEARCHABLE)

PostRow = Row[*tuple[Any, ...]]


def document_of(row: PostRow) -> Document:
    key, feed_id, url, title, text, language, published, seen, author, tags, is_page, *_ = row
    return Document(
        id=key,
        blog=feed_id,
        url=url,
        title=title,
        text=text,
        language=language,
        published=published,
        seen=seen,
        author=author,
        tags=tuple(tags.split("\n")) if tags else (),
        has_audio=row.enclosure_type.startswith("audio"),
        is_page=is_page,
        own_site=is_on_host(url, row.host),
    )


def named(name: str) -> ColumnElement[bool]:
    """Selects the posts that go by an id or a URL."""
    return posts.c.id == int(name) if is_id(name) else (posts.c.url_hash == url_hash(name)) & (posts.c.url != "")


def searchable(connection: Connection, ids: Sequence[int]) -> list[PostRow]:
    if 0 < len(ids) <= PAGE:
        return list(connection.execute(_by_few_ids(len(ids)), {f"id{n}": key for n, key in enumerate(ids)}).all())
    return [row for chunk in chunked(ids) for row in connection.execute(_BY_IDS, {"ids": chunk}).all()]


@cache
def _by_few_ids(count: int) -> Executable:
    """A list that is expanded for each call costs as much as reading a page of results."""
    return _POSTS.where(posts.c.id.in_([bindparam(f"id{n}") for n in range(count)]), IS_SEARCHABLE)


def where(connection: Connection, which: ColumnElement[bool], *order: Any, limit: int) -> Sequence[PostRow]:
    return connection.execute(_POSTS.where(which).order_by(*order).limit(limit)).all()


def in_batches(store: Store, which: ColumnElement[bool], size: int) -> Iterator[Sequence[PostRow]]:
    """Each batch is a read of its own, so that a slow consumer holds nothing open."""
    last = 0
    while True:
        with store.read() as connection:
            rows = where(connection, which & (posts.c.id > last), posts.c.id, limit=size)
        if not rows:
            return
        yield rows
        last = rows[-1].id


def pending(connection: Connection, most: int | None) -> dict[int, int]:
    """The oldest changes, each with its post's id."""
    return dict(connection.execute(select(changes.c.id, changes.c.post_id).order_by(changes.c.id).limit(most)).all())


def count_pending(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(changes)) or 0


def settle(connection: Connection, change_ids: Sequence[int]) -> None:
    for chunk in chunked(change_ids):
        connection.execute(delete(changes).where(changes.c.id.in_(chunk)))


def hidden_blogs(connection: Connection, *, with_private: bool) -> frozenset[int]:
    hidden = feed_rows.IS_HIDDEN | feeds.c.private if with_private else feed_rows.IS_HIDDEN
    return frozenset(connection.scalars(select(feeds.c.id).where(hidden)))


def blog_weights(connection: Connection) -> Standing:
    # One row for each count rather than for each blog, since every cold search waits for this.
    ids = func.aggregate_strings(cast(feeds.c.id, Text), " ")
    linked = connection.execute(select(feeds.c.inlinks, ids).where(feeds.c.inlinks > 0).group_by(feeds.c.inlinks))
    return Standing(
        suspect=frozenset(connection.scalars(select(feeds.c.id).where(feed_rows.IS_SUSPECT))),
        inlinks={key: count for count, keys in linked for key in map(int, keys.split())},
    )
