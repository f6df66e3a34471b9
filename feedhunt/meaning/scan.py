"""The embedded search for near vectors: a scan of every vector's signs, which are held in memory."""

import threading
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from feedhunt.meaning import codes
from feedhunt.meaning.codes import Vectors
from feedhunt.store import vector_blocks, vectors
from feedhunt.store.database import Store
from feedhunt.store.vectors import StoredModel

BLOCK = 4096  # vectors
MAX_STALE_SHARE = 0.25
COLUMNS_A_PASS = 16_384  # so that a pass stays in the processor's cache
# The first pass compares only a query's larger components: the small ones' signs add more noise than evidence.
IGNORED_SHARE = 0.4
SHORTLIST = 8  # times as many as the second pass keeps
_EXCLUDED = 1024  # further than any two vectors are
_BYTE_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0).astype(np.float32)

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class _Signs:
    """One column a vector. The rows are its post's id, its blog's id, and then its signs, 64 to a row."""

    table: NDArray[np.int64]

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[Any]], model: StoredModel) -> Self:
        own = [row for row in rows if row[1] == model.id]
        ids = np.array([row[2:4] for row in own], "<i8").reshape(-1, 2)
        return cls(np.vstack([ids.T, codes.signs([row[4] for row in own], model.dimensions).view("<i8").T]).copy())

    def nearest(self, query: Vectors, most: int, hidden: Ids, among: Ids | None) -> tuple[Ids, Vectors]:
        """Post ids, with scores that rank them roughly."""
        posts, blogs, signs = self.table[0], self.table[1], self.table[2:].view("<u8")
        distances = _distances(signs, query)
        if among is not None:
            distances[~np.isin(posts, among)] = _EXCLUDED
        columns = _smallest(distances, most * SHORTLIST)
        if (is_hidden := np.isin(blogs[columns], hidden)).sum() > len(columns) / 4:
            distances[np.isin(blogs, hidden)] = _EXCLUDED
            columns = _smallest(distances, most * SHORTLIST)
        else:
            columns = columns[~is_hidden]
        # The second pass weighs each sign by the query's component, from a table of sums for each byte.
        sums = query.reshape(-1, 8) @ _BYTE_BITS
        shortlist = np.take(signs, columns, axis=1).view(np.uint8).reshape(len(signs), len(columns), 8)
        scores = np.zeros(len(columns), np.float32)
        for byte, table in enumerate(sums):
            scores += table.take(shortlist[byte // 8, :, byte % 8])
        return posts[columns], scores


def _distances(signs: NDArray[np.uint64], query: Vectors) -> NDArray[np.uint16]:
    sizes = np.abs(query)
    wanted = np.packbits(query >= 0).view("<u8")[:, None]
    compared = np.packbits(sizes >= np.sort(sizes)[int(len(sizes) * IGNORED_SHARE)]).view("<u8")[:, None]
    distances = np.empty(signs.shape[1], np.uint16)
    for start in range(0, len(distances), COLUMNS_A_PASS):
        part = slice(start, start + COLUMNS_A_PASS)
        differing = signs[:, part] ^ wanted
        differing &= compared
        np.add.reduce(np.bitwise_count(differing), axis=0, dtype=np.uint16, out=distances[part])
    return distances


def _smallest(distances: NDArray[np.uint16], count: int) -> NDArray[np.intp]:
    """The places of the `count` smallest and of their ties, without the excluded."""
    # With so many ties, this is several times as fast as np.partition.
    limit = bisect_left(range(_EXCLUDED - 1), count, key=lambda limit: int(np.count_nonzero(distances <= limit)))
    return np.flatnonzero(distances <= limit)


class Scanner:
    """Scans a copy of one model's signs, which it keeps up with the store. Safe to share between threads."""

    def __init__(self, model: StoredModel) -> None:
        self._model, self._loading = model, threading.Lock()
        self._last_id, self._blocks = 0, dict[int, int]()
        self._packed = self._recent = _Signs.of_rows([], model)

    def candidates(
        self, connection: Connection, query: Vectors, most: int, hidden: Collection[int], among: Ids | None
    ) -> list[int]:
        """Up to `most` posts that are likely to be the nearest. Some may have been deleted."""
        blogs = np.fromiter(hidden, np.int64, len(hidden))
        found = [signs.nearest(query, most, blogs, among) for signs in self._current(connection)]
        posts, scores = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
        return list(posts[np.argpartition(-scores, most)[:most] if most < len(posts) else slice(None)].tolist())

    def _current(self, connection: Connection) -> tuple[_Signs, _Signs]:
        with self._loading:
            if (last_id := vector_blocks.last_vector_id(connection)) != self._last_id:
                # Read first, so that a block that is packed meanwhile is seen twice rather than not at all.
                packed_id = vector_blocks.last_packed_id(connection)
                if (blocks := vector_blocks.sizes(connection, self._model.id)) != self._blocks:
                    self._packed, self._blocks = self._load(connection, blocks), blocks
                parts = [_Signs.of_rows([], self._model).table]
                while rows := vector_blocks.vectors_after(connection, packed_id, BLOCK):
                    parts.append(_Signs.of_rows(rows, self._model).table)
                    packed_id = rows[-1][0]
                self._recent, self._last_id = _Signs(np.hstack(parts)), last_id
            return self._packed, self._recent

    def _load(self, connection: Connection, blocks: dict[int, int]) -> _Signs:
        table, end = np.empty((len(self._packed.table), sum(blocks.values())), "<i8"), 0
        for block_id, size in blocks.items():
            if block := vector_blocks.read(connection, block_id):
                table[:, end : end + size] = np.frombuffer(block, "<i8").reshape(-1, size)
                end += size
        return _Signs(table[:, :end])


def pack(store: Store) -> None:
    """Put the signs of new vectors into blocks, as far as they fill any."""
    while True:
        with vectors.writing(store) as connection:
            packed_id = vector_blocks.last_packed_id(connection)
            if vector_blocks.last_vector_id(connection) - packed_id < BLOCK:
                return
            if not (rows := vector_blocks.vectors_after(connection, packed_id, BLOCK)):
                return
            for model in vectors.models(connection):
                if size := (table := _Signs.of_rows(rows, model).table).shape[1]:
                    vector_blocks.add(connection, model.id, rows[-1][0], size, table.tobytes())


def clear_if_stale(store: Store) -> None:
    """Delete the blocks, to be packed again, if many of their vectors have been deleted or replaced."""
    with vectors.writing(store) as connection:
        packed, stored = vector_blocks.count_packed_and_stored(connection)
        if packed - stored > MAX_STALE_SHARE * packed:
            vector_blocks.clear(connection)
