"""Merges small segments into larger ones, a block of postings at a time."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from index.arrays import Array, run_heads, starts_of
from index.embedded.part import Part
from index.embedded.segment import COLUMNS, MAX_DOCUMENTS, first_positions, write_documents
from index.embedded.storage import writing
from index.embedded.table import DocumentTable, WordTable, pack, unpacked_values
from index.vocabulary import number_keys

FAN_IN = 4
"""This many segments of one tier are merged into one of the next."""
_MAX_BYTES = 256 * 2**20
_LOWEST_TIER = 1 / 1000
_MOST_DELETED = 0.3
_BLOCK_POSTINGS = 200_000


def next_merge(parts: Sequence[Part]) -> list[Part]:
    """The parts to merge next, if any. Segments stop growing at a size that bounds a merge's time and memory."""
    tiers = defaultdict(list)
    for part in parts:
        if _live_share(part) < 1 - _MOST_DELETED:
            return [part]
        if _fullness(part) <= 0.5:
            tiers[_tier(_fullness(part))].append(part)
    chosen: list[Part] = []
    for number, tier in sorted(tiers.items()):
        # A merge whose result would at once be merged again takes in those others straight away.
        merged = [sum(map(_fullness, chosen))] if chosen else []
        if merged and (merged[0] > 0.5 or _tier(merged[0]) != number):
            break
        totals = np.cumsum([*merged, *map(_fullness, tier)])
        # A segment over half full is never merged again, so it had better be fuller: each one slows every search.
        if totals[-1] > 0.75 or (len(totals) >= FAN_IN and totals[-1] <= 0.5):
            chosen += tier[: np.count_nonzero(totals <= 1) - len(merged)]
    return chosen


def _tier(fullness: float) -> int:
    return int(math.log(max(fullness / _LOWEST_TIER, 1), FAN_IN))


def _live_share(part: Part) -> float:
    return int(np.count_nonzero(part.live)) / part.segment.size


def _fullness(part: Part) -> float:
    """How much of a full segment the part's live documents would fill."""
    return _live_share(part) * max(part.segment.size / MAX_DOCUMENTS, part.segment.file.size / _MAX_BYTES)


def merge(parts: Sequence[Part], path: Path) -> None:
    """Writes the live documents of `parts` as one segment."""
    for part in parts:
        part.verify()  # Or damage would pass into the new segment, under a good checksum.
    columns = {name: np.concatenate([part.segment.columns[name][part.live] for part in parts]) for name in COLUMNS}
    leads = [lead for part in parts for lead in part.segment.leads.take(part.live.nonzero()[0].tolist())]
    bases = starts_of(np.array([np.count_nonzero(part.live) for part in parts]))
    with writing(path) as writer:
        write_documents(writer, columns, leads)
        for name, kind in (("stem", DocumentTable), ("word", WordTable), ("label", DocumentTable)):
            shifts = first_positions(columns["length"])[bases] if kind is WordTable else bases
            sources = [_Source(part, name, shift) for part, shift in zip(parts, shifts.tolist(), strict=False)]
            keys, numbers = _merge_keys([source.keys for source in sources])
            kind.write(writer, name, keys, _blocks(sources, numbers, len(keys)), len(leads))


class _Source:
    """One table of a part, whose values, documents or positions, move to `shift` and on."""

    def __init__(self, part: Part, name: str, shift: int) -> None:
        self._table, self._shift = part.segment.tables[name], shift
        self.keys, self.starts = self._table.entries()
        self._live: Array | None = None
        if not part.live.all():
            widths = np.diff(part.segment.first_positions) if name == "word" else np.ones(len(part.live), np.int64)
            self._owners = np.arange(len(widths), dtype=np.uint16).repeat(widths)
            self._live, self._moves = (
                part.live,
                pack(np.zeros_like(widths), shift - np.cumsum(widths * ~part.live, dtype=np.int64)),
            )

    def postings(self, numbers: Array, bounds: tuple[int, int]) -> Array:
        """The packed postings of those keys whose new `numbers` lie within `bounds`."""
        low, high = numbers.searchsorted(bounds)
        stretch = self.keys[low:high], self.starts[low : high + 1], numbers[low:high]
        if self._live is None:
            return self._table.postings(*stretch, self._shift)
        postings = self._table.postings(*stretch, 0)
        owners = self._owners.take(unpacked_values(postings))
        postings += self._moves.take(owners)
        return postings.compress(self._live.take(owners))


def _merge_keys(key_lists: list[Array]) -> tuple[Array, list[Array]]:
    """All the keys in order, and for each list, the new numbers of its own."""
    keys, numbers = number_keys(np.concatenate(key_lists), presorted=True)
    return keys, np.split(numbers, np.cumsum(list(map(len, key_lists)))[:-1])


def _blocks(sources: list[_Source], numbers: list[Array], key_count: int) -> Iterator[Array]:
    sizes = np.zeros(key_count, np.int64)
    for source, own in zip(sources, numbers, strict=True):
        sizes[own] += np.diff(source.starts)
    cuts = run_heads(starts_of(sizes)[:-1] // _BLOCK_POSTINGS).nonzero()[0].tolist()
    for bounds in pairwise([*cuts, key_count]):
        postings = np.concatenate([source.postings(own, bounds) for source, own in zip(sources, numbers, strict=True)])
        postings.sort()
        yield postings
