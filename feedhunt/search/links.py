"""Who links to a page, what a post links to, and the links that blogs cite most."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

import index
from feedhunt.errors import UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.search.most_cited import Count, in_matches, in_period
from feedhunt.search.neighbours import Neighbours, neighbours_of
from feedhunt.search.results import BlogName, FullPost, Hit, hit_of, opening_of, shown_links
from feedhunt.search.standings import Standings
from feedhunt.search.visitors import for_visitors
from feedhunt.store import citations, documents, meta
from feedhunt.store.citations import Citation, Scope
from feedhunt.store.database import Store
from feedhunt.store.documents import PostRow
from feedhunt.store.records import Feed
from feedhunt.times import DAY, MINUTE
from feedhunt.urls import is_on_host, redact
from index.filters import moment
from index.links import link_key, without_tracking

MAX_LIMIT = 1000
ANSWERS_KEPT = 50
BLOGS_NAMED = 3
PERIODS = {"today": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY, "all": None}
_ALWAYS = Scope(public=False)

Moment = str | float | None
"""Unix seconds, or what `after:` takes: a date such as 2024-03-05, or an age such as 7d."""


@dataclass(frozen=True)
class Cited:
    url: str
    title: str  # empty unless it is a post that we hold
    citations: int  # how many blogs cite it
    blogs: list[BlogName]  # the latest few of them
    post_id: int | None = None  # if it is a post that we hold
    is_sampled: bool = False  # the query has so many matches that only some were counted


@dataclass(frozen=True)
class Backlinks:
    url: str
    blogs: int
    posts: list[Hit]  # newest first, each blog's latest before any blog's second


class Links:
    """Only accepted blogs count. One owner's blogs count once, and not for each other's pages.

    With `public`, private feeds are neither shown nor counted, and no link that holds a secret is shown.
    """

    def __init__(self, store: Store, store_index: StoreIndex, standings: Standings) -> None:
        self._store, self._index, self._standings = store, store_index, standings
        self._counted: dict[object, list[Cited]] = {}

    def linking_to(self, url: str, *, limit: int = 20, public: bool = False) -> Backlinks:
        """The posts of other blogs that link to a page, however they spell its address."""
        _check_limit(limit)
        if not (key := link_key(url)):
            raise UsageError(f"{redact(url)[:100]!r} is not a web address")
        target, scope = citations.target_of(key), Scope(public)

        def ask(connection: Connection) -> Backlinks:
            found = citations.of(connection, target, scope, MAX_LIMIT)
            rows = _rows(connection, [each.post_id for each in _in_turns(found)[:limit]])
            count = citations.count_owners(connection, [target], scope, is_bulk=len(found) == MAX_LIMIT).get(target, 0)
            return Backlinks(url, count, [hit_of(row, index.Hit(row.id, 0, opening_of(row.text))) for row in rows])

        found = self._index.query(ask)
        return Backlinks(url, found.blogs, for_visitors(self._store, found.posts)) if public else found

    def responses_to(self, post: FullPost, *, limit: int = 20, public: bool = False) -> list[Hit]:
        """The posts of other blogs that link to a post."""
        found = self.linking_to(post.url, limit=limit, public=public).posts if post.linked_by else []
        is_link_post = post.url in post.links  # Its own blog is then one of those that cite its address.
        return [other for other in found if not (is_link_post and other.feed_id == post.feed_id)]

    def in_post(self, post_id: int, *, public: bool = False) -> list[Cited]:
        """The pages that a post links to, in its order, without pictures, share buttons and the like."""
        from feedhunt.links.citing import is_furniture

        with self._store.read() as connection:
            rows = documents.find(connection, str(post_id), public=public)
            links = {
                citations.target_of(key): url
                for row in rows
                for key, url in shown_links(row, public).items()
                if not is_furniture(key)
            }
            counts = citations.count_owners(connection, list(links), Scope(public))
            cited = [Cited(without_tracking(url), "", counts.get(target, 0), []) for target, url in links.items()]
            return _with_posts(connection, cited, public)

    def neighbours(self, blog: Feed, *, public: bool = False) -> Neighbours:
        """The blogs that link to a blog, and those that its latest posts link to."""

        def ask(connection: Connection) -> Neighbours:
            return neighbours_of(
                connection, self._index.engine, self._standings.current(connection, public), blog, public
            )

        return self._index.query(ask)

    def most_cited(
        self,
        query: str = "",
        *,
        period: str = "",
        after: Moment = None,
        before: Moment = None,
        limit: int = 10,
        public: bool = False,
    ) -> list[Cited]:
        """The links that the most blogs cite, two at least, in the posts of a period that match a query.

        Without `after`, the `period` reaches back from `before` or from now. `usual_period` is its default.
        """
        _check_limit(limit)
        period = period or usual_period(query, after, before)
        if period not in PERIODS:
            raise UsageError(f"the period is one of {', '.join(PERIODS)}, not {period[:60]!r}")

        def ask(connection: Connection) -> list[Cited]:
            state = meta.read(connection, meta.STANDING), meta.read(connection, meta.INDEX_STAMP), time.time() // MINUTE
            key = state, query, period, after, before, limit, public
            if (found := self._counted.get(key)) is None:
                if len(self._counted) >= ANSWERS_KEPT:
                    self._counted.clear()
                found = self._counted[key] = self._count(
                    connection, query, _scope(PERIODS[period], after, before, public), limit
                )
            return list(found)

        return self._index.query(ask) if limit else []

    def _count(self, connection: Connection, query: str, scope: Scope, limit: int) -> list[Cited]:
        def match(most: int, among: Collection[int] | None) -> tuple[int, list[int]]:
            request = index.Request(query, most, now=int(time.time()), ids=among)
            standing = self._standings.current(connection, scope.public)
            return self._index.engine.sample(request, scope.start, scope.end, standing)

        if query.strip():
            best, is_sampled = in_matches(connection, match, scope, limit)
        else:
            best, is_sampled = in_period(connection, scope, limit), False
        cited = [replace(link, is_sampled=is_sampled) for link in _described(connection, best, scope)]
        return _with_posts(connection, cited, scope.public)


def usual_period(query: str, after: Moment, before: Moment) -> str:
    """This week, unless a query or a date says what is wanted."""
    return "all" if query.strip() or after not in (None, "") or before not in (None, "") else "week"


def _scope(length: int | None, after: Moment, before: Moment, public: bool) -> Scope:
    now = int(time.time())
    end = _seconds("before", before, now, _ALWAYS.end)
    start = _seconds("after", after, now, _ALWAYS.start if length is None else min(end, now) - length)
    if start >= end:
        raise UsageError("the period is empty: `after` must be earlier than `before`")
    return Scope(public, start, end)


def _described(connection: Connection, counts: Sequence[Count], scope: Scope) -> Iterator[Cited]:
    """Each with its address and latest blogs. One that no post now spells in a way that may be shown is left out."""
    latest = {each.target: _latest_posts(connection, each, scope) for each in counts}
    rows = {row.id: row for row in documents.searchable(connection, [key for ids in latest.values() for key in ids])}
    for target, owners, _ in counts:
        citing = [rows[key] for key in latest[target] if key in rows]
        links = (link for row in citing for link in shown_links(row, scope.public).items())
        if spellings := [without_tracking(url) for key, url in links if citations.target_of(key) == target]:
            url = min(spellings, key=lambda url: (not url.startswith("https:"), len(url)))
            yield Cited(url, "", owners, [BlogName(row.feed_id, row.blog or row.host) for row in citing])


def _latest_posts(connection: Connection, count: Count, scope: Scope) -> list[int]:
    """A post from each of the few owners who cited a target last. One of them may cite it in every post."""
    posts: dict[int, int] = {}
    for most in (4 * BLOGS_NAMED, MAX_LIMIT):
        for each in citations.of(connection, count.target, scope._replace(ids=count.posts), most):
            posts.setdefault(each.owner, each.post_id)
        if len(posts) >= min(count.owners, BLOGS_NAMED):
            break
    return list(posts.values())[:BLOGS_NAMED]


def _with_posts(connection: Connection, links: Sequence[Cited], public: bool) -> list[Cited]:
    """The links, each with the title and id of any post that we hold at its address."""
    held = held_at(connection, [link.url for link in links], public)
    found = ((link, held.get(link_key(link.url))) for link in links)
    return [replace(link, title=post.title, post_id=post.id) if post else link for link, post in found]


def held_at(connection: Connection, urls: Sequence[str], public: bool) -> dict[str, PostRow]:
    """The posts at these addresses, by key, each from its own blog's feed: any feed can claim any address."""
    bare = (f"https://{start}{link_key(url)}" for url in urls for start in ("", "www."))
    rows = documents.at_urls(connection, [*urls, *bare], public=public) if urls else []
    own = (row for row in rows if row.url != row.home and is_on_host(row.url, row.host))
    return {link_key(row.url): row for row in sorted(own, key=lambda row: (row.is_page, row.id), reverse=True)}


def _in_turns(found: Sequence[Citation]) -> list[Citation]:
    """Each owner's first, then each one's second, and so on."""
    seen, turns = Counter[int](), {}
    for each in found:
        seen[each.owner] += 1
        turns[each] = seen[each.owner]
    return sorted(found, key=turns.__getitem__)


def _rows(connection: Connection, ids: Sequence[int]) -> list[PostRow]:
    rows = {row.id: row for row in documents.searchable(connection, ids)}
    return [rows[key] for key in ids if key in rows]


def _seconds(name: str, given: Moment, now: int, default: int) -> int:
    if given is None or given == "":
        return default
    return moment(name, given, now) if isinstance(given, str) else int(given)


def _check_limit(limit: int) -> None:
    if not 0 <= limit <= MAX_LIMIT:
        raise UsageError(f"the limit is from 0 to {MAX_LIMIT:,}, not {limit}")
