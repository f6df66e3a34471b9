"""Retention, and the clearing out of what has expired."""

from sqlalchemy import ColumnElement, delete, func, select

from feedhunt.crawl.reading import CITED_FOR
from feedhunt.settings import Settings
from feedhunt.store import posts, tables
from feedhunt.store.database import LockMode, Store
from feedhunt.store.records import PostState
from feedhunt.store.sql import chunked
from feedhunt.times import DAY

REJECTED_KEPT = 90 * DAY
QUOTA_PERIOD = 30 * DAY
ROBOTS_KEPT = 30 * DAY

_DATE = func.coalesce(tables.posts.c.published, tables.posts.c.seen)


def tidy(settings: Settings, store: Store, now: float) -> None:
    with store.write() as connection:
        posts.erase(connection, posts.IS_REJECTED & (tables.posts.c.seen < now - REJECTED_KEPT))
        connection.execute(delete(tables.quotas).where(tables.quotas.c.since < now - QUOTA_PERIOD))
    for column, before in (
        (tables.citations.c.at, now - CITED_FOR),
        (tables.misses.c.expires, now),
        (tables.robots.c.expires, now - ROBOTS_KEPT),
    ):
        with store.write(LockMode.NONE) as connection:
            connection.execute(delete(column.table).where(column < before))
    with store.write(LockMode.NONE) as connection:
        hosts, passed = tables.hosts, min(now, store.clock(connection))
        connection.execute(delete(hosts).where(hosts.c.next_turn < passed, hosts.c.closed_until < passed))
    retain(settings, store, now)


def retain(settings: Settings, store: Store, now: float) -> None:
    """Deleted posts leave their hashes behind, so that they do not return as new."""
    if settings.keep_days:
        _delete(store, _ids(store, now - settings.keep_days * DAY > _DATE))
    if settings.keep_megabytes:
        _delete(store, _oldest_beyond(store, settings.keep_megabytes * 10**6))


def _ids(store: Store, which: ColumnElement[bool]) -> list[int]:
    with store.read() as connection:
        return list(connection.scalars(select(tables.posts.c.id).where(posts.IS_KEPT, which)))


def _oldest_beyond(store: Store, size: int) -> list[int]:
    column = tables.posts.c
    running = func.sum(column.size).over(order_by=(_DATE.desc(), column.id.desc())).label("running")
    sized = select(column.id, running).where(posts.IS_KEPT).subquery()
    with store.read() as connection:
        return list(connection.scalars(select(sized.c.id).where(sized.c.running > size)))


def _delete(store: Store, ids: list[int]) -> None:
    for chunk in chunked(ids):
        with store.write() as connection:
            posts.set_state(connection, tables.posts.c.id.in_(chunk), PostState.DELETED)
