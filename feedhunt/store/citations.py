"""The links of recent posts."""

from collections.abc import Sequence

from sqlalchemy import Connection, Select, func, select

from feedhunt.store import feeds as feed_rows
from feedhunt.store.records import CITED_FOR
from feedhunt.store.tables import citations, feeds


def commonest(connection: Connection, now: float, most: int, *, public: bool) -> Sequence[str]:
    """The links that the most accepted blogs share."""
    url = citations.c.url
    shared = _recent(now, public).with_only_columns(url).group_by(url).having(func.count() > 1)
    return connection.scalars(shared.order_by(func.count().desc(), url).limit(most)).all()


def of(connection: Connection, urls: Sequence[str], now: float, *, public: bool) -> Sequence[tuple[str, int, str, str]]:
    """Who cites these links: each link with a blog's id, title and host."""
    return connection.execute(_recent(now, public).where(citations.c.url.in_(urls)).order_by(feeds.c.id)).all()


def _recent(now: float, public: bool) -> Select[str, int, str, str]:
    shown = feed_rows.IS_PUBLIC if public else ~feed_rows.IS_HIDDEN
    return (
        select(citations.c.url, feeds.c.id, feeds.c.title, feeds.c.host)
        .join(feeds, feeds.c.id == citations.c.feed_id)
        .where(citations.c.at > int(now - CITED_FOR), feed_rows.IS_ACCEPTED, shown)
    )
