"""Stores the privacy of tasks, passes it along their trails, and mirrors it in their feeds."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, select, update

from feedhunt import privacy
from feedhunt.privacy import Privacy
from feedhunt.store import direct, meta
from feedhunt.store import feeds as feed_rows
from feedhunt.store import tasks as task_rows
from feedhunt.store.records import Feed, Origin, Task
from feedhunt.store.tables import feeds, sources, tasks, trails

_SET_TASK = update(tasks).where(tasks.c.id == bindparam("key"))
_SET_FEED = update(feeds).where(feeds.c.task_id == bindparam("key"))
_HAS_CHILD = select(trails.c.child).where(trails.c.parent == bindparam("key")).limit(1)
_PRIVATE_CHILDREN = (
    select(tasks.c.id, tasks.c.url)
    .join_from(trails, tasks, tasks.c.id == trails.c.child)
    .where(direct.among(trails.c.parent, "parents"), tasks.c.privacy == Privacy.PRIVATE)
)


def columns_of(level: Privacy) -> dict[str, bool]:
    """A feed's columns for a level."""
    return {"private": level >= Privacy.PRIVATE, "withheld": level >= Privacy.WITHHELD}


def change(connection: Connection, task: Task, level: Privacy) -> None:
    """Set a task's privacy. If that hides or shows it, the same happens to what it has led to."""
    before, task.privacy = task.privacy, level
    if level == before:
        return
    write(connection, {task.id: level})
    if before < Privacy.PRIVATE <= level and direct.run(connection, _HAS_CHILD, {"key": task.id}):
        hide_found_through(connection, [task.id])
    elif level < Privacy.PRIVATE <= before:
        parents: Collection[int] = [task.id]
        while rows := direct.run(connection, _PRIVATE_CHILDREN, {"parents": parents}):
            # A trail does not say that the address itself was published.
            write(connection, parents := {key: privacy.of_found(url, Privacy.WITHHELD) for key, url in rows})


def change_feed(connection: Connection, feed: Feed, level: Privacy) -> None:
    """Set a feed's privacy, in the store and on `feed`."""
    if task := task_rows.get(connection, feed.task_id):
        change(connection, task, level)
    feed_rows.change(connection, feed, **columns_of(level))


def hide_found_through(connection: Connection, task_ids: Collection[int]) -> None:
    """Make private what these tasks have led to, unless a public source or a ping leads there too."""
    is_shown = tasks.c.privacy < Privacy.PRIVATE
    found = select(tasks.c.id).where(direct.among(tasks.c.id, "ids")).cte(recursive=True)
    found = found.union(select(trails.c.child).where(trails.c.parent == found.c.id))
    is_root = tasks.c.id.in_(select(sources.c.task_id)) | (
        (tasks.c.origin == Origin.PING) & tasks.c.source_id.is_(None)
    )
    public = select(tasks.c.id).where(is_root, is_shown).cte(recursive=True)
    onward = select(trails.c.child).where(trails.c.parent == public.c.id, tasks.c.id == trails.c.child, is_shown)
    unshared = select(found.c.id).except_(select(public.union(onward).c.id))
    hidden = connection.scalars(select(tasks.c.id).where(tasks.c.id.in_(unshared), is_shown), {"ids": task_ids})
    write(connection, dict.fromkeys(hidden, Privacy.PRIVATE))


def write(connection: Connection, levels: Mapping[int, Privacy]) -> None:
    """Set these tasks' levels and no others."""
    if ordered := sorted(levels.items()):
        direct.run_many(connection, _SET_TASK, [{"key": key, "privacy": level} for key, level in ordered])
        direct.run_many(connection, _SET_FEED, [{"key": key, **columns_of(level)} for key, level in ordered])
        meta.standing_changed(connection)
