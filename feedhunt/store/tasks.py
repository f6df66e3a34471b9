"""Reading and scheduling tasks."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from feedhunt.store import direct, lanes
from feedhunt.store.records import FeedState, Task
from feedhunt.store.sql import for_change
from feedhunt.store.tables import feeds, tasks

MOST_HOPS = 4
# Makes the next visit a full one, as if the URL were new.
FORGET_CONTENT: dict[str, Any] = {"etag": "", "modified": "", "digest": None, "items": b""}

_feed = feeds.alias("stopped")
_IS_STOPPED = (_feed.c.ruling == "block") | _feed.c.state.not_in(
    (FeedState.ACTIVE, FeedState.GONE, FeedState.RETIRED, FeedState.AGGREGATOR)
)
# A feed that is paused, blocked or left out is not being tried, and so is not failing.
IS_FAILING = (
    tasks.c.failing_since.is_not(None) & ~select(_feed.c.id).where(_feed.c.task_id == tasks.c.id, _IS_STOPPED).exists()
)

_IS_DUE = tasks.c.due.is_not(None) & (tasks.c.due <= bindparam("now"))
_ALL = select(*(tasks.c[field.name] for field in fields(Task)))
_NEXT = _ALL.where(tasks.c.lane == bindparam("lane"), _IS_DUE).order_by(tasks.c.due).limit(1)
_BY_IDS = _ALL.where(direct.among(tasks.c.id, "ids"))
_by_id = for_change(_ALL.where(tasks.c.id == bindparam("key")))
_UPDATE = update(tasks).where(tasks.c.id == bindparam("key"))


def get(connection: Connection, key: int) -> Task | None:
    rows = direct.run(connection, _by_id(connection), {"key": key})
    return Task(*rows[0]) if rows else None


def get_many(connection: Connection, keys: Iterable[int]) -> dict[int, Task]:
    return {row[0]: Task(*row) for row in direct.run(connection, _BY_IDS, {"ids": keys})}


def destination(connection: Connection, task: Task | None) -> Task | None:
    """The task that a page, a redirect or a duplicate feed leads to in the end."""
    for _ in range(MOST_HOPS):
        if not task or task.leads_to is None or not (onward := get(connection, task.leads_to)):
            break
        task = onward
    return task


def next_due(connection: Connection, lane: str, now: float) -> Task | None:
    rows = direct.run(connection, _NEXT, {"lane": lane, "now": now})
    return Task(*rows[0]) if rows else None


def change(connection: Connection, task: Task, **values: Any) -> None:
    """Set columns, in the store and on `task`."""
    direct.run(connection, _UPDATE, {"key": task.id, **values})
    for name, value in values.items():
        setattr(task, name, value)
    if task.due is not None and "due" in values:
        lanes.wake(connection, {task.lane: task.due})


def reschedule(connection: Connection, key: int, due: float | None, **values: Any) -> None:
    """Set a task's next visit; with no `due`, stop it."""
    change_all(connection, tasks.c.id == key, due, **values)


def change_all(connection: Connection, which: ColumnElement[bool], due: float | None, **values: Any) -> int:
    """Reschedule many tasks at once; with no `due`, stop them."""
    statement = update(tasks).where(which).values(due=due, rank=None, **values).returning(tasks.c.lane)
    names = connection.scalars(statement).all()
    if due is not None:
        lanes.wake(connection, dict.fromkeys(names, due))
    return len(names)


def count_due(connection: Connection, now: float, most: int | None = None) -> int:
    due = select(tasks.c.lane).where(_IS_DUE).limit(most).subquery()
    return connection.scalar(select(func.count()).select_from(due), {"now": now}) or 0


def failing(
    connection: Connection, most: int | None = None, *, offset: int = 0, without_feed: bool = False
) -> list[Task]:
    """The sources and feeds that are failing, the latest to begin first."""
    query = _ALL.where(IS_FAILING).order_by(tasks.c.failing_since.desc(), tasks.c.id).offset(offset).limit(most)
    if without_feed:
        query = query.where(tasks.c.id.not_in(select(feeds.c.task_id)))
    return [Task(*row) for row in connection.execute(query)]


def count_failing(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(tasks).where(IS_FAILING)) or 0
