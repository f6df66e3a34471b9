"""Writing posts. Every change that search should see is queued for the index in the same transaction."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, insert, select, update

from feedhunt.feeds.limits import MAX_LINKS
from feedhunt.feeds.model import Identity, Post
from feedhunt.store import changes, direct
from feedhunt.store.direct import among
from feedhunt.store.records import PostState, digest_of
from feedhunt.store.sql import CHUNK, chunked, is_id
from feedhunt.store.tables import feeds, posts, samples
from feedhunt.urls import is_on_host

IS_SEARCHABLE = posts.c.state == PostState.SEARCHABLE.value
# Spelt out, so that the database can match it to the partial index.
IS_REJECTED = posts.c.state == bindparam("rejected", PostState.REJECTED.value, literal_execute=True)
IS_KEPT = posts.c.state != PostState.DELETED.value
URLS_COMPARED = 20
BLANK = dict.fromkeys(("url", "title", "author", "tags", "enclosure", "links", "text"), "") | {"size": 0}

_HASHES = [posts.c[f"{name}_hash"] for name in Identity._fields]
_SIMILAR = select(posts.c.id, *_HASHES).where(
    posts.c.feed_id == bindparam("feed"),
    among(posts.c.guid_hash, "guid") | among(posts.c.link_hash, "link") | among(posts.c.text_hash, "text"),
)
_LAST_ID = select(func.coalesce(func.max(posts.c.id), 0))
_DELETED = select(posts.c.url_hash, posts.c.title_hash, posts.c.text_hash).where(
    among(posts.c.url_hash, "urls"), ~IS_KEPT
)
_HOLDERS = select(posts.c.feed_id).where(among(posts.c.url_hash, "urls")).limit(1000)
_STORED = select(posts).where(among(posts.c.id, "ids"), IS_KEPT)
_COPY = posts.alias()
_INSERT = insert(posts)
_UPDATE = update(posts).where(posts.c.id == bindparam("key"), IS_KEPT)
_QUEUE_THESE = changes.queuing(among(posts.c.id, "ids"))
# New ids are above all that were committed, in any store, and only one visit at a time adds to a feed.
# `+ 0` steers SQLite from the index on all the feed's posts to the short range of new ids.
_QUEUE_NEWER = changes.queuing(
    (posts.c.id > bindparam("last")) & (posts.c.feed_id + 0 == bindparam("feed")) & IS_SEARCHABLE
)


def url_hash(url: str) -> int:
    """The same for a URL as a feed gives it and as a person pastes it."""
    return digest_of(unquote(url.strip().partition("://")[2]).rstrip("/").encode(errors="replace"))


def named(name: str) -> ColumnElement[bool]:
    """Selects the posts that go by an id or a URL."""
    return posts.c.id == int(name) if is_id(name) else (posts.c.url_hash == url_hash(name)) & (posts.c.url != "")


def row_of(post: Post, identity: Identity) -> dict[str, Any]:
    return {
        **{column.name: value for column, value in zip(_HASHES, identity, strict=True)},
        "url": post.url,
        "url_hash": url_hash(post.url),
        "title": post.title,
        "text": post.text,
        "size": len(post.text.encode()),
        "published": post.published,
        "language": post.language,
        "author": post.author,
        "tags": "\n".join(post.tags),
        "links": joined_links(post.other_links, post.links),
        "enclosure": post.enclosure,
        "enclosure_type": post.enclosure_type,
        "duration": post.duration,
    }


def joined_links(*lists: Iterable[str]) -> str:
    """The `links` column."""
    return "\n".join(islice(dict.fromkeys(chain(*lists)), MAX_LINKS))


def last_id(connection: Connection) -> int:
    return int(direct.scalar(connection, _LAST_ID, {}))


def count_searchable(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(feeds.c.posts))) or 0)


def resembling(connection: Connection, feed_id: int, incoming: Iterable[Identity]) -> dict[int, Identity]:
    """The feed's stored posts that any of the incoming ones could be."""
    identities = list(incoming)
    marks = {name: {getattr(identity, name) for identity in identities} - {0} for name in ("guid", "link", "text")}
    return {key: Identity(*hashes) for key, *hashes in direct.run(connection, _SIMILAR, {"feed": feed_id, **marks})}


def feeds_carrying(connection: Connection, urls: Iterable[str], most: int) -> list[int]:
    """The feeds that hold most of the posts at these addresses."""
    holders = direct.run(connection, _HOLDERS, {"urls": [url_hash(url) for url in islice(urls, URLS_COMPARED)]})
    return [key for key, _ in Counter(key for (key,) in holders).most_common(most)]


def without_deleted(connection: Connection, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """A post that was deleted from one feed does not come back through another."""
    deleted = set()
    for url, title, text in direct.run(connection, _DELETED, {"urls": [row["url_hash"] for row in rows]}):
        deleted |= {(url, text), (url, title or text)}
    return [
        row for row in rows if deleted.isdisjoint((row["url_hash"], row[key]) for key in ("title_hash", "text_hash"))
    ]


def stored_rows(connection: Connection, ids: Collection[int]) -> dict[int, Row[*tuple[Any, ...]]]:
    """These posts as they are stored, save those that are deleted."""
    return {row.id: row for row in connection.execute(_STORED, {"ids": ids})} if ids else {}


def differs(stored: Row[*tuple[Any, ...]], row: Mapping[str, Any]) -> bool:
    return any(getattr(stored, name) != value for name, value in row.items())


def shorter_at_link(connection: Connection, feed_id: int, link: int, size: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """A feed's posts with this link hash whose text has fewer bytes than `size`."""
    shorter = select(posts).where(posts.c.feed_id == feed_id, posts.c.link_hash == link, posts.c.size < size, IS_KEPT)
    return connection.execute(shorter).all()


def first_seen(connection: Connection, ids: Collection[int]) -> dict[int, int]:
    return dict(connection.execute(select(posts.c.id, posts.c.seen).where(posts.c.id.in_(ids))).all())


def newest(connection: Connection, feed_id: int, most: int, *, of_last: int | None = None) -> Sequence[Any]:
    """A feed's newest posts, rejected ones included. With `of_last`, only so many of those stored last are read."""
    order = posts.c.seen.desc(), posts.c.published.desc().nulls_last(), posts.c.id
    own = select(posts.c.id).where(posts.c.feed_id == feed_id, IS_KEPT)
    if of_last:
        own = select(posts.c.id).where(posts.c.id.in_(own.order_by(posts.c.id.desc()).limit(of_last)))
    ids = own.order_by(*order).limit(most)
    return connection.execute(select(posts).where(posts.c.id.in_(ids)).order_by(*order)).all()


def drop_copies(connection: Connection, old_feed: int, new_feed: int) -> None:
    """Drop the old feed's copies of the posts that the new one holds in the same state, and no shorter."""
    copied = _has_copy_in(new_feed, _COPY.c.state == posts.c.state, _COPY.c.size >= posts.c.size)
    erase(connection, (posts.c.feed_id == old_feed) & IS_KEPT & copied)


def carry_deletions(connection: Connection, old_feed: int, new_feed: int) -> None:
    """Delete from a blog's new feed what the operator or retention had deleted from its old one."""
    # The same text at another address may be the original of a copy that was deleted.
    was_deleted = _has_copy_in(
        old_feed, _COPY.c.state == PostState.DELETED.value, _COPY.c.link_hash == posts.c.link_hash
    )
    set_state(connection, (posts.c.feed_id == new_feed) & was_deleted, PostState.DELETED)


def _has_copy_in(feed_id: int, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    theirs = select(_COPY.c.id).where(_COPY.c.feed_id == feed_id, *conditions)
    texts = select(_COPY.c.text_hash).where(_COPY.c.feed_id == feed_id)
    # Link hashes leave the host out, so a link alone would match any two blogs' `/posts/1`.
    linked = theirs.where(_COPY.c.link_hash == posts.c.link_hash, _COPY.c.title_hash == posts.c.title_hash)
    has_link = (posts.c.link_hash != 0) & (posts.c.title_hash != 0) & linked.exists()
    return has_link | (posts.c.text_hash.in_(texts) & theirs.where(_COPY.c.text_hash == posts.c.text_hash).exists())


def add(connection: Connection, feed_id: int, rows: Sequence[dict[str, Any]], **shared: Any) -> None:
    """Store new posts, which share their `state`, `seen` and `live`. The caller keeps the feed's counts."""
    if rows:
        last = last_id(connection)
        direct.run_many(connection, _INSERT, [{**row, **shared, "feed_id": feed_id} for row in rows])
        direct.run(connection, _QUEUE_NEWER, {"last": last, "feed": feed_id})


def edit(connection: Connection, rows: Mapping[int, dict[str, Any]]) -> None:
    """A deleted post stays deleted. An edited one is to be graded again."""
    if rows:
        for key, row in rows.items():
            direct.run(connection, _UPDATE, {"key": key, "relevance": None, **row})
        direct.run(connection, _QUEUE_THESE, {"ids": rows})


def apply_rejection(connection: Connection, feed_id: int, since: int | None) -> None:
    """Reject a feed's posts that were stored or rewritten from a time on; with no time, bring all back."""
    own = (posts.c.feed_id == feed_id) & (IS_SEARCHABLE | (posts.c.state == PostState.REJECTED.value))
    if since is None:
        set_state(connection, own, PostState.SEARCHABLE)
    else:
        own |= (posts.c.feed_id == feed_id) & (posts.c.state == PostState.OFF_SUBJECT.value)
        set_state(connection, own & (func.coalesce(posts.c.edited, posts.c.seen) >= since), PostState.REJECTED)


def withdraw(connection: Connection, feed_id: int, ids: Collection[int], guids: Collection[int]) -> int:
    """Take a feed's posts out of search, by id or guid hash. Their text stays, in case the feed relents."""
    named = posts.c.id.in_(ids) | posts.c.guid_hash.in_(list(islice(guids, 10 * CHUNK)))
    return set_state(connection, (posts.c.feed_id == feed_id) & named, PostState.WITHDRAWN)


def reinstate(connection: Connection, ids: Collection[int], state: PostState) -> None:
    set_state(connection, posts.c.id.in_(ids), state)


def forget(connection: Connection, name: str) -> int:
    """Delete the posts that go by an id or a URL, leaving hashes that keep them from returning."""
    if is_id(name):  # One that links to another site may be a copy, which must not bar the original at that address.
        hosted = select(posts.c.url, feeds.c.host).where(named(name), IS_KEPT, feeds.c.id == posts.c.feed_id)
        if any(not is_on_host(url, host) for url, host in connection.execute(hosted)):
            connection.execute(update(posts).where(named(name)).values(url_hash=0))
    return set_state(connection, named(name), PostState.DELETED)


def queue(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(changes.queuing(which))


def set_state(connection: Connection, which: ColumnElement[bool], state: PostState) -> int:
    which = which & IS_KEPT & (posts.c.state != state.value)
    queue(connection, which)
    if state is PostState.DELETED:
        # The spam filter's sample holds their openings. It is taken again from the posts that are left.
        holders = samples.c.feed_id.in_(select(posts.c.feed_id).where(which))
        connection.execute(update(samples).where(holders).values(sample=b"", vectors=None, embedded=None))
    values = {"state": state.value} | (BLANK if state is PostState.DELETED else {})
    return _recount(connection, update(posts).where(which).values(values))


def erase(connection: Connection, which: ColumnElement[bool]) -> int:
    """Delete posts without trace: if their feed offers them again, they are new."""
    queue(connection, which)
    return _recount(connection, delete(posts).where(which))


def _recount(connection: Connection, statement: Any) -> int:
    touched = connection.scalars(statement.returning(posts.c.feed_id)).all()

    def counted(state: PostState) -> Any:
        return select(func.count()).where(posts.c.feed_id == feeds.c.id, posts.c.state == state.value).scalar_subquery()

    for ids in chunked(set(touched)):
        counts = {"posts": counted(PostState.SEARCHABLE), "rejected_posts": counted(PostState.REJECTED)}
        connection.execute(update(feeds).where(feeds.c.id.in_(ids)).values(counts))
    return len(touched)
