"""Posts as the index and its readers see them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, func, select, true

from feedhunt.feeds.model import without_boilerplate
from feedhunt.store import direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store.database import Store
from feedhunt.store.posts import IS_KEPT, IS_SEARCHABLE, last_id, named, url_hash
from feedhunt.store.tables import feeds, posts
from feedhunt.urls import comparable, is_on_host
from index import Document, Standing

MOST_COPIES = 50
MOST_AT_URLS = 2000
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
    home: str
    withheld: bool
    links: str


_OF_FEED = {"feed_url": feeds.c.url, "blog": feeds.c.title} | {
    n: feeds.c[n] for n in ("host", "private", "home", "withheld")
}
_POSTS = select(*((dict(posts.c) | _OF_FEED)[name].label(name) for name in PostRow._fields)).join_from(
    posts, feeds, feeds.c.id == posts.c.feed_id
)
_BY_IDS = _POSTS.where(direct.among(posts.c.id, "ids"), IS_SEARCHABLE)
_BLOG_NAMES = select(feeds.c.id, feeds.c.host, feeds.c.title)
_LAST_BLOG = select(func.max(feeds.c.id))


def document_of(row: PostRow, links: tuple[str, ...] = ()) -> Document:
    return Document(
        id=row.id,
        blog=row.feed_id,
        url=row.url,
        title=row.title,
        text=without_boilerplate(row.text),
        language=row.language,
        published=row.published and min(row.published, row.seen),  # a date ahead buys no place at the top
        address=comparable(row.url.removesuffix("index.html")),
        seen=row.seen,
        is_live=row.live,
        author=row.author,
        tags=tuple(row.tags.split("\n")) if row.tags else (),
        has_audio=row.enclosure_type.startswith("audio"),
        is_page=row.is_page,
        own_site=is_on_host(row.url, row.host),
        links=links,
    )


def searchable(connection: Connection, ids: Sequence[int]) -> list[PostRow]:
    return list(map(PostRow._make, direct.run(connection, _BY_IDS, {"ids": ids})))


def stored(connection: Connection, ids: Sequence[int]) -> list[PostRow]:
    """As `searchable`, but also the posts that are rejected or hidden."""
    return _where(connection, posts.c.id.in_(ids) & IS_KEPT, posts.c.id, limit=len(ids))


def find(connection: Connection, name: str, *, public: bool = False) -> list[PostRow]:
    """The searchable posts that go by an id or a URL, in blogs that are not hidden; with `public`, nor private."""
    shown = feed_rows.is_shown(public)
    return _where(connection, named(name) & IS_SEARCHABLE & shown, limit=MOST_COPIES)


def at_urls(connection: Connection, urls: Iterable[str], *, public: bool) -> list[PostRow]:
    """As `find`, for many URLs."""
    shown = feed_rows.is_shown(public)
    query = _POSTS.where(direct.among(posts.c.url_hash, "urls"), IS_SEARCHABLE, shown).limit(MOST_AT_URLS)
    return list(map(PostRow._make, connection.execute(query, {"urls": list(set(map(url_hash, urls)))})))


def latest_links(connection: Connection, feed_id: int, most: int) -> Sequence[str]:
    """The `links` column of the searchable posts that a feed gave last."""
    ids = select(posts.c.id).where(posts.c.feed_id == feed_id, IS_SEARCHABLE).order_by((posts.c.id + 0).desc())
    return connection.scalars(select(posts.c.links).where(posts.c.id.in_(ids.limit(most)))).all()


def find_stored(connection: Connection, name: str) -> list[PostRow]:
    """As `find`, but also the posts that are rejected or hidden."""
    return _where(connection, named(name) & IS_KEPT, limit=MOST_COPIES)


def _where(connection: Connection, which: ColumnElement[bool], *order: Any, limit: int) -> list[PostRow]:
    return list(map(PostRow._make, connection.execute(_POSTS.where(which).order_by(*order).limit(limit)).all()))


def in_batches(store: Store, *, with_hidden: bool) -> Iterator[Sequence[PostRow]]:
    """The posts that are searchable now. Each batch is a read of its own, so a slow consumer holds nothing open."""
    with store.read() as connection:
        which = IS_SEARCHABLE & (posts.c.id <= last_id(connection)) & (true() if with_hidden else ~feed_rows.IS_HIDDEN)
    last = 0
    while True:
        with store.read() as connection:
            rows = _where(connection, which & (posts.c.id > last), posts.c.id, limit=POSTS_A_READ)
        if not rows:
            return
        yield rows
        last = rows[-1].id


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


def blog_names(connection: Connection) -> Sequence[tuple[int, str, str]]:
    """Each blog's id, host and title."""
    return direct.run(connection, _BLOG_NAMES, {})


def last_blog(connection: Connection) -> int:
    return direct.scalar(connection, _LAST_BLOG, {}) or 0
