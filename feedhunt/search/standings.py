"""What searches know of blogs, kept from one to the next."""

import time
from dataclasses import replace

from sqlalchemy import Connection

from feedhunt.store import documents, meta
from index import Standing

QUICK_SECONDS = 0.05
# Weights that were slow to load are kept for this many times as long, whatever changes.
KEPT_FOR = 100


class Standings:
    """A blog that is hidden is so at once. Among millions of blogs, a change of weight may take minutes to show."""

    def __init__(self) -> None:
        self._weights = "never", Standing()
        self._kept_for, self._reweigh_at = 0.0, 0.0
        self._kept: dict[bool, tuple[str, str, Standing]] = {}

    def current(self, connection: Connection, public: bool) -> Standing:
        version = meta.read(connection, meta.STANDING)
        if self._weights[0] != version and time.monotonic() >= self._reweigh_at:
            self._reweigh(connection, version)
        weighed, weights = self._weights
        was, was_weighed, standing = self._kept.get(public, (None, None, weights))
        if (was, was_weighed) != (version, weighed):
            hidden = documents.hidden_blogs(connection, with_private=public)
            # Engines cache on a standing's identity.
            if was_weighed != weighed or hidden != standing.hidden:
                standing = replace(weights, hidden=hidden)
            self._kept[public] = version, weighed, standing
        return standing

    def _reweigh(self, connection: Connection, version: str) -> None:
        started = time.monotonic()
        self._reweigh_at = started + self._kept_for  # so that other threads go on with the old ones meanwhile
        self._weights = version, documents.blog_weights(connection)
        took = time.monotonic() - started
        self._kept_for = KEPT_FOR * took if took > QUICK_SECONDS else 0
        self._reweigh_at = started + self._kept_for
