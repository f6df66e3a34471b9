"""Matching a query against one document, with no index."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from index.analysis import fold, forms
from index.labels import labels_of
from index.model import Document
from index.parser import parse
from index.query import And, Label, Not, Or, Period, Phrase, Prefix, Query, Term, Word
from index.stemming import scope_of, stems


def matches(query: str, document: Document, now: int = 0) -> bool:
    """Whether a search for `query` would find `document`."""
    return _Reading(document).satisfies(parse(query, now))


def occurrences(term: Term, found: Sequence[str], scope: str) -> Iterator[tuple[int, int]]:
    """The numbers of the first and last token of each place where `term` stands among the forms `found`."""
    match term:
        case Word(sought):
            wanted = set(stems(sought, scope))
            return ((n, n) for n, form in enumerate(found) if not wanted.isdisjoint(stems(form, scope)))
        case Prefix(start):
            return ((n, n) for n, form in enumerate(found) if fold(form).startswith(start))
        case Phrase(words):
            folded, size = tuple(map(fold, found)), len(words)
            starts = (n for n, word in enumerate(folded) if word == words[0])
            return ((n, n + size - 1) for n in starts if folded[n : n + size] == words)


class _Reading:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._title = forms(document.title)

    @cached_property
    def _text(self) -> list[str]:
        return forms(self._document.text)

    def satisfies(self, query: Query) -> bool:
        match query:
            case And(parts):
                return all(map(self.satisfies, parts))
            case Or(parts):
                return any(map(self.satisfies, parts))
            case Not(part):
                return not self.satisfies(part)
            case Label(name):
                return name in labels_of(self._document)
            case Period(start, end):
                return self._document.published is not None and start <= self._document.published < end
        scope = scope_of(self._document.language)
        if any(occurrences(query, self._title, scope)):
            return True
        return not query.in_title and any(occurrences(query, self._text, scope))
