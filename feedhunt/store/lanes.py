"""Leases. Work waits in lanes, and whoever holds a lane's token is alone in working on it."""

import secrets
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, case, delete, func, select, update

from feedhunt.errors import StoppedError
from feedhunt.store import direct
from feedhunt.store.sql import is_concurrent, upsert
from feedhunt.store.tables import lanes, tasks

LEASE_SECONDS = 60.0


class Lease(NamedTuple):
    lane: str
    token: int


_IS_FREE = (lanes.c.due <= bindparam("now")) & (lanes.c.leased_until <= bindparam("now"))
_FREE = select(lanes.c.name).where(_IS_FREE).order_by(lanes.c.due)
_TAKE = (
    update(lanes)
    .where(lanes.c.name == _FREE.limit(1).with_for_update(skip_locked=True).scalar_subquery())
    .values(token=bindparam("new_token"), leased_until=bindparam("until"))
    .returning(lanes.c.name)
)
_IS_HELD = (lanes.c.name == bindparam("lane")) & (lanes.c.token == bindparam("held"))
_HELD = select(lanes.c.name).where(_IS_HELD)
# The weakest row lock: it keeps `take` off the lane, and lets `wake` and `renew` through.
_CONFIRM = _HELD.with_for_update(read=True, key_share=True)
_UNLOCKED = (
    select(lanes.c.name)
    .where(direct.among(lanes.c.name, "names"), direct.among(lanes.c.token, "held"))
    .with_for_update(key_share=True, skip_locked=True)
)
_RENEW = update(lanes).where(lanes.c.name.in_(_UNLOCKED.correlate(None))).values(leased_until=bindparam("until"))
_NEXT_DUE = select(func.min(tasks.c.due)).where(tasks.c.lane == bindparam("lane"), tasks.c.due.is_not(None))
_RELEASE = update(lanes).where(_IS_HELD).values(due=bindparam("next_due"), leased_until=0, token=None)
_DROP = delete(lanes).where(_IS_HELD)


@upsert(lanes)
def _wake(insert: Any) -> Any:
    earlier = case((insert.excluded.due < lanes.c.due, insert.excluded.due), else_=lanes.c.due)
    return insert.on_conflict_do_update(index_elements=["name"], set_={"due": earlier})


def wake(connection: Connection, due_by_lane: Mapping[str, float]) -> None:
    """Whoever schedules a task calls this, so that its lane comes due no later."""
    rows = [{"name": name, "due": due} for name, due in sorted(due_by_lane.items())]
    direct.run_many(connection, _wake(connection), rows)


def count_free(connection: Connection, now: float, most: int) -> int:
    return len(connection.execute(_FREE.limit(most), {"now": now}).all())


def any_due(connection: Connection, now: float) -> bool:
    return connection.scalar(select(lanes.c.name).where(lanes.c.due <= now).limit(1)) is not None


def take(connection: Connection, now: float) -> Lease | None:
    token = secrets.randbits(62)
    name = direct.scalar(connection, _TAKE, {"now": now, "new_token": token, "until": now + LEASE_SECONDS})
    return Lease(name, token) if name else None


def confirm(connection: Connection, lease: Lease) -> None:
    """The fence: a transaction that begins with this cannot commit for a worker that has lost its lane."""
    if direct.scalar(connection, _CONFIRM, {"lane": lease.lane, "held": lease.token}) is None:
        raise StoppedError(f"the lease on {lease.lane} has passed to another worker")


def renew(connection: Connection, leases: Collection[Lease], now: float) -> None:
    """It waits for nobody: a lane that is being written to is renewed the next time."""
    if leases:
        names, tokens = zip(*leases, strict=True)
        connection.execute(_RENEW, {"names": names, "held": tokens, "until": now + LEASE_SECONDS})


def release(connection: Connection, lease: Lease, now: float) -> None:
    held = {"lane": lease.lane, "held": lease.token}
    if is_concurrent(connection):
        # Whoever is waking the lane either commits before we look at its tasks, or wakes it after we have done.
        connection.execute(_HELD.with_for_update(), held)
    next_due = direct.scalar(connection, _NEXT_DUE, held)
    if next_due is None:
        direct.run(connection, _DROP, held)
    else:
        # A lane with work left goes to the back, so that a large one cannot starve the rest.
        direct.run(connection, _RELEASE, held | {"next_due": max(next_due, now)})


def release_all(connection: Connection) -> None:
    connection.execute(update(lanes).where(lanes.c.token.is_not(None)).values(leased_until=0, token=None))


def next_due(connection: Connection) -> float | None:
    due: float | None = connection.scalar(select(func.min(lanes.c.due)))
    return due
