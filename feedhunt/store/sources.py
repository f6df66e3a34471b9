"""The operator's sources, and what each has led to."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, delete, func, insert, select, update

from feedhunt.store import batches, direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store import posts as post_rows
from feedhunt.store import tasks as task_rows
from feedhunt.store.records import FeedState, Role
from feedhunt.store.sql import chunked
from feedhunt.store.tables import feeds, posts, sources, tasks, trails

_LISTING_ROLES = (Role.UNKNOWN, Role.PAGE, Role.OPML, Role.LIST, Role.PINGS, Role.AGGREGATOR)
_BY_TASK = select(sources.c.id, sources.c.depth).where(sources.c.task_id == bindparam("key"))
_INSERT = insert(sources).returning(sources.c.id)


def add(
    connection: Connection, task_id: int, location: str, depth: int | None, default: int, now: float
) -> tuple[int, int]:
    """The source's id and depth. One that is added again keeps its depth unless another is given."""
    if not (rows := direct.run(connection, _BY_TASK, {"key": task_id})):
        depth = default if depth is None else depth
        row = {"task_id": task_id, "location": location, "depth": depth, "added_at": int(now)}
        return direct.scalar(connection, _INSERT, row), depth
    key, known_depth = rows[0]
    if depth is not None:
        connection.execute(update(sources).where(sources.c.id == key).values(depth=depth))
    return key, known_depth if depth is None else depth


def exists(connection: Connection, task_id: int) -> bool:
    return bool(direct.run(connection, _BY_TASK, {"key": task_id}))


def any_exist(connection: Connection) -> bool:
    return connection.scalar(select(sources.c.id).limit(1)) is not None


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(sources)) or 0


def force_polls(connection: Connection, now: float) -> None:
    """Make the active feeds and the sources due."""
    active = select(feeds.c.task_id).where(feed_rows.IS_FOLLOWED)
    is_source = tasks.c.id.in_(select(sources.c.task_id)) | tasks.c.leads_to.is_(None)
    is_listing = tasks.c.due.is_not(None) & tasks.c.role.in_(_LISTING_ROLES) & is_source
    is_mirror = tasks.c.due.is_not(None) & tasks.c.leads_to.is_not(None) & (tasks.c.role == Role.FEED)
    task_rows.change_all(connection, tasks.c.id.in_(active) | is_listing | is_mirror, now)


def listing(connection: Connection) -> Sequence[Row[*tuple[Any, ...]]]:
    return connection.execute(select(sources).order_by(sources.c.id)).all()


def find(connection: Connection, key: int | None, task_ids: Collection[int]) -> Row[*tuple[Any, ...]] | None:
    """By its id, or by any of these task ids."""
    return connection.execute(select(sources).where((sources.c.id == key) | sources.c.task_id.in_(task_ids))).first()


def reachable(start: Select[Any]) -> Select[Any]:
    """The ids of the tasks that trails lead to from those selected, themselves included."""
    found = start.cte(recursive=True)
    key = next(iter(found.c))
    return select(*found.union(select(trails.c.child).where(trails.c.parent == key)).c)


def remove(connection: Connection, *task_ids: int) -> None:
    for chunk in chunked(task_ids):
        connection.execute(delete(sources).where(sources.c.task_id.in_(chunk)))
        batches.leave(connection, chunk)
    batches.remove_empty(connection)


def only_through(connection: Connection, *task_ids: int) -> list[int]:
    """The tasks that these sources lead to, and no other source does."""
    own = reachable(select(tasks.c.id).where(direct.among(tasks.c.id, "ids")))
    others = reachable(
        select(sources.c.task_id)
        .except_(select(tasks.c.id).where(direct.among(tasks.c.id, "same")))
        .subquery()
        .select()
    )
    return list(connection.scalars(own.except_(others), {"ids": task_ids, "same": task_ids}))


def count_held(connection: Connection, task_ids: Collection[int]) -> tuple[int, int]:
    """The feeds of these tasks and their stored posts, in search or not, as `erase_tasks` would delete them."""
    theirs = select(feeds.c.id).where(direct.among(feeds.c.task_id, "ids"), feeds.c.state != FeedState.REMOVED)
    stored = select(posts.c.id).where(posts.c.feed_id.in_(theirs), post_rows.IS_KEPT)
    counts = (select(func.count()).select_from(query.subquery()) for query in (theirs, stored))
    feed_count, post_count = (connection.scalar(count, {"ids": task_ids}) or 0 for count in counts)
    return feed_count, post_count


def lower_reach(connection: Connection, task_id: int, depth: int) -> None:
    for chunk in chunked([task_id, *only_through(connection, task_id)]):
        connection.execute(update(tasks).where(tasks.c.id.in_(chunk), tasks.c.reach > depth).values(reach=depth))


def abandon_tasks(connection: Connection, task_ids: Collection[int], source_tasks: Iterable[int]) -> None:
    """Of removed sources' tasks, keep the feeds and drop the rest. A feed that was itself a source stops."""
    orphans = set(task_ids)
    for task in task_rows.get_many(connection, source_tasks).values():
        if task.role is Role.FEED and (end := task_rows.destination(connection, task)) and end.id in orphans:
            task_rows.change(connection, end, due=None, failing_since=None)
            its_feed = update(feeds).where(feeds.c.task_id == end.id, feed_rows.IS_ACTIVE)
            connection.execute(its_feed.values(state=FeedState.PAUSED))
    for chunk in chunked(task_ids):
        connection.execute(delete(tasks).where(tasks.c.id.in_(chunk), tasks.c.id.not_in(select(feeds.c.task_id))))


def erase_tasks(connection: Connection, task_ids: Iterable[int]) -> int:
    """Delete tasks with their feeds and posts, but not the marks of removed feeds. Counts the feeds."""
    feed_ids: list[int] = []
    for chunk in chunked(task_ids):
        theirs = select(feeds.c.id).where(feeds.c.task_id.in_(chunk), feeds.c.state != FeedState.REMOVED)
        feed_ids += connection.scalars(theirs)
        connection.execute(delete(trails).where(trails.c.parent.in_(chunk)))
        connection.execute(delete(tasks).where(tasks.c.id.in_(chunk)))
    feed_rows.erase(connection, feed_ids)
    return len(feed_ids)
