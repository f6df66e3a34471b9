"""A visit: one attempt at one task, with the client and the transactions that it uses."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from sqlalchemy import Connection

import spamfilter
from feedhunt.crawl import schedule
from feedhunt.crawl.workers import Workers
from feedhunt.errors import StoppedError
from feedhunt.fetch.client import Client
from feedhunt.fetch.response import Response
from feedhunt.settings import Settings
from feedhunt.store import lanes, tasks
from feedhunt.store.database import LockMode, Store
from feedhunt.store.records import Role, Task
from feedhunt.subject.model import Subject

MAX_VALIDATOR = 1000


@dataclass
class Shared:
    """What all the visits of one crawler share."""

    settings: Settings
    store: Store
    workers: Workers
    policy: spamfilter.Policy
    may_fetch: Callable[[], bool]  # a visit of many URLs asks before each one after its first
    visitors: "Visitors"
    room_for_feeds: int = 0
    subject: Subject | None = None  # as of the last heartbeat


@dataclass
class Visit:
    shared: Shared
    lease: lanes.Lease
    client: Client
    task: Task
    counts: Counter[str] = field(default_factory=Counter)
    started_at: float = field(default_factory=time.time)
    trouble: Exception | None = None  # what went wrong in a visit that worked otherwise
    failure: Exception | None = None  # raised once the visit's other work is recorded
    _asked_again: float | None = None

    @property
    def settings(self) -> Settings:
        return self.shared.settings

    @contextmanager
    def recording(self) -> Iterator[Connection]:
        """A transaction that holds only while the lane is ours. It brings `task` up to date first."""
        counted = self.counts.copy()
        try:
            with self.shared.store.write(LockMode.SHARED) as connection:
                lanes.confirm(connection, self.lease)
                if (current := tasks.get(connection, self.task.id)) is None:
                    raise StoppedError("the task was removed")
                if current.due != self.task.due:
                    self._asked_again = current.due
                self.task = current
                yield connection
        except Exception:
            self.counts = counted  # what was rolled back did not happen
            raise

    def succeed(self, connection: Connection, task: Task, due: float | None, **values: Any) -> None:
        """Note a visit that worked, and when the next one is. A ping that came during this one still counts."""
        if self._asked_again and due and task.id == self.task.id:
            due = min(due, self._asked_again)
        clean = {"fetched_at": time.time(), "failures": 0, "failing_since": None, "error": "", "rank": None}
        tasks.change(connection, task, **clean | values, due=due)


Visitors: TypeAlias = Mapping[Role, Callable[[Visit], None]]
"""What visits the tasks that belong to another package, by their role."""


def after(interval: float) -> float:
    return schedule.jittered(time.time(), interval, random.random())


def validators_of(response: Response) -> dict[str, str]:
    """Kept to the letter, to be sent back unaltered."""
    given = {"etag": response.headers.get("etag", ""), "modified": response.headers.get("last-modified", "")}
    return {name: value if len(value) <= MAX_VALIDATOR and value.isprintable() else "" for name, value in given.items()}


def conditions_from(etag: str, modified: str) -> dict[str, str]:
    """The headers that send the validators back."""
    return {name: value for name, value in {"If-None-Match": etag, "If-Modified-Since": modified}.items() if value}
