"""A segment: one file that holds some documents, and never changes once written.

It has a column for each property of a document, each document's lead, and three tables (see `table`).
Positions run through the whole segment.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from index.arrays import Array, runs, starts_of
from index.embedded.blocks import Bytes
from index.embedded.storage import ArrayFile, ArrayWriter
from index.embedded.table import DocumentTable, Table, WordTable

NUMBER_BITS = 16
MAX_DOCUMENTS = 1 << NUMBER_BITS
IN_TITLE = 0x80
"""The top bit of a count says that the term is in the title; the rest is its frequency."""
MAX_FREQUENCY = IN_TITLE - 1

COLUMNS = (
    *("id", "blog", "published", "seen", "date", "language", "own_site", "is_page"),
    *("length", "title_length", "title_hash", "fingerprints"),
)


def first_positions(lengths: Array) -> Array:
    """Where each document's positions start. One is left empty after the title, and one after the text."""
    return starts_of(lengths.astype(np.int64) + 2)


class Segment:
    def __init__(self, path: Path) -> None:
        self.file = file = ArrayFile(path)
        self.columns = {name: file.arrays[name] for name in COLUMNS}
        self.leads = file.blocks("leads")
        self.stems, self.labels = DocumentTable(file, "stem"), DocumentTable(file, "label")
        self.words = WordTable(file, "word")
        self.tables: dict[str, Table] = {"stem": self.stems, "word": self.words, "label": self.labels}
        self.first_positions = file.arrays["first_positions"]
        self.languages = frozenset(code.decode() for code in file.arrays["languages"].tolist())
        self.size = len(self.columns["id"])

    @cached_property
    def sorted_fingerprints(self) -> Array:
        """Every fingerprint, sorted, with its document's number in place of its lowest bits. Only writing needs it."""
        hashes = self.columns["fingerprints"]
        numbered = hashes >> NUMBER_BITS << NUMBER_BITS | np.arange(len(hashes), dtype=np.uint64)[:, None]
        return np.sort(numbered[hashes != 0])

    def by_document(self, positions: Array) -> tuple[Array, Array, Array]:
        """The documents in which sorted positions lie, where each one's start among them, and how many it has."""
        if len(positions) > self.size:
            edges = positions.searchsorted(self.first_positions)
            sizes = np.diff(edges)
            numbers = sizes.nonzero()[0]
            return numbers, edges.take(numbers), sizes.take(numbers)
        following = self.first_positions.searchsorted(positions, "right")
        starts, sizes = runs(following)
        return following.take(starts) - 1, starts, sizes


def write_documents(writer: ArrayWriter, columns: dict[str, Array], leads: Iterable[Bytes]) -> None:
    """Writes all of a segment but its tables."""
    for name in COLUMNS:
        writer.add(name, _narrowed(columns[name]))
    writer.add_blocks("leads", [list(leads)])
    writer.add("first_positions", first_positions(columns["length"]).astype("<u4"))
    writer.add("languages", np.array(sorted(set(columns["language"].tolist())), "S"))


def _narrowed(column: Array) -> Array:
    if column.dtype == np.int64 and np.array_equal(narrow := column.astype("<i4"), column):
        return narrow
    return column
