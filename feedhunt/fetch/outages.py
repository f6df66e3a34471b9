"""Origins whose robots.txt has just been out of reach, so that their other URLs fail without a request each."""

import threading
import time

SECONDS = 120.0


class Outages:
    def __init__(self) -> None:
        self._troubles: dict[str, tuple[float, str]] = {}  # the oldest first
        self._lock = threading.Lock()

    def note(self, origin: str, trouble: str) -> None:
        now = time.monotonic()
        with self._lock:
            self._troubles.pop(origin, None)
            self._troubles[origin] = now + SECONDS, trouble
            while self._troubles[oldest := next(iter(self._troubles))][0] < now:
                del self._troubles[oldest]

    def get(self, origin: str) -> str:
        until, trouble = self._troubles.get(origin, (0, ""))
        return trouble if until > time.monotonic() else ""
