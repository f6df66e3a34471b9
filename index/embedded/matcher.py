"""Queries to arrays with an entry for every doc number, so that AND, OR and NOT are single numpy operations."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import attrgetter

import numpy as np

from index.arrays import Array, common
from index.embedded.segment import IN_TITLE, MAX_FREQUENCY, Segment
from index.embedded.snapshot import Snapshot
from index.embedded.table import DocumentTable, Span, WordTable, bounds_of, prefix_bounds
from index.query import And, Label, Not, Or, Period, Phrase, Prefix, Query, Term, Word
from index.stemming import stem_pair
from index.vocabulary import key_of, key_prefixes, stem_key

_ALL = slice(None)


class Matcher:
    """Serves one search, and remembers the terms that it has looked up."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._counts: dict[Term | Label, Array] = {}

    def matched(self, query: Query, docs: Array | slice = _ALL) -> Array:
        """A new array of which docs match, deleted documents among them."""
        match query:
            case And(parts) | Or(parts) if not parts:
                return np.full(self._snapshot.live[docs].shape, isinstance(query, And))
            case And(parts):
                return reduce(np.ndarray.__iand__, (self.matched(part, docs) for part in parts))
            case Or(parts):
                return reduce(np.ndarray.__ior__, (self.matched(part, docs) for part in parts))
            case Not(part):
                return ~self.matched(part, docs)
            case Label():
                return self.counts(query)[docs] > 0
            case Period(start, end):
                published = self._snapshot.column("published")[docs]
                return (published >= start) & (published < end)
        return self.counts(query)[docs] > (MAX_FREQUENCY if query.in_title else 0)

    def counts(self, term: Term | Label) -> Array:
        """For each doc, how often it holds the term, with the IN_TITLE bit."""
        counts = self._counts.get(term)
        if counts is None:
            counts = self._counts[term] = np.zeros(self._snapshot.size, np.uint8)
            match term:
                case Label(name):
                    self._fill(attrgetter("labels"), bounds_of("label", [key_of(name)]), counts)
                    return counts
                case Word(form):
                    self._count_stems(form, counts)
                case Phrase(words):
                    self._count_phrase(words, counts)
                case Prefix(start):
                    self._count_prefix(start, counts)
            for variant in term.variants:
                np.maximum(counts, self.counts(variant), out=counts)
        return counts

    def word_positions(self, words: Sequence[str], docs: Array) -> dict[str, Array]:
        """Where each exact word stands in the sorted `docs`, as `row << 32 | position`."""
        bounds = bounds_of("word", map(key_of, words))
        origins = np.zeros(len(docs), np.int64)
        sought: list[list[tuple[WordTable, Span, Array]]] = [[] for _ in words]
        for segment, rows, numbers in self._snapshot.by_segment(docs) if words else ():
            limits = segment.first_positions.take(np.add.outer(numbers, (0, 1)))
            origins[rows] = limits[:, 0]
            for own, span in zip(sought, segment.words.spans(bounds), strict=True):
                own.append((segment.words, span, limits))
        shifts = (np.arange(len(docs)) << 32) - origins
        return {
            word: np.concatenate(found) + shifts.repeat(list(map(len, found)))
            for word, found in zip(words, map(WordTable.positions_within, sought), strict=True)
        }

    def _fill(self, table: Callable[[Segment], DocumentTable], bounds: Array, counts: Array) -> None:
        DocumentTable.fill(((table(segment), counts[docs]) for segment, docs in self._snapshot.segments), bounds)

    def _count_stems(self, form: str, counts: Array) -> None:
        """Where a document holds both stems of an accented word, the count of the truer one prevails."""
        true, unaccented = _stem_bounds(form, self._snapshot.scopes)
        self._fill(attrgetter("stems"), true, counts)
        if len(unaccented):
            self._fill(attrgetter("stems"), unaccented, others := np.zeros_like(counts))
            counts |= others * (counts == 0)

    def _count_phrase(self, words: tuple[str, ...], counts: Array) -> None:
        bounds = bounds_of("word", map(key_of, words))
        # Words that this search has looked up already may rule out whole segments.
        known = [self._counts[word] for word in map(Word, words) if word in self._counts]
        for segment, docs in self._snapshot.segments:
            if not known or reduce(np.minimum, (each[docs] for each in known)).any():
                _tally(segment, _in_a_row(segment.words, segment.words.spans(bounds)), counts[docs])

    def _count_prefix(self, start: str, counts: Array) -> None:
        bounds = prefix_bounds(key_prefixes(start))
        for segment, docs in self._snapshot.segments:
            positions = np.concatenate([segment.words.positions(span) for span in segment.words.spans(bounds)])
            positions.sort()
            _tally(segment, positions, counts[docs])


@lru_cache(maxsize=2000)
def _stem_bounds(form: str, scopes: tuple[str, ...]) -> tuple[Array, Array]:
    """The bounds of a form's stem in each language, and of its stem without accents where that differs."""
    pairs = sorted((stem_pair(form, scope), scope) for scope in scopes)
    true = [stem_key(own, scope) for (own, _), scope in pairs]
    unaccented = [stem_key(other, scope) for (own, other), scope in pairs if other != own]
    return bounds_of("stem", true), bounds_of("stem", unaccented)


def _in_a_row(table: WordTable, spans: list[Span]) -> Array:
    """Given each word's span, one position within each occurrence of the phrase. The rarest words go first."""
    at, *others = sorted(range(len(spans)), key=lambda n: spans[n][1] - spans[n][0])
    positions = table.positions(spans[at])
    for n in others:
        if not len(positions):
            break
        too_early = positions.searchsorted(np.uint32(max(at - n, 0)))
        expected = positions + (n - at) if n > at else positions[too_early:] - (at - n)
        positions, at = common(expected, table.positions(spans[n], near=expected)), n
    return positions


def _tally(segment: Segment, positions: Array, counts: Array) -> None:
    """Count sorted positions by document."""
    if len(positions):
        numbers, starts, frequencies = segment.by_document(positions)
        offsets = positions.take(starts) - segment.first_positions.take(numbers)
        in_title = offsets < segment.columns["title_length"].take(numbers)
        counts[numbers] = np.minimum(frequencies, MAX_FREQUENCY) | in_title * IN_TITLE
