"""The fetcher's hosts, kept in the store so that it holds across workers and restarts."""

import threading
import time
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import bindparam, select

from feedhunt.store import direct
from feedhunt.store.database import LockMode, Store
from feedhunt.store.sql import insert_or_set, upsert
from feedhunt.store.tables import hosts, robots
from feedhunt.urls import DEFAULT_PORTS

_ROBOTS = select(robots.c.rules, robots.c.expires).where(robots.c.origin == bindparam("origin"))
_CLOSED_UNTIL = select(hosts.c.closed_until).where(hosts.c.name == bindparam("name"))
_NEXT_TURN = select(hosts.c.next_turn).where(hosts.c.name == bindparam("name"))
_keep_robots = insert_or_set(robots, "rules", "expires")
_close = insert_or_set(hosts, "closed_until")


@upsert(hosts)
def _end_turn(insert: Any) -> Any:
    """Only our own claim may be cut short. After a long request or a freeze, the host may be under another's."""
    is_ours = hosts.c.next_turn == bindparam("claimed")
    return insert.on_conflict_do_update(
        index_elements=["name"],
        set_={"next_turn": insert.excluded.next_turn},
        where=is_ours | (hosts.c.next_turn < insert.excluded.next_turn),
    )


@upsert(hosts)
def _take_turn(insert: Any) -> Any:
    return insert.on_conflict_do_update(
        index_elements=["name"],
        set_={"next_turn": insert.excluded.next_turn},
        where=hosts.c.next_turn <= bindparam("now"),
    ).returning(hosts.c.name)


class _Claim(threading.local):
    until = 0.0


class StoredHostState:
    """Turns are kept by the store's clock, so that a worker whose own is fast cannot cut a delay short."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._claim = _Claim()

    def robots(self, origin: str) -> tuple[str, float] | None:
        with self._store.read() as connection:
            rows = direct.run(connection, _ROBOTS, {"origin": origin})
        return tuple(rows[0]) if rows else None

    def keep_robots(self, origin: str, rules: str, expires: float) -> None:
        with self._store.write(LockMode.NONE) as connection:
            row = {"origin": origin, "rules": rules.replace("\0", ""), "expires": expires}
            direct.run(connection, _keep_robots(connection), row)

    def closed_until(self, host: str) -> float:
        with self._store.read() as connection:
            return direct.scalar(connection, _CLOSED_UNTIL, {"name": host}) or 0

    def close(self, host: str, until: float) -> None:
        with self._store.write(LockMode.NONE) as connection:
            connection.execute(_close(connection), {"name": host, "closed_until": until})

    def take_turn(self, host: str, now: float, until: float) -> float:
        with self._store.write(LockMode.NONE) as connection:
            now, length = self._store.clock(connection), until - now
            if direct.run(connection, _take_turn(connection), {"name": host, "next_turn": now + length, "now": now}):
                self._claim.until = now + length
                return 0
            return max(float(direct.scalar(connection, _NEXT_TURN, {"name": host})) - now, 0.001)

    def end_turn(self, host: str, next_turn: float) -> None:
        with self._store.write(LockMode.NONE) as connection:
            left = next_turn - time.time()
            turn = {"name": host, "next_turn": self._store.clock(connection) + left, "claimed": self._claim.until}
            direct.run(connection, _end_turn(connection), turn)

    def last_reached(self, most: int) -> list[tuple[str, int]]:
        """The hosts and ports that answered most lately."""
        with self._store.read() as connection:
            origins = connection.scalars(select(robots.c.origin).order_by(robots.c.expires.desc()).limit(most)).all()
        return [(url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]) for url in map(urlsplit, origins)]
