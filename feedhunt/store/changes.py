"""The queue of changed posts. Each consumer, such as the index, has its own copy of every change.

A change leaves the queue by its id, so one whose transaction commits late is still there for the next batch.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Text, delete, func, insert, literal, select, true

from feedhunt.store import direct
from feedhunt.store.sql import upsert
from feedhunt.store.tables import changes, consumers, posts

INDEX = "index"

_CONSUMERS = select(literal(INDEX, Text).label("name")).union_all(select(consumers.c.name)).subquery()
_add_consumer = upsert(consumers)(lambda insert: insert.on_conflict_do_nothing().returning(consumers.c.name))


def follow(connection: Connection, consumer: str) -> bool:
    """Queue all changes from now on for a consumer too. Returns whether it is new, and so has missed earlier ones."""
    return connection.scalar(_add_consumer(connection), {"name": consumer}) is not None


def queuing(which: ColumnElement[bool]) -> Executable:
    """The statement that queues a change of the selected posts."""
    # Chosen apart from the join, for which SQLite would index the whole table afresh by a condition such as `state`.
    queued, chosen = posts.alias("queued"), select(posts.c.id).where(which)
    rows: Any = select(queued.c.id, _CONSUMERS.c.name).join_from(queued, _CONSUMERS, true())
    rows = rows.where(queued.c.id.in_(chosen))
    return insert(changes).from_select(["post_id", "consumer"], rows)


def pending(connection: Connection, consumer: str, most: int | None) -> dict[int, int]:
    """A consumer's oldest changes, each with its post's id."""
    own = select(changes.c.id, changes.c.post_id).where(changes.c.consumer == consumer)
    return dict(connection.execute(own.order_by(changes.c.id).limit(most)).all())


def count_pending(connection: Connection, consumer: str) -> int:
    return connection.scalar(select(func.count()).where(changes.c.consumer == consumer)) or 0


def settle(connection: Connection, change_ids: Collection[int]) -> None:
    """Take changes that have been applied off the queue."""
    connection.execute(delete(changes).where(direct.among(changes.c.id, "ids")), {"ids": change_ids})
