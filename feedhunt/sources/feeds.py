"""Listing feeds, and the operator's hand on each."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, delete, select

from feedhunt.errors import NotFoundError, UsageError
from feedhunt.naming import find_blog
from feedhunt.store import feeds, tables, tasks
from feedhunt.store.records import Feed, FeedState
from feedhunt.urls import holds_secret, host_of, redact

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt


@dataclass(frozen=True)
class FeedInfo:
    """A feed as it is shown: `url` has any password or token starred out."""

    id: int
    url: str
    title: str
    status: str
    posts: int
    home: str
    description: str
    language: str
    verdict: str
    muted: bool
    private: bool
    inlinks: int
    found_by: str
    found_via: str
    found: float
    polled: float | None
    next_poll: float | None
    failures: int
    error: str
    gaps: int


@dataclass(frozen=True)
class Unreached:
    url: str
    failures: int
    next_poll: float | None
    error: str
    status: str = "unreached"


class Feeds:
    def __init__(self, app: "Feedhunt") -> None:
        self._app, self._store = app, app.store

    def all(self, *, status: str | None = None, failing: bool = False) -> Iterator[FeedInfo]:
        which = (tables.feeds.c.state != FeedState.REMOVED) & ~tables.feeds.c.is_site
        if failing:
            which &= tables.tasks.c.failing_since.is_not(None)
        return (feed for feed in self._where(which) if status in (None, feed.status))

    def get(self, name: str | int) -> FeedInfo:
        """A blog is named by its id, its feed's URL, its home page or its host, here and below."""
        with self._store.read() as connection:
            feed = find_blog(connection, name)
        return next(self._where(tables.feeds.c.id == feed.id))

    def unreached(self) -> list[Unreached]:
        """The sources and list members that are failing, and so have no feed to be listed under."""
        task = tables.tasks.c
        query = select(task.url, task.failures, task.due, task.error).where(
            task.failing_since.is_not(None), task.id.not_in(select(tables.feeds.c.task_id))
        )
        with self._store.read() as connection:
            return [Unreached(redact(url), *rest) for url, *rest in connection.execute(query)]

    def knows(self, name: str | int) -> bool:
        try:
            self.get(name)
        except NotFoundError:
            return False
        return True

    def pause(self, name: str | int) -> None:
        with self._store.write() as connection:
            feed = find_blog(connection, name)
            feeds.change(connection, feed, state=FeedState.PAUSED)
            tasks.change_all(connection, tables.tasks.c.id == feed.task_id, None)

    def resume(self, name: str | int) -> None:
        """Poll a feed from now on, whether it was paused, held, off the subject or given up."""
        with self._store.write() as connection:
            feed = find_blog(connection, name)
            if feed.state is FeedState.NOINDEX:
                raise UsageError(f"{feed.shown_url} asks not to be indexed; only `feedhunt add` overrides that")
            if feed.state is FeedState.MERGED:
                raise UsageError(f"{feed.shown_url} has moved to another feed; `feedhunt feeds` lists it")
            feeds.change(connection, feed, state=FeedState.ACTIVE)
            _poll_now(connection, feed, failures=0, failing_since=None, error="")

    def poll_now(self, name: str | int) -> None:
        """Make a feed due; the service or the next crawl polls it."""
        with self._store.write() as connection:
            _poll_now(connection, find_blog(connection, name))

    def fetch_articles(self, name: str | int, wanted: bool | None) -> None:
        """Whether to fetch this feed's teasers in full; None follows the setting."""
        with self._store.write() as connection:
            feed = find_blog(connection, name)
            feeds.change(connection, feed, fetch_articles=wanted)
            if wanted and feed.is_polled:
                _poll_now(connection, feed, **tasks.FORGET_CONTENT)

    def mute(self, name: str | int, muted: bool = True) -> None:
        """Hide a blog from search without calling it spam. It is still polled."""
        with self._store.write() as connection:
            for feed in _with_former_feeds(connection, name):
                feeds.change(connection, feed, muted=muted)

    def make_private(self, name: str | int) -> None:
        """Show a blog on the web site to the admin alone."""
        with self._store.write() as connection:
            for feed in _with_former_feeds(connection, name):
                feeds.change(connection, feed, private=True, declared_public=False)

    def make_public(self, name: str | int) -> None:
        """Show a blog to visitors, and its feed's address too."""
        from feedhunt.fetch.guard import is_private

        with self._store.write() as connection:
            feed = find_blog(connection, name)
            if holds_secret(feed.url, in_path=False) or is_private(host_of(feed.url)):
                raise UsageError(f"{redact(feed.url)} holds a password or is at a private address, so it stays private")
            feeds.change(connection, feed, private=False, declared_public=True)

    def remove(self, name: str | int) -> FeedInfo:
        """Delete a blog's posts, and keep it from returning until it is added by name."""
        info = self.get(name)
        with self._store.write() as connection:
            feed = find_blog(connection, info.id)
            feeds.erase(connection, [old.id for old in feeds.merged_into(connection, feed)])
            feeds.erase(connection, [feed.id], keep_row=True)
            blank: dict[str, Any] = {
                "title": "",
                "description": "",
                "reasons": [],
                "judged_at": None,
                "updated_at": None,
            }
            feeds.change(connection, feed, state=FeedState.REMOVED, **blank)
            tasks.change_all(
                connection, tables.tasks.c.id == feed.task_id, None, failing_since=None, **tasks.FORGET_CONTENT
            )
            connection.execute(delete(tables.sources).where(tables.sources.c.task_id == feed.task_id))
        self._app.index.catch_up(wait=False)
        return info

    def opml(self, ids: list[int] | None = None, title: str = "feedhunt") -> str:
        """These feeds, or all that are active, for a feed reader. Addresses are whole, secrets included."""
        from feedhunt.sources.opml import write_opml

        with self._store.read() as connection:
            if ids is None:
                return write_opml(
                    title, feeds.where(connection, feeds.IS_ACTIVE & ~feeds.IS_REJECTED & ~tables.feeds.c.is_site)
                )
            found = feeds.get_many(connection, ids)
        return write_opml(title, (found[key] for key in ids if key in found and not found[key].is_site))

    def _where(self, which: ColumnElement[bool]) -> Iterator[FeedInfo]:
        task = tables.tasks.c
        query = (
            feeds.ALL.add_columns(task.fetched_at, task.due, task.failures, task.error)
            .outerjoin(tables.tasks, task.id == tables.feeds.c.task_id)
            .where(which)
            .order_by(tables.feeds.c.id)
        )
        with self._store.read() as connection:
            rows = connection.execute(query).all()
        for *columns, polled, due, failures, error in rows:
            feed = Feed(*columns)
            yield FeedInfo(
                feed.id, feed.shown_url, feed.title, feed.status, feed.posts, redact(feed.home), feed.description,
                feed.language, feed.effective_verdict, feed.muted, feed.private, feed.inlinks, feed.found_by,
                redact(feed.found_via), feed.found_at, polled, due, failures or 0, error or "", feed.gaps,
            )  # fmt: skip


def _with_former_feeds(connection: Connection, name: str | int) -> list[Feed]:
    """A blog that has moved still has posts under the feeds that it left."""
    feed = find_blog(connection, name)
    return [feed, *feeds.merged_into(connection, feed)]


def _poll_now(connection: Connection, feed: Feed, **values: Any) -> None:
    if not feed.is_polled:
        remedy = "`feedhunt spam undo`" if feed.state is FeedState.ACTIVE else "`feedhunt feeds resume`"
        raise UsageError(f"{feed.shown_url} is {feed.status}; {remedy} changes that")
    tasks.change_all(connection, tables.tasks.c.id == feed.task_id, time.time(), **values)
