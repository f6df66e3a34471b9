"""Searching, showing, exporting and forgetting posts."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Literal, TypeVar

from sqlalchemy import ColumnElement, Connection

import index
from feedhunt.errors import NotFoundError, StoreError, UsageError
from feedhunt.search.results import Answer, BlogCount, FullPost, full_post, hit_of
from feedhunt.search.standings import Standings
from feedhunt.store import documents, feeds, posts, tables
from feedhunt.store.documents import PostRow
from feedhunt.store.records import PostState
from feedhunt.urls import redact

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt

Result = TypeVar("Result")
Sort = Literal["relevance", "newest"]

MAX_LIMIT = 10_000
BLOGS_COUNTED = 20
RECHECK_SECONDS = 1.0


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

    def __init__(self, app: "Feedhunt") -> None:
        self._app, self._store = app, app.store
        self._standings = Standings()
        self._checked_at = -RECHECK_SECONDS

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
        public: bool = False,
    ) -> Answer:
        """`blog` and `among` narrow it to a feed's id, or to post ids; `facets` counts by language, blog and month."""
        _check_page(limit, offset)
        request = index.Request(query, limit, offset, any_word, sort, int(time.time()), blog, among, facets)
        return self._answer(query, public, lambda load, standing: self._engine.search(request, load, standing))

    def similar(self, name: str | int, *, limit: int = 10, public: bool = False) -> Answer:
        _check_page(limit, 0)
        document = documents.document_of(self._find(name, public)[0])
        return self._answer("", public, lambda load, standing: self._engine.similar(document, load, standing, limit))

    def blogs(self, query: str, *, limit: int = 10, any_word: bool = False, public: bool = False) -> list[BlogCount]:
        """The blogs that write most about a subject."""
        _check_page(limit, 0)
        request = index.Request(query, limit, any_word=any_word, now=int(time.time()))

        def ask(connection: Connection) -> list[BlogCount]:
            found = self._engine.blogs(request, self._standings.current(connection, public))
            return _blog_counts(connection, {hit.blog: hit.matches for hit in found})

        return self._with_index(ask)

    def get(self, name: str | int, *, public: bool = False) -> FullPost:
        """A post is named by its id or its URL, here and in `similar` and `forget`."""
        return full_post(self._find(name, public)[0])

    def has_own_page(self, url: str) -> bool:
        """Whether a URL is a post's, other than the home page that posts without a link are given."""
        with self._store.read() as connection:
            which = documents.named(url) & (tables.posts.c.url != tables.feeds.c.home)
            return bool(documents.where(connection, which, limit=1))

    def export(self) -> Iterator[FullPost]:
        for rows in documents.in_batches(self._store, posts.IS_SEARCHABLE & ~feeds.IS_HIDDEN):
            yield from map(full_post, rows)

    def forget(self, name: str | int) -> int:
        """Delete a post, in every feed that carries its URL, and keep it from returning. Returns how many."""
        with self._store.write() as connection:
            count = posts.set_state(connection, documents.named(str(name)), PostState.DELETED)
        if not count:
            raise NotFoundError(f"no post is known as {redact(str(name))}")
        self._app.index.catch_up(wait=False)
        return count

    @property
    def _engine(self) -> index.Engine:
        return self._app.index.engine

    def _find(self, name: str | int, public: bool) -> Sequence[PostRow]:
        which: ColumnElement[bool] = documents.named(str(name)) & posts.IS_SEARCHABLE & ~feeds.IS_HIDDEN
        with self._store.read() as connection:
            rows = documents.where(connection, which & ~tables.feeds.c.private if public else which, limit=50)
        if not rows:
            raise NotFoundError(f"no searchable post is known as {redact(str(name))}")
        return sorted(rows, key=lambda row: (not documents.document_of(row).own_site, row.is_page, row.id))

    def _answer(self, query: str, public: bool, find: Callable[[_Loader, index.Standing], index.Results]) -> Answer:
        def ask(connection: Connection) -> Answer:
            started, load = time.perf_counter(), _Loader(connection)
            found = find(load, self._standings.current(connection, public))
            hits = [hit_of(load.rows[hit.id], hit) for hit in found.hits if hit.id in load.rows]
            blogs = _blog_counts(connection, dict(islice(found.blogs.items(), BLOGS_COUNTED)))
            took_ms = round(1000 * (time.perf_counter() - started), 2)
            counts = found.word_counts, found.languages, blogs, found.months
            return Answer(query, found.total, took_ms, hits, *counts, found.suggestion)

        return self._with_index(ask)

    def _with_index(self, ask: Callable[[Connection], Result], *, is_retry: bool = False) -> Result:
        try:
            self._repair()
            with self._store.read() as connection:
                return ask(connection)
        except index.QueryError as error:
            raise UsageError(str(error)) from None
        except index.IndexUnavailable as error:
            raise StoreError(str(error)) from None
        except index.IndexDamaged:
            if is_retry:
                raise
        self._app.index.check_is_ours()
        self._app.index.rebuild()
        return self._with_index(ask, is_retry=True)

    def _repair(self) -> None:
        """Rebuild a missing index, and finish what a crawler that has ended left unindexed."""
        if time.monotonic() < self._checked_at + RECHECK_SECONDS:
            return
        with self._store.read() as connection:
            is_behind = bool(documents.pending(connection, 1))
            is_unattended = is_behind and not _is_crawling(self._app, connection)
        if not self._app.index.is_sound():
            self._app.index.catch_up()
        elif is_unattended:
            self._app.index.catch_up(wait=False)
        self._checked_at = time.monotonic()


def _is_crawling(app: "Feedhunt", connection: Connection) -> bool:
    from feedhunt.locks import living_crawlers

    return bool(living_crawlers(app.settings, connection))


def _check_page(limit: int, offset: int) -> None:
    if not 0 <= limit <= MAX_LIMIT or not 0 <= offset < 2**31:
        raise UsageError(f"a page holds from 0 to {MAX_LIMIT:,} results, and the first page is 1")


def _blog_counts(connection: Connection, matches: Mapping[int, int]) -> list[BlogCount]:
    known = feeds.get_many(connection, matches) if matches else {}
    return [
        BlogCount(key, feed.title or feed.host, feed.shown_url, redact(feed.home), count, feed.posts)
        for key, count in matches.items()
        if (feed := known.get(key))
    ]
