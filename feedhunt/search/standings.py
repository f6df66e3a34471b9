"""Caches what searches need to know of blogs."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from sqlalchemy import Connection

import index
from feedhunt.store import documents, meta

Value = TypeVar("Value")

QUICK_SECONDS = 0.05
# What was slow to load is kept for this many times as long, whatever changes.
KEPT_FOR = 100


class _Cached(Generic[Value]):
    """A value that is loaded again when its version changes, but not so often that loading slows searches."""

    def __init__(self, load: Callable[[Connection], Value]) -> None:
        self._load = load
        self._kept: tuple[object, Value] | None = None
        self._kept_for, self._reload_at = 0.0, 0.0

    def get(self, connection: Connection, version: object) -> Value:
        kept, started = self._kept, time.monotonic()
        if kept is None or (kept[0] != version and started >= self._reload_at):
            self._reload_at = started + self._kept_for  # so that other threads go on with the old value meanwhile
            kept = self._kept = version, self._load(connection)
            took = time.monotonic() - started
            self._kept_for = KEPT_FOR * took if took > QUICK_SECONDS else 0
            self._reload_at = started + self._kept_for
        return kept[1]


class Standings:
    """Hiding a blog takes effect at once. Among millions of blogs, a new weight or name may take minutes to show."""

    def __init__(self) -> None:
        self._weights = _Cached(documents.blog_weights)
        self._names = _Cached(lambda connection: index.BlogNames(documents.blog_names(connection)))
        self._kept: dict[bool, tuple[str, index.Standing | None, index.Standing]] = {}

    def current(self, connection: Connection, public: bool) -> index.Standing:
        version = meta.read(connection, meta.STANDING)
        weights = self._weights.get(connection, version)
        old_version, old_weights, standing = self._kept.get(public, ("", None, weights))
        if old_version != version or old_weights is not weights:
            hidden = documents.hidden_blogs(connection, with_private=public)
            # Engines cache on a standing's identity.
            if old_weights is not weights or hidden != standing.hidden:
                standing = replace(weights, hidden=hidden)
            self._kept[public] = version, weights, standing
        return standing

    def names(self, connection: Connection) -> "index.BlogNames":
        return self._names.get(connection, (meta.read(connection, meta.STANDING), documents.last_blog(connection)))
