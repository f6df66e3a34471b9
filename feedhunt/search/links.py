"""Who links to a page, what a post links to, and the links that blogs cite most."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sqlalchemy import Connection

import index
from feedhunt.errors import UsageError
from feedhunt.indexing import StoreIndex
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
MOST_POSTS_SCANNED = 10_000
MOST_CITATIONS_MATCHED = 20_000  # against a query that has more matches than are scanned
ANSWERS_KEPT = 50
BLOGS_NAMED = 3
CITATIONS_READ = 50  # of a link, to name its blogs and spell its address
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
            found = _in_turns(citations.of(connection, target, scope, MAX_LIMIT))[:limit]
            rows = _rows(connection, [each.post_id for each in found])
            count = citations.count_owners(connection, [target], scope).get(target, 0)
            return Backlinks(url, count, [hit_of(row, index.Hit(row.id, 0, opening_of(row.text))) for row in rows])

        found = self._index.query(ask)
        return Backlinks(url, found.blogs, for_visitors(self._store, found.posts)) if public else found

    def responses_to(self, post: FullPost, *, limit: int = 20, public: bool = False) -> list[Hit]:
        """The posts of other blogs that link to a post."""
        found = self.linking_to(post.url, limit=limit, public=public).posts if post.linked_by else []
        return [other for other in found if other.feed_id != post.feed_id]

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

        def count(connection: Connection) -> list[Cited]:
            scope = _scope(PERIODS[period], after, before, public)
            if query.strip():
                scope = scope._replace(ids=self._matching(connection, query, scope, limit))
            best = _best(connection, scope, limit)
            cited = filter(None, (_describe(connection, target, blogs, scope) for target, blogs in best))
            return _with_posts(connection, list(cited), public)

        def ask(connection: Connection) -> list[Cited]:
            state = meta.read(connection, meta.STANDING), meta.read(connection, meta.INDEX_STAMP), time.time() // MINUTE
            key = state, query, period, after, before, limit, public
            if (found := self._counted.get(key)) is None:
                if len(self._counted) >= ANSWERS_KEPT:
                    self._counted.clear()
                found = self._counted[key] = count(connection)
            return list(found)

        return self._index.query(ask) if limit else []

    def _matching(self, connection: Connection, query: str, scope: Scope, limit: int) -> Collection[int]:
        """The posts that match a query. Of very many, a sample, and the others that cite what it cites most."""
        standing = self._standings.current(connection, scope.public)

        def sample(most: int, among: Collection[int] | None = None) -> tuple[int, list[int]]:
            request = index.Request(query, most, now=int(time.time()), ids=among)
            return self._index.engine.sample(request, scope.start, scope.end, standing)

        total, ids = sample(MOST_POSTS_SCANNED)
        if total <= len(ids):
            return ids
        leading = [target for target, _ in islice(_candidates(connection, scope._replace(ids=ids)), 2 * limit)]
        most = MOST_CITATIONS_MATCHED // max(len(leading), 1)
        citing = {each.post_id for target in leading for each in citations.of(connection, target, scope, most)}
        return {*ids, *sample(len(citing), citing)[1]} if citing else ids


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


def _candidates(connection: Connection, scope: Scope) -> Iterator[tuple[int, int]]:
    """Targets, each with a count of owners that it cannot exceed in the scope, highest first."""
    if (citing := citations.citing_owners(connection, scope, MOST_POSTS_SCANNED)) is not None:
        pairs = {(target, owner) for owner, targets in citing for target in targets}
        counts = Counter(target for target, _ in pairs)
        yield from sorted((each for each in counts.items() if each[1] > 1), key=lambda each: (-each[1], each[0]))
        return
    start, stop = 0, 100
    while page := citations.most_shared(connection, scope, start, stop):
        yield from page
        start, stop = stop, 4 * stop


def _best(connection: Connection, scope: Scope, limit: int) -> list[tuple[int, int]]:
    """Count candidates until none that is left could join the best (the threshold algorithm)."""
    best: list[tuple[int, int]] = []
    candidates, size = _candidates(connection, scope), limit
    while True:
        least = best[-1][1] if len(best) == limit else 1
        if not (batch := [target for target, most in islice(candidates, size) if most > least]):
            return best
        counts = citations.count_owners(connection, batch, scope)
        best += [(target, counts[target]) for target in batch if counts.get(target, 0) > 1]
        best, size = sorted(best, key=lambda each: -each[1])[:limit], 2 * size


def _describe(connection: Connection, target: int, count: int, scope: Scope) -> Cited | None:
    """None if no post that is still searchable gives an address that may be shown."""
    latest = {each.owner: each for each in _in_turns(citations.of(connection, target, scope, CITATIONS_READ))[::-1]}
    rows = _rows(
        connection, [each.post_id for each in sorted(latest.values(), key=lambda each: -each.at)[:BLOGS_NAMED]]
    )
    spellings = [
        url for row in rows for key, url in shown_links(row, scope.public).items() if citations.target_of(key) == target
    ]
    if not spellings:
        return None
    url = min(map(without_tracking, spellings), key=lambda url: (not url.startswith("https:"), len(url)))
    return Cited(url, "", count, [BlogName(row.feed_id, row.blog or row.host) for row in rows])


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
