"""Merges small segments into larger ones, a block of postings at a time."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from index.arrays import Array, run_heads, starts_of
from index.embedded.part import Part
from index.embedded.segment import COLUMNS, MAX_DOCUMENTS, first_positions, pack, writing
from index.embedded.table import VALUE_TYPES
from index.vocabulary import number_keys

FAN_IN = 4
"""This many segments of one tier are merged into one of the next."""
_MAX_BYTES = 256 * 2**20
_LOWEST_TIER = 1 / 1000
_MOST_DELETED = 0.3
_BLOCK_POSTINGS = 500_000


def next_merge(parts: Sequence[Part]) -> list[Part]:
    """The parts to merge next, if any. Segments stop growing at a size that bounds a merge's time and memory."""
    tiers = defaultdict(list)
    for part in parts:
        if _live_share(part) < 1 - _MOST_DELETED:
            return [part]
        if _fullness(part) <= 0.5:
            tiers[int(math.log(max(_fullness(part) / _LOWEST_TIER, 1), FAN_IN))].append(part)
    for _, tier in sorted(tiers.items()):
        totals = np.cumsum([_fullness(part) for part in tier])
        if len(tier) >= FAN_IN or totals[-1] > 0.75:
            return tier[: np.count_nonzero(totals <= 1)]
    return []


def _live_share(part: Part) -> float:
    return int(np.count_nonzero(part.live)) / part.segment.size


def _fullness(part: Part) -> float:
    """How much of a full segment the part's live documents would fill."""
    return _live_share(part) * max(part.segment.size / MAX_DOCUMENTS, part.segment.file_size / _MAX_BYTES)


def merge(parts: Sequence[Part], path: Path) -> None:
    """Writes the live documents of `parts` as one segment."""
    for part in parts:
        part.verify()  # Or damage would pass into the new segment, under a good checksum.
    columns = {name: np.concatenate([part.segment.columns[name][part.live] for part in parts]) for name in COLUMNS}
    firsts = first_positions(columns["length"])
    bases = starts_of(np.array([np.count_nonzero(part.live) for part in parts])).tolist()
    sources = [_Source(part, base, firsts) for part, base in zip(parts, bases, strict=False)]
    with writing(path) as writer:
        writer.add_columns(columns)
        for name in VALUE_TYPES:
            keys, numbers = _merge_keys([part.segment.tables[name].all_keys() for part in parts])
            writer.add_table(name, keys, _blocks(name, sources, numbers, len(keys)))


class _Source:
    """One part, and where its documents and positions move to."""

    def __init__(self, part: Part, base: int, new_firsts: Array) -> None:
        self.segment = part.segment
        self._live = part.live
        self._is_whole = bool(part.live.all())
        numbers = np.maximum(np.cumsum(part.live) - 1, 0) + base
        self._document_shifts = numbers - np.arange(len(numbers))
        self._position_shifts = new_firsts[numbers] - part.segment.first_positions[:-1]

    def postings(self, name: str, numbers: Array, bounds: tuple[int, int]) -> Array:
        """The packed postings of those keys whose new `numbers` lie within `bounds`."""
        low, high = numbers.searchsorted(bounds)
        table = self.segment.tables[name]
        starts = table.starts[low : high + 1]
        span = slice(starts[0], starts[-1])
        values = table.values[span]
        shifts = self._position_shifts if name == "word" else self._document_shifts
        owners = 0 if self._is_whole else self.segment.owners_of(values) if name == "word" else values
        postings = pack(numbers[low:high].repeat(np.diff(starts)), values + shifts[owners])
        if len(table.counts):
            postings |= table.counts[span]
        return postings if self._is_whole else postings[self._live[owners]]


def _merge_keys(key_lists: list[Array]) -> tuple[Array, list[Array]]:
    """All the keys in order, and for each list, the new numbers of its own."""
    keys, numbers = number_keys(np.concatenate(key_lists), presorted=True)
    return keys, np.split(numbers, np.cumsum(list(map(len, key_lists)))[:-1])


def _blocks(name: str, sources: list[_Source], numbers: list[Array], key_count: int) -> Iterator[Array]:
    sizes = np.zeros(key_count, np.int64)
    for source, own in zip(sources, numbers, strict=True):
        sizes[own] += np.diff(source.segment.tables[name].starts)
    cuts = run_heads(starts_of(sizes)[:-1] // _BLOCK_POSTINGS).nonzero()[0].tolist()
    for bounds in pairwise([*cuts, key_count]):
        pieces = [source.postings(name, own, bounds) for source, own in zip(sources, numbers, strict=True)]
        postings = np.concatenate(pieces)
        postings.sort()
        yield postings
