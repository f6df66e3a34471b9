"""Matching a query against one document, with no index."""

from functools import cached_property

from index.analysis import fold, forms
from index.labels import labels_of
from index.model import Document
from index.parser import parse
from index.query import And, Label, Not, Or, Period, Prefix, Query, Term, Word
from index.stemming import has_stem, scope_of, stems


def matches(query: str, document: Document, now: int = 0) -> bool:
    """Whether a search for `query` would find `document`."""
    return _Reading(document).satisfies(parse(query, now))


class Field:
    """A stretch of text, as forms, in which terms can be sought."""

    def __init__(self, found: list[str], scope: str) -> None:
        self._forms = found
        self._scope = scope

    def occurrences(self, term: Term) -> list[tuple[int, int]]:
        """The numbers of the first and last token of each place where `term` stands."""
        if isinstance(term, Word):
            wanted = stems(term.form, self._scope)
            return [(n, n) for n, form in enumerate(self._forms) if has_stem(form, wanted, self._scope)]
        words = tuple(map(fold, self._forms))
        if isinstance(term, Prefix):
            return [(n, n) for n, word in enumerate(words) if word.startswith(term.start)]
        starts, size = (n for n, word in enumerate(words) if word == term.words[0]), len(term.words)
        return [(n, n + size - 1) for n in starts if words[n : n + size] == term.words]


class _Reading:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._scope = scope_of(document.language)
        self._title = Field(forms(document.title), self._scope)

    @cached_property
    def _text(self) -> Field:
        return Field(forms(self._document.text), self._scope)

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
        return bool(self._title.occurrences(query) or (not query.in_title and self._text.occurrences(query)))
