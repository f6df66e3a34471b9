"""Small array operations that numpy lacks."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def starts_of(sizes: Array) -> Array:
    """Where each of some slices starts when they are laid end to end, and last, where they all end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(starts: Array, sizes: Array) -> Array:
    """The numbers of several ranges, end to end: [10, 20] and [2, 1] give [10, 11, 20]."""
    offsets = starts_of(sizes)
    numbers: Array = (starts - offsets[:-1]).repeat(sizes) + np.arange(offsets[-1])
    return numbers


def run_heads(values: Array) -> Array:
    """Which values differ from the one before."""
    heads = np.ones(len(values), bool)
    heads[1:] = values[1:] != values[:-1]
    return heads


def runs(values: Array) -> tuple[Array, Array]:
    """Where each run of equal values starts, and its size."""
    bounds = np.append(run_heads(values).nonzero()[0], len(values))
    return bounds[:-1], bounds[1:] - bounds[:-1]


def common(few: Array, many: Array) -> Array:
    """The values that two sorted arrays share. Neither may repeat a value."""
    if len(few) * 12 < len(many):
        found: Array = few[many.take(many.searchsorted(few), mode="clip") == few]
        return found
    both = np.concatenate((few, many))
    both.sort()
    return both[1:].compress(both[1:] == both[:-1])


def look_up(mapping: Mapping[int, float], keys: Array, default: float) -> Array:
    """`mapping.get` for an array of keys."""
    if len(keys) and keys.min() >= 0 and keys.max() < 4 * len(keys):
        distinct, numbers = np.arange(keys.max() + 1), keys  # Small keys can index a table, with no sort.
    else:
        distinct, numbers = np.unique(keys, return_inverse=True)
    known, values = np.fromiter(mapping, np.int64), np.fromiter(mapping.values(), np.float32)
    present = np.isin(known, distinct)
    table = np.full(len(distinct), default, np.float32)
    table[distinct.searchsorted(known[present])] = values[present]
    return table.take(numbers)


def best(values: Array, count: int, docs: Array, ids: Array) -> Array:
    """Indexes of the `count` greatest values, greatest first. Of equals, the greater `ids[docs]` comes first."""
    if count <= 0 or not len(values):
        return np.zeros(0, np.intp)
    if len(values) <= max(count, 200):
        chosen = np.arange(len(values))
    else:
        # The count-th best of a sample is a floor that discards nearly everything in one pass.
        sample = values[:: max(1, int((len(values) / count) ** 0.5))]
        chosen = (values >= np.partition(sample, -count)[-count]).nonzero()[0]
        kept = values[chosen]
        floor = np.partition(kept, -count)[-count]
        above, level = chosen[kept > floor], chosen[kept == floor]
        if len(level) > count:
            level = level[np.argpartition(ids[docs[level]], -count)[-count:]]
        chosen = np.concatenate((above, level))
    order: Array = chosen[np.lexsort((ids[docs[chosen]], values[chosen]))[::-1][:count]]
    return order
