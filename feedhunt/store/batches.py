"""Batches: the sources that were added together, as an upload or a pack, and can be taken back together."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import BigInteger, Column, Connection, Index, Row, Select, Table, Text, delete, insert, select

from feedhunt.store.sql import insert_new
from feedhunt.store.tables import Key, metadata, required

batches = Table(
    "batches",
    metadata,
    Column("id", Key, primary_key=True),
    Column("digest", BigInteger, nullable=False, unique=True),  # of its addresses, so that one sent twice is one batch
    required("name", Text),
    required("added_at", BigInteger),
    sqlite_autoincrement=True,
)

# A source that was also added by itself is in no batch, and so outlasts them all.
members = Table(
    "batch_members",
    metadata,
    Column("task_id", BigInteger, primary_key=True),
    Column("batch_id", BigInteger, primary_key=True),
    Index("batch_members_batch", "batch_id"),
)
_add_member = insert_new(members)


def add(connection: Connection, name: str, digest: int, now: float) -> int:
    if known := connection.scalar(select(batches.c.id).where(batches.c.digest == digest)):
        return int(known)
    row = {"name": name, "digest": digest, "added_at": int(now)}
    return int(connection.execute(insert(batches).values(row).returning(batches.c.id)).scalar_one())


def find(connection: Connection, key: int | None, name: str) -> Row[*tuple[Any, ...]] | None:
    """By its id, or else the latest of that name."""
    which = batches.c.name == name if key is None else batches.c.id == key
    return connection.execute(select(batches).where(which).order_by(batches.c.id.desc())).first()


def join(connection: Connection, batch_id: int, task_id: int) -> None:
    connection.execute(_add_member(connection), {"task_id": task_id, "batch_id": batch_id})


def holds(connection: Connection, task_id: int) -> bool:
    """Whether a source is in any batch."""
    return connection.scalar(select(members.c.batch_id).where(members.c.task_id == task_id).limit(1)) is not None


def leave(connection: Connection, task_ids: Iterable[int]) -> None:
    connection.execute(delete(members).where(members.c.task_id.in_(list(task_ids))))


def members_of(batch_id: int) -> Select[Any]:
    return select(members.c.task_id).where(members.c.batch_id == batch_id)


def only_in(connection: Connection, batch_id: int) -> list[int]:
    """The tasks of the sources that no other batch holds."""
    elsewhere = select(members.c.task_id).where(members.c.batch_id != batch_id)
    return list(connection.scalars(members_of(batch_id).except_(elsewhere)))


def remove(connection: Connection, batch_id: int) -> None:
    connection.execute(delete(members).where(members.c.batch_id == batch_id))
    connection.execute(delete(batches).where(batches.c.id == batch_id))


def remove_empty(connection: Connection) -> None:
    is_used = select(members.c.task_id).where(members.c.batch_id == batches.c.id).exists()
    connection.execute(delete(batches).where(~is_used))
