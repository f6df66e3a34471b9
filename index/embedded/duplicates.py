"""Marking, as documents arrive, those that share a fingerprint, so that a search need only look at those few."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index.arrays import Array, ranges, runs
from index.embedded.part import Part
from index.embedded.segment import MAX_DOCUMENTS, NUMBER_BITS


def mark_duplicates(parts: Sequence[Part], new: Part) -> list[Part]:
    """The parts, `new` among them, with each live document marked that shares a fingerprint with a new one."""
    prints = np.unique(new.segment.sorted_fingerprints >> NUMBER_BITS)
    found = [_holders(part, prints) for part in parts]
    held = np.sort(np.concatenate(found) >> NUMBER_BITS)
    starts, sizes = runs(held)
    shared = held[starts[sizes > 1]]
    return [
        _marked(part, entries, shared) if len(entries) else part for part, entries in zip(parts, found, strict=True)
    ]


def _holders(part: Part, prints: Array) -> Array:
    lookup, least = part.segment.sorted_fingerprints, prints << NUMBER_BITS
    starts, ends = lookup.searchsorted(least), lookup.searchsorted(least | (MAX_DOCUMENTS - 1), "right")
    entries = lookup[ranges(starts, ends - starts)]
    live: Array = entries[part.live[entries % MAX_DOCUMENTS]]
    return live


def _marked(part: Part, entries: Array, shared: Array) -> Part:
    duplicated = part.duplicated.copy()
    duplicated[entries[np.isin(entries >> NUMBER_BITS, shared)] % MAX_DOCUMENTS] = True
    return replace(part, duplicated=duplicated)
