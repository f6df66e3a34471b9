"""Runs the admin's long jobs, each in a process of its own, and keeps the latest outcome of each kind."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from feedhunt.crawl.workers import Workers
from feedhunt.errors import FeedhuntError, UsageError
from feedhunt.settings import Settings
from feedhunt.urls import redact

log = logging.getLogger(__name__)


@dataclass
class Job:
    argument: str
    started: float = field(default_factory=time.time)
    is_running: bool = True
    result: object = None
    error: str = ""


_jobs: dict[Path, dict[str, Job]] = {}  # by data directory; they outlast a change of settings
_starting = threading.Lock()


def jobs_of(settings: Settings) -> dict[str, Job]:
    return _jobs.setdefault(settings.data, {})


def start(name: str, work: Callable[[Settings, str], object], settings: Settings, argument: str) -> None:
    def run() -> None:
        try:
            with closing(Workers(1)) as worker:
                job.result = worker.call(work, settings, argument)
        except FeedhuntError as error:
            job.error = redact(str(error))
        except Exception:
            log.exception("the job %s failed", name)
            job.error = "it failed; the server's log says why"
        job.is_running = False

    with _starting:
        if (earlier := jobs_of(settings).get(name)) and earlier.is_running:
            raise UsageError("that is running already")
        job = jobs_of(settings)[name] = Job(redact(argument))
    threading.Thread(target=run, name=name, daemon=True).start()
