"""A segment: one file of arrays that holds some documents, and never changes once written.

It has a column for each property of a document, and three tables (see `table`).

Positions run through the whole segment. Each document starts at a multiple of BLOCK, so that the
`owners` array, with one entry a block, turns a position into a document.
"""

import json
import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from xxhash import xxh3_64_intdigest

from index.arrays import Array, starts_of
from index.embedded.table import VALUE_TYPES, Table, split_keys

NUMBER_BITS = 16
MAX_DOCUMENTS = 1 << NUMBER_BITS
BLOCK_BITS = 4
BLOCK = 1 << BLOCK_BITS
IN_TITLE = 0x80
"""The top bit of a count says that the term is in the title; the rest is its frequency."""
MAX_FREQUENCY = IN_TITLE - 1

COLUMNS = (
    *("id", "blog", "published", "seen", "date", "language", "own_site", "is_page"),
    *("length", "title_length", "title_hash", "fingerprints", "lead"),
)

# While it is built or merged, a posting is one integer, so that one sort puts a table in order.
KEY_SHIFT, VALUE_SHIFT = 40, 8
_ALIGNMENT = 64


def pack(key_numbers: Array, values: Array) -> Array:
    """Postings with a count of zero."""
    postings = key_numbers.astype(np.int64) << KEY_SHIFT
    postings |= values.astype(np.int64, copy=False) << VALUE_SHIFT
    return postings


def first_positions(lengths: Array) -> Array:
    """Where each document's positions start. One is left empty after the title, and at least one after the text."""
    return starts_of((lengths.astype(np.int64) + 1 + BLOCK) // BLOCK * BLOCK)


class Segment:
    """A segment file, mapped into memory. Only the pages that a search touches are ever read."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self.modified = os.fstat(file.fileno()).st_mtime_ns
        self._data = data
        self.file_size = len(data)
        layout = json.loads(data[int.from_bytes(data[-8:], "little") : -8])
        arrays: dict[str, Array] = {
            name: np.ndarray(shape, dtype, data, offset) for name, (dtype, shape, offset) in layout.items()
        }
        self.columns = {name: arrays[name] for name in COLUMNS}
        self.tables = {
            name: Table(*(arrays[f"{name}.{part}"] for part in Table.__match_args__)) for name in VALUE_TYPES
        }
        self.owners, self.first_positions = arrays["owners"], arrays["first_positions"]
        self.sorted_fingerprints = arrays["sorted_fingerprints"]
        """Every fingerprint, sorted, with its document's number in place of its lowest bits."""
        self.languages = frozenset(code.decode() for code in arrays["languages"].tolist())
        self.size = len(self.columns["id"])

    def checksum(self) -> int:
        return xxh3_64_intdigest(self._data)

    def owners_of(self, positions: Array) -> Array:
        return self.owners.take(positions >> BLOCK_BITS)


class SegmentWriter:
    """Writes arrays end to end, and last a JSON note of where each one is."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._layout: dict[str, tuple[str, tuple[int, ...], int]] = {}

    def add_columns(self, columns: dict[str, Array]) -> None:
        for name in COLUMNS:
            self._add(name, columns[name])
        firsts = first_positions(columns["length"])
        self._add("first_positions", firsts.astype("<u4"))
        self._add("owners", np.arange(len(firsts) - 1).astype("<u2").repeat(np.diff(firsts) // BLOCK))
        hashes = columns["fingerprints"]
        numbered = hashes >> NUMBER_BITS << NUMBER_BITS | np.arange(len(hashes), dtype=np.uint64)[:, None]
        self._add("sorted_fingerprints", np.sort(numbered[hashes != 0]))
        self._add("languages", np.array(sorted(set(columns["language"].tolist())), "S"))

    def add_table(self, name: str, keys: Array, blocks: Iterable[Array]) -> None:
        """`blocks` hold packed postings, in order throughout. Keys without any are left out."""
        offset = self._align()
        sizes = np.zeros(len(keys), np.int64)
        counts = [np.zeros(0, np.uint8)]
        for postings in filter(len, blocks):
            low, high = postings[0] >> KEY_SHIFT, (postings[-1] >> KEY_SHIFT) + 1
            sizes[low:high] += np.diff(postings.searchsorted(np.arange(low, high + 1) << KEY_SHIFT))
            self._file.write((postings >> VALUE_SHIFT).astype(VALUE_TYPES[name]).data)
            if name == "stem":
                counts.append(postings.astype(np.uint8))
        self._layout[f"{name}.values"] = (VALUE_TYPES[name].str, (int(sizes.sum()),), offset)
        self._add(f"{name}.counts", np.concatenate(counts))
        for part, array in zip(("keys", "long_keys"), split_keys(keys.compress(sizes > 0)), strict=True):
            self._add(f"{name}.{part}", array)
        self._add(f"{name}.starts", starts_of(sizes[sizes > 0]).astype("<u4"))

    def finish(self) -> None:
        offset = self._align()
        self._file.write(json.dumps(self._layout).encode() + offset.to_bytes(8, "little"))
        self._file.flush()
        os.fsync(self._file.fileno())

    def _add(self, name: str, array: Array) -> None:
        self._layout[name] = (array.dtype.str, array.shape, self._align())
        self._file.write(np.ascontiguousarray(array).data)

    def _align(self) -> int:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        return self._file.tell()


@contextmanager
def writing(path: Path) -> Iterator[SegmentWriter]:
    with path.open("xb") as file:
        writer = SegmentWriter(file)
        yield writer
        writer.finish()
