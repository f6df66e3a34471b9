"""Searching, showing, exporting and forgetting posts."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, get_args

from sqlalchemy import Connection

import index
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.links.outbound import is_link_post
from feedhunt.meaning.service import Meaning
from feedhunt.search.results import Answer, BlogCount, FullPost, full_post, hit_of
from feedhunt.search.standings import Standings
from feedhunt.store import citations, documents, feeds, posts
from feedhunt.store.database import Store
from feedhunt.store.documents import PostRow
from feedhunt.store.sql import chunked
from feedhunt.urls import redact
from index.links import link_key

Sort = Literal["relevance", "newest", "seen"]
Match = Literal["best", "all", "any"]

MAX_LIMIT = 10_000
MAX_TEXT = 20_000
BLOGS_COUNTED = 20


class _Loader:
    """Reads posts for the index, and keeps them for the answer."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.rows: dict[int, PostRow] = {}

    def __call__(self, ids: Sequence[int]) -> dict[int, index.Document]:
        missing = [key for key in ids if key not in self.rows]
        self.rows |= {row.id: row for row in documents.searchable(self._connection, missing)}
        return {key: documents.document_of(self.rows[key]) for key in ids if key in self.rows}


class Posts:
    """With `public`, each method leaves out the posts of private feeds."""

    def __init__(self, store: Store, store_index: StoreIndex, meaning: Meaning) -> None:
        self._store, self._index, self._meaning = store, store_index, meaning
        self.standings = Standings()

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        any_word: bool = False,
        sort: Sort = "relevance",
        blog: int | None = None,
        among: Collection[int] | None = None,
        facets: bool = False,
        match: Match = "best",
        public: bool = False,
    ) -> Answer:
        """Search the posts. `any_word=True` is `match="any"`.

        `blog` and `among` narrow it to a feed's id, or to post ids; `facets` counts by language, blog and month.
        """
        request = _request(query, limit, offset, match, any_word, sort=sort, blog=blog, ids=among, facets=facets)

        def find(connection: Connection, load: index.Loader, standing: index.Standing) -> index.Results:
            return self._engine.search(self._for_ranking(connection, request), load, standing)

        return self._answer(query, public, find)

    def similar(self, name: str | int, *, limit: int = 10, public: bool = False) -> Answer:
        """The posts most like one."""
        return self._similar(documents.document_of(self._find(name, public)[0]), limit, public)

    def similar_to_text(self, text: str, *, limit: int = 10, public: bool = False) -> Answer:
        """The posts most like any text, such as a draft. Its opening counts most."""
        if not text.strip():
            return Answer("", 0, 0, [])
        return self._similar(index.Document(-1, -1, "", "", text[:MAX_TEXT]), limit, public)

    def blogs(
        self, query: str, *, limit: int = 10, match: Match = "best", any_word: bool = False, public: bool = False
    ) -> list[BlogCount]:
        """The blogs that a query names, and those that write most about it."""
        request = _request(query, limit, 0, match, any_word)

        def ask(connection: Connection) -> list[BlogCount]:
            standing = self.standings.current(connection, public)
            found = self._engine.blogs(self._for_ranking(connection, request), standing)
            return _blog_counts(connection, {hit.blog: hit.matches for hit in found})

        return self._index.query(ask)

    def complete(self, query: str, *, limit: int = 8, public: bool = False) -> list[str]:
        """Ways to finish a query that is being typed, best first."""
        request = _request(query, limit, 0, "all", any_word=False)

        def ask(connection: Connection) -> list[str]:
            return self._engine.complete(request, _Loader(connection), self.standings.current(connection, public))

        return self._index.query(ask)

    def get(self, name: str | int, *, public: bool = False) -> FullPost:
        """A post is named by its id or its URL, here and in `similar` and `forget`."""
        row = self._find(name, public)[0]
        with self._store.read() as connection:
            return full_post(row, _linked_by(connection, [row], public)[row.id], public=public)

    def get_stored(self, name: str | int) -> FullPost:
        """As `get`, but it also finds a post that is rejected or hidden."""
        with self._store.read() as connection:
            for row in documents.find_stored(connection, str(name)):
                return full_post(row)
        raise NotFoundError(f"no post is known as {redact(str(name))}")

    def has_own_page(self, url: str) -> bool:
        """Whether a URL is a post's, other than the home page that posts without a link are given."""
        with self._store.read() as connection:
            return any(row.url != row.home for row in documents.find_stored(connection, url))

    def export(self, query: str = "") -> Iterator[FullPost]:
        """Every searchable post, or all that match a query in full, in the order in which they were stored."""
        batches = self._matching(query) if query.strip() else documents.in_batches(self._store, with_hidden=False)
        for rows in batches:
            with self._store.read() as connection:
                linked_by = _linked_by(connection, rows, public=False)
            yield from (full_post(row, linked_by[row.id]) for row in rows)

    def forget(self, name: str | int) -> int:
        """Delete a post, in every feed that carries its URL, and keep it from returning. Returns how many."""
        with self._store.write() as connection:
            count = posts.forget(connection, str(name))
        if not count:
            raise NotFoundError(f"no post is known as {redact(str(name))}")
        self._index.catch_up(wait=False)
        return count

    @property
    def _engine(self) -> index.Engine:
        return self._index.engine

    def _matching(self, query: str) -> Iterator[Sequence[PostRow]]:
        def ask(connection: Connection) -> list[int]:
            request = index.Request(query, now=int(time.time()))
            return self._engine.matching(request, self.standings.current(connection, public=False))

        for ids in chunked(sorted(self._index.query(ask)), documents.POSTS_A_READ):
            with self._store.read() as connection:
                rows = documents.searchable(connection, ids)
            yield sorted(rows, key=lambda row: row.id)

    def _find(self, name: str | int, public: bool) -> Sequence[PostRow]:
        with self._store.read() as connection:
            rows = documents.find(connection, str(name), public=public)
            is_stored = not rows and not public and documents.find_stored(connection, str(name))
        if is_stored:
            raise NotFoundError(f"the post {redact(str(name))} is out of search: rejected, hidden or withdrawn")
        if not rows:
            raise NotFoundError(f"no searchable post is known as {redact(str(name))}")
        return sorted(rows, key=lambda row: (not documents.document_of(row).own_site, row.is_page, row.id))

    def _similar(self, document: index.Document, limit: int, public: bool) -> Answer:
        _check_page(limit, 0)

        def find(connection: Connection, load: index.Loader, standing: index.Standing) -> index.Results:
            vectors = self._meaning.searcher(connection)
            probe = vectors.about_post(document.id, document.title, document.text) if vectors else None
            return self._engine.similar(document, load, standing, limit, probe)

        return self._answer("", public, find)

    def _for_ranking(self, connection: Connection, request: index.Request) -> index.Request:
        """The request with blogs' names, and a way to get meanings that loads nothing until it is used."""
        is_ranked = request.query and (request.sort == "relevance" or request.match == "best")
        if not is_ranked:
            return request

        def meaning(text: str) -> index.Probe | None:
            vectors = self._meaning.searcher(connection)
            return vectors.about_text(text) if vectors else None

        return replace(request, blog_names=self.standings.names(connection), meaning=meaning)

    def _answer(
        self, query: str, public: bool, find: Callable[[Connection, _Loader, index.Standing], index.Results]
    ) -> Answer:
        def ask(connection: Connection) -> Answer:
            started, load = time.perf_counter(), _Loader(connection)
            found = find(connection, load, self.standings.current(connection, public))
            loaded = [(load.rows[hit.id], hit) for hit in found.hits if hit.id in load.rows]
            linked_by = _linked_by(connection, [row for row, _ in loaded], public)
            hits = [hit_of(row, hit, linked_by[row.id]) for row, hit in loaded]
            blogs = _blog_counts(connection, dict(islice(found.blogs.items(), BLOGS_COUNTED)))
            took_ms = round(1000 * (time.perf_counter() - started), 2)
            counts = found.word_counts, found.languages, blogs, found.months
            notes = found.suggestion, found.near, found.corrected, found.unknown_filters
            return Answer(query, found.total, took_ms, hits, *counts, *notes)

        return self._index.query(ask)


def _request(query: str, limit: int, offset: int, match: Match, any_word: bool, **options: Any) -> index.Request:
    _check_page(limit, offset)
    if match not in get_args(Match):
        raise UsageError(f"match takes best, all or any, not {match!r}")
    options |= {"now": int(time.time()), "match": "best" if match == "best" else "all"}
    return index.Request(query, limit, offset, any_word or match == "any", **options)


def _check_page(limit: int, offset: int) -> None:
    if not 0 <= limit <= MAX_LIMIT or not 0 <= offset < 2**31:
        raise UsageError(f"a page holds from 0 to {MAX_LIMIT:,} results, and the first page is 1")


def _linked_by(connection: Connection, rows: Sequence[PostRow], public: bool) -> dict[int, int]:
    """How many other blogs link to each post. One that has no page of its own is given its blog's address."""
    targets = {row.id: citations.target_of(link_key(row.url)) for row in rows if row.url != row.home}
    counts = citations.count_owners(connection, [*targets.values()], citations.Scope(public)) if targets else {}
    # A link post's address is that of the article that it is about, which it is one of those to cite.
    own = {row.id: is_link_post(row.url, row.links, row.host) for row in rows}
    return {row.id: max(counts.get(targets.get(row.id, 0), 0) - own[row.id], 0) for row in rows}


def _blog_counts(connection: Connection, matches: Mapping[int, int]) -> list[BlogCount]:
    known = feeds.get_many(connection, matches) if matches else {}
    return [
        BlogCount(key, feed.title or feed.host, feed.shown_url, feed.shown_home, count, feed.posts)
        for key, count in matches.items()
        if (feed := known.get(key))
    ]
