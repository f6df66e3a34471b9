"""The background service: APScheduler runs the recurring jobs of the crawler, the index and retention."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.events import EVENT_JOB_ERROR, JobExecutionEvent
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

from feedhunt.crawl import judging
from feedhunt.crawl.crawler import Crawler
from feedhunt.crawl.embedding import BackgroundUpdater
from feedhunt.crawl.indexer import Indexer
from feedhunt.crawl.judging_by_vectors import update_verdicts
from feedhunt.crawl.visit import Visitors
from feedhunt.errors import FeedhuntError, StoppedError
from feedhunt.locks import serving
from feedhunt.settings import Settings
from feedhunt.store import retention
from feedhunt.store.database import Store
from feedhunt.store.records import Task
from feedhunt.subject import applying
from feedhunt.times import HOUR, MINUTE

log = logging.getLogger(__name__)

Job = tuple[str, float, Callable[[], object]]  # its name, the seconds between its runs, and the work


@contextmanager
def running_service(
    settings: Settings, store: Store, more_jobs: Iterable[Job] = (), visitors: Visitors | None = None
) -> Iterator[Callable[[], None]]:
    """Run the service in the background for as long as the block lasts. Only one worker runs each of `more_jobs`.

    It yields a function to be called every second or so, which gets the jobs going again if the clock has gone back.
    """
    policy = judging.policy_of(settings)
    applying.follow_setting(settings, store)

    def review() -> None:
        while settings.spam_filter and judging.judge_again(store, policy):
            time.sleep(0.1)  # lets other processes reach the store

    with (
        serving(settings, store) as is_ours,
        Indexer(settings, store) as indexer,
        BackgroundUpdater(settings, store, update_verdicts) as embedding,
        Crawler(settings, store, visitors or {}, _log_failure, is_service=True, most_tasks=None) as crawler,
    ):
        for_each_worker: list[Job] = [
            ("poll what is due", 1, crawler.dispatch),
            ("keep the leases", 5, crawler.beat),
            ("embed posts", 5, embedding.catch_up),
        ]
        for_one_worker: list[Job] = [
            ("crawl the frontier", 1, crawler.admit),
            ("commit the index", 1, indexer.catch_up),
            ("check the index", 10 * MINUTE, lambda: indexer.catch_up(verify=True)),
            ("apply the subject", 5, lambda: applying.keep_up(settings, store, seconds=4)),
            ("judge again", 10, review),
            ("count inlinks", HOUR, lambda: judging.count_inlinks(store)),
            ("delete what has expired", HOUR, lambda: retention.tidy(settings, store, time.time())),
            *more_jobs,
        ]
        with _scheduled([*for_each_worker, *(_only_if(is_ours, job) for job in for_one_worker)]) as scheduler:
            yield lambda: _follow_clock(scheduler)


def _only_if(is_ours: Callable[[str], bool], job: Job) -> Job:
    name, seconds, work = job
    return name, seconds, lambda: is_ours(name) and work()


class _Every(IntervalTrigger):  # type: ignore[misc]
    """Counts from now, where APScheduler's own trigger would list every run that a clock set forward has missed."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self.interval if previous_fire_time else now


@contextmanager
def _scheduled(jobs: Iterable[Job]) -> Iterator[BackgroundScheduler]:
    """Each job has a thread to itself, and is skipped while its last run is still going."""
    jobs = list(jobs)
    scheduler = BackgroundScheduler(
        timezone=UTC,
        executors={"default": ThreadPoolExecutor(len(jobs))},
        job_defaults={"max_instances": 1, "misfire_grace_time": None},
    )
    logging.getLogger("apscheduler.executors").setLevel(logging.CRITICAL)  # `_log_error` says it in one line.
    scheduler.add_listener(_log_error, EVENT_JOB_ERROR)
    for name, seconds, work in jobs:
        scheduler.add_job(work, _Every(seconds=seconds, timezone=UTC), id=name, name=name)
    scheduler.start()
    try:
        yield scheduler
    finally:
        scheduler.shutdown(wait=False)


def _follow_clock(scheduler: BackgroundScheduler) -> None:
    for job in scheduler.get_jobs():
        if job.next_run_time > (now := datetime.now(UTC)) + job.trigger.interval:
            job.modify(next_run_time=now)


def _log_error(event: JobExecutionEvent) -> None:
    if not isinstance(error := event.exception, StoppedError):
        log.error("%s: %s", event.job_id, error, exc_info=None if isinstance(error, FeedhuntError) else error)


def _log_failure(task: Task, error: Exception) -> None:
    """A dead link is everyday; a source or feed that starts to fail is news."""
    is_news = task.failures == 1 and task.is_own
    log.log(logging.WARNING if is_news else logging.INFO, "%s: %s", task.url, error)
