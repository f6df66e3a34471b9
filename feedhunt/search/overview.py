"""Views across posts: a blog's profile, the news, and the links that blogs cite most."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, Connection, Select, func, select

from feedhunt import privacy
from feedhunt.crawl.reading import CITED_FOR
from feedhunt.domains import owner_of
from feedhunt.errors import NotFoundError
from feedhunt.search.results import Hit
from feedhunt.store import documents, evidence, feeds, meta, tables, tasks
from feedhunt.store.records import Feed, FeedState
from feedhunt.store.web_tables import subscriptions
from feedhunt.urls import holds_secret, host_of, redact

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt

NEWS_SHOWN = 10
NEWS_CANDIDATES = 40
MOST_LINKING = 30
MOST_CITED = 10
CITED_CANDIDATES = 100
# The commonest links are kept for this many times as long as they took to count.
KEPT_FOR = 50


@dataclass(frozen=True)
class BlogName:
    id: int
    title: str


@dataclass(frozen=True)
class Profile:
    id: int
    title: str
    description: str
    home: str
    feed: str  # empty if its address is withheld
    language: str
    status: str
    verdict: str
    posts: int
    usual_gap: float | None  # seconds between its latest posts
    found: float
    found_by: str
    found_via: str  # empty for the public, as it may be a private address or a file
    polled: float | None
    next_poll: float | None
    pushed: bool  # a WebSub hub tells us of its posts
    linked_from: list[BlogName]


@dataclass(frozen=True)
class Cited:
    url: str
    title: str  # empty unless it is a post that we hold
    citations: int
    blogs: list[BlogName]


class Overview:
    """With `public`, private feeds are neither shown nor counted."""

    def __init__(self, app: "Feedhunt") -> None:
        self._app, self._store = app, app.store
        self._commonest: dict[bool, tuple[float, Sequence[str]]] = {}
        self._cited: dict[bool, tuple[object, list[Cited]]] = {}

    def name(self, key: int, *, public: bool) -> BlogName:
        with self._store.read() as connection:
            return _name(_blog(connection, key, public))

    def profile(self, key: int, *, public: bool) -> Profile:
        with self._store.read() as connection:
            feed = _blog(connection, key, public)
            task = tasks.get(connection, feed.task_id)
            linking = tables.feeds.c.id.in_(sorted(evidence.linking_to(connection, feed))[:10_000]) & _shown(public)
            best = list(feeds.where(connection, linking, tables.feeds.c.inlinks.desc(), limit=MOST_LINKING))
            lease = connection.scalar(select(subscriptions.c.expires).where(subscriptions.c.feed_id == key))
            address = "" if public and privacy.withheld(connection, tables.feeds.c.id == key) else feed.shown_url
        times = ((task and task.memo) or {}).get("rhythm", {}).get("times", [])
        gaps = [later - earlier for later, earlier in pairwise(sorted(set(times), reverse=True))]
        return Profile(
            key, _name(feed).title, feed.description, redact(feed.home), address, feed.language, feed.status,
            feed.effective_verdict, feed.posts, median(gaps) if gaps else None, feed.found_at, feed.found_by,
            "" if public else redact(feed.found_via), task.fetched_at if task else None, task.due if task else None,
            (lease or 0) > time.time(), [_name(other) for other in best],
        )  # fmt: skip

    def news(self, *, public: bool) -> list[Hit]:
        """A few of the newest posts. Suspect blogs, and a blog's further posts, only fill the room that is left."""
        hits = self._app.posts.search("", limit=NEWS_CANDIDATES, public=public).hits
        with self._store.read() as connection:
            blogs = tables.feeds.c.id.in_({hit.feed_id for hit in hits})
            suspect = {feed.id for feed in feeds.where(connection, blogs & feeds.IS_SUSPECT)}
        seen, turns = Counter[int](), []
        for place, hit in enumerate(hits):
            seen[hit.feed_id] += 1
            turns.append((hit.feed_id in suspect, seen[hit.feed_id], place))
        return [hits[place] for place in sorted(place for *_, place in sorted(turns)[:NEWS_SHOWN])]

    def cited(self, *, public: bool) -> list[Cited]:
        """This week's links that the most accepted blogs share. One owner's blogs count once."""
        with self._store.read() as connection:
            started = time.monotonic()
            until, urls = self._commonest.get(public, (0, ()))
            if until < started:
                urls = _commonest_links(connection, public)
                until = started + KEPT_FOR * (time.monotonic() - started)
                self._commonest[public] = until, urls
            # A blog that is hidden stops counting at once, and that takes no new count of every link.
            version = meta.read(connection, meta.STANDING), until
            kept_version, cited = self._cited.get(public, (None, []))
            if kept_version != version:
                cited = _most_cited(connection, urls, public)
                self._cited[public] = version, cited
        return cited

    def first_seen(self, ids: Collection[int]) -> dict[int, int]:
        column = tables.posts.c
        with self._store.read() as connection:
            return dict(connection.execute(select(column.id, column.seen).where(column.id.in_(ids))).all())


def _blog(connection: Connection, key: int, public: bool) -> Feed:
    feed = feeds.get_many(connection, [key]).get(key)
    if feed is None or feed.state is FeedState.REMOVED or (public and feed.private):
        raise NotFoundError(f"there is no blog {key}")
    return feed


def _name(feed: Feed) -> BlogName:
    return BlogName(feed.id, feed.title or feed.host)


def _shown(public: bool) -> ColumnElement[bool]:
    return ~feeds.IS_HIDDEN & ~tables.feeds.c.private if public else ~feeds.IS_HIDDEN


def _citations(public: bool) -> Select[str, int, str, str]:
    link, feed = tables.citations.c, tables.feeds.c
    return (
        select(link.url, feed.id, feed.title, feed.host)
        .join(tables.feeds, feed.id == link.feed_id)
        .where(link.at > int(time.time() - CITED_FOR), feeds.IS_ACCEPTED, _shown(public))
    )


def _commonest_links(connection: Connection, public: bool) -> Sequence[str]:
    url = tables.citations.c.url
    shared = _citations(public).with_only_columns(url).group_by(url).having(func.count() > 1)
    return connection.scalars(shared.order_by(func.count().desc(), url).limit(CITED_CANDIDATES)).all()


def _most_cited(connection: Connection, urls: Sequence[str], public: bool) -> list[Cited]:
    citing = _citations(public).where(tables.citations.c.url.in_(urls)).order_by(tables.feeds.c.id)
    by_owner: dict[str, dict[str, BlogName]] = defaultdict(dict)
    for url, key, title, host in connection.execute(citing):
        if not holds_secret(url, in_path=False) and owner_of(host) != owner_of(host_of(url)):
            by_owner[url].setdefault(owner_of(host), BlogName(key, title or host))
    best = sorted((url for url in urls if len(by_owner[url]) > 1), key=lambda url: -len(by_owner[url]))[:MOST_CITED]
    return [
        Cited(url, _title_at(connection, url, public), len(by_owner[url]), list(by_owner[url].values())[:3])
        for url in best
    ]


def _title_at(connection: Connection, url: str, public: bool) -> str:
    rows = [row for row in documents.find(connection, url, public=public) if row.url != row.home]
    return next((row.title for row in rows if documents.document_of(row).own_site), "")
