"""Finds what several blogs wrote about in a period."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sqlalchemy import Connection

import index
from feedhunt.errors import UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.meaning import codes
from feedhunt.search.links import Cited, Links
from feedhunt.search.results import Hit, hit_of
from feedhunt.search.standings import Standings
from feedhunt.search.visitors import for_visitors
from feedhunt.store import citations, documents, vectors
from feedhunt.store.citations import Scope
from feedhunt.store.database import Store
from feedhunt.store.posts import last_id
from feedhunt.stories.cache import Cache
from feedhunt.stories.grouping import Group, groups
from feedhunt.stories.periods import LENGTHS, length_of, period_of
from feedhunt.stories.posts import Post
from feedhunt.stories.shared_links import link_weights
from feedhunt.stories.similarity import Weights
from feedhunt.stories.view import View, ask
from feedhunt.times import DAY
from index.arrays import Array
from index.links import link_key
from index.snippets import make_snippet

MOST_POSTS = 1000
"""How many of a period's posts are compared. A period with more is sampled."""
MOST_STORIES = 100
# In a sampled period, so many of the largest stories are each looked up in the index, for so many more posts.
STORIES_FILLED, POSTS_ADDED = 10, 40
LATEST_SHOWN, FEWEST_TODAY = 5, 3
NEWEST_POSTS = 600
# The front page waits for its first stories only where they are soon found.
SMALL_STORE, SECONDS_WAITED, SECONDS_DELAYED = 50_000, 2, 0.5


@dataclass(frozen=True)
class Story:
    title: str
    language: str  # of the title
    blogs: int  # one owner's feeds count once, and so do copies of one text
    words: list[str]  # that its posts share
    posts: list[Hit]  # the one that gave the title, then one for each further blog, then the others


@dataclass(frozen=True)
class StoryList:
    since: int
    until: int
    total: int  # the period's posts
    is_sampled: bool  # there were too many to compare them all
    stories: list[Story]


class Stories:
    """With `public`, private feeds are neither shown nor counted, and withheld addresses are left out."""

    def __init__(self, store: Store, store_index: StoreIndex, standings: Standings, links: Links) -> None:
        self._store, self._index, self._standings, self._links = store, store_index, standings, links
        self._cache, self._latest = Cache[StoryList](store), Cache[StoryList](store)

    def find(
        self,
        query: str = "",
        *,
        period: str = "week",
        after: str = "",
        before: str = "",
        limit: int = 10,
        public: bool = False,
    ) -> StoryList:
        """The stories among the posts that match a query, those with the most blogs first.

        `after` and `before` are dates or ages, as in a search. Without `after`, it goes back by `period`: today (24
        hours), week or month.
        """
        if not 0 <= limit <= MOST_STORIES:
            raise UsageError(f"the limit is from 0 to {MOST_STORIES} stories, not {limit}")
        start, end = period_of(after, before, length_of(period), int(time.time()))
        key = query, period, after, before, limit
        may_lag = self._index.in_background and not (query or after or before)  # a server's usual pages
        found = self._cache.get(
            key, public, lambda: _with_ids(self._find(query, start, end, limit, public)), may_lag=may_lag
        )
        return self._shown(found, public)

    def latest(self, *, public: bool = False, wait: bool = True) -> StoryList | None:
        """A few of today's stories. If today has too few, this week's; failing those, the newest posts'.

        They are found in the background, and kept. None if they are not ready; in a small store it can `wait`.
        """

        def make() -> tuple[StoryList, list[int]]:
            end = int(time.time()) + 1
            found = self._find("", end - LENGTHS["today"], end, LATEST_SHOWN, public)
            if len(found.stories) < FEWEST_TODAY:
                found = self._find("", end - LENGTHS["week"], end, LATEST_SHOWN, public)
            if not found.stories and found.total < NEWEST_POSTS:
                start = ask(self._index, self._standings, public, lambda view: view.start_of_last(NEWEST_POSTS, end))
                found = self._find("", start, end, LATEST_SHOWN, public) if start < found.since else found
            return _with_ids(found)

        with self._store.read() as connection:
            is_small = last_id(connection) <= SMALL_STORE
        timing = (SECONDS_WAITED * wait, 0) if is_small else (0, SECONDS_DELAYED)
        found = self._latest.get_soon(None, public, make, *timing)
        return found and self._shown(found, public)

    def _find(self, query: str, start: int, end: int, limit: int, public: bool) -> StoryList:
        def find(view: View) -> StoryList:
            total, ids = view.sample(query, start, end, MOST_POSTS)
            sample = view.load(ids)
            weights = Weights(sample)
            found = _groups(view, sample, weights, is_whole=total <= MOST_POSTS)
            if is_sampled := total > MOST_POSTS:
                cited = self._links.most_cited(query, after=start, before=end, limit=STORIES_FILLED, public=public)
                found = _groups(view, _filled(view, found, cited, query, start, end), weights, is_whole=False)
            return StoryList(start, end, total, is_sampled, _stories(view.connection, found[:limit]))

        return ask(self._index, self._standings, public, find)

    def _shown(self, found: StoryList, public: bool) -> StoryList:
        if not (public and found.stories):
            return found
        hits = iter(for_visitors(self._store, [post for story in found.stories for post in story.posts]))
        return replace(found, stories=[replace(one, posts=[next(hits) for _ in one.posts]) for one in found.stories])


def _with_ids(found: StoryList) -> tuple[StoryList, list[int]]:
    return found, [post.id for story in found.stories for post in story.posts]


def _groups(view: View, posts: Sequence[Post], weights: Weights, *, is_whole: bool) -> list[Group]:
    links = link_weights(view.connection, posts, public=view.public)
    return groups(posts, weights, _vectors(view.connection, posts), links, is_whole=is_whole)


def _filled(view: View, found: Sequence[Group], cited: Sequence[Cited], query: str, start: int, end: int) -> list[Post]:
    """The posts of a sample's stories, others that hold two of a large story's words, and those of the top links."""
    posts = {post.id: post for group in found[:MOST_STORIES] for post in group.posts}
    more = {link.post_id for link in cited if link.post_id}
    for link in cited:
        target = citations.target_of(link_key(link.url))
        more.update(
            each.post_id for each in citations.of(view.connection, target, Scope(view.public, start, end), POSTS_ADDED)
        )
    for group in found[:STORIES_FILLED]:
        if pairs := [f'("{first}" "{second}")' for first, second in combinations(group.words[:3], 2)]:
            dates = [post.date for post in group.posts]
            days = max(start, min(dates) - 2 * DAY), min(end, max(dates) + 2 * DAY)
            more.update(view.sample(f"({' OR '.join(pairs)}) {query}", *days, POSTS_ADDED)[1])
    added = view.load(view.among(new, query, start, end)) if (new := more - posts.keys()) else []
    return sorted([*posts.values(), *added], key=lambda post: (post.date, post.id))


def _vectors(connection: Connection, posts: Sequence[Post]) -> dict[int, Array]:
    """The stored vectors of those of the posts that have one. It takes no model to compare them."""
    for model in vectors.models(connection)[:1]:
        found = vectors.codes(connection, model.id, [post.id for post in posts])
        return dict(zip(found, codes.decode(found.values(), model.dimensions), strict=True))
    return {}


def _stories(connection: Connection, found: Sequence[Group]) -> list[Story]:
    hits = {
        row.id: hit_of(row, make_snippet(index.Hit(row.id, 0), documents.document_of(row), {}))
        for row in documents.searchable(connection, [post.id for group in found for post in group.posts])
    }
    return [
        Story(one.title, one.language, one.blogs, one.words, [hits[post.id] for post in one.posts if post.id in hits])
        for one in found
    ]
