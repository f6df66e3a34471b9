"""The operator's lists of sources, batches and blogs, a page at a time."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, func, select, true

from feedhunt.store import batches
from feedhunt.store import feeds as feed_rows
from feedhunt.store.records import Feed, FeedState, Role
from feedhunt.store.tables import feeds, sources, tasks

Rows = Sequence[Row[*tuple[Any, ...]]]

_IS_KEPT = feeds.c.state != FeedState.REMOVED
_blog = feeds.alias("blog")
# What has become of a source. "ok" is a list that was read, or a source that has led to a blog.
_STATE = case(
    (_blog.c.state == FeedState.REMOVED, "removed"),
    ((_blog.c.state == FeedState.PAUSED) | (_blog.c.ruling == "block"), "ok"),
    (tasks.c.failing_since.is_not(None), "failing"),
    (_blog.c.id.is_not(None), "ok"),
    (tasks.c.due.is_(None) & (tasks.c.failures > 0), "paused"),
    (tasks.c.fetched_at.is_(None) | (tasks.c.failures > 0), "waiting"),
    ((tasks.c.role == Role.PAGE) & tasks.c.leads_to.is_(None), "no feed"),
    (tasks.c.role == Role.UNKNOWN, "blocked"),
    else_="ok",
)
_HARVEST = (
    select(
        feeds.c.source_id,
        func.count().label("feeds"),
        func.count().filter(feed_rows.IS_REJECTED).label("rejected"),
        func.sum(feeds.c.posts).label("posts"),
    )
    .where(_IS_KEPT)
    .group_by(feeds.c.source_id)
    .subquery()
)
_SOURCES = sources.outerjoin(tasks, tasks.c.id == sources.c.task_id).outerjoin(
    _blog, _blog.c.task_id == func.coalesce(tasks.c.leads_to, tasks.c.id)
)
_WITH_HARVEST = _SOURCES.outerjoin(_HARVEST, _HARVEST.c.source_id == sources.c.id)


def source_filter(
    *, key: int | None = None, batch: int | None = None, single: bool = False, state: str = ""
) -> ColumnElement[bool]:
    """`single` keeps those that are in no batch."""
    which: ColumnElement[bool] = true() if key is None else sources.c.id == key
    if batch is not None:
        which &= sources.c.task_id.in_(batches.members_of(batch))
    if single:
        which &= sources.c.task_id.not_in(select(batches.members.c.task_id))
    return which & _STATE.in_([state]) if state else which


def count_sources(connection: Connection, which: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(_SOURCES).where(which)) or 0


def of_sources(connection: Connection, which: ColumnElement[bool], offset: int = 0, limit: int | None = None) -> Rows:
    """The latest first, each with its task, its blog, and the feeds and posts that were first found through it."""
    query = select(
        sources, tasks.c.role, tasks.c.due, tasks.c.fetched_at, tasks.c.error, *list(_HARVEST.c)[1:],
        _STATE.label("state"), _blog.c.id.label("blog"),
    ).select_from(_WITH_HARVEST)  # fmt: skip
    return connection.execute(query.where(which).order_by(sources.c.id.desc()).offset(offset).limit(limit)).all()


def of_batches(connection: Connection) -> Rows:
    """The latest first, each with its sources counted and their harvests summed."""
    batch, members = batches.batches, batches.members
    joined = _WITH_HARVEST.join(members, members.c.task_id == sources.c.task_id).join(
        batch, batch.c.id == members.c.batch_id
    )
    named = batch.c.id, batch.c.name, batch.c.added_at
    by_state = (func.count().filter(_STATE.in_([state])) for state in ("waiting", "failing", "no feed"))
    sums = (func.coalesce(func.sum(column), 0) for column in list(_HARVEST.c)[1:])
    query = select(*named, func.count(), *by_state, *sums).select_from(joined).group_by(*named)
    return connection.execute(query.order_by(batch.c.id.desc())).all()


def of_blogs(connection: Connection, words: str, status: str, offset: int, limit: int) -> tuple[list[Feed], int]:
    """The latest blogs with these words in their name or host, and how many there are in all."""
    which = _IS_KEPT & ~feeds.c.is_site & _has_status(status)
    for word in words.split()[:10]:
        # SQLite folds the case of ASCII alone, so the usual spellings of other letters are tried too.
        found = feeds.c.host.icontains(word, autoescape=True)
        for spelling in sorted({word, word.lower(), word.capitalize()}):
            found |= feeds.c.title.icontains(spelling, autoescape=True)
        which &= found
    query = feed_rows.ALL.where(which).order_by(feeds.c.id.desc()).offset(offset).limit(limit)
    return [Feed(*row) for row in connection.execute(query)], feed_rows.count(connection, which)


def _has_status(status: str) -> ColumnElement[bool]:
    is_blocked = feeds.c.ruling == "block"
    special: dict[str, ColumnElement[bool]] = {
        "": true(),
        "active": feed_rows.IS_FOLLOWED,
        "blocked": feed_rows.IS_ACTIVE & is_blocked,
        "rejected": feed_rows.IS_ACTIVE & feed_rows.IS_REJECTED & ~is_blocked,
        "muted": feeds.c.muted,
        "private": feeds.c.private,
    }
    return special[status] if status in special else feeds.c.state == FeedState(status)


def public_blogs(connection: Connection) -> list[Feed]:
    """The followed blogs whose posts visitors can find."""
    which = feed_rows.IS_FOLLOWED & feed_rows.IS_PUBLIC & ~feeds.c.is_site & (feeds.c.posts > 0)
    return list(feed_rows.where(connection, which, func.lower(feeds.c.title)))


def count_by_privacy(connection: Connection) -> tuple[int, int, int]:
    """Of the blogs and sites in search: how many visitors see, their posts, and how many are private."""
    is_public = ~feeds.c.private
    counts = func.count().filter(is_public), func.sum(feeds.c.posts).filter(is_public), func.count().filter(~is_public)
    public, posts, private = connection.execute(select(*counts).where(~feed_rows.IS_HIDDEN, feeds.c.posts > 0)).one()
    return public, int(posts or 0), private
