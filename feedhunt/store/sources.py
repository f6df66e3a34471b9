"""The operator's sources, and what each has led to."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, func, insert, select, update

from feedhunt.store import feeds as feed_rows
from feedhunt.store import tasks as task_rows
from feedhunt.store.records import FeedState, Role
from feedhunt.store.sql import chunked
from feedhunt.store.tables import feeds, sources, tasks, trails

_LISTING_ROLES = (Role.UNKNOWN, Role.PAGE, Role.OPML, Role.LIST, Role.PINGS, Role.AGGREGATOR)


def add(
    connection: Connection, task_id: int, location: str, depth: int | None, default: int, now: float
) -> tuple[int, int]:
    """The source's id and depth. One that is added again keeps its depth unless another is given."""
    row = connection.execute(select(sources).where(sources.c.task_id == task_id)).first()
    if row is None:
        values = {"task_id": task_id, "location": location, "depth": default if depth is None else depth}
        row = connection.execute(insert(sources).values(**values, added_at=int(now)).returning(sources)).one()
    elif depth is not None:
        connection.execute(update(sources).where(sources.c.id == row.id).values(depth=depth))
    return row.id, row.depth if depth is None else depth


def exists(connection: Connection, task_id: int) -> bool:
    return connection.scalar(select(sources.c.id).where(sources.c.task_id == task_id)) is not None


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
    """Each source with its task, and the feeds and posts that were first found through it."""
    harvest = (
        select(
            feeds.c.source_id,
            func.count().label("feeds"),
            func.count().filter(feed_rows.IS_REJECTED).label("rejected"),
            func.sum(feeds.c.posts).label("posts"),
        )
        .group_by(feeds.c.source_id)
        .subquery()
    )
    query = (
        select(sources, tasks.c.role, tasks.c.due, tasks.c.fetched_at, tasks.c.error, *list(harvest.c)[1:])
        .outerjoin(tasks, tasks.c.id == sources.c.task_id)
        .outerjoin(harvest, harvest.c.source_id == sources.c.id)
    )
    return connection.execute(query.order_by(sources.c.id)).all()


def reachable(start: Select[Any]) -> Select[Any]:
    """The ids of the tasks that trails lead to from those selected, themselves included."""
    found = start.cte(recursive=True)
    key = next(iter(found.c))
    return select(*found.union(select(trails.c.child).where(trails.c.parent == key)).c)


def remove(connection: Connection, task_id: int) -> None:
    connection.execute(delete(sources).where(sources.c.task_id == task_id))


def only_through(connection: Connection, task_id: int) -> list[int]:
    """The tasks that a source leads to, and no other source does."""
    own = reachable(select(tasks.c.id).where(tasks.c.id == task_id))
    others = reachable(select(sources.c.task_id).where(sources.c.task_id != task_id))
    return list(connection.scalars(own.except_(others)))


def lower_reach(connection: Connection, task_id: int, depth: int) -> None:
    for chunk in chunked([task_id, *only_through(connection, task_id)]):
        connection.execute(update(tasks).where(tasks.c.id.in_(chunk), tasks.c.reach > depth).values(reach=depth))


def abandon_tasks(connection: Connection, task_ids: Collection[int], source_task: int) -> None:
    """Of a removed source's tasks, keep the feeds and drop the rest. A feed that was itself the source stops."""
    task = task_rows.get(connection, source_task)
    if task and task.role is Role.FEED and (end := task_rows.destination(connection, task)) and end.id in task_ids:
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
