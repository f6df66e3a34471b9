"""Matches a query against text, with no index: for saved searches, and for a snippet's highlights."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate
from os.path import commonprefix
from string import punctuation
from typing import TypeAlias, TypeVar

from index.analysis import Token, fold, tokens, with_gershayim
from index.labels import labels_of
from index.model import Document, Span
from index.parser import parse
from index.query import And, Label, Not, Or, Period, Prefix, Query, Term, Word
from index.stemming import scope_of, stem, stems
from index.variants import all_stems, compound_variants

Match: TypeAlias = tuple[int, int, Term]
"""Where a term starts and ends in a text."""

_LONGEST_CACHED = 30
_PUNCTUATION = punctuation.replace("?", "").encode()
_T = TypeVar("_T")
_all_stems = lru_cache(maxsize=20_000)(all_stems)


def matches(query: str, document: Document, now: int = 0) -> bool:
    """Whether a search for `query` would find `document`."""
    scope = scope_of(document.language)
    fields = [Text(text, scope) for text in (document.title, document.text, *document.tags)]

    def holds(query: Query) -> bool:
        match query:
            case And(parts):
                return all(map(holds, parts))
            case Or(parts):
                return any(map(holds, parts))
            case Not(part):
                return not holds(part)
            case Label(name):
                return name in labels_of(document)
            case Period(start, end):
                return document.published is not None and start <= document.published < end
        return any(field.find([query]) for field in (fields[:1] if query.in_title else fields))

    return holds(parse(query, now))


class Text:
    """A text in which to find terms.

    It is cut at spaces, and a piece is analysed only if a glance at its letters cannot rule the term out.
    """

    def __init__(self, text: str, scope: str) -> None:
        text = with_gershayim(text).replace("\n", " ")
        self._scope = scope
        self._pieces, self._letters = text.split(" "), _letters(text).split(" ")
        self._lengths = [0, *accumulate(map(len, self._pieces))]

    def find(self, terms: Iterable[Term]) -> list[Match]:
        """Every match of the terms and of their variants."""
        found = []
        for term in terms:
            for sought in (term, *term.variants):
                needed = _needed_letters(sought, self._scope)
                for n in [n for n, letters in enumerate(self._letters) if needed in letters or "?" in letters]:
                    if spans := self._spans(sought, n):
                        offset = self._lengths[n] + n
                        found += [(offset + start, offset + end, term) for start, end in spans]
        return found

    def _spans(self, term: Term, n: int) -> list[Span]:
        """The matches that start in piece `n`, counted from its start."""
        if isinstance(term, Word):
            held, (own, plain) = _by_stem(self._pieces[n], self._scope), stems(term.form, self._scope)
            return held.get(own, []) if own == plain else held.get(own, []) + held.get(plain, [])
        words = _words(self._pieces[n])
        if isinstance(term, Prefix):
            return [(start, end) for word, start, end in words if word.startswith(term.start)]
        if not (firsts := [at for at, (word, _, _) in enumerate(words) if word == term.words[0]]):
            return []
        words, size = list(words), len(term.words)
        for later in range(n + 1, len(self._pieces)):
            if len(words) >= firsts[-1] + size:
                break
            shift = self._lengths[later] - self._lengths[n] + later - n
            words += [(word, shift + start, shift + end) for word, start, end in _words(self._pieces[later])]
        runs = (words[at : at + size] for at in firsts)
        return [(run[0][1], run[-1][2]) for run in runs if tuple([word for word, _, _ in run]) == term.words]


def _letters(text: str) -> str:
    """Lower case, with no punctuation, and `?` for each character beyond ASCII."""
    return text.encode("ascii", "replace").lower().translate(None, _PUNCTUATION).decode()


@lru_cache(maxsize=1000)
def _needed_letters(term: Term, scope: str) -> str:
    """What an ASCII word must hold to match. The English stemmer makes up at most two letters: `dying`, `die`."""
    if not isinstance(term, Word):
        return _letters(term.start if isinstance(term, Prefix) else term.words[0])
    if scope not in ("en", ""):
        return ""
    return _letters(commonprefix([each[:-2] or each[0] for each in stems(term.form, scope)]))  # noqa: RUF071


def _cached_if_short(function: Callable[..., _T]) -> Callable[..., _T]:
    cached = lru_cache(maxsize=20_000)(function)
    return lambda piece, *rest: (cached if len(piece) <= _LONGEST_CACHED else function)(piece, *rest)


@_cached_if_short
def _by_stem(piece: str, scope: str) -> dict[str, list[Span]]:
    if piece.isascii() and piece.isalpha() and piece[1:].islower():  # Most are one plain word.
        return {stem(piece.lower(), scope): [(0, len(piece))]}
    spans: dict[str, list[Span]] = {}
    for form, start, end in (*tokens(piece), *compound_variants(piece, scope)):
        for key in _all_stems(form, scope):
            spans.setdefault(key, []).append((start, end))
    return spans


@_cached_if_short
def _words(piece: str) -> list[Token]:
    return [(fold(form), start, end) for form, start, end in tokens(piece)]
