"""Keeps hosts' robots.txt, turns and rate limits in the store, so that they hold across workers and restarts."""

import threading
import time
from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, bindparam, delete, select, update

from feedhunt.fetch.network import HOSTS_PROBED
from feedhunt.fetch.rate_limits import FORGOTTEN_AFTER, Limit
from feedhunt.store import direct
from feedhunt.store.database import LockMode, Store
from feedhunt.store.sql import insert_or_set, lock_names, upsert
from feedhunt.store.tables import hosts, robots
from feedhunt.urls import DEFAULT_PORTS

CLOCK_TOLERANCE = 1.0

_LIMIT_COLUMNS = [field.name for field in fields(Limit)]
_ROBOTS = select(robots.c.rules, robots.c.expires).where(robots.c.origin == bindparam("origin"))
_LIMITS = select(hosts.c.name, hosts.c.updated_at, *(hosts.c[name] for name in _LIMIT_COLUMNS)).where(
    direct.among(hosts.c.name, "names")
)
_NEXT_TURN = select(hosts.c.next_turn).where(hosts.c.name == bindparam("name"))
_keep_robots = insert_or_set(robots, "rules", "expires")
_set_limit = insert_or_set(hosts, "updated_at", *_LIMIT_COLUMNS)


@upsert(hosts)
def _end_turn(insert: Any) -> Any:
    """Sets the next turn. It shortens only our own claim: after a slow request, another may have taken the host."""
    is_ours = hosts.c.next_turn == bindparam("claimed")
    return insert.on_conflict_do_update(
        index_elements=["name"],
        set_={"next_turn": insert.excluded.next_turn, "updated_at": insert.excluded.updated_at},
        where=is_ours | (hosts.c.next_turn < insert.excluded.next_turn),
    )


@upsert(hosts)
def _take_turn(insert: Any) -> Any:
    return insert.on_conflict_do_update(
        index_elements=["name"],
        set_={"next_turn": insert.excluded.next_turn, "updated_at": insert.excluded.updated_at},
        where=hosts.c.next_turn <= bindparam("now"),
    ).returning(hosts.c.name)


class _Claim(threading.local):
    until = 0.0


class StoredHostState:
    """A HostState in the store. Turns go by the store's clock, so a worker's fast clock cuts no delay short."""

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

    def limits(self, *names: str) -> list[Limit]:
        with self._store.read() as connection:
            rows = direct.run(connection, _LIMITS, {"names": names})
        if any(row[1] > time.time() + CLOCK_TOLERANCE for row in rows):
            with self._store.write(LockMode.NONE) as connection:
                _follow_clock(connection, self._store.clock(connection), names)
                rows = direct.run(connection, _LIMITS, {"names": names})
        found = {name: Limit(*values) for name, _, *values in rows}
        return [found.get(name, Limit()) for name in names]

    def change_limit(self, name: str, change: Callable[[Limit], Limit]) -> Limit:
        with self._store.write(LockMode.NONE) as connection:
            lock_names(connection, [f"limit {name}"])
            rows = direct.run(connection, _LIMITS, {"names": [name]})
            limit = change(Limit(*rows[0][2:]) if rows else Limit())
            row = {"name": name, "updated_at": self._store.clock(connection), **asdict(limit)}
            direct.run(connection, _set_limit(connection), row)
        return limit

    def take_turn(self, name: str, now: float, until: float) -> float:
        with self._store.write(LockMode.NONE) as connection:
            now, length = self._store.clock(connection), until - now
            turn = {"name": name, "next_turn": now + length, "updated_at": now, "now": now}
            if direct.run(connection, _take_turn(connection), turn):
                self._claim.until = now + length
                return 0
            return max(float(direct.scalar(connection, _NEXT_TURN, {"name": name})) - now, 0.001)

    def end_turn(self, name: str, next_turn: float) -> None:
        with self._store.write(LockMode.NONE) as connection:
            left, now = next_turn - time.time(), self._store.clock(connection)
            turn = {"name": name, "next_turn": now + left, "updated_at": now, "claimed": self._claim.until}
            direct.run(connection, _end_turn(connection), turn)

    def last_reached(self) -> list[tuple[str, int]]:
        """The hosts and ports that answered most lately."""
        latest = select(robots.c.origin).order_by(robots.c.expires.desc()).limit(HOSTS_PROBED)
        with self._store.read() as connection:
            origins = connection.scalars(latest).all()
        return [(url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]) for url in map(urlsplit, origins)]


def _follow_clock(connection: Connection, now: float, names: tuple[str, ...]) -> None:
    """Move the times of rows that were written in what is now the future, as the clock has been set back."""
    moved = {name: hosts.c[name] - hosts.c.updated_at + now for name in ("next_turn", "closed_until", "refused_at")}
    is_ahead = hosts.c.name.in_(names) & (hosts.c.updated_at > now)
    connection.execute(update(hosts).where(is_ahead).values(**moved, updated_at=now))


def delete_expired(connection: Connection, now: float) -> None:
    """Delete the hosts that no longer hold anything back."""
    is_free = (hosts.c.next_turn < now) & (hosts.c.closed_until < now)
    connection.execute(delete(hosts).where(is_free, hosts.c.refused_at < now - FORGOTTEN_AFTER))
