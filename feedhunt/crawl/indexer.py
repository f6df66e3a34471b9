"""Keeps the index up with the store during a crawl, in a process of its own."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

from feedhunt.crawl.workers import Workers
from feedhunt.errors import ParseError, StoreError
from feedhunt.indexing import StoreIndex, open_index
from feedhunt.settings import Settings
from feedhunt.store import changes
from feedhunt.store.database import Store
from feedhunt.store.opening import open_store

_open: dict[Path, StoreIndex] = {}


class Indexer:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._worker = Workers(1)
        self._background = ThreadPoolExecutor(1, "indexer")
        self._started: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()
        self._background.shutdown()

    def start_catching_up(self) -> None:
        """Unless the last start is still at work. Raises what that one has raised."""
        if self._started is None or self._started.done():
            self._wait()
            self._started = self._background.submit(self.catch_up)

    def finish(self) -> None:
        self._wait()
        self.catch_up()

    def _wait(self) -> None:
        if self._started:
            self._started.result()

    def catch_up(self, *, verify: bool = False) -> None:
        """With `verify`, a missing or damaged index is rebuilt even if no post has changed."""
        with self._store.read() as connection:
            if not verify and not changes.pending(connection, changes.INDEX, 1):
                return
        try:
            self._worker.call(_catch_up, self._settings)
        except ParseError:
            raise StoreError("the indexing process ended unexpectedly; the posts are safe in the store") from None


def _catch_up(settings: Settings) -> None:
    if settings.data not in _open:
        _open[settings.data] = open_index(settings, open_store(settings))
    _open[settings.data].catch_up()
