"""What an engine must do for itself. All else in answering a request is written once, on top of this."""

from collections.abc import Sequence
from typing import Protocol

from index.model import Request, Results
from index.query import Query


class Searcher(Protocol):
    """One state of an index, seen under one Standing."""

    def find(self, query: Query, request: Request) -> Results:
        """The total, the facets if asked for, and the page of hits without snippets."""

    def count(self, query: Query) -> int:
        """How many results the query has."""

    def frequencies(self, words: Sequence[str]) -> list[int]:
        """Roughly how often each exact word occurs. Hidden and deleted documents may be counted."""

    def words_near(self, word: str) -> set[str]:
        """A bounded number of indexed words that begin as `word` does, and are about as long."""
