"""Queries to arrays with an entry for every doc number, so that AND, OR and NOT are single numpy operations."""

from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np

from index.arrays import Array, common, runs
from index.embedded.segment import IN_TITLE, MAX_FREQUENCY, Segment
from index.embedded.snapshot import Snapshot
from index.embedded.table import bounds_of, prefix_bounds
from index.query import And, Label, Not, Or, Period, Phrase, Prefix, Query, Term, Word
from index.stemming import stem_pair
from index.vocabulary import key_of, key_prefixes, stem_key


class Matcher:
    """Serves one search, and remembers the terms that it has looked up."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._counts: dict[Term, Array] = {}

    def matched(self, query: Query) -> Array:
        """A new array of which docs match, deleted documents among them."""
        snapshot = self._snapshot
        match query:
            case And(parts):
                return reduce(np.ndarray.__iand__, map(self.matched, parts)) if parts else np.ones(snapshot.size, bool)
            case Or(parts):
                return reduce(np.ndarray.__ior__, map(self.matched, parts)) if parts else np.zeros(snapshot.size, bool)
            case Not(part):
                return ~self.matched(part)
            case Label(name):
                return self._labelled(name)
            case Period(start, end):
                published = snapshot.column("published")
                return (published >= start) & (published < end)
        return self.counts(query) > (MAX_FREQUENCY if query.in_title else 0)

    def counts(self, term: Term) -> Array:
        """For each doc, how often it holds the term, with the IN_TITLE bit."""
        counts = self._counts.get(term)
        if counts is None:
            counts = self._counts[term] = np.zeros(self._snapshot.size, np.uint8)
            match term:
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
        pieces: list[list[Array]] = [[] for _ in words]
        origins = np.zeros(len(docs), np.int64)
        for segment, rows, numbers in self._snapshot.by_segment(docs):
            table = segment.tables["word"]
            limits = segment.first_positions.take(np.add.outer(numbers, (0, 1)))
            origins[rows] = limits[:, 0]
            for found, span in zip(pieces, table.spans(bounds), strict=True):
                positions = table.values[span]
                found += [positions[low:high] for low, high in positions.searchsorted(limits).tolist()]
        shifts = (np.arange(len(docs)) << 32) - origins
        return {
            word: np.concatenate(found) + shifts.repeat(list(map(len, found)))
            for word, found in zip(words, pieces, strict=True)
        }

    def _labelled(self, name: str) -> Array:
        matched = np.zeros(self._snapshot.size, bool)
        bounds = bounds_of("label", [key_of(name)])
        for segment, docs in self._snapshot.segments:
            table = segment.tables["label"]
            matched[docs][table.values[table.spans(bounds)[0]].astype(np.intp)] = True
        return matched

    def _count_stems(self, form: str, counts: Array) -> None:
        bounds = _stem_bounds(form, self._snapshot.scopes)
        for segment, docs in self._snapshot.segments:
            table = segment.tables["stem"]
            edges = iter(table.edges(bounds).tolist())
            for start, end in zip(edges, edges, strict=True):
                if start < end:
                    counts[docs][table.values[start:end].astype(np.intp)] = table.counts[start:end]

    def _count_phrase(self, words: tuple[str, ...], counts: Array) -> None:
        bounds = bounds_of("word", map(key_of, words))
        for segment, docs in self._snapshot.segments:
            table = segment.tables["word"]
            _tally(segment, _in_a_row([table.values[span] for span in table.spans(bounds)]), counts[docs])

    def _count_prefix(self, start: str, counts: Array) -> None:
        bounds = prefix_bounds(key_prefixes(start))
        for segment, docs in self._snapshot.segments:
            table = segment.tables["word"]
            positions = np.concatenate([table.values[span] for span in table.spans(bounds)])
            positions.sort()
            _tally(segment, positions, counts[docs])


@lru_cache(maxsize=2000)
def _stem_bounds(form: str, scopes: tuple[str, ...]) -> Array:
    """Where a document holds both stems of an accented word, the count of the truer one is written last."""
    stemmed = ((stem, scope) for scope in scopes for stem in reversed(stem_pair(form, scope)))
    return bounds_of("stem", [stem_key(*each) for each in dict.fromkeys(stemmed)])


def _in_a_row(lists: list[Array]) -> Array:
    """Given each word's positions, one position within each occurrence of the phrase. The rarest words go first."""
    at, *others = sorted(range(len(lists)), key=lambda n: len(lists[n]))
    positions = lists[at]
    for n in others:
        if not len(positions):
            break
        too_early = positions.searchsorted(np.uint32(max(at - n, 0)))
        expected = positions + (n - at) if n > at else positions[too_early:] - (at - n)
        positions, at = common(expected, lists[n]), n
    return positions


def _tally(segment: Segment, positions: Array, counts: Array) -> None:
    """Count sorted positions by document."""
    if len(positions):
        owners = segment.owners_of(positions)
        starts, frequencies = runs(owners)
        numbers = owners.take(starts).astype(np.intp)
        offsets = positions.take(starts) - segment.first_positions.take(numbers)
        in_title = offsets < segment.columns["title_length"].take(numbers)
        counts[numbers] = np.minimum(frequencies, MAX_FREQUENCY) | in_title * IN_TITLE
