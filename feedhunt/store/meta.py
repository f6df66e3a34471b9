"""Single named values, and counts by day."""

import secrets
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from feedhunt.store import direct
from feedhunt.store.sql import insert_new, insert_or_set, upsert
from feedhunt.store.tables import counters, meta
from feedhunt.times import day_of

# Changes whenever a blog is hidden, doubted or weighted anew, so that searchers know to load that again.
STANDING = "standing"
INDEX_STAMP = "index stamp"
COMPRESSED_UP_TO = "compressed up to"  # a post's id, while an upgrade is unfinished
NEWLY_UPGRADED = "newly upgraded"  # from format 1, until the subject in the settings has been looked at
INDEX_HOME = "index home"  # in a cluster, which OpenSearch the index is in

_READ = select(meta.c.value).where(meta.c.name == bindparam("name"))
_write = insert_or_set(meta, "value")
_add_new = insert_new(meta)


def read(connection: Connection, name: str) -> str:
    return direct.scalar(connection, _READ, {"name": name}) or ""


def write(connection: Connection, name: str, value: str) -> None:
    direct.run(connection, _write(connection), {"name": name, "value": value})


def remove(connection: Connection, name: str) -> None:
    connection.execute(delete(meta).where(meta.c.name == name))


def replace(connection: Connection, name: str, old: str, new: str) -> bool:
    """Write a value, unless it no longer is `old`."""
    connection.execute(_add_new(connection), {"name": name, "value": ""})
    unchanged = (meta.c.name == name) & (meta.c.value == old)
    return bool(connection.execute(update(meta).where(unchanged).values(value=new)).rowcount)


def setdefault(connection: Connection, name: str, value: str) -> str:
    """Write a value unless there is one. Returns the one that is stored."""
    connection.execute(_add_new(connection), {"name": name, "value": value})
    return read(connection, name)


def standing_changed(connection: Connection) -> None:
    write(connection, STANDING, secrets.token_hex(8))


@upsert(counters)
def _add(insert: Any) -> Any:
    total = counters.c.value + insert.excluded.value
    return insert.on_conflict_do_update(index_elements=["day", "name"], set_={"value": total})


def count(connection: Connection, amounts: Mapping[str, int], now: float) -> None:
    if rows := [{"day": day_of(now), "name": name, "value": value} for name, value in sorted(amounts.items()) if value]:
        connection.execute(_add(connection), rows)


def counts_by_day(connection: Connection, since: float) -> dict[str, dict[str, int]]:
    days: dict[str, dict[str, int]] = {}
    query = select(counters).where(counters.c.day >= day_of(since)).order_by(counters.c.day)
    for day, name, value in connection.execute(query):
        days.setdefault(day, {})[name] = value
    return days


def counts_today(connection: Connection, now: float) -> dict[str, int]:
    return counts_by_day(connection, now).get(day_of(now), {})
