"""The service's share of search by meaning: it fetches the model and embeds posts, in a process of low priority."""

import logging
import os
import sys
import time
from typing import Self

from feedhunt.crawl.workers import Workers
from feedhunt.errors import ParseError
from feedhunt.meaning import models, scan
from feedhunt.meaning.models import ModelError
from feedhunt.meaning.updater import Judge, Updater, queue_some
from feedhunt.settings import Settings
from feedhunt.store import meta, vectors
from feedhunt.store.database import LockMode, Store
from feedhunt.store.opening import open_store
from feedhunt.times import HOUR, MINUTE

log = logging.getLogger(__name__)

RETRY_SECONDS = 10 * MINUTE
LOWEST_PRIORITY = 19

_updaters: list[Updater] = []


class BackgroundUpdater:
    def __init__(self, settings: Settings, store: Store, judge: Judge | None) -> None:
        self._settings, self._store, self._judge = settings, store, judge
        self._worker = Workers(1)
        self._retry_at = self._repack_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()

    def catch_up(self) -> None:
        """Work until no post is waiting. After a failure, it waits some minutes before it tries again."""
        queue_some(self._store)  # even with no model, so that changes do not pile up
        if models.unavailable(self._settings.meaning_model) or time.monotonic() < self._retry_at:
            return
        try:
            if self._has_model():
                self._note("")
                while self._worker.call(_step, self._settings, self._judge):
                    pass
        except (ModelError, ParseError) as error:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            self._note(str(error) if isinstance(error, ModelError) else "the embedding process ended unexpectedly")
        if time.monotonic() >= self._repack_at and not self._settings.is_cluster:
            self._repack_at = time.monotonic() + HOUR
            scan.repack_if_stale(self._store)

    def _has_model(self) -> bool:
        name = self._settings.meaning_model
        if not models.find(name):
            if not self._settings.meaning_download and not models.is_folder(name):
                return False
            self._note(self._worker.call(models.download_notice, name))
            self._worker.call(models.prepare, name)
        return True

    def _note(self, message: str) -> None:
        """Tell the log, and `status`, what holds the work up."""
        with self._store.read() as connection:
            is_new = meta.read(connection, vectors.NOTE) != message
        if is_new:
            with self._store.write(LockMode.NONE) as connection:
                meta.write(connection, vectors.NOTE, message)
        if message:
            log.warning("%s", message)


def _step(settings: Settings, judge: Judge | None) -> bool:
    """Runs in the worker process. Returns whether more is waiting."""
    if not _updaters:
        if sys.platform != "win32":
            os.nice(LOWEST_PRIORITY)
        model = models.prepare(settings.meaning_model, may_download=False)
        _updaters.append(Updater(settings, open_store(settings), model, max(models.cores() // 2, 1), judge))
    return _updaters[0].judge_some() | bool(_updaters[0].embed_some())
