"""What a fetcher must remember about hosts. A crawl keeps it in the store, so that all workers share it."""

import threading
from collections.abc import Callable
from typing import Protocol

from feedhunt.fetch.rate_limits import Limit


class HostState(Protocol):
    """A `name` is a host, or `*.domain` for all of a domain's hosts."""

    def robots(self, origin: str) -> tuple[str, float] | None:
        """The rules last seen for an origin, and when they expire."""

    def keep_robots(self, origin: str, rules: str, expires: float) -> None: ...

    def limits(self, *names: str) -> list[Limit]: ...

    def change_limit(self, name: str, change: Callable[[Limit], Limit]) -> Limit:
        """Apply a change while nobody else can, and return the outcome."""

    def take_turn(self, name: str, now: float, until: float) -> float:
        """Claim the name until a time and return 0, or return the seconds that another's claim has left."""

    def end_turn(self, name: str, next_turn: float) -> None: ...


class MemoryHostState:
    """For work that stores nothing."""

    def __init__(self) -> None:
        self._robots: dict[str, tuple[str, float]] = {}
        self._limits: dict[str, Limit] = {}
        self._turns: dict[str, float] = {}
        self._lock = threading.Lock()

    def robots(self, origin: str) -> tuple[str, float] | None:
        return self._robots.get(origin)

    def keep_robots(self, origin: str, rules: str, expires: float) -> None:
        self._robots[origin] = rules, expires

    def limits(self, *names: str) -> list[Limit]:
        return [self._limits.get(name, Limit()) for name in names]

    def change_limit(self, name: str, change: Callable[[Limit], Limit]) -> Limit:
        with self._lock:
            self._limits[name] = change(*self.limits(name))
            return self._limits[name]

    def take_turn(self, name: str, now: float, until: float) -> float:
        with self._lock:
            if (wait := self._turns.get(name, 0) - now) > 0:
                return wait
            self._turns[name] = until
            return 0

    def end_turn(self, name: str, next_turn: float) -> None:
        self._turns[name] = next_turn
