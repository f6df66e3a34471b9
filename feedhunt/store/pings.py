"""The unknown addresses that strangers' pings have named lately."""

from sqlalchemy import Connection, delete, select

from feedhunt.store.sql import insert_new
from feedhunt.store.web_tables import pings

_add = insert_new(pings)


def forget_before(connection: Connection, moment: float) -> None:
    connection.execute(delete(pings).where(pings.c.at < moment))


def exceed(connection: Connection, most: int) -> bool:
    return connection.scalar(select(pings.c.at).offset(most).limit(1)) is not None


def named_on(connection: Connection, owner: str) -> set[int]:
    """The task ids of the addresses on one site."""
    return set(connection.scalars(select(pings.c.task_id).where(pings.c.owner == owner)))


def add(connection: Connection, owner: str, task_id: int, now: float) -> None:
    connection.execute(_add(connection), {"owner": owner, "task_id": task_id, "at": now})
