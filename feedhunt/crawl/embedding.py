"""The service's share of search by meaning: it fetches the model and embeds posts, in a process of low priority."""

import logging
import os
import sys
import time
from typing import Self

from feedhunt.crawl.workers import Workers
from feedhunt.errors import ParseError
from feedhunt.meaning import models
from feedhunt.meaning.models import Model, ModelError
from feedhunt.meaning.updater import Judge, Updater, queue_some
from feedhunt.settings import Settings
from feedhunt.store import meta, vectors
from feedhunt.store.database import LockMode, Store
from feedhunt.store.opening import open_store
from feedhunt.times import MINUTE

log = logging.getLogger(__name__)

RETRY_SECONDS = 10 * MINUTE
LOWEST_PRIORITY = 19

_updaters: list[Updater] = []


class BackgroundUpdater:
    def __init__(self, settings: Settings, store: Store, judge: Judge | None) -> None:
        self._settings, self._store, self._judge = settings, store, judge
        self._worker = Workers(1)
        self._failed_with: Model | None = None
        self._retry_at = 0.0
        self._noted: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()

    def catch_up(self) -> None:
        """Work until no post is waiting. After a failure it rests for some minutes, or until the model appears."""
        queue_some(self._store)  # even with no model, so that changes do not pile up
        if models.unavailable(name := self._settings.meaning_model):
            return
        model = models.find(name)
        if model == self._failed_with and time.monotonic() < self._retry_at:
            return
        try:
            if not model:
                if may_download := self._settings.meaning_download:
                    self._note(self._worker.call(models.download_notice, name))
                model = self._worker.call(models.prepare, name, may_download=may_download)
            self._note("")
            while self._worker.call(_step, self._settings, self._judge):
                pass
        except (ModelError, ParseError) as error:
            self._failed_with, self._retry_at = model, time.monotonic() + RETRY_SECONDS
            self._note(str(error) if isinstance(error, ModelError) else "the embedding process ended unexpectedly")

    def _note(self, message: str) -> None:
        """Tell the log, and `status`, what holds the work up."""
        if message != self._noted:
            if message:
                log.warning("%s", message)
            with self._store.write(LockMode.NONE) as connection:
                meta.write(connection, vectors.NOTE, message)
            self._noted = message


def _step(settings: Settings, judge: Judge | None) -> bool:
    """Runs in the worker process. Returns whether more is waiting."""
    if not _updaters:
        if sys.platform != "win32":
            os.nice(LOWEST_PRIORITY)
        model = models.prepare(settings.meaning_model, may_download=False)
        _updaters.append(Updater(settings, open_store(settings), model, max(models.cores() // 2, 1), judge))
    return _updaters[0].judge_some() | bool(_updaters[0].embed_some())
