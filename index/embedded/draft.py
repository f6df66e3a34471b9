"""Builds the next commit: writes new segments, marks deletions, and merges."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from index.arrays import Array
from index.embedded.catalog import Catalog
from index.embedded.duplicates import mark_duplicates
from index.embedded.inverter import invert
from index.embedded.merging import merge, next_merge
from index.embedded.part import Part
from index.embedded.segment import Segment
from index.model import Document
from index.vocabulary import Vocabulary, portions

_PORTION_CHARACTERS = 8_000_000


class Draft:
    """Nothing that a draft writes is seen by a search until `commit`."""

    def __init__(self, catalog: Catalog, parts: Iterable[Part], vocabulary: Vocabulary) -> None:
        self._catalog = catalog
        self._parts = list(parts)
        self._vocabulary = vocabulary
        self._uncommitted: set[str] = set()
        catalog.path.mkdir(parents=True, exist_ok=True)

    def add(self, documents: Iterable[Document]) -> None:
        """Adds or replaces documents. Of several with one id, the last is kept."""
        for portion in portions(documents, _PORTION_CHARACTERS):
            latest = {document.id: document for document in portion}
            self.delete(latest)
            new = self._write(partial(invert, list(latest.values()), self._vocabulary), np.zeros(len(latest), bool))
            self._parts = mark_duplicates([*self._parts, new], new)
            self._merge()

    def delete(self, ids: Collection[int]) -> None:
        if not ids:
            return
        deleted = np.fromiter(ids, np.int64, len(ids))
        lowest = deleted.min()
        for n, part in enumerate(self._parts):
            held = part.segment.columns["id"]
            if held.max() >= lowest:
                self._parts[n] = replace(part, live=part.live & ~np.isin(held, deleted))
        self._parts = [part for part in self._parts if part.live.any()]

    def commit(self, stamp: str) -> None:
        self._merge()
        self._uncommitted.clear()
        self._catalog.commit(self._parts, stamp)

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, *_: object) -> None:
        self._discard(set(self._uncommitted))

    def _merge(self) -> None:
        while chosen := next_merge(self._parts):
            merged = self._write(
                partial(merge, chosen), np.concatenate([part.duplicated[part.live] for part in chosen])
            )
            names = {part.name for part in chosen}
            self._parts = [part for part in self._parts if part.name not in names] + [merged]
            self._discard(names & self._uncommitted)

    def _write(self, fill: Callable[[Path], None], duplicated: Array) -> Part:
        name = self._catalog.new_segment_name()
        self._uncommitted.add(name)
        fill(self._catalog.path / name)
        segment = Segment(self._catalog.path / name)
        return Part(name, segment, segment.file.checksum(), np.ones(segment.size, bool), duplicated)

    def _discard(self, names: set[str]) -> None:
        self._uncommitted -= names
        for name in names:
            with suppress(OSError):  # Windows keeps a file that is mapped; a later commit removes it.
                (self._catalog.path / name).unlink()
