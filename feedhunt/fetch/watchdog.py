"""Interrupts blocking work that passes its deadline. A socket's timeout covers only one read."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

CHECK_EVERY = 0.2


@dataclass(eq=False)
class Deadline:
    at: float
    interrupt: Callable[[], None]
    passed: bool = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the countdown while we are the ones who wait."""
        left, self.at = self.at - time.monotonic(), float("inf")
        try:
            yield
        finally:
            self.at = time.monotonic() + left


class Watchdog:
    """One thread watches all deadlines, and runs only while there are some."""

    def __init__(self) -> None:
        self._deadlines: set[Deadline] = set()
        self._lock = threading.Lock()
        self._watching = False

    @contextmanager
    def limit(self, seconds: float, interrupt: Callable[[], None]) -> Iterator[Deadline]:
        deadline = Deadline(time.monotonic() + seconds, interrupt)
        with self._lock:
            self._deadlines.add(deadline)
            if not self._watching:
                self._watching = True
                threading.Thread(target=self._watch, name="watchdog", daemon=True).start()
        try:
            yield deadline
        finally:
            with self._lock:
                self._deadlines.discard(deadline)

    def interrupt_all(self) -> None:
        self._interrupt(float("inf"))

    def _interrupt(self, now: float) -> None:
        with self._lock:
            for deadline in self._deadlines:
                if deadline.at <= now:
                    deadline.passed = True
                    with suppress(OSError):
                        deadline.interrupt()

    def _watch(self) -> None:
        while True:
            time.sleep(CHECK_EVERY)
            self._interrupt(time.monotonic())
            with self._lock:
                if not self._deadlines:
                    self._watching = False
                    return
