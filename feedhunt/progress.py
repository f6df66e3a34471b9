"""Tells how far a long job has come that nobody asked for, such as an upgrade."""

import logging
import time

log = logging.getLogger(__name__)

QUIET_SECONDS = 5.0


class Progress:
    """Logs a line now and then, so a short job says nothing."""

    def __init__(self, doing: str, posts: int) -> None:
        self._doing, self._total, self._done = doing, posts, 0
        self._logged_at = time.monotonic()

    def advance(self, posts: int) -> None:
        self._done += posts
        if time.monotonic() >= self._logged_at + QUIET_SECONDS:
            self._logged_at = time.monotonic()
            log.warning("%s: %s of %s posts", self._doing, f"{self._done:,}", f"{max(self._done, self._total):,}")
