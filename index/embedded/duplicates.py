"""Marks the documents that share a fingerprint as they arrive, so that a search need only compare those few."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index.arrays import Array, ranges, runs
from index.embedded.part import Part
from index.embedded.segment import MAX_DOCUMENTS, NUMBER_BITS


def mark_duplicates(parts: Sequence[Part], new: Part) -> list[Part]:
    """The parts, `new` among them, with each live document marked that shares a fingerprint with a new one."""
    fingerprints = np.unique(new.segment.sorted_fingerprints >> NUMBER_BITS)
    found = [_live_rows(part, fingerprints) for part in parts]
    held = np.sort(np.concatenate(found) >> NUMBER_BITS)
    starts, sizes = runs(held)
    shared = held[starts[sizes > 1]]
    return [_marked(part, rows, shared) if len(rows) else part for part, rows in zip(parts, found, strict=True)]


def _live_rows(part: Part, fingerprints: Array) -> Array:
    """The rows of the part's `sorted_fingerprints` that hold these fingerprints, less those of deleted documents."""
    lookup, least = part.segment.sorted_fingerprints, fingerprints << NUMBER_BITS
    starts, ends = lookup.searchsorted(least), lookup.searchsorted(least | (MAX_DOCUMENTS - 1), "right")
    rows = lookup[ranges(starts, ends - starts)]
    live: Array = rows[part.live[rows % MAX_DOCUMENTS]]
    return live


def _marked(part: Part, rows: Array, shared: Array) -> Part:
    duplicated = part.duplicated.copy()
    duplicated[rows[np.isin(rows >> NUMBER_BITS, shared)] % MAX_DOCUMENTS] = True
    return replace(part, duplicated=duplicated)
