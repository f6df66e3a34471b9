"""Matches a query against text, with no index: for saved searches, and for a snippet's highlights."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from os.path import commonprefix
from string import punctuation
from typing import TypeAlias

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


def first_span(term: Term, text: str, scope: str) -> Span | None:
    """Where a term first matches in a few words of text, if it does."""
    if isinstance(term, Word) and len(text) <= _LONGEST_CACHED and not term.variants:
        spans = _short_piece(text, scope).find(term)
        return spans[0] if spans else None
    return next((match[:2] for match in Text(text, scope).find([term])), None)


class Text:
    """A text in which to find terms.

    It is cut at spaces, and a piece is analysed only if a glance at its letters cannot rule the term out.
    """

    def __init__(self, text: str, scope: str) -> None:
        text = with_gershayim(text).replace("\n", " ")
        self._scope = scope
        self._pieces, self._letters = text.split(" "), _letters(text).split(" ")
        self._lengths = [0, *accumulate(map(len, self._pieces))]
        self._long_pieces: dict[int, _Piece] = {}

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
        piece = self._piece(n)
        if isinstance(term, Word):
            return piece.find(term)
        words = piece.words()
        if isinstance(term, Prefix):
            return [(start, end) for word, start, end in words if word.startswith(term.start)]
        if not (firsts := [at for at, (word, _, _) in enumerate(words) if word == term.words[0]]):
            return []
        words, size = list(words), len(term.words)
        for later in range(n + 1, len(self._pieces)):
            if len(words) >= firsts[-1] + size:
                break
            shift = self._lengths[later] - self._lengths[n] + later - n
            words += [(word, shift + start, shift + end) for word, start, end in self._piece(later).words()]
        runs = (words[at : at + size] for at in firsts)
        return [(run[0][1], run[-1][2]) for run in runs if tuple([word for word, _, _ in run]) == term.words]

    def _piece(self, n: int) -> "_Piece":
        if len(text := self._pieces[n]) <= _LONGEST_CACHED:
            return _short_piece(text, self._scope)
        return self._long_pieces.get(n) or self._long_pieces.setdefault(n, _Piece(text, self._scope))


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


class _Piece:
    """Text without spaces, analysed on first use."""

    def __init__(self, text: str, scope: str) -> None:
        self._text, self._scope = text, scope
        self._words: list[Token] | None = None
        self._by_stem: dict[str, list[Span]] | None = None

    def words(self) -> list[Token]:
        if self._words is None:
            self._words = [(fold(form), start, end) for form, start, end in tokens(self._text)]
        return self._words

    def find(self, word: Word) -> list[Span]:
        if self._by_stem is None:
            self._by_stem = _spans_by_stem(self._text, self._scope)
        own, plain = stems(word.form, self._scope)
        spans = self._by_stem.get(own, [])
        return spans if own == plain else spans + self._by_stem.get(plain, [])


def _spans_by_stem(text: str, scope: str) -> dict[str, list[Span]]:
    if (word := text.rstrip(",.")).isascii() and word.isalpha():  # Most pieces are one plain word.
        return {stem(word.lower(), scope): [(0, len(word))]}
    spans: dict[str, list[Span]] = {}
    for form, start, end in tokens(text) + compound_variants(text, scope):
        for key in _all_stems(form, scope):
            spans.setdefault(key, []).append((start, end))
    return spans


_short_piece = lru_cache(maxsize=20_000)(_Piece)
