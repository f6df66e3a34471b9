"""Reads and writes commits. Whoosh's table of contents (TOC) names each one's segments, and is swapped by a rename."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from whoosh.codec.base import Segment as WhooshSegment
from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC, clean_files
from xxhash import xxh3_64_intdigest

from index.arrays import Array
from index.embedded.part import Part
from index.embedded.schema import SCHEMA
from index.embedded.segment import Segment
from index.model import IndexDamaged
from index.stemming import STEMMER_VERSION

FORMAT = f"13, stemmers {STEMMER_VERSION}"
"""Change the number whenever analysis or the segment file changes: older indexes are then rebuilt."""
_NAME = "MAIN"
_EXTENSION = ".arrays"


class SegmentInfo(WhooshSegment):  # type: ignore[misc]
    """What the TOC records of a segment."""

    def __init__(self, part: Part) -> None:
        self.indexname, self.name = _NAME, part.name.removesuffix(_EXTENSION)
        self.size, self.file_size, self.modified = part.segment.size, part.segment.file.size, part.segment.file.modified
        self.checksum = part.checksum
        self.live_bits, self.duplicated_bits = np.packbits(part.live).tobytes(), np.packbits(part.duplicated).tobytes()

    @property
    def file_name(self) -> str:
        return self.name + _EXTENSION

    def live(self) -> Array:
        return _unpack(self.live_bits, self.size)

    def codec(self) -> Any:
        from index.embedded.codec import ArrayCodec  # Only stock Whoosh readers need it.

        return ArrayCodec(self.file_name, self.live())

    def doc_count_all(self) -> int:
        return self.size

    def deleted_count(self) -> int:
        return self.size - int(np.count_nonzero(self.live()))


def _unpack(bits: bytes, size: int) -> Array:
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=size).view(bool)


class Commit(list[SegmentInfo]):
    """The TOC's list of segments, which also carries what Whoosh does not record."""

    def __init__(self, infos: Iterable[SegmentInfo] = (), stamp: str = "") -> None:
        super().__init__(infos)
        self.stamp = stamp
        self.format = FORMAT
        self.checksum = self.digest()

    def digest(self) -> int:
        values = [self.stamp, *(value for info in self for value in vars(info).values())]
        return xxh3_64_intdigest(
            b"|".join(value if isinstance(value, bytes) else ascii(value).encode() for value in values)
        )


class Catalog(FileStorage):  # type: ignore[misc]
    """An index's folder."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self.path = path

    def generation(self) -> int:
        """The number of the last commit, or -1."""
        return int(TOC._latest_generation(self, _NAME))

    def toc_name(self, generation: int) -> str:
        return str(TOC._filename(_NAME, generation))

    def new_segment_name(self) -> str:
        return f"{_NAME}_{os.urandom(8).hex()}{_EXTENSION}"

    def read(self, generation: int, known: Iterable[Part]) -> tuple[list[Part], str]:
        """A commit's parts and stamp. Segments that are `known` already are not opened again."""
        segments = {part.name: part.segment for part in known}
        try:
            commit = TOC.read(self, _NAME, generation, SCHEMA).segments
            if commit.format != FORMAT:
                raise IndexDamaged("it was made by another version")
            if commit.checksum != commit.digest():
                raise IndexDamaged("its table of contents has been altered")
            return [self._open(info, segments.get(info.file_name)) for info in commit], commit.stamp
        except Exception as error:  # Unpickling a damaged TOC can raise anything.
            if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
                raise  # A lack of rights or of memory, which no rebuild would fix.
            raise IndexDamaged(f"the search index in {self.path} cannot be read: {error}") from error

    def _open(self, info: SegmentInfo, known: Segment | None) -> Part:
        segment = known or Segment(self.path / info.file_name)
        part = Part(info.file_name, segment, info.checksum, info.live(), _unpack(info.duplicated_bits, info.size))
        # Reading every byte is slow, so only a file that has been written to, or copied, is checked.
        if not known and (segment.file.size, segment.file.modified) != (info.file_size, info.modified):
            part.verify()
        return part

    def commit(self, parts: Sequence[Part], stamp: str) -> None:
        """Makes `parts` the index, durably, then removes the files of older commits and whatever a crash left."""
        commit, generation = Commit(map(SegmentInfo, parts), stamp), self.generation() + 1
        TOC(SCHEMA, commit, generation).write(self, _NAME)
        clean_files(self, _NAME, generation, commit)
        for unfinished in self.path.glob(f"_{_NAME}_*.toc.*"):
            unfinished.unlink()

    def rename_file(self, oldname: str, newname: str, safe: bool = False) -> None:
        """Whoosh commits with this rename, but syncs nothing itself."""
        with (self.path / oldname).open("r+b") as file:
            os.fsync(file.fileno())
        self._sync_folder()
        super().rename_file(oldname, newname, safe)
        self._sync_folder()

    def _sync_folder(self) -> None:
        if os.name == "posix":
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
