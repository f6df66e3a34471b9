"""Keeps answers that were slow to work out, but none that rests on a post which has since been hidden or deleted."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeAlias, TypeVar

from feedhunt.store import meta, stories
from feedhunt.store.database import Store
from feedhunt.times import HOUR

log = logging.getLogger(__name__)


class Answer(Protocol):
    @property
    def total(self) -> int:
        """How many posts its period has."""


Value = TypeVar("Value", bound=Answer)
Maker: TypeAlias = Callable[[], tuple[Value, Collection[int]]]
"""Works out a value, and gives it with the ids of the posts that it rests on."""

MOST_KEPT = 64
FEW_POSTS = 300  # An answer from no more is quick to make, and so is never behind the index.
# While posts keep arriving, a larger one is kept for longer the more posts it has, unless it is empty. In seconds.
KEPT_A_POST, KEPT_WHILE_BUSY, KEPT_IF_EMPTY = 0.05, 120, 5
KEPT_WHILE_IDLE = 600  # "today" moves on even if no post arrives


@dataclass(frozen=True)
class _Entry(Generic[Value]):
    value: Value
    posts: Collection[int]
    version: object
    made: float

    @property
    def age(self) -> float:
        return time.monotonic() - self.made

    @property
    def may_stand_in(self) -> bool:
        return bool(self.posts) and self.value.total > FEW_POSTS and self.age < HOUR

    def is_fresh(self, version: object) -> bool:
        if self.version == version:
            return self.age < KEPT_WHILE_IDLE
        lifetime = min(KEPT_A_POST * self.value.total, KEPT_WHILE_BUSY) if self.posts else KEPT_IF_EMPTY
        return self.value.total > FEW_POSTS and self.age < lifetime


class Cache(Generic[Value]):
    """Safe to share between threads. Visitors' answers are kept apart from the operator's."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._entries: dict[tuple[Hashable, bool], _Entry[Value]] = {}
        self._threads: dict[tuple[Hashable, bool], threading.Thread] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, public: bool, make: Maker[Value], *, may_lag: bool = False) -> Value:
        """With `may_lag`, a large value that has aged serves on while a new one is made in the background."""
        entry, version = self._look_up(key, public)
        if entry and entry.is_fresh(version):
            return entry.value
        if entry and may_lag and entry.may_stand_in:
            self._refreshing(key, public, version, make)
            return entry.value
        return self._make(key, public, version, make)

    def get_soon(self, key: Hashable, public: bool, make: Maker[Value], wait: float, delay: float) -> Value | None:
        """As `get` with `may_lag`, but it waits only so long for a new value, and may then give None.

        The work starts after `delay` seconds, in which the request that asked has the interpreter to itself.
        """
        deadline = time.monotonic() + wait
        entry, version = self._look_up(key, public)
        for _ in range(2):  # A thread that was running already may have begun before the last change.
            if entry and entry.is_fresh(version):
                break
            thread = self._refreshing(key, public, version, make, delay)
            if entry and entry.may_stand_in:
                break
            thread.join(deadline - time.monotonic())
            entry, version = self._look_up(key, public)
        return entry.value if entry else None

    def _refreshing(
        self, key: Hashable, public: bool, version: object, make: Maker[Value], delay: float = 0
    ) -> threading.Thread:
        with self._lock:
            thread = self._threads.get((key, public))
            if not (thread and thread.is_alive()):
                thread = threading.Timer(delay, self._refresh, (key, public, version, make))
                thread.daemon = True
                self._threads[key, public] = thread
                thread.start()
            return thread

    def _look_up(self, key: Hashable, public: bool) -> tuple[_Entry[Value] | None, object]:
        """The entry if it may still be shown, and what a new one would be made from."""
        entry = self._entries.get((key, public))
        with self._store.read() as connection:
            version = meta.read(connection, meta.INDEX_STAMP), meta.read(connection, meta.STANDING)
            may_show = entry and stories.are_all_shown(connection, entry.posts, public=public)
        return entry if may_show else None, version

    def _refresh(self, key: Hashable, public: bool, version: object, make: Maker[Value]) -> None:
        try:
            self._make(key, public, version, make)
        except Exception as error:  # Nobody may be waiting to be told.
            log.warning("could not bring the stories or rising words up to date: %s", error)

    def _make(self, key: Hashable, public: bool, version: object, make: Maker[Value]) -> Value:
        started = time.monotonic()
        value, posts = make()
        entry = _Entry(value, set(posts), version, started)
        with self._lock:
            self._entries.pop((key, public), None)
            self._entries[key, public] = entry
            if len(self._entries) > MOST_KEPT:
                del self._entries[next(iter(self._entries))]
        return value
