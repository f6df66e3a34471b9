"""A segment's tables, which map sorted keys to sorted values. No other module knows how they are laid out.

- `stem`: the documents that hold a stem, and how often;
- `word`: the positions at which an exact word stands;
- `label`: the documents that have a label.

Stems and labels are only ever looked up whole, so their keys are hashes. Words are kept in order, for prefixes.
The values of all keys lie end to end, in compressed blocks. A key's *span* says which of them are its own.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, ClassVar, TypeAlias

import numpy as np

from index.arrays import Array, run_heads, starts_of
from index.embedded.blocks import (
    AT_A_TIME,
    BLOCK,
    compress,
    decode_postings,
    decode_row,
    decompress,
    encode_postings,
    encode_row,
)
from index.embedded.storage import ArrayFile, ArrayWriter
from index.vocabulary import KEY, hash_of, stem_hash_of

Span: TypeAlias = tuple[int, int]

# While it is built or merged, a posting is one integer, so that one sort puts a table in order.
_KEY_SHIFT, _VALUE_SHIFT = 40, 8

_START_BITS = 16
_START = (1 << _START_BITS) - 1
HASH = ~_START
"""The part of a hash that makes a key. In the file, the rest holds the low bits of where the key's span starts."""
_LAST_HASH = np.iinfo(np.int64).max & HASH
_DENSE_ONE_IN, _LEAST_DENSE = 7, 300
_OVERFLOWS_ONE_IN = 20

_WORDS_A_BLOCK = 128
_WORD = np.dtype([("word", KEY), ("step", "<u4")])
_LAST_WORD = b"\xff" * KEY.itemsize


def pack(key_numbers: Array, values: Array) -> Array:
    """Postings with a count of zero."""
    postings = key_numbers.astype(np.int64) << _KEY_SHIFT
    postings |= values.astype(np.int64, copy=False) << _VALUE_SHIFT
    return postings


def bounds_of(table: str, keys: Iterable[bytes]) -> Array:
    """For each key, itself and the least key above it: what a table's methods take."""
    if table == "word":
        return np.array([bound for key in keys for bound in (key, key + b"\x01")], KEY)
    hashes = map(stem_hash_of if table == "stem" else hash_of, keys)
    return np.array([bound for key in hashes for bound in (key & HASH, (key | _START) + 1)], np.int64)


def prefix_bounds(prefixes: Iterable[bytes]) -> Array:
    """The bounds of all the words that begin with each prefix."""
    return np.array([bound for prefix in prefixes for bound in (prefix, prefix + b"\xff")], KEY)


class Table(ABC):
    _VALUE: ClassVar[np.dtype[Any]]

    def __init__(self, file: ArrayFile, name: str) -> None:
        self._blocks = file.blocks(f"{name}.postings")

    @abstractmethod
    def edges(self, bounds: Array) -> Array:
        """Where the span between each pair of bounds starts and ends."""

    @abstractmethod
    def entries(self) -> tuple[Array, Array]:
        """Every key in order; and where each one's span starts, and last, where they all end."""

    @abstractmethod
    def postings(self, keys: Array, starts: Array, numbers: Array, shift: int) -> Array:
        """The packed postings of a stretch of `entries`, with new `numbers` for the keys and `shift` added."""

    def totals(self, bounds: Array) -> Array:
        """How many postings come before each bound."""
        return self.edges(bounds)

    def spans(self, bounds: Array) -> list[Span]:
        edges = iter(self.edges(bounds).tolist())
        return list(zip(edges, edges, strict=True))


class DocumentTable(Table):
    """Stems or labels.

    A *dense* key, which many documents have, has a row with a small count for each. Its span holds only the counts
    that do not fit there.
    """

    _VALUE = np.dtype("<u2")

    def __init__(self, file: ArrayFile, name: str) -> None:
        super().__init__(file, name)
        self._keys, self._carries, self._dense_keys, self._dense_sizes = (
            file.arrays[f"{name}.{part}"] for part in ("keys", "carries", "dense_keys", "dense_sizes")
        )
        self._rows, self._documents = file.blocks(f"{name}.dense"), len(file.arrays["id"])

    @cached_property
    def _dense_rows(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self._dense_keys.tolist())}

    @cached_property
    def _carry_list(self) -> list[int]:
        return list(self._carries.tolist())

    def edges(self, bounds: Array) -> Array:
        return self._starts(self._keys.searchsorted(bounds))

    def entries(self) -> tuple[Array, Array]:
        return self._keys[:-1] & HASH, self._starts(np.arange(len(self._keys)))

    def totals(self, bounds: Array) -> Array:
        totals: Array = self.edges(bounds) + self._dense_sizes.take(self._dense_keys.searchsorted(bounds))
        return totals

    def postings(self, keys: Array, starts: Array, numbers: Array, shift: int) -> Array:
        start, end = int(starts[0]), int(starts[-1])
        own, sizes = slice(start % BLOCK, start % BLOCK + end - start), np.diff(starts)
        blocks = self._blocks.take(_blocks_of((start, end)))
        values, counts = (each.ravel()[own] for each in decode_postings(blocks, self._VALUE))
        pieces = [_repacked(numbers, sizes, values, shift) | counts]
        low, high = self._dense_keys.searchsorted([keys[0], keys[-1] + 1]) if len(keys) else (0, 0)
        for n, number in enumerate(numbers[keys.searchsorted(self._dense_keys[low:high])].tolist(), low):
            row = self._row(n)
            values = (row > 0).nonzero()[0]
            pieces.append(values + (number << _KEY_SHIFT - _VALUE_SHIFT) + shift << _VALUE_SHIFT | row.take(values))
        return np.concatenate(pieces)

    def _row(self, number: int) -> Array:
        return decode_row(self._rows.take([number])[0], self._documents)

    def _start(self, place: int) -> int:
        key: int = self._keys.item(place)
        return (key & _START) + (bisect_right(self._carry_list, place) << _START_BITS)

    def _starts(self, places: Array) -> Array:
        starts: Array = self._keys.take(places) & _START
        starts += self._carries.searchsorted(places, "right") << _START_BITS
        return starts

    @classmethod
    def fill(cls, targets: Iterable[tuple["DocumentTable", Array]], bounds: Array) -> None:
        """Writes each table's counts of some keys, which share no document, into an array over its documents.

        This runs for every term and segment, so it makes few numpy calls, and decodes all blocks at once.
        """
        keys = bounds[::2].tolist()
        blocks: list[memoryview] = []
        found = []
        for table, target in targets:
            for key in table._dense_rows.keys() & keys:
                target |= table._row(table._dense_rows[key])
            last_block = -1
            for start, end in table._joined_spans(bounds):
                is_shared = start // BLOCK == last_block
                at, last_block = (len(blocks) - is_shared) * BLOCK + start % BLOCK, (end - 1) // BLOCK
                found.append((target, slice(at, at + end - start)))
                blocks += table._blocks.take(range(start // BLOCK + is_shared, last_block + 1))
        values, counts = (each.ravel() for each in decode_postings(blocks, cls._VALUE))
        for target, own in found:
            target[values[own].astype(np.intp)] = counts[own]

    def _joined_spans(self, bounds: Array) -> list[Span]:
        """The spans that are not empty, with those of neighbouring keys joined."""
        edges: list[int] = []
        for place in self._keys.searchsorted(bounds).tolist():
            if edges and edges[-1] == place:
                edges.pop()
            else:
                edges.append(place)
        starts = map(self._start, edges)
        return [(start, end) for start, end in zip(starts, starts, strict=True) if start < end]

    @classmethod
    def write(cls, writer: ArrayWriter, name: str, keys: Array, batches: Iterable[Array], documents: int) -> None:
        """`batches` hold packed postings, in order throughout, and each key's in one. Keys without any are left out."""
        sizes, least = np.zeros(len(keys), np.int64), max(documents // _DENSE_ONE_IN, _LEAST_DENSE)
        rows: list[bytes] = []
        in_rows = np.zeros(len(keys), np.int64)

        def sparse() -> Iterator[Array]:
            for postings, edges in _counted(batches, sizes):
                kept = 0
                for n in (np.diff(edges) >= least).nonzero()[0].tolist():
                    own = postings[edges[n] : edges[n + 1]]
                    row, overflows = _as_row(own, documents)
                    rows.append(row)
                    in_rows[own[0] >> _KEY_SHIFT] = len(own) - len(overflows)
                    yield from (postings[kept : edges[n]], overflows)
                    kept = edges[n + 1]
                yield postings[kept:]

        writer.add_blocks(
            f"{name}.postings",
            (
                encode_postings((each >> _VALUE_SHIFT).astype(cls._VALUE), each.astype(np.uint8))
                for each in _in_blocks(sparse())
            ),
        )
        is_dense = sizes >= least
        starts = starts_of((sizes - in_rows)[sizes > 0])
        writer.add(f"{name}.keys", np.append(keys[sizes > 0], _LAST_HASH) | starts & _START)
        writer.add(f"{name}.carries", starts.searchsorted(np.arange(_START + 1, starts[-1] + 1, _START + 1)))
        writer.add(f"{name}.dense_keys", keys[is_dense])
        writer.add(f"{name}.dense_sizes", starts_of(in_rows[is_dense]))
        writer.add_blocks(f"{name}.dense", [rows])


class WordTable(Table):
    """The words are compressed in blocks too, each with the step to the start of its span from that of the last."""

    _VALUE = np.dtype("<u4")

    def __init__(self, file: ArrayFile, name: str) -> None:
        super().__init__(file, name)
        self._words, self._last_words = file.blocks(f"{name}.keys"), file.arrays[f"{name}.last_keys"]
        self._first_values = file.arrays[f"{name}.first_values"]

    def edges(self, bounds: Array) -> Array:
        words, starts = self._entries(sorted(set(self._last_words.searchsorted(bounds).tolist())))
        return starts.take(words.searchsorted(bounds))

    def entries(self) -> tuple[Array, Array]:
        return self.between(np.array([b"", _LAST_WORD], KEY))

    def between(self, bounds: Array) -> tuple[Array, Array]:
        """The `entries` between a pair of bounds."""
        first, last = self._last_words.searchsorted(bounds).tolist()
        words, starts = self._entries(range(first, last + 1))
        low, high = words.searchsorted(bounds)
        return words[low:high], starts[low : high + 1]

    def postings(self, keys: Array, starts: Array, numbers: Array, shift: int) -> Array:
        return _repacked(numbers, np.diff(starts), self.positions((int(starts[0]), int(starts[-1]))), shift)

    def positions(self, span: Span, near: Array | None = None) -> Array:
        """A span's positions. Given sorted positions to be `near`, one word's that are far from all may be left out."""
        numbers: Sequence[int] = _blocks_of(span)
        if near is not None and len(near) < 3 * len(numbers):
            found = self._first_values[numbers[0] + 1 : numbers[-1] + 1].searchsorted(near, "right") + numbers[0]
            numbers = found[run_heads(found)].tolist()
        return decode_postings(self._blocks.take(numbers), self._VALUE)[0].ravel()[_own(span, numbers, 0)]

    @classmethod
    def positions_within(cls, sought: Iterable[tuple["WordTable", Span, Array]]) -> list[Array]:
        """For each table and word's span, the positions in some sorted ranges, which are rows of a start and an end."""
        blocks: list[memoryview] = []
        places = []
        for table, span, limits in sought:
            numbers: Sequence[int] = _blocks_of(span)
            if len(numbers) > 1:
                after = partial(bisect_right, table._first_values.data, lo=numbers[0] + 1, hi=numbers[-1] + 1)
                numbers = sorted({n for start, end in limits.tolist() for n in range(after(start) - 1, after(end))})
            places.append((_own(span, numbers, len(blocks)), limits))
            blocks += table._blocks.take(numbers)
        values = decode_postings(blocks, cls._VALUE)[0].ravel()
        pieces = []
        for place, limits in places:
            positions = values[place]
            pieces += [positions[low:high] for low, high in positions.searchsorted(limits).tolist()]
        return pieces

    def _entries(self, numbers: Iterable[int]) -> tuple[Array, Array]:
        rows = np.frombuffer(decompress(self._words.take(numbers)), _WORD)
        return rows["word"].copy(), np.add.accumulate(rows["step"].reshape(-1, _WORDS_A_BLOCK), 1, np.int64).ravel()

    @classmethod
    def write(cls, writer: ArrayWriter, name: str, keys: Array, batches: Iterable[Array], documents: int) -> None:
        """As `DocumentTable.write`."""
        sizes, first_values = np.zeros(len(keys), np.int64), [np.zeros(0, cls._VALUE)]

        def encoded() -> Iterator[list[bytes]]:
            for rows in _in_blocks(postings for postings, _ in _counted(batches, sizes)):
                values = (rows >> _VALUE_SHIFT).astype(cls._VALUE)
                first_values.append(values[:, 0].copy())
                yield encode_postings(values, None)

        writer.add_blocks(f"{name}.postings", encoded())
        writer.add(f"{name}.first_values", np.concatenate(first_values))
        kept = keys.compress(sizes > 0)
        rows = np.empty((len(kept) // _WORDS_A_BLOCK + 1, _WORDS_A_BLOCK), _WORD)
        rows["word"] = np.append(kept, np.full(rows.size - len(kept), _LAST_WORD)).reshape(rows.shape)
        starts = np.pad(starts_of(sizes[sizes > 0]), (0, rows.size - len(kept) - 1), "edge")
        rows["step"] = np.diff(starts.reshape(rows.shape), prepend=0)
        writer.add_blocks(f"{name}.keys", [compress(rows, 4, 9)])
        writer.add(f"{name}.last_keys", rows["word"][:, -1])


def unpacked_values(postings: Array) -> Array:
    values: Array = postings >> _VALUE_SHIFT & 0xFFFFFFFF
    return values


def _as_row(postings: Array, documents: int) -> tuple[bytes, Array]:
    """A dense key's row, with the fewest bits that nearly all counts fit in, and the postings of those that do not."""
    counts = postings.astype(np.uint8)
    bits = next(n for n in (2, 4, 8) if np.count_nonzero(counts >= 1 << n) <= documents // _OVERFLOWS_ONE_IN)
    row, fits = np.zeros(documents, np.uint8), counts < 1 << bits
    row[unpacked_values(postings)] = counts * fits
    return encode_row(row, bits), postings.compress(~fits)


def _repacked(numbers: Array, sizes: Array, values: Array, shift: int) -> Array:
    postings = ((numbers << _KEY_SHIFT - _VALUE_SHIFT) + shift).repeat(sizes)
    postings += values
    postings <<= _VALUE_SHIFT
    return postings


def _blocks_of(span: Span) -> range:
    start, end = span
    return range(start // BLOCK, (end - 1) // BLOCK + 1 if start < end else 0)


def _own(span: Span, numbers: Sequence[int], before: int) -> slice:
    """Which values of some decoded blocks of a span belong to it, if so many other blocks come `before` them."""
    if not numbers:
        return slice(0, 0)
    first, last = before * BLOCK, (before + len(numbers) - 1) * BLOCK
    return slice(first + max(span[0] - numbers[0] * BLOCK, 0), last + min(span[1] - numbers[-1] * BLOCK, BLOCK))


def _counted(batches: Iterable[Array], sizes: Array) -> Iterator[tuple[Array, Array]]:
    """Each batch of postings, with where each key's start in it. Enters their number in `sizes`."""
    for postings in filter(len, batches):
        low, high = postings[0] >> _KEY_SHIFT, (postings[-1] >> _KEY_SHIFT) + 1
        edges = postings.searchsorted(np.arange(low, high + 1) << _KEY_SHIFT)
        sizes[low:high] = np.diff(edges)
        yield postings, edges


def _in_blocks(pieces: Iterable[Array]) -> Iterator[Array]:
    """The pieces end to end, as rows of BLOCK values, some rows at a time."""
    held: list[Array] = []
    size, most = 0, AT_A_TIME * BLOCK
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) >= most:
            joined, whole = np.concatenate(held), size - size % BLOCK
            for start, end in pairwise([*range(0, whole, most), whole]):
                yield joined[start:end].reshape(-1, BLOCK)
            held, size = [joined[whole:]], size - whole
    if size:
        yield np.pad(np.concatenate(held), (0, -size % BLOCK), "edge").reshape(-1, BLOCK)
