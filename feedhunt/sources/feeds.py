"""Lists feeds, and pauses, hides or removes them."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection

from feedhunt import privacy
from feedhunt.crawl.feed_matching import reactivate
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.fetch.guard import is_private
from feedhunt.indexing import StoreIndex
from feedhunt.naming import find_blog
from feedhunt.plain import one_line
from feedhunt.privacy import Privacy
from feedhunt.store import feeds, listings, posts, sources, tasks, visibility
from feedhunt.store.database import Store
from feedhunt.store.records import STATUSES, Feed, FeedState, Role, Task
from feedhunt.urls import holds_secret, host_of, redact

POSTS_CHECKED = 100
LONGEST_NAME = 200
FILTERS = [*STATUSES, "muted", "private"]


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
    original_title: str | None  # what it calls itself, if the operator has renamed it
    fetch_articles: bool | None
    is_site: bool
    withheld: bool  # visitors are not told `url`

    @property
    def name(self) -> str:
        return self.title or host_of(self.home or self.url)


@dataclass(frozen=True)
class Unreached:
    url: str
    failures: int
    next_poll: float | None
    error: str
    key: int  # its task's id, which names it even where `url` has stars in it
    status: str = "unreached"


class Feeds:
    def __init__(self, store: Store, index: StoreIndex) -> None:
        self._store, self._index = store, index

    def all(self, *, status: str | None = None, failing: bool = False) -> Iterator[FeedInfo]:
        with self._store.read() as connection:
            rows = feeds.with_polls(connection, failing=failing)
        return (_info(feed, poll) for feed, poll in rows if status in (None, feed.status))

    def get(self, name: str | int) -> FeedInfo:
        """A blog is named by its id, its feed's URL, its home page or its host, here and below."""
        with self._store.read() as connection:
            return _info(*feeds.with_polls(connection, key=find_blog(connection, name).id)[0])

    def unreached(self) -> list[Unreached]:
        """The sources and list members that are failing, and so have no feed to be listed under."""
        with self._store.read() as connection:
            failing = tasks.failing(connection, without_feed=True)
        return list(map(_unreached, failing))

    def failing(self, offset: int, limit: int) -> list[FeedInfo | Unreached]:
        """A page of all that is failing, the latest to begin first."""
        with self._store.read() as connection:
            found = [
                (task, feeds.of_task(connection, task.id)) for task in tasks.failing(connection, limit, offset=offset)
            ]
        return [_info(feed, _poll_of(task)) if feed else _unreached(task) for task, feed in found]

    def count_failing(self) -> int:
        with self._store.read() as connection:
            return tasks.count_failing(connection)

    def page(self, offset: int, limit: int, *, words: str = "", status: str = "") -> tuple[list[FeedInfo], int]:
        """The latest blogs with these words in their name or host, and how many there are."""
        if status not in ("", *FILTERS):
            raise UsageError(f"a status is one of {', '.join(FILTERS)}")
        with self._store.read() as connection:
            found, total = listings.of_blogs(connection, words, status, offset, limit)
            polled = tasks.get_many(connection, [feed.task_id for feed in found])
        return [_info(feed, _poll_of(polled.get(feed.task_id))) for feed in found], total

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
            tasks.reschedule(connection, feed.task_id, None)

    def resume(self, name: str | int) -> None:
        """Poll a feed from now on, whether it was paused, held, off the subject, merged or given up."""
        with self._store.write() as connection:
            feed = find_blog(connection, name)
            if feed.state is FeedState.NOINDEX:
                raise UsageError(f"{feed.shown_url} asks not to be indexed; only `feedhunt add` overrides that")
            _resume(connection, feed)

    def poll_now(self, name: str | int) -> None:
        """Make a feed due, to be asked for without validators; the service or the next crawl polls it."""
        with self._store.write() as connection:
            feed = find_blog(connection, name)
            if feed.state is FeedState.MERGED:
                _resume(connection, feed)
            task = tasks.get(connection, feed.task_id)
            is_feed = task is not None and task.role is Role.FEED
            _poll_now(
                connection, feed, **{"memo": replace(task.poll_state, downloaded_at=0)} if task and is_feed else {}
            )

    def retry(self, name: str | int) -> None:
        """Try a failing feed now, even one that was given up. One that is paused or blocked stays so."""
        with self._store.write() as connection:
            feed = find_blog(connection, name)
            if feed.state in (FeedState.GONE, FeedState.RETIRED):
                _resume(connection, feed)
            elif feed.state is FeedState.AGGREGATOR:
                tasks.reschedule(connection, feed.task_id, time.time())
            else:
                _poll_now(connection, feed)

    def rename(self, name: str | int, title: str) -> FeedInfo:
        """Show a blog under another name, whatever its feed says. An empty one brings its own back."""
        if len(title := " ".join(one_line(title).split())) > LONGEST_NAME:
            raise UsageError(f"a name may have {LONGEST_NAME} characters at most")
        with self._store.write() as connection:
            renamed = _with_former_feeds(connection, name)
            for feed in renamed:
                feeds.change(connection, feed, **feed.renamed(title))
        return self.get(renamed[0].id)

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
        """Show a blog on the web site to the admin alone, along with any blogs that only it has led to."""
        with self._store.write() as connection:
            for feed in _with_former_feeds(connection, name):
                visibility.change_feed(connection, feed, Privacy.SECRET)

    def make_public(self, name: str | int, *, address: bool = False) -> None:
        """Show a blog to visitors; with `address`, its feed's address too, whatever is in it."""
        with self._store.write() as connection:
            feed, *former = _with_former_feeds(connection, name)
            _make_public(connection, feed, address=address)
            for old in former:
                with suppress(UsageError):
                    _make_public(connection, old, address=False)

    def remove(self, name: str | int) -> FeedInfo:
        """Delete a blog's posts, and keep it from returning until it is added by name."""
        info = self.get(name)
        with self._store.write() as connection:
            feed = find_blog(connection, info.id)
            feeds.erase(connection, [old.id for old in feeds.merged_into(connection, feed)])
            feeds.erase(connection, [feed.id], keep_row=True)
            blank: dict[str, Any] = {
                "title": "",
                "original_title": None,
                "description": "",
                "reasons": [],
                "judged_at": None,
                "updated_at": None,
            }
            feeds.change(connection, feed, state=FeedState.REMOVED, **blank)
            tasks.reschedule(connection, feed.task_id, None, failing_since=None, **tasks.FORGET_CONTENT)
            sources.remove(connection, feed.task_id)
        self._index.catch_up(wait=False)
        return info

    def opml(self, ids: list[int] | None = None, title: str = "feedhunt") -> str:
        """These feeds, or all that are active, for a feed reader. Addresses are whole, secrets included."""
        from feedhunt.sources.opml import write_opml

        with self._store.read() as connection:
            if ids is None:
                return write_opml(title, feeds.followed(connection))
            found = feeds.get_many(connection, ids)
        return write_opml(title, (found[key] for key in ids if key in found and not found[key].is_site))

    def public_opml(self, title: str, ids: list[int] | None = None) -> str:
        """As `opml`, for visitors: no private blog, and only the home page of one whose address is withheld."""
        from feedhunt.sources.opml import write_opml

        with self._store.read() as connection:
            if ids is None:
                return write_opml(title, listings.public_blogs(connection), public=True)
            found = feeds.get_many(connection, ids)
        shown = (feed for key in ids if (feed := found.get(key)) and not (feed.is_site or feed.private))
        return write_opml(title, shown, public=True)

    def count_by_privacy(self) -> tuple[int, int, int]:
        """Of the blogs and sites in search: how many visitors see, their posts, and how many are private."""
        with self._store.read() as connection:
            return listings.count_by_privacy(connection)


def _info(feed: Feed, poll: feeds.Poll) -> FeedInfo:
    return FeedInfo(
        feed.id, feed.shown_url, feed.title, feed.status, feed.posts, feed.shown_home, feed.description, feed.language,
        feed.effective_verdict, feed.muted, feed.private, feed.inlinks, feed.found_by, redact(feed.found_via),
        feed.found_at, *poll, feed.gaps, feed.original_title, feed.fetch_articles, feed.is_site, feed.withheld,
    )  # fmt: skip


def _poll_of(task: Task | None) -> feeds.Poll:
    return feeds.Poll(task.fetched_at, task.due, task.failures, task.error) if task else feeds.Poll(None, None, 0, "")


def _unreached(task: Task) -> Unreached:
    return Unreached(redact(task.url), task.failures, task.due, task.error, task.id)


def _make_public(connection: Connection, feed: Feed, *, address: bool) -> None:
    task, url = tasks.get(connection, feed.task_id), redact(feed.url)
    if holds_secret(feed.url, in_path=False) or is_private(host_of(feed.url)):
        raise UsageError(f"{url} holds a password or is at a private address, so it stays private")
    if task and task.is_personal:
        raise UsageError(f"{url} is a personal subscription, so it stays private")
    is_open = address or not feed.withheld or privacy.is_plain(feed.url, feed.home)
    about, newest = (
        f"{feed.shown_home} {feed.title} {feed.description}",
        posts.newest(connection, feed.id, POSTS_CHECKED),
    )
    if not is_open and privacy.reveals_secret((feed.url, feed.found_via), about, newest):
        raise UsageError(
            f"the posts of {url} hold what may be a password, in their links or text; "
            f"if it is none, `feedhunt feeds public --address {feed.id}` shows them and the feed's address"
        )
    visibility.change_feed(connection, feed, Privacy.OPEN if is_open else Privacy.WITHHELD)


def _resume(connection: Connection, feed: Feed) -> None:
    afresh: dict[str, Any] = {"failures": 0, "failing_since": None, "error": ""}
    if feed.state in (FeedState.MERGED, FeedState.AGGREGATOR):
        afresh |= {"role": Role.FEED, "leads_to": None, **tasks.FORGET_CONTENT}
    reactivate(connection, feed)
    _poll_now(connection, feed, **afresh)


def _with_former_feeds(connection: Connection, name: str | int) -> list[Feed]:
    """A blog that has moved still has posts under the feeds that it left."""
    feed = find_blog(connection, name)
    return [feed, *feeds.merged_into(connection, feed)]


def _poll_now(connection: Connection, feed: Feed, **values: Any) -> None:
    if not feed.is_polled:
        remedy = "`feedhunt spam undo`" if feed.state is FeedState.ACTIVE else "`feedhunt feeds resume`"
        raise UsageError(f"{feed.shown_url} is {feed.status}; {remedy} changes that")
    tasks.reschedule(connection, feed.task_id, time.time(), **values)
