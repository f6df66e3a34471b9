"""A crawl that works until nothing is due, and leaves it all searchable."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from feedhunt.crawl import failures, judging
from feedhunt.crawl.crawler import Crawler
from feedhunt.crawl.indexer import Indexer
from feedhunt.crawl.visit import Visitors
from feedhunt.errors import PostponedError
from feedhunt.locks import crawling
from feedhunt.settings import Settings
from feedhunt.store import clock, frontier, lanes, sources, tasks
from feedhunt.store.database import Store
from feedhunt.store.records import Task
from feedhunt.subject import applying
from feedhunt.urls import redact

TICK = 0.05
BEAT_EVERY = 5.0
REPORT_EVERY = 1.0
MOST_FAILURES_KEPT = 1000
TRIES_WITHOUT_A_NETWORK = 8

Failure = tuple[str, str]  # a URL, and the cause


@dataclass
class CrawlSummary:
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)  # the first ones; sources and feeds before mere links
    seconds: float = 0.0
    waiting: int = 0  # URLs that are due, put off by their hosts, or in the frontier
    stopped_by: str = ""  # what kept the crawl from finishing
    was_paused: bool = False

    @property
    def worked(self) -> bool:
        """Some fetch worked, or none was needed."""
        return bool(self.counts["fetched"]) or not (self.counts["failed"] or self.was_paused)


def crawl_once(
    settings: Settings,
    store: Store,
    visitors: Visitors,
    most_tasks: int | None,
    on_progress: Callable[[CrawlSummary], None],
    *,
    force: bool,
) -> CrawlSummary:
    """`force` makes active feeds and the sources due first. The fetcher still honours any Retry-After."""
    if force:
        clock.check(store)
        with store.write() as connection:
            sources.force_polls(connection, time.time())
    applying.follow_setting(settings, store)
    applying.keep_up(settings, store)
    summary, started = CrawlSummary(), time.monotonic()
    own_failures: list[Failure] = []
    dead_links: list[Failure] = []

    def note_failure(task: Task, error: Exception) -> None:
        if task.is_own and isinstance(error, PostponedError):  # it may yet be read
            return
        kept = own_failures if task.is_own else dead_links
        if len(kept) < MOST_FAILURES_KEPT:
            kept.append((redact(task.url), failures.describe(task, error)))

    def report() -> None:
        summary.counts, summary.seconds = crawler.counts.copy(), time.monotonic() - started
        pending = crawler.postponements.pending()
        refused = [(redact(task.url), str(error)) for task, error in pending if error.status]
        summary.counts += Counter(failed=len(refused) - crawler.postponements.refusals)
        summary.failures = own_failures + refused + dead_links
        now = time.time()
        untried = sum(not error.status and error.until > now for _, error in pending)
        with store.read() as connection:
            summary.waiting = tasks.count_due(connection, now) + frontier.size(connection) + untried
        on_progress(summary)

    crawler = Crawler(settings, store, visitors, note_failure, is_service=False, most_tasks=most_tasks)
    with crawling(settings, store), Indexer(settings, store) as indexer, crawler:
        beaten = reported = time.monotonic()
        while _step(crawler, store) or _review(crawler, settings, store, indexer):
            time.sleep(TICK)
            if time.monotonic() > beaten + BEAT_EVERY:
                applying.keep_up(settings, store, seconds=1)
                crawler.beat()
                beaten = time.monotonic()
            if time.monotonic() > reported + REPORT_EVERY:
                report()
                indexer.start_catching_up()
                reported = time.monotonic()
        indexer.finish()
    report()
    summary.was_paused = bool(crawler.paused_by)
    if summary.waiting:
        summary.stopped_by = crawler.paused_by or _limit_reached(crawler, settings) or _pause_met(crawler)
    return summary


def _step(crawler: Crawler, store: Store) -> bool:
    """Keep the crawler fed. Returns whether work remains."""
    if crawler.store_error:
        raise crawler.store_error
    was_busy = crawler.is_busy
    gives_up = bool(crawler.paused_by) and crawler.counts["tries without a network"] >= TRIES_WITHOUT_A_NETWORK
    if gives_up or crawler.is_spent:
        return was_busy
    is_waiting = time.time() < crawler.postponements.wait_until
    crawler.admit()
    crawler.dispatch()
    if was_busy or crawler.is_busy or is_waiting:
        return True
    with store.read() as connection:
        return not crawler.paused_by and lanes.any_due(connection, time.time())  # in another crawler's hands


def _review(crawler: Crawler, settings: Settings, store: Store, indexer: Indexer) -> bool:
    """Judge again the blogs that the crawl has shed new light on. Returns whether that made more work."""
    if not any(crawler.counts[name] for name in ("posts added", "posts rejected", "posts off the subject")):
        return False
    applying.keep_up(settings, store, growth=1.1)
    crawler.beat()
    indexer.start_catching_up()
    judging.count_inlinks(store)
    while settings.spam_filter and judging.judge_again(store, judging.policy_of(settings)):
        pass
    return _step(crawler, store)


def _limit_reached(crawler: Crawler, settings: Settings) -> str:
    if crawler.is_spent:
        return "the page limit was reached"
    return f"the ceiling of {settings.max_feeds:,} feeds was reached (the setting max_feeds)" * crawler.is_at_ceiling


def _pause_met(crawler: Crawler) -> str:
    return next((str(error) for _, error in crawler.postponements.pending() if not error.status), "")
