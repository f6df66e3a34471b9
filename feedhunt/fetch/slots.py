"""The cap on open connections."""

import threading
from typing import Protocol


class Closable(Protocol):
    def close(self) -> None: ...


class Slots:
    """A connection holds a slot while it is open. An idle one is closed when another needs its slot."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._holders: set[Closable] = set()
        self._idle: dict[Closable, None] = {}
        self._changed = threading.Condition()

    def acquire(self, connection: Closable) -> None:
        with self._changed:
            self._idle.pop(connection, None)
            if connection in self._holders:
                return
            self._changed.wait_for(lambda: len(self._holders) < self._count or self._idle)
            if len(self._holders) == self._count:
                # The last to go idle has the longest to wait for its next request.
                evicted, _ = self._idle.popitem()
                evicted.close()
                self._holders.remove(evicted)
            self._holders.add(connection)

    def mark_idle(self, connection: Closable) -> None:
        with self._changed:
            if connection in self._holders:
                self._idle[connection] = None
                self._changed.notify()

    def release(self, connection: Closable) -> None:
        with self._changed:
            connection.close()
            self._idle.pop(connection, None)
            self._holders.discard(connection)
            self._changed.notify()
