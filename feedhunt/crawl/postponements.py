"""The sources and feeds that their hosts have put off during a one-off crawl, and how long it waits for them."""

import logging
import threading
import time
from collections import Counter

from feedhunt.domains import domain_of
from feedhunt.errors import PostponedError
from feedhunt.store.records import Task
from feedhunt.times import MINUTE, duration
from feedhunt.urls import host_of

log = logging.getLogger(__name__)

LONGEST_WAIT = 4 * MINUTE
WORTH_WAITING_FOR = 3  # postponements in one domain; one busy blog does not hold up the command


class Postponements:
    def __init__(self) -> None:
        self.wait_until = 0.0
        self.refusals = 0
        self._pending: dict[int, tuple[Task, PostponedError]] = {}
        self._by_domain = Counter[str]()
        self._lock = threading.Lock()

    def add(self, task: Task, error: PostponedError) -> None:
        domain, now = domain_of(host_of(task.url)), time.time()
        with self._lock:
            self.refusals += error.status is not None
            if error.status or not self._pending.get(task.id, (task, error))[1].status:
                self._pending[task.id] = task, error
            self._by_domain[domain] += 1
            if self._by_domain[domain] >= WORTH_WAITING_FOR and error.until < now + LONGEST_WAIT:
                if self.wait_until < now:
                    log.warning("%s limits our requests; waiting %s for it", domain, duration(error.until - now))
                self.wait_until = max(self.wait_until, error.until)

    def discard(self, task: Task) -> None:
        with self._lock:
            self._pending.pop(task.id, None)

    def pending(self) -> list[tuple[Task, PostponedError]]:
        """Those not visited since. An error has a status if that address itself was refused."""
        with self._lock:
            return list(self._pending.values())
