"""The fetcher's ledger, kept in the store so that it holds across workers and restarts."""

from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import bindparam, select

from feedhunt.store.database import Store
from feedhunt.store.sql import insert_or_set, upsert
from feedhunt.store.tables import hosts, robots
from feedhunt.urls import DEFAULT_PORTS

_ROBOTS = select(robots.c.rules, robots.c.expires).where(robots.c.origin == bindparam("origin"))
_HOST = select(hosts).where(hosts.c.name == bindparam("name"))
_keep_robots = insert_or_set(robots, "rules", "expires")
_close = insert_or_set(hosts, "closed_until")
_end_turn = insert_or_set(hosts, "next_turn")


@upsert(hosts)
def _take_turn(insert: Any) -> Any:
    return insert.on_conflict_do_update(
        index_elements=["name"],
        set_={"next_turn": insert.excluded.next_turn},
        where=hosts.c.next_turn <= bindparam("now"),
    ).returning(hosts.c.name)


class StoredLedger:
    def __init__(self, store: Store) -> None:
        self._store = store

    def robots(self, origin: str) -> tuple[str, float] | None:
        with self._store.read() as connection:
            row = connection.execute(_ROBOTS, {"origin": origin}).first()
        return (row.rules, row.expires) if row else None

    def keep_robots(self, origin: str, rules: str, expires: float) -> None:
        with self._store.write() as connection:
            row = {"origin": origin, "rules": rules.replace("\0", ""), "expires": expires}
            connection.execute(_keep_robots(connection), row)

    def closed_until(self, host: str) -> float:
        with self._store.read() as connection:
            row = connection.execute(_HOST, {"name": host}).first()
        return row.closed_until if row else 0

    def close(self, host: str, until: float) -> None:
        with self._store.write() as connection:
            connection.execute(_close(connection), {"name": host, "closed_until": until})

    def take_turn(self, host: str, now: float, until: float) -> float:
        with self._store.write() as connection:
            if connection.scalar(_take_turn(connection), {"name": host, "next_turn": until, "now": now}):
                return 0
            return max(float(connection.execute(_HOST, {"name": host}).one().next_turn) - now, 0.001)

    def end_turn(self, host: str, next_turn: float) -> None:
        with self._store.write() as connection:
            connection.execute(_end_turn(connection), {"name": host, "next_turn": next_turn})

    def last_reached(self, most: int) -> list[tuple[str, int]]:
        """The hosts and ports that answered most lately."""
        with self._store.read() as connection:
            origins = connection.scalars(select(robots.c.origin).order_by(robots.c.expires.desc()).limit(most)).all()
        return [(url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]) for url in map(urlsplit, origins)]
