"""Posts as the index and its readers see them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, delete, func, select

from feedhunt.store import direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store.database import Store
from feedhunt.store.posts import IS_SEARCHABLE, url_hash
from feedhunt.store.sql import is_id
from feedhunt.store.tables import changes, feeds, posts
from feedhunt.urls import is_on_host
from index import Document, Standing

POSTS_A_READ = 100  # A post can be as long as a book.


class PostRow(NamedTuple):
    id: int
    feed_id: int
    url: str
    title: str
    text: str
    language: str
    published: int | None
    seen: int
    live: bool
    author: str
    tags: str
    is_page: bool
    state: int
    enclosure: str
    enclosure_type: str
    duration: int | None
    feed_url: str
    blog: str
    host: str
    private: bool


_OF_FEED = {"feed_url": feeds.c.url, "blog": feeds.c.title, "host": feeds.c.host, "private": feeds.c.private}
_POSTS = select(*((dict(posts.c) | _OF_FEED)[name].label(name) for name in PostRow._fields)).join_from(
    posts, feeds, feeds.c.id == posts.c.feed_id
)
_BY_IDS = _POSTS.where(direct.among(posts.c.id, "ids"), IS_SEARCHABLE)


def document_of(row: PostRow) -> Document:
    return Document(
        id=row.id,
        blog=row.feed_id,
        url=row.url,
        title=row.title,
        text=row.text,
        language=row.language,
        published=row.published,
        seen=row.seen,
        is_live=row.live,
        author=row.author,
        tags=tuple(row.tags.split("\n")) if row.tags else (),
        has_audio=row.enclosure_type.startswith("audio"),
        is_page=row.is_page,
        own_site=is_on_host(row.url, row.host),
    )


def named(name: str) -> ColumnElement[bool]:
    """Selects the posts that go by an id or a URL."""
    return posts.c.id == int(name) if is_id(name) else (posts.c.url_hash == url_hash(name)) & (posts.c.url != "")


def searchable(connection: Connection, ids: Sequence[int]) -> list[PostRow]:
    return list(map(PostRow._make, direct.run(connection, _BY_IDS, {"ids": ids})))


def where(connection: Connection, which: ColumnElement[bool], *order: Any, limit: int) -> Sequence[PostRow]:
    return list(map(PostRow._make, connection.execute(_POSTS.where(which).order_by(*order).limit(limit))))


def in_batches(store: Store, which: ColumnElement[bool]) -> Iterator[Sequence[PostRow]]:
    """Each batch is a read of its own, so that a slow consumer holds nothing open."""
    last = 0
    while True:
        with store.read() as connection:
            rows = where(connection, which & (posts.c.id > last), posts.c.id, limit=POSTS_A_READ)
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
    connection.execute(delete(changes).where(direct.among(changes.c.id, "ids")), {"ids": change_ids})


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
