"""The background service: APScheduler's clock drives the crawler, the index and the upkeep."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from feedhunt.crawl import judging, upkeep
from feedhunt.crawl.crawler import Crawler
from feedhunt.crawl.indexer import Indexer
from feedhunt.errors import FeedhuntError, StoppedError
from feedhunt.locks import serving
from feedhunt.settings import Settings
from feedhunt.store.database import Store
from feedhunt.store.records import Task
from feedhunt.times import HOUR, MINUTE

log = logging.getLogger(__name__)

Job = tuple[str, float, Callable[[], object]]  # its name, the seconds between its runs, and the work


@contextmanager
def running_service(settings: Settings, store: Store, more_jobs: Iterable[Job] = ()) -> Iterator[None]:
    """The service runs in the background for as long as the block does. Only one worker runs each of `more_jobs`."""
    policy = judging.policy_of(settings)

    def review() -> None:
        while settings.spam_filter and judging.judge_again(store, policy):
            time.sleep(0.1)  # lets other processes reach the store

    with (
        serving(settings, store) as is_ours,
        Indexer(settings, store) as indexer,
        Crawler(settings, store, _log_failure, is_service=True, most_tasks=None) as crawler,
    ):
        for_each_worker: list[Job] = [("poll what is due", 1, crawler.dispatch), ("keep the leases", 5, crawler.beat)]
        for_one_worker: list[Job] = [
            ("crawl the frontier", 1, crawler.admit),
            ("commit the index", 1, indexer.catch_up),
            ("check the index", 10 * MINUTE, lambda: indexer.catch_up(verify=True)),
            ("judge again", 10, review),
            ("count inlinks", HOUR, lambda: judging.count_inlinks(store)),
            ("upkeep", HOUR, lambda: upkeep.tidy(settings, store, time.time())),
            *more_jobs,
        ]
        with _scheduled([*for_each_worker, *(_only_if(is_ours, job) for job in for_one_worker)]):
            yield


def _only_if(is_ours: Callable[[str], bool], job: Job) -> Job:
    name, seconds, work = job
    return name, seconds, lambda: is_ours(name) and work()


@contextmanager
def _scheduled(jobs: Iterable[Job]) -> Iterator[None]:
    scheduler = BackgroundScheduler(timezone=UTC, executors={"default": DebugExecutor()})
    for name, seconds, work in jobs:
        scheduler.add_job(
            _launcher(name, work),
            "interval",
            name=name,
            seconds=seconds,
            next_run_time=datetime.now(UTC),
            misfire_grace_time=None,
        )
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown()


def _launcher(name: str, work: Callable[[], object]) -> Callable[[], None]:
    """Runs a job on a daemon thread, one run at a time. APScheduler's own pool would hold up the exit."""
    idle = threading.Lock()

    def run() -> None:
        try:
            work()
        except StoppedError:
            pass
        except Exception as error:
            log.error("%s: %s", name, error, exc_info=not isinstance(error, FeedhuntError))
        finally:
            idle.release()

    def launch() -> None:
        if idle.acquire(blocking=False):
            threading.Thread(target=run, name=name, daemon=True).start()

    return launch


def _log_failure(task: Task, error: Exception) -> None:
    """A dead link is everyday; a source or feed that starts to fail is news."""
    is_news = task.failures == 1 and task.is_own
    log.log(logging.WARNING if is_news else logging.INFO, "%s: %s", task.url, error)
