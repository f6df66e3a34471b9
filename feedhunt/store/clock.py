"""Notices that the clock has gone back, and moves the stored schedule back with it.

The times at which posts and blogs were first seen stay as they are, since the new time may be the wrong one.
"""

import logging

from sqlalchemy import Connection, case, update

from feedhunt.store import meta, tables, web_tables
from feedhunt.store.database import LockMode, Store
from feedhunt.times import duration

log = logging.getLogger(__name__)

LAST_TIME = "clock"
# Less than this is waited out. It also covers what was scheduled after the time was last noted.
SLACK_SECONDS = 15

_SCHEDULED = (
    tables.tasks.c.due,
    tables.lanes.c.due,
    tables.lanes.c.leased_until,
    tables.misses.c.expires,
    web_tables.tokens.c.expires,
    web_tables.saved_searches.c.next_call,
    web_tables.saved_searches.c.next_digest,
    web_tables.saved_searches.c.retry_at,
    web_tables.deliveries.c.due,
    web_tables.subscriptions.c.due,
)
_PAST = (
    tables.tasks.c.fetched_at,
    tables.tasks.c.failing_since,
    tables.feeds.c.updated_at,
    tables.feeds.c.pinged_at,
    tables.quotas.c.since,
    tables.crawlers.c.seen_at,
    web_tables.saved_searches.c.saved_at,
    web_tables.saved_searches.c.failing_since,
    web_tables.pings.c.at,
)


def check(store: Store) -> None:
    """Note the time. Whoever schedules work calls this first, and every few seconds while at it."""
    with store.write(LockMode.NONE) as connection:
        if not _gone_back(connection, now := store.clock(connection)):
            meta.write(connection, LAST_TIME, repr(now))
            return
    with store.write() as connection:
        if shift := _gone_back(connection, now := store.clock(connection)):
            log.warning("the clock has gone back by %s; the schedule is moved back with it", duration(shift))
            _move_back(connection, now, shift + SLACK_SECONDS)
            meta.write(connection, LAST_TIME, repr(now))


def _gone_back(connection: Connection, now: float) -> float:
    shift = float(meta.read(connection, LAST_TIME) or 0) - now
    return shift if shift > SLACK_SECONDS else 0


def _move_back(connection: Connection, now: float, shift: float) -> None:
    for column in _SCHEDULED:
        earlier = case((column > now + shift, column - shift), else_=now)
        connection.execute(update(column.table).where(column > now).values({column: earlier}))
    for column in _PAST:
        connection.execute(update(column.table).where(column > now).values({column: int(now)}))
