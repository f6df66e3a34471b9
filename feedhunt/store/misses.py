"""Addresses that gave no feed, remembered for a while so that a site is not asked the same thing again."""

import time
from typing import Any

from sqlalchemy import Connection, bindparam, select

from feedhunt.store import direct
from feedhunt.store.records import task_id
from feedhunt.store.sql import upsert
from feedhunt.store.tables import misses

_COUNT = select(misses.c.times).where(misses.c.id == bindparam("key"), misses.c.expires > bindparam("now"))


@upsert(misses)
def _add(insert: Any) -> Any:
    again = {"times": misses.c.times + 1, "expires": insert.excluded.expires}
    return insert.on_conflict_do_update(index_elements=["id"], set_=again)


def count(connection: Connection, url: str, scope: str = "") -> int:
    return direct.scalar(connection, _COUNT, {"key": task_id(url, scope), "now": time.time()}) or 0


def remember(connection: Connection, url: str, seconds: float, scope: str = "") -> None:
    connection.execute(_add(connection), {"id": task_id(url, scope), "times": 1, "expires": time.time() + seconds})
