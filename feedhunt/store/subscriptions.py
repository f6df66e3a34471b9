"""WebSub subscriptions, one for each feed that names a hub."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select, update

from feedhunt.store import feeds, tables
from feedhunt.store.sql import insert_new
from feedhunt.store.web_tables import subscriptions


class Subscription(NamedTuple):
    feed_id: int
    token: str
    callback: str
    hub: str
    topic: str
    secret: str
    due: float = 0
    attempts: int = 0
    expires: float = 0


_ROW = subscriptions.c
_ALL = select(*(_ROW[name] for name in Subscription._fields))
_add = insert_new(subscriptions)


def hubs_named(connection: Connection) -> list[tuple[int, str, str, str | None]]:
    """For each public, followed feed that names a hub: its id, its URL, the hub, and its `self` link."""
    feed, task = tables.feeds.c, tables.tasks.c
    hub = task.memo[("hubs", 0)].as_string()
    query = (
        select(feed.id, feed.url, hub, task.memo["self"].as_string())
        .join(tables.tasks, task.id == feed.task_id)
        .where(feeds.IS_FOLLOWED, ~feed.private, hub.is_not(None))
    )
    return [(key, url, hub, own) for key, url, hub, own in connection.execute(query)]


def get_all(connection: Connection) -> list[Subscription]:
    return [Subscription(*row) for row in connection.execute(_ALL)]


def get(connection: Connection, token: str) -> Subscription | None:
    row = connection.execute(_ALL.where(_ROW.token == token)).first()
    return Subscription(*row) if row else None


def due(connection: Connection, now: float, most: int) -> list[Subscription]:
    query = _ALL.where(_ROW.due <= now).order_by(_ROW.due).limit(most)
    return [Subscription(*row) for row in connection.execute(query)]


def add(connection: Connection, subscription: Subscription) -> None:
    connection.execute(_add(connection), subscription._asdict())


def remove(connection: Connection, feed_id: int) -> None:
    connection.execute(delete(subscriptions).where(_ROW.feed_id == feed_id))


def change(connection: Connection, subscription: Subscription, **values: Any) -> None:
    connection.execute(update(subscriptions).where(_ROW.token == subscription.token).values(values))


def claim(connection: Connection, subscription: Subscription, retry_at: float) -> bool:
    """Note that the hub is about to be asked. False if another process has done so first."""
    unclaimed = update(subscriptions).where(_ROW.token == subscription.token, _ROW.due == subscription.due)
    return bool(connection.execute(unclaimed.values(due=retry_at, attempts=subscription.attempts + 1)).rowcount)
