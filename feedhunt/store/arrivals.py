"""Which posts are new, in the order in which they first became searchable."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from feedhunt.store import meta
from feedhunt.store.direct import among
from feedhunt.store.sql import upsert
from feedhunt.store.tables import posts
from feedhunt.store.web_tables import arrivals
from feedhunt.times import DAY

_STALE_BEFORE = "stale before"  # a day before the subject last brought old posts back

# A blog is often discovered through its latest post, which is news though it comes in a first batch.
_IS_FRESH = posts.c.published.between(posts.c.seen - DAY, posts.c.seen)
# What the subject has hidden for days is no news when a change of subject brings it back.
_IS_TIMELY = posts.c.relevance.is_(None) | (posts.c.seen > bindparam("lately"))
_NEWS = select(posts.c.id).where(among(posts.c.id, "ids"), ~posts.c.is_page, posts.c.live | _IS_FRESH, _IS_TIMELY)


@upsert(arrivals)
def _add(insert: Any) -> Any:
    return insert.from_select(["post_id"], _NEWS.order_by(posts.c.id)).on_conflict_do_nothing()


def record(connection: Connection, indexed: Collection[int]) -> None:
    """Note the posts that the index has just taken. A post arrives once, however often it is indexed."""
    lately = int(meta.read(connection, _STALE_BEFORE) or 0)
    connection.execute(_add(connection), {"ids": indexed, "lately": lately})


def skip_stale(connection: Connection, returning: ColumnElement[bool], now: float) -> None:
    """Note that these hidden posts return. Age alone cannot tell them from those that waited for the index."""
    before = int(now - DAY)
    if connection.scalar(select(posts.c.id).where(returning, posts.c.seen <= before).limit(1)):
        meta.write(connection, _STALE_BEFORE, str(before))


def latest(connection: Connection) -> int:
    return connection.scalar(select(func.max(arrivals.c.id))) or 0


def after(connection: Connection, arrival: int, since: float, most: int) -> tuple[list[int], int]:
    """The posts that are news to someone who has watched `since` a time, and the arrival to go on from."""
    rows = connection.execute(
        select(arrivals, posts.c.feed_id, posts.c.live, posts.c.published)
        .outerjoin(posts, posts.c.id == arrivals.c.post_id)
        .where(arrivals.c.id > arrival)
        .order_by(arrivals.c.id)
        .limit(most)
    ).all()
    # A feed that stamps every item with the time of its last build says nothing of their age.
    sharing = Counter((row.feed_id, row.published) for row in rows)
    news = [
        row.post_id
        for row in rows
        if row.live or ((row.published or 0) > since and sharing[row.feed_id, row.published] == 1)
    ]
    return news, rows[-1].id if rows else arrival
