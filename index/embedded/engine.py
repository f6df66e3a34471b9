"""The embedded engine."""

import os
import threading
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from index.answers import Searchable
from index.embedded.catalog import Catalog
from index.embedded.collector import Collector
from index.embedded.draft import Draft
from index.embedded.snapshot import Snapshot
from index.model import NO_STANDING, Document, IndexDamaged, Loader, Standing
from index.searcher import Searcher
from index.vocabulary import Vocabulary

_FileState = tuple[int, int, int] | None


@dataclass(frozen=True)
class _Opened:
    """A snapshot, and the state of its files when it was opened."""

    generation: int
    snapshot: Snapshot
    files: dict[str, _FileState]

    def is_intact(self) -> bool:
        return all(_state(path) == was for path, was in self.files.items())


class WhooshIndex(Searchable):
    """An Engine in a folder of its own. Any number of processes may search it while one writes."""

    def __init__(self, path: Path) -> None:
        self._catalog = Catalog(Path(path))
        self._vocabulary = Vocabulary()
        self._opened: _Opened | None = None
        self._has_existed = False
        self._opening = threading.Lock()

    def stamp(self) -> str | None:
        try:
            return self._snapshot().stamp
        except IndexDamaged:
            return None

    def apply(self, documents: Sequence[Document], deleted: Collection[int], stamp: str) -> None:
        # An index that has vanished must be rebuilt: starting a new one would pass off a batch as the whole.
        is_new = not self._has_existed and self._catalog.generation() < 0
        with Draft(self._catalog, () if is_new else self._snapshot().parts, self._vocabulary) as draft:
            draft.delete(deleted)
            draft.add(documents)
            draft.commit(stamp)
        self._has_existed = True

    def rebuild(self, batches: Iterable[Sequence[Document]], stamp: str) -> None:
        with Draft(self._catalog, (), self._vocabulary) as draft:
            draft.add(chain.from_iterable(batches))
            draft.commit(stamp)
        self._has_existed = True

    def searcher(self, standing: Standing = NO_STANDING, load: Loader | None = None) -> Searcher:
        return Collector(self._snapshot(), standing)

    def count(self) -> int:
        return self._snapshot().live_count

    def ids(self) -> list[int]:
        snapshot = self._snapshot()
        return list(snapshot.column("id")[snapshot.live].tolist())

    def close(self) -> None:
        """Files are unmapped as soon as no search is using them."""
        self._opened = None
        self._vocabulary = Vocabulary()

    def _snapshot(self) -> Snapshot:
        """The last commit. Its files are looked at every time: reading a mapped file that was cut short would crash."""
        while True:
            generation, opened = self._catalog.generation(), self._opened
            if opened and opened.generation == generation and opened.is_intact():
                return opened.snapshot
            try:
                with self._opening:
                    if self._opened is opened:
                        self._opened = self._open(generation, opened)
            except IndexDamaged:
                if self._catalog.generation() == generation:  # Otherwise a newer commit removed the files just now.
                    raise

    def _open(self, generation: int, previous: _Opened | None) -> _Opened:
        if generation < 0:
            raise IndexDamaged(f"there is no search index in {self._catalog.path}")
        self._has_existed = True
        unchanged = [
            part
            for part in (previous.snapshot.parts if previous else ())
            if previous and _state(path := self._path(part.name)) == previous.files[path]
        ]
        parts, stamp = self._catalog.read(generation, unchanged)
        paths = map(self._path, [self._catalog.toc_name(generation), *(part.name for part in parts)])
        return _Opened(generation, Snapshot(parts, stamp), {path: _state(path) for path in paths})

    def _path(self, name: str) -> str:
        return str(self._catalog.path / name)


def _state(path: str) -> _FileState:
    try:
        status = os.stat(path)  # noqa: PTH116 - this runs for every file at every search
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
