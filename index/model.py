"""What goes into a search engine and what comes out. Times are integer Unix seconds."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

if TYPE_CHECKING:
    from index.names import BlogNames

UNDATED = -(2**62) - 1
"""Stands for a missing date in an array. It is before every period that a query can name."""


class QueryError(ValueError):
    """A query is past a limit, or gives an operator a value that it cannot take."""


class IndexDamaged(Exception):
    """The index cannot be read, and must be rebuilt."""


class IndexUnavailable(OSError):
    """The index's server cannot be reached, or refuses. The index itself may be sound."""


@dataclass(frozen=True, slots=True)
class Document:
    """A post, or a page from a site crawl."""

    id: int
    blog: int
    url: str
    title: str
    text: str
    language: str = "und"
    published: int | None = None
    seen: int = 0
    """When it was first stored."""
    is_live: bool = True
    """Whether it had only just appeared then, rather than come with a first batch or an archive."""
    author: str = ""
    tags: tuple[str, ...] = ()
    has_audio: bool = False
    is_page: bool = False
    own_site: bool = True
    """Whether its URL is on the site of the feed that brought it."""
    address: str = ""
    """Its URL in the one spelling that tells copies apart. The caller gives it."""
    links: tuple[str, ...] = ()
    """The `link_key` of each address that it links to. Only indexing and matching need them."""

    @property
    def date(self) -> int:
        """The date by which newest-first sorts it. What is of unknown age comes last."""
        if self.published is not None:
            return self.published
        return self.seen if self.is_live else 0


@dataclass(frozen=True)
class Standing:
    """What is known of blogs. It applies at query time; engines cache on its identity, so never change one."""

    hidden: frozenset[int] = frozenset()
    suspect: frozenset[int] = frozenset()
    inlinks: Mapping[int, int] = field(default_factory=dict)
    """For each blog, how many accepted blogs link to it."""


NO_STANDING = Standing()


Span: TypeAlias = tuple[int, int]


class Probe(Protocol):
    """The meaning of a text, as a vector to compare with those of the documents. The caller keeps the vectors."""

    def nearest(
        self, count: int, hidden: Collection[int], among: Collection[int] | None, blog: int | None
    ) -> Mapping[int, float]:
        """The cosines of the nearest documents outside the `hidden` blogs, by id."""

    def cosines(self, ids: Collection[int], /) -> Mapping[int, float]:
        """Documents that have no vector are left out."""

    def blogs(self, count: int, hidden: Collection[int]) -> Mapping[int, tuple[float, int]]:
        """The nearest blogs, each with a score and the number of its documents that are near."""

    def best_passage(self, text: str) -> Span:
        """The part of a text that is nearest."""


@dataclass(frozen=True)
class Request:
    """A search. An empty query matches everything, newest first."""

    query: str
    limit: int = 10
    offset: int = 0
    any_word: bool = False
    sort: Literal["relevance", "newest", "seen"] = "relevance"
    """`seen` puts first the documents that were stored last."""
    now: int = 0
    blog: int | None = None
    """Only this blog."""
    ids: Collection[int] | None = None
    """Only these documents."""
    facets: bool = False
    """Count the results by language, blog and month."""
    word_counts: bool = True
    rerank: bool = True
    """False ranks by BM25 alone."""
    match: Literal["best", "all"] = "all"
    """`best` corrects typos and adds near matches, unless `any_word` is set."""
    blog_names: "BlogNames | None" = None
    meaning: Callable[[str], Probe | None] | None = None
    """Gives a text's meaning, if it can. `best` calls it only when words do not answer well."""


@dataclass(frozen=True, slots=True)
class Hit:
    """One result. Highlights are (start, end) offsets into the snippet and into the document's title."""

    id: int
    score: float
    snippet: str = ""
    highlights: list[Span] = field(default_factory=list)
    title_highlights: list[Span] = field(default_factory=list)
    match: Literal["full", "near"] = "full"


@dataclass
class Results:
    """One page of results. Languages and blogs come largest first; months, as `2024-03`, in order of time."""

    total: int = 0
    hits: list[Hit] = field(default_factory=list)
    word_counts: dict[str, int] = field(default_factory=dict)
    languages: dict[str, int] = field(default_factory=dict)
    blogs: dict[int, int] = field(default_factory=dict)
    months: dict[str, int] = field(default_factory=dict)
    suggestion: str | None = None
    near: int = 0
    """How many results there are besides the `total` that match in full."""
    corrected: str | None = None
    """The query without its typos, if that was searched for too."""
    unknown_filters: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class BlogHit:
    """A blog that writes about a subject: `matches` of its `posts` match the query."""

    blog: int
    matches: int
    posts: int
    score: float


Loader: TypeAlias = Callable[[Sequence[int]], Mapping[int, Document]]
"""Reads documents by id from wherever they are stored. It may leave out those just deleted."""


class Engine(Protocol):
    """A search index. Searches are thread-safe; the caller lets only one `apply` or `rebuild` run at a time."""

    def stamp(self) -> str | None:
        """The string given with the last commit, or None if the index is missing, damaged or outdated."""

    def apply(self, documents: Sequence[Document], deleted: Collection[int], stamp: str) -> None:
        """Add or replace `documents` and remove the ids in `deleted`, in one durable commit."""

    def rebuild(self, batches: Iterable[Sequence[Document]], stamp: str) -> None:
        """Build the index anew and swap it in, while searches go on."""

    def search(self, request: Request, load: Loader, standing: Standing = NO_STANDING) -> Results:
        """Answer a request. Raises QueryError or IndexDamaged."""

    def similar(
        self,
        document: Document,
        load: Loader,
        standing: Standing = NO_STANDING,
        limit: int = 10,
        probe: Probe | None = None,
    ) -> Results:
        """The documents most like this one, without it and its copies. One with a negative id is a bare text."""

    def blogs(self, request: Request, standing: Standing = NO_STANDING) -> list[BlogHit]:
        """The blogs that the query names or that write most about it, best first."""

    def complete(self, request: Request, load: Loader, standing: Standing = NO_STANDING) -> list[str]:
        """Ways to finish a query that is being typed, best first."""

    def matching(self, request: Request, standing: Standing = NO_STANDING) -> list[int]:
        """The ids of all the documents that match in full, however many, newest first."""

    def days(self, request: Request, start: int, end: int, standing: Standing = NO_STANDING) -> dict[int, int]:
        """How many documents match on each day of a period, by the day's number since 1970."""

    def sample(self, request: Request, start: int, end: int, standing: Standing = NO_STANDING) -> tuple[int, list[int]]:
        """How many documents match in a period, and the ids of up to `request.limit` of them, from across it."""

    def count(self) -> int:
        """How many documents the index holds."""

    def ids(self) -> list[int]:
        """The id of every document."""

    def close(self) -> None:
        """Let go of files and connections."""
