"""How a segment's arrays are compressed: in small blocks, each of which can be read without the others."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import zstandard

from index.arrays import Array
from index.ranking import LEAD

BLOCK = 1024
"""How many postings are compressed together."""
AT_A_TIME = 64
"""So many blocks fit in the processor's cache."""
Bytes: TypeAlias = bytes | memoryview

# A call for each block would give up the interpreter's lock each time, and wait for it behind any busy thread.
_IN_ONE_CALL = {"multi_compress_to_buffer", "multi_decompress_to_buffer"} <= zstandard.backend_features
_SHIFTS = {bits: np.arange(0, 8, bits, dtype=np.uint8)[:, None] for bits in (2, 4)}
_PLACES = np.arange(LEAD, dtype=np.uint16)
_LEAD_BITS = LEAD + 256
_LEAD_ORDER = np.argsort([*range(LEAD), *range(7, _LEAD_BITS, 8)], kind="stable")
"""Mingles a lead's bytes and bits, so that its padding, which sorts first, is one run of zeros."""
_LEAD_PLACES = _LEAD_ORDER.argsort()


class _Zstandard(threading.local):
    def __init__(self) -> None:
        self.decompressor = zstandard.ZstdDecompressor()


_zstandard = _Zstandard()


@dataclass(frozen=True, slots=True)
class Blocks:
    """Byte strings, end to end."""

    data: memoryview
    offsets: memoryview

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, numbers: Iterable[int]) -> list[memoryview]:
        data, offsets = self.data, self.offsets
        return [data[offsets[n] : offsets[n + 1]] for n in numbers]


def compress(rows: Array, shortest_repeat: int, hash_log: int) -> list[Bytes]:
    """A Zstandard frame for each row."""
    settings = zstandard.ZstdCompressionParameters(
        strategy=zstandard.STRATEGY_FAST, min_match=shortest_repeat, hash_log=hash_log, write_content_size=1
    )
    compressor: Any = zstandard.ZstdCompressor(compression_params=settings)
    pieces = [row.data for row in rows.reshape(len(rows), -1).view(np.uint8)]
    return list(compressor.multi_compress_to_buffer(pieces) if _IN_ONE_CALL else map(compressor.compress, pieces))


def decompress(frames: Sequence[Bytes]) -> bytes:
    """The frames' contents, end to end."""
    decompressor: Any = _zstandard.decompressor
    try:
        if _IN_ONE_CALL and len(frames) > 8:
            return b"".join(decompressor.multi_decompress_to_buffer(frames))
        return b"".join(map(decompressor.decompress, frames))
    except (zstandard.ZstdError, MemoryError) as error:  # A damaged frame can claim any size.
        raise ValueError(str(error)) from error


def encode_postings(values: Array, counts: Array | None) -> list[bytes]:
    """A block for each row of BLOCK values, with their counts if they have any.

    Each value becomes its gap from the one before, which wraps round where a new key begins. The gaps' first bytes
    stand together, then their second bytes, and so on. The first are nearly random, so they are left uncompressed.
    """
    gaps = np.empty_like(values)
    gaps[:, 0] = values[:, 0]
    np.subtract(values[:, 1:], values[:, :-1], out=gaps[:, 1:])
    upper = np.empty((len(values), values.itemsize - (counts is None), BLOCK), np.uint8)
    for n in range(1, values.itemsize):
        upper[:, n - 1] = gaps >> 8 * n
    if counts is not None:
        upper[:, -1] = counts
    return list(map(b"".join, zip(gaps.astype(np.uint8), compress(upper, 7, 6), strict=True)))


def decode_postings(blocks: Sequence[memoryview], dtype: np.dtype[Any]) -> tuple[Array, Array]:
    """The values of some blocks and any counts, a row for each block. The blocks may be from several segments."""
    values, counts = np.empty((len(blocks), BLOCK), dtype), np.empty((len(blocks), BLOCK), np.uint8)
    for start in range(0, len(blocks), AT_A_TIME):
        some, gaps = blocks[start : start + AT_A_TIME], values[start : start + AT_A_TIME]
        upper = np.frombuffer(decompress([block[BLOCK:] for block in some]), np.uint8).reshape(len(some), -1, BLOCK)
        gaps[:] = upper[:, dtype.itemsize - 2]
        for n in reversed(range(dtype.itemsize - 2)):
            gaps <<= 8
            gaps |= upper[:, n]
        gaps <<= 8
        gaps |= np.frombuffer(b"".join([block[:BLOCK] for block in some]), np.uint8).reshape(-1, BLOCK)
        np.add.accumulate(gaps, axis=1, dtype=dtype, out=gaps)
        if upper.shape[1] == dtype.itemsize:
            counts[start : start + AT_A_TIME] = upper[:, -1]
    return values, counts


def encode_row(counts: Array, bits: int) -> bytes:
    """Counts of 2, 4 or 8 bits each. The first stretch of them has the bytes' lowest bits, and so on."""
    stretches = np.zeros((8 // bits, -(-len(counts) * bits // 8)), np.uint8)
    stretches.ravel()[: len(counts)] = counts
    stretches <<= np.arange(0, 8, bits, dtype=np.uint8)[:, None]
    return bytes(np.bitwise_or.reduce(stretches).data)


def decode_row(row: memoryview, size: int) -> Array:
    packed = np.frombuffer(row, np.uint8)
    if len(row) == size:
        return packed
    bits = 4 if 2 * len(row) >= size else 2
    counts: Array = packed >> _SHIFTS[bits]
    counts &= (1 << bits) - 1
    return counts.ravel()[:size]


def encode_leads(leads: Array) -> list[bytes]:
    """Sorted rows in the Elias-Fano code: each low byte as it is, and the high bytes as steps in a row of bits."""
    steps = np.ones((len(leads), _LEAD_BITS), bool)
    np.put_along_axis(steps, (leads >> 8) + _PLACES, False, axis=1)
    rows = np.hstack((leads.astype(np.uint8), np.packbits(steps, axis=1))).take(_LEAD_ORDER, axis=1)
    return [row.tobytes().lstrip(b"\0") for row in rows]


def decode_leads(encoded: Sequence[Bytes]) -> Array:
    size = len(_LEAD_ORDER)
    rows = np.frombuffer(b"".join([bytes(row).rjust(size, b"\0") for row in encoded]), np.uint8).reshape(-1, size)
    rows = rows.take(_LEAD_PLACES, axis=1)
    steps = np.unpackbits(~rows[:, LEAD:]).view(bool).nonzero()[0].astype(np.uint16).reshape(len(rows), LEAD)
    steps -= _PLACES
    leads: Array = steps << 8 | rows[:, :LEAD]  # The shift also drops where each row begins.
    return leads
