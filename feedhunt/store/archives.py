"""Storing a blog's older posts."""

import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select, update

from feedhunt.feeds.identity import identity_of, match_posts
from feedhunt.feeds.model import Post
from feedhunt.store import feeds, posts, tables
from feedhunt.store.records import Feed, FeedState, PostState


class SitemapQueue(NamedTuple):
    """What a backfill from sitemaps has to fetch, in this order."""

    sitemaps: list[str]
    pages: list[str]


def takes_posts(feed: Feed) -> bool:
    """A blog that is paused, or whose feed has died, still does."""
    is_shut = feed.is_screened_out or feed.state in (FeedState.REMOVED, FeedState.MERGED)
    return not is_shut and feed.effective_verdict != "rejected"


def known_posts(connection: Connection, feed_id: int) -> Sequence[Row[*tuple[Any, ...]]]:
    column = tables.posts.c
    query = select(column.url, column.title, column.published, column.link_hash, column.guid_hash)
    return connection.execute(query.where(column.feed_id == feed_id)).all()


def add_posts(connection: Connection, feed_id: int, older: Sequence[Post]) -> int:
    """Store those that are not known, as if they had come with the blog's first batch. Returns how many."""
    row = connection.execute(feeds.ALL.where(tables.feeds.c.id == feed_id).with_for_update()).first()
    if not older or not row or not takes_posts(feed := Feed(*row)):
        return 0
    identities = [identity_of(post) for post in older]
    matches = match_posts(identities, posts.resembling(connection, feed.id, identities))
    new = {identity: post for key, post, identity in zip(matches, older, identities, strict=True) if not key}
    first = select(func.min(tables.posts.c.id)).where(tables.posts.c.feed_id == feed.id).correlate(None)
    seen = connection.scalar(select(tables.posts.c.seen).where(tables.posts.c.id == first.scalar_subquery()))
    rows = [posts.row_of(post, identity) for identity, post in new.items()]
    posts.add(connection, feed.id, rows, state=PostState.SEARCHABLE.value, seen=seen or feed.found_at, live=False)
    feeds.change(connection, feed, posts=feed.posts + len(rows))
    return len(rows)


def sitemap_queue(connection: Connection, task_id: int) -> SitemapQueue:
    packed = connection.scalar(select(tables.tasks.c.sitemap_queue).where(tables.tasks.c.id == task_id))
    return SitemapQueue(*json.loads(zlib.decompress(packed))) if packed else SitemapQueue([], [])


def keep_sitemap_queue(connection: Connection, task_id: int, queue: SitemapQueue | None) -> None:
    packed = zlib.compress(json.dumps(queue).encode()) if queue else None
    connection.execute(update(tables.tasks).where(tables.tasks.c.id == task_id).values(sitemap_queue=packed))
