"""Who links to a page, what a post links to, and the links that blogs cite most."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection

import index
from feedhunt.errors import UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.search.results import BlogName, PostInfo, post_info, shown_links
from feedhunt.search.standings import Standings
from feedhunt.search.visitors import for_visitors
from feedhunt.store import citations, documents
from feedhunt.store.citations import Citation, Scope
from feedhunt.store.database import Store
from feedhunt.store.documents import PostRow
from feedhunt.urls import redact
from index.filters import moment
from index.links import link_key, without_tracking

MAX_LIMIT = 1000
MOST_POSTS_SCANNED = 10_000
BLOGS_NAMED = 3
CITATIONS_READ = 50  # of a link, to name its blogs and spell its address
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
    posts: list[PostInfo]  # newest first, each blog's latest before any blog's second


class Links:
    """Only accepted blogs count. One owner's blogs count once, and not for each other's pages.

    With `public`, private feeds are neither shown nor counted, and no link that holds a secret is shown.
    """

    def __init__(self, store: Store, store_index: StoreIndex, standings: Standings) -> None:
        self._store, self._index, self._standings = store, store_index, standings

    def linking_to(self, url: str, *, limit: int = 20, public: bool = False) -> Backlinks:
        """The posts of other blogs that link to a page, however they spell its address."""
        _check_limit(limit)
        if not (key := link_key(url)):
            raise UsageError(f"{redact(url)[:100]!r} is not a web address")
        target, scope = citations.target_of(key), Scope(public)

        def ask(connection: Connection) -> Backlinks:
            found = _in_turns(citations.of(connection, [target], scope, MAX_LIMIT))[:limit]
            rows = _rows(connection, [each.post_id for each in found])
            count = citations.count_owners(connection, [target], scope).get(target, 0)
            return Backlinks(url, count, list(map(post_info, rows)))

        found = self._index.query(ask)
        return Backlinks(url, found.blogs, for_visitors(self._store, found.posts)) if public else found

    def most_cited(
        self, query: str = "", *, after: Moment = None, before: Moment = None, limit: int = 10, public: bool = False
    ) -> list[Cited]:
        """The links that the most blogs cite, two at least, in the posts of a period that match a query."""
        _check_limit(limit)

        def ask(connection: Connection) -> list[Cited]:
            now = int(time.time())
            scope = Scope(
                public, _seconds("after", after, now, _ALWAYS.start), _seconds("before", before, now, _ALWAYS.end)
            )
            if scope.start >= scope.end:
                raise UsageError("the period is empty: `after` must be earlier than `before`")
            if query.strip():
                scope = scope._replace(ids=self._matching(connection, query, scope, limit))
            best = _best(connection, scope, limit)
            return list(filter(None, (_describe(connection, target, count, scope) for target, count in best)))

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
        citing = {each.post_id for each in citations.of(connection, leading, scope, 2 * MOST_POSTS_SCANNED)}
        return {*ids, *sample(len(citing), citing)[1]} if citing else ids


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
    latest = {each.owner: each for each in _in_turns(citations.of(connection, [target], scope, CITATIONS_READ))[::-1]}
    rows = _rows(
        connection, [each.post_id for each in sorted(latest.values(), key=lambda each: -each.at)[:BLOGS_NAMED]]
    )
    spellings = [
        url for row in rows for key, url in shown_links(row, scope.public).items() if citations.target_of(key) == target
    ]
    if not spellings:
        return None
    url = min(map(without_tracking, spellings), key=lambda url: (not url.startswith("https:"), len(url)))
    post = held_at(connection, [url, *spellings], scope.public)
    blogs = [BlogName(row.feed_id, row.blog or row.host) for row in rows]
    return Cited(url, post.title if post else "", count, blogs, post.id if post else None)


def held_at(connection: Connection, spellings: Sequence[str], public: bool) -> PostRow | None:
    """The post that we hold at an address, from its own blog's feed: any feed can claim any address."""
    bare = f"//{link_key(spellings[0])}"
    for url in dict.fromkeys([*spellings, f"https:{bare}", f"https://www.{bare[2:]}"]):
        for row in documents.find(connection, url, public=public):
            if row.url != row.home and documents.document_of(row).own_site:
                return row
    return None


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
