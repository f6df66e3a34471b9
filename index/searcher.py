"""What each engine implements. Ranking, spelling and the rest are written once, on top of this."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from index.arrays import Array
from index.model import Request, Results, Standing
from index.query import Query, Term
from index.ranking import Features

Table = Literal["word", "stem", "label"]


class Candidate(NamedTuple):
    """A match with its first-pass score."""

    id: int
    score: float
    blog: int
    doc: int = 0
    """The engine's own number for the document, if it has one."""


@dataclass(frozen=True)
class Scoring:
    """The first pass: BM25 with these weights, which include each term's idf."""

    weights: Mapping[Term, float]
    bonuses: Mapping[Query, float] = field(default_factory=dict)
    """Weights that a document earns in full by matching."""
    with_priors: bool = True


class Selection(Protocol):
    """A query's matches, without hidden documents and copies."""

    @property
    def total(self) -> int:
        """How many there are."""

    def facets(self) -> Results:
        """The total, and the counts by language, blog and month."""

    def days(self) -> dict[int, int]:
        """How many were published on each day that has any. Days are counted from 1 January 1970, in UTC."""

    def top(
        self, start: int, stop: int, *, but_blogs: Collection[int] = (), but: Collection[Candidate] = ()
    ) -> list[Candidate]:
        """A slice of the matches, best first, or newest first if there is no scoring. Ties go to the greater id."""


class Searcher(Protocol):
    """One state of an index, seen under one Standing. Serves one request."""

    standing: Standing

    def select(self, query: Query, request: Request, scoring: Scoring | None = None) -> Selection:
        """The matches within the request's `blog` and `ids`."""

    def count(self, query: Query) -> int:
        """How many results the query has."""

    def document_counts(self, queries: Sequence[Query]) -> list[int]:
        """How many documents match each query, hidden ones and copies included."""

    def which(self, queries: Sequence[Query], candidates: Sequence[Candidate]) -> Array:
        """A row for each query, saying which of the candidates match it."""

    def blog_sizes(self, blogs: Collection[int], request: Request) -> Mapping[int, int]:
        """How many documents each of these blogs has, without copies."""

    def features(self, candidates: Sequence[Candidate], words: Sequence[str]) -> Features:
        """What reranking needs to know of the candidates, which are sorted by `doc`."""

    def stem_idfs(self) -> Array:
        """The idf of every stem hash."""

    def frequencies(self, table: Table, keys: Sequence[bytes]) -> list[int]:
        """How often each word occurs, or how many documents have each stem or label.

        It is quick, and rough: hidden and deleted documents may be counted.
        """

    def words_near(self, word: str) -> set[str]:
        """A bounded number of indexed words that begin as `word` does, and are about as long."""
