"""Works off due tasks on many threads, one lane to a thread. `crawl` and the service both drive it."""

import logging
import os
import secrets
import shutil
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from feedhunt.crawl import failures, judging, pipeline
from feedhunt.crawl.postponements import Postponements
from feedhunt.crawl.visit import Shared, Visit, Visitors
from feedhunt.crawl.workers import Workers
from feedhunt.errors import FeedhuntError, NetworkDownError, PostponedError, StoppedError, StoreError
from feedhunt.fetch.client import Client
from feedhunt.fetch.transport import Transport
from feedhunt.settings import Settings
from feedhunt.store import clock, crawlers, feeds, frontier, lanes, meta, tasks
from feedhunt.store.database import ConflictError, LockMode, Store
from feedhunt.store.hosts import StoredHostState
from feedhunt.store.records import Task
from feedhunt.subject import admission

log = logging.getLogger(__name__)

# Most of a thread's time goes to waiting out a host's delay, which needs no connection.
THREADS_A_CONNECTION = 5
MOST_THREADS = 1000
LANE_SECONDS = 20.0
READING_SECONDS = 120.0
READING_MEGABYTES = 1500
BACKLOG = 1000
# With a subject, a limited budget is spent in rounds. The service's must leave room for its polls.
ROUNDS, LEAST_ROUND, LEAST_ROUND_OF_SERVICE = 10, 8, 200
STOP_SECONDS = 2.0
# Millions of feeds take a while to count, so a count stands for this many times as long as it took.
RECOUNT_AFTER = 100
ADMITTED = "admitted"

FailureHandler = Callable[[Task, Exception], None]


class Crawler:
    """Runs the threads that fetch and record due tasks. Stops after `most_tasks`, if given."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        visitors: Visitors,
        on_failure: FailureHandler,
        *,
        is_service: bool,
        most_tasks: int | None,
    ) -> None:
        self.counts = Counter[str]()
        self.postponements = Postponements()
        self.name = f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(2)}"
        self._settings, self._store, self._on_failure, self._is_service = settings, store, on_failure, is_service
        self._hosts = StoredHostState(store)
        self._transport = Transport(settings, self._hosts.last_reached())
        count = settings.workers or min(os.cpu_count() or 1, 4)
        workers = Workers(count, seconds=READING_SECONDS, megabytes=READING_MEGABYTES)
        self._shared = Shared(settings, store, workers, judging.policy_of(settings), self._may_start_task, visitors)
        self._lock = threading.Lock()
        self._threads: set[threading.Thread] = set()
        self._leases: set[lanes.Lease] = set()
        self._reported = Counter[str]()
        self._tasks_left = float("inf") if most_tasks is None else most_tasks
        self._disk_is_low = False
        self._recount_at = self._complained_at = 0.0
        self.store_error: StoreError | None = None

    def __enter__(self) -> Self:
        self.beat()
        return self

    def __exit__(self, *exception: object) -> None:
        """Unfinished visits are dropped whole; their tasks stay due."""
        self._transport.stop()
        self._shared.workers.close()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in list(self._threads):
            thread.join(max(0, deadline - time.monotonic()))
        self.beat()
        for lease in list(self._leases):
            self._next(lease, wants_more=False)
        with self._store.write(LockMode.NONE) as connection:
            crawlers.leave(connection, self.name, time.time())

    @property
    def is_busy(self) -> bool:
        return bool(self._threads)

    @property
    def is_spent(self) -> bool:
        return self._tasks_left <= 0

    @property
    def paused_by(self) -> str:
        if self._disk_is_low:
            return f"free disk is below {self._settings.disk_reserve} MB (the setting disk_reserve)"
        return "our network is down" if self._transport.network.is_down else ""

    @property
    def is_at_ceiling(self) -> bool:
        return self._shared.room_for_feeds <= 0

    def beat(self) -> None:
        """Show that this crawler lives, keep its leases, and hand in its counts."""
        clock.check(self._store)
        now = time.time()
        with self._lock:
            counts, leases = self.counts.copy(), list(self._leases)
        with self._store.write(LockMode.NONE) as connection:
            lanes.renew(connection, leases, now)
            crawlers.beat(connection, self.name, now, is_service=self._is_service, paused_by=self.paused_by)
            meta.count(connection, counts - self._reported, now)
            self._shared.subject = admission.current(connection)
        self._reported = counts
        if time.monotonic() >= self._recount_at:
            self._count_feeds()

    def _count_feeds(self) -> None:
        started = time.monotonic()
        with self._store.read() as connection:
            followed = feeds.count(connection, feeds.IS_FOLLOWED)
        self._shared.room_for_feeds = self._settings.max_feeds - followed
        self._recount_at = started + RECOUNT_AFTER * (time.monotonic() - started)

    def admit(self) -> int:
        """Let the likeliest blogs in from the frontier, as far as the backlog and the limits allow."""
        if self.paused_by or self.is_at_ceiling:
            return 0
        now = time.time()
        with self._store.read() as connection:
            if frontier.is_empty(connection):
                return 0
            # What waits behind one slow host does not hold back the others.
            due = tasks.count_due(connection, now, 20 * BACKLOG)
            free = lanes.count_free(connection, now, BACKLOG)
            room = min(BACKLOG - free, 20 * BACKLOG - due, self._tasks_left - due, self._shared.room_for_feeds)
            budget = self._tasks_left
            if self._is_service:
                budget = self._settings.daily_pages - meta.counts_today(connection, now).get(ADMITTED, 0)
            room = min(room, budget)
            if self._shared.subject:  # What one round finds may be likelier than all that waits now.
                least = LEAST_ROUND_OF_SERVICE if self._is_service else LEAST_ROUND
                room = min(room, max(budget / ROUNDS, least) - due)
        if room < 1 or free > BACKLOG / 2:
            return 0
        with self._store.write() as connection:
            admitted = frontier.admit(connection, int(room), now)
            meta.count(connection, {ADMITTED: admitted}, now)
        return admitted

    def dispatch(self) -> None:
        """Start threads for the lanes that are due. While the network is down, one thread tries one task."""
        self._check_disk()
        most = min(
            (THREADS_A_CONNECTION if self._settings.host_delay else 2) * self._settings.connections, MOST_THREADS
        )
        room = (1 if self._transport.network.is_down else most) - len(self._threads)
        if room <= 0 or self._disk_is_low or self.is_spent or self._transport.stopping.is_set():
            return
        with self._store.read() as connection:
            wanted = lanes.count_free(connection, time.time(), room)
        for _ in range(wanted):
            # A daemon, as a thread that is stuck resolving a name must not hold up the exit.
            thread = threading.Thread(target=self._work, name="lane", daemon=True)
            self._threads.add(thread)
            thread.start()

    def _check_disk(self) -> None:
        was_low = self._disk_is_low
        self._disk_is_low = shutil.disk_usage(self._settings.data).free < self._settings.disk_reserve * 1e6
        if was_low != self._disk_is_low:
            log.warning(f"crawling pauses: {self.paused_by}" if self._disk_is_low else "the disk has room again")

    def _work(self) -> None:
        lease = None
        try:
            lease, task = self._next(None, wants_more=True)
            while lease:
                goes_on = self._work_lane(lease, task)
                lease, task = self._next(lease, wants_more=goes_on)
        except StoreError as error:
            if str(error) != str(self.store_error) or time.monotonic() > self._complained_at + LANE_SECONDS:
                log.error("%s", error)
                self._complained_at = time.monotonic()
            self.store_error = error
        finally:
            # A lease that could not be released is no longer renewed, and so runs out.
            self._leases -= {lease} if lease else set()
            self._threads.discard(threading.current_thread())

    def _next(self, done: lanes.Lease | None, *, wants_more: bool) -> tuple[lanes.Lease | None, Task | None]:
        now = time.time()
        with self._store.write(LockMode.NONE) as connection:
            if done:
                lanes.release(connection, done, now)
                self._leases.discard(done)
            if not wants_more or not (lease := lanes.take(connection, now)):
                return None, None
            task = tasks.next_due(connection, lease.lane, now)
        self._leases.add(lease)
        return lease, task

    def _work_lane(self, lease: lanes.Lease, task: Task | None) -> bool:
        """Visit a lane's due tasks for a while. Returns whether the thread should take another lane."""
        until = time.monotonic() + LANE_SECONDS
        while task and self._may_start_task():
            with Client(self._transport, self._hosts, self._settings, task.trust) as client:
                visit = Visit(self._shared, lease, client, task)
                try:
                    self._visit(visit)
                except StoppedError:
                    break
                except ConflictError as error:
                    log.info("%s is tried again: %s", task.url, error)
                except NetworkDownError:
                    with suppress(StoppedError):
                        failures.record_postponement(visit, time.time())
                    self._count(Counter({"tries without a network": 1}))
                    return False
            if time.monotonic() > until:
                break
            with self._store.read() as connection:
                task = tasks.next_due(connection, lease.lane, time.time())
        return not (self._transport.stopping.is_set() or self._disk_is_low or self.is_spent)

    def _may_start_task(self) -> bool:
        with self._lock:
            self._tasks_left -= 1
            return self._tasks_left >= 0 and not self._disk_is_low and not self._transport.stopping.is_set()

    def _visit(self, visit: Visit) -> None:
        try:
            pipeline.run(visit)
            self.postponements.discard(visit.task)
            visit.counts["fetched"] = visit.counts["fetched"] or int(bool(visit.client.requests))
            if visit.trouble:
                visit.counts["failed"] += 1
                self._on_failure(visit.task, visit.trouble)
        except (StoppedError, NetworkDownError, StoreError):
            raise
        except Exception as error:
            if not isinstance(error, PostponedError):
                self.postponements.discard(visit.task)
            elif visit.task.is_own and not self._is_service:
                self.postponements.add(visit.task, error)
            if isinstance(error, PostponedError) and error.status is None:
                failures.record_postponement(visit, error.until)
                return
            if not isinstance(error, FeedhuntError):
                log.exception("unexpected error at %s", visit.task.url)
            failures.record_failure(visit, error)
            visit.counts["unreadable files" if visit.task.is_file else "failed"] += 1
            self._on_failure(visit.task, error)
        finally:
            self._count(visit.counts + Counter(requests=visit.client.requests))

    def _count(self, counts: Counter[str]) -> None:
        with self._lock:
            self.counts.update(counts)
