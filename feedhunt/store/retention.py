"""Deletes what has expired, and the posts that the retention settings do not keep."""

from collections.abc import Iterator

from sqlalchemy import Select, delete, func, select

from feedhunt.settings import Settings
from feedhunt.store import hosts, posts, tables
from feedhunt.store.database import LockMode, Store
from feedhunt.store.records import PostState
from feedhunt.store.sql import chunked
from feedhunt.times import DAY

REJECTED_KEPT = 90 * DAY
QUOTA_PERIOD = 30 * DAY
ROBOTS_KEPT = 30 * DAY

_POST = tables.posts.c
_DATE = func.coalesce(_POST.published, _POST.seen)


def tidy(settings: Settings, store: Store, now: float) -> None:
    with store.write() as connection:
        is_old = func.coalesce(_POST.edited, _POST.seen) < now - REJECTED_KEPT
        posts.erase(connection, posts.IS_REJECTED & (_POST.seen < now - REJECTED_KEPT) & is_old)
        connection.execute(delete(tables.quotas).where(tables.quotas.c.since < now - QUOTA_PERIOD))
    for column, before in (
        (tables.misses.c.expires, now),
        (tables.robots.c.expires, now - ROBOTS_KEPT),
    ):
        with store.write(LockMode.NONE) as connection:
            connection.execute(delete(column.table).where(column < before))
    with store.write(LockMode.NONE) as connection:
        hosts.delete_expired(connection, min(now, store.clock(connection)))
    for query in _unkept(settings, now):
        _delete(store, query)


def count_unkept(settings: Settings, store: Store, now: float) -> int:
    """How many posts these settings would have `tidy` delete. Each limit takes the oldest, so the stricter counts."""
    with store.read() as connection:
        counts = (select(func.count()).select_from(query.subquery()) for query in _unkept(settings, now))
        return max((connection.scalar(count) or 0 for count in counts), default=0)


def _unkept(settings: Settings, now: float) -> Iterator[Select[int]]:
    if settings.keep_days:
        yield select(_POST.id).where(posts.IS_KEPT, now - settings.keep_days * DAY > _DATE)
    if settings.keep_megabytes:
        is_hidden = _POST.state == PostState.OFF_SUBJECT.value  # These go first.
        running = func.sum(_POST.size).over(order_by=(is_hidden, _DATE.desc(), _POST.id.desc())).label("running")
        sized = select(_POST.id, running).where(posts.IS_KEPT).subquery()
        yield select(sized.c.id).where(sized.c.running > settings.keep_megabytes * 10**6)


def _delete(store: Store, query: Select[int]) -> None:
    """Deleted posts leave their hashes behind, so that they do not return as new."""
    with store.read() as connection:
        ids = connection.scalars(query).all()
    for chunk in chunked(ids):
        with store.write() as connection:
            posts.set_state(connection, _POST.id.in_(chunk), PostState.DELETED)
