"""A segment's tables, which map sorted keys to sorted values. No other module knows how they are laid out.

- `stem`: the documents that hold a stem, and how often;
- `word`: the positions at which an exact word stands;
- `label`: the documents that have a label.

Stems and labels are only ever looked up whole, so their keys are hashes. Words are kept in order, for prefixes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from index.arrays import Array
from index.vocabulary import KEY, hash_of

VALUE_TYPES: dict[str, np.dtype[Any]] = {"stem": np.dtype("<u2"), "word": np.dtype("<u4"), "label": np.dtype("<u2")}
_SHORT_KEY = np.dtype("S12")


def bounds_of(table: str, keys: Iterable[bytes]) -> Array:
    """For each key, itself and the least key above it: what a table's methods take."""
    if table == "word":
        return np.array([bound for key in keys for bound in (key, key + b"\x01")], KEY)
    return np.array([bound for key in map(hash_of, keys) for bound in (key, key + 1)], np.int64)


def prefix_bounds(prefixes: Iterable[bytes]) -> Array:
    """The bounds of all the words that begin with each prefix."""
    return np.array([bound for prefix in prefixes for bound in (prefix, prefix + b"\xff")], KEY)


def split_keys(keys: Array) -> tuple[Array, Array]:
    """Sorted keys as a table's `keys` and `long_keys`. Most words fit in a far narrower array than the longest."""
    if keys.dtype != KEY:
        return keys, keys[:0]
    is_long = keys.view(np.uint8)[_SHORT_KEY.itemsize - 1 :: KEY.itemsize] != 0
    return keys.astype(_SHORT_KEY).compress(~is_long), keys.compress(is_long)


@dataclass(frozen=True, slots=True)
class Table:
    keys: Array
    long_keys: Array
    """Empty, except in the word table."""
    starts: Array
    """Where each key's values start, in the order of all keys, short or long."""
    values: Array
    counts: Array
    """For each value of the stem table, the stem's frequency. Empty in other tables."""

    def edges(self, bounds: Array) -> Array:
        """Where in `values` the postings between each pair of bounds start and end."""
        if bounds.dtype != KEY:
            return self.starts.take(self.keys.searchsorted(bounds))
        return self.starts.take(self.keys.searchsorted(bounds.astype(_SHORT_KEY)) + self.long_keys.searchsorted(bounds))

    def spans(self, bounds: Array) -> list[slice]:
        edges = self.edges(bounds).tolist()
        return list(map(slice, edges[::2], edges[1::2]))

    def all_keys(self) -> Array:
        return self.keys if self.keys.dtype != _SHORT_KEY else _interleaved(self.keys, self.long_keys)

    def words_between(self, bounds: Array) -> tuple[Array, Array]:
        """The words between a pair of bounds, in order, and how often each occurs."""
        low, high = self.keys.searchsorted(bounds.astype(_SHORT_KEY))
        long_low, long_high = self.long_keys.searchsorted(bounds)
        words = _interleaved(self.keys[low:high], self.long_keys[long_low:long_high])
        return words, np.diff(self.starts[low + long_low : high + long_high + 1])


def _interleaved(short: Array, long: Array) -> Array:
    return np.insert(short.astype(KEY), short.searchsorted(long.astype(_SHORT_KEY)), long)
