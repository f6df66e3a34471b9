"""What a fetcher must remember about hosts. A crawl keeps it in the store, so that all workers share it."""

import threading
from typing import Protocol

# A claim outlives a usual request, so that a slow one is not overtaken; `end_turn` shortens it.
TURN_SECONDS = 5.0


class HostState(Protocol):
    def robots(self, origin: str) -> tuple[str, float] | None:
        """The rules last seen for an origin, and when they expire."""

    def keep_robots(self, origin: str, rules: str, expires: float) -> None: ...

    def closed_until(self, host: str) -> float:
        """The end of the host's Retry-After."""

    def close(self, host: str, until: float) -> None: ...

    def take_turn(self, host: str, now: float, until: float) -> float:
        """Claim the host until a time and return 0, or return the seconds that another's claim has left."""

    def end_turn(self, host: str, next_turn: float) -> None: ...


class MemoryHostState:
    """For work that stores nothing."""

    def __init__(self) -> None:
        self._robots: dict[str, tuple[str, float]] = {}
        self._closed: dict[str, float] = {}
        self._turns: dict[str, float] = {}
        self._lock = threading.Lock()

    def robots(self, origin: str) -> tuple[str, float] | None:
        return self._robots.get(origin)

    def keep_robots(self, origin: str, rules: str, expires: float) -> None:
        self._robots[origin] = rules, expires

    def closed_until(self, host: str) -> float:
        return self._closed.get(host, 0)

    def close(self, host: str, until: float) -> None:
        self._closed[host] = until

    def take_turn(self, host: str, now: float, until: float) -> float:
        with self._lock:
            if (wait := self._turns.get(host, 0) - now) > 0:
                return wait
            self._turns[host] = until
            return 0

    def end_turn(self, host: str, next_turn: float) -> None:
        self._turns[host] = next_turn
