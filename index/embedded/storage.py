"""A file of named arrays: they lie end to end, followed by a JSON note of where each one is."""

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
from index.embedded.blocks import Blocks, Bytes

_ALIGNMENT = 8


class ArrayFile:
    """Mapped into memory, so that only the pages that a search touches are ever read."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._data = data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self.modified = os.fstat(file.fileno()).st_mtime_ns
        self.size = len(data)
        layout = json.loads(data[int.from_bytes(data[-8:], "little") : -8])
        self.arrays: dict[str, Array] = {
            name: np.ndarray(shape, dtype, data, offset) for name, (dtype, shape, offset) in layout.items()
        }

    def blocks(self, name: str) -> Blocks:
        return Blocks(self.arrays[name].data, self.arrays[f"{name}.offsets"].astype(np.uint32, copy=False).data)

    def checksum(self) -> int:
        return xxh3_64_intdigest(self._data)


class ArrayWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._layout: dict[str, tuple[str, tuple[int, ...], int]] = {}

    def add(self, name: str, array: Array) -> None:
        self._layout[name] = (array.dtype.str, array.shape, self._align())
        self._file.write(array.tobytes())

    def add_blocks(self, name: str, batches: Iterable[list[Bytes] | list[bytes]]) -> None:
        """Writes each batch of byte strings as it comes."""
        offset = self._align()
        sizes: list[int] = []
        for batch in batches:
            sizes += map(len, batch)
            self._file.write(b"".join(batch))
        self._layout[name] = ("u1", (sum(sizes),), offset)
        self.add(f"{name}.offsets", starts_of(np.array(sizes, np.int64)).astype("<u4"))

    def finish(self) -> None:
        offset = self._align()
        self._file.write(json.dumps(self._layout).encode() + offset.to_bytes(8, "little"))
        self._file.flush()
        os.fsync(self._file.fileno())

    def _align(self) -> int:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        return self._file.tell()


@contextmanager
def writing(path: Path) -> Iterator[ArrayWriter]:
    with path.open("xb") as file:
        writer = ArrayWriter(file)
        yield writer
        writer.finish()
