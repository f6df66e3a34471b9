"""Views across posts: a blog's profile, the news, and this week's most cited links."""

import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from feedhunt.errors import NotFoundError
from feedhunt.search.links import Cited, Links
from feedhunt.search.neighbours import Neighbour
from feedhunt.search.posts import Posts
from feedhunt.search.results import BlogName, Hit
from feedhunt.search.rhythm import usual_gap
from feedhunt.store import feeds, posts, tasks
from feedhunt.store.database import Store
from feedhunt.store.records import Feed, FeedState
from feedhunt.times import relative
from feedhunt.urls import redact

NEWS_SHOWN = 10
NEWS_CANDIDATES = 40
FAILURES_SHOWN = 5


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
    usual_gap: float | None  # seconds between its latest posts, while it keeps to that
    found: float
    found_by: str
    found_via: str  # empty for the public, as it may be a private address or a file
    polled: float | None
    next_poll: float | None
    pushed: bool  # a WebSub hub tells us of its posts
    linked_from: list[Neighbour]
    links_to: list[Neighbour]
    latest_post: int | None


class Overview:
    """With `public`, private feeds are neither shown nor counted."""

    def __init__(self, store: Store, searcher: Posts, links: Links) -> None:
        self._store, self._posts, self._links = store, searcher, links

    def name(self, key: int, *, public: bool) -> BlogName:
        with self._store.read() as connection:
            return _name(_blog(connection, key, public))

    def profile(self, key: int, *, public: bool) -> Profile:
        with self._store.read() as connection:
            feed = _blog(connection, key, public)
            task = tasks.get(connection, feed.task_id)
            is_pushed = feeds.is_pushed(connection, key, time.time())
        near = self._links.neighbours(feed, public=public)
        address = "" if public and feed.withheld else feed.shown_url
        times = task.poll_state.rhythm.times if task else ()
        return Profile(
            key, _name(feed).title, feed.description, feed.shown_home, address, feed.language, feed.status,
            feed.effective_verdict, feed.posts, usual_gap(times, time.time()), feed.found_at, feed.found_by,
            "" if public else redact(feed.found_via), task.fetched_at if task else None, task.due if task else None,
            is_pushed, near.linked_from, near.links_to, max(times, default=None),
        )  # fmt: skip

    def news(self, *, public: bool) -> list[Hit]:
        """A few of the newest posts. Suspect blogs, and a blog's further posts, only fill the room that is left."""
        hits = self._posts.search("", limit=NEWS_CANDIDATES, public=public).hits
        with self._store.read() as connection:
            blogs = feeds.get_many(connection, {hit.feed_id for hit in hits})
        suspect = {key for key, feed in blogs.items() if feed.effective_verdict == "suspect"}
        seen, turns = Counter[int](), []
        for position, hit in enumerate(hits):
            seen[hit.feed_id] += 1
            turns.append((hit.feed_id in suspect, seen[hit.feed_id], position))
        return [hits[position] for position in sorted(position for *_, position in sorted(turns)[:NEWS_SHOWN])]

    def cited(self, *, public: bool) -> list[Cited]:
        return self._links.most_cited(period="week", public=public)

    def first_seen(self, ids: Collection[int]) -> dict[int, int]:
        with self._store.read() as connection:
            return posts.first_seen(connection, ids)

    def why_empty(self, *, public: bool) -> list[str]:
        """What is wrong with the sources, for a front page with no posts. Visitors are told no address."""
        with self._store.read() as connection:
            failing = tasks.failing(connection, FAILURES_SHOWN)
        if public:
            return ["The sources cannot be read just now."] * bool(failing)
        now = time.time()
        return [f"{redact(task.url)}: {task.error} (next try: {relative(task.due, now)})" for task in failing]


def _blog(connection: Connection, key: int, public: bool) -> Feed:
    feed = feeds.get_many(connection, [key]).get(key)
    if feed is None or feed.state is FeedState.REMOVED or (public and _is_kept_from_visitors(feed)):
        raise NotFoundError(f"there is no blog {key}")
    return feed


def _is_kept_from_visitors(feed: Feed) -> bool:
    return feed.private or feed.muted or feed.ruling == "block" or feed.is_screened_out


def _name(feed: Feed) -> BlogName:
    return BlogName(feed.id, feed.title or feed.host)
