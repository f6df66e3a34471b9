"""Named locks across a cluster. PostgreSQL frees them when their holder ends, freezes or is cut off."""

import threading
import time
from contextlib import suppress
from typing import Any, Self
from zlib import crc32

import psycopg
from sqlalchemy import Connection, text

from feedhunt.errors import StoreError
from feedhunt.store.postgres_driver import STALLED_SECONDS, connect, explained

TURNS = "index_turns"
SIGN_OF_LIFE_SECONDS = 5.0
RETRY_SECONDS = 0.1

_KIND = 2
_THIS_DATABASE = "(SELECT oid FROM pg_database WHERE datname = current_database())"
_IS_CLAIMED = text(f"""
    SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND database = {_THIS_DATABASE}
    AND classid = {_KIND} AND objid = CAST(:key AS oid) AND objsubid = 2 AND granted LIMIT 1
""")
# The server's own timeout misses a writer that stalls partway through sending statements or reading their rows.
_END_STALLED_WRITERS = f"""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND application_name = 'feedhunt writer'
    AND xact_start IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
    AND state_change < now() - interval '{STALLED_SECONDS} seconds'
"""


def _key(name: str) -> int:
    return crc32(name.encode()) >> 1


def is_claimed(connection: Connection, name: str) -> bool:
    return connection.scalar(_IS_CLAIMED, {"key": _key(name)}) is not None


class AdvisoryLocks:
    """One holder's locks, kept by a session of its own for as long as the block lasts. Safe to share between threads.

    If the session is lost, a new one takes the shared locks again. The others may have passed on meanwhile.
    """

    def __init__(self, url: str, location: str) -> None:
        self._url, self._location = url, location
        self._session: psycopg.Connection[Any] | None = None
        self._shared: set[str] = set()
        self._in_use, self._ended = threading.RLock(), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_alive, name="claims", daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()
        with self._in_use:
            if self._session:
                with suppress(psycopg.Error):  # Closing frees them too, but only a moment after it returns.
                    self._session.execute("SELECT pg_advisory_unlock_all()")
                self._session.close()

    def take(self, name: str, patience: float = 0) -> bool:
        """Become a lock's only holder, or confirm that we still are."""
        return self._try("pg_try_advisory_lock", name, patience)

    def share(self, name: str, patience: float = 0) -> bool:
        if got_it := self._try("pg_try_advisory_lock_shared", name, patience):
            with self._in_use:
                self._shared.add(name)
        return got_it

    def give_up(self, name: str) -> None:
        """Undo one `take`."""
        self._try("pg_advisory_unlock", name, 0)

    def next_turn(self) -> int:
        """Proof that the locks are still ours: a number greater than any that an earlier holder was given."""
        return int(self._ask(f"SELECT nextval('{TURNS}')"))

    def _try(self, function: str, name: str, patience: float) -> bool:
        deadline = time.monotonic() + patience
        while not (got_it := self._ask(f"SELECT {function}({_KIND}, {_key(name)})", may_connect=True)):
            if time.monotonic() >= deadline:
                break
            time.sleep(RETRY_SECONDS)
        return bool(got_it)

    def _ask(self, statement: str, *, may_connect: bool = False) -> Any:
        with self._in_use, explained(self._location):
            if may_connect and (not self._session or self._session.closed) and not self._ended.is_set():
                self._session = self._connect()
            if not self._session or self._session.closed:
                raise StoreError(f"the database {self._location}: a lock was lost with its connection")
            row = self._session.execute(statement).fetchone()
            return row and row[0]

    def _connect(self) -> psycopg.Connection[Any]:
        session = connect(self._url, "locks")
        session.execute(f"SET idle_session_timeout = '{STALLED_SECONDS}s'")
        for name in self._shared:
            session.execute(f"SELECT pg_advisory_lock_shared({_KIND}, {_key(name)})")
        return session

    def _keep_alive(self) -> None:
        while not self._ended.wait(SIGN_OF_LIFE_SECONDS):
            with suppress(StoreError):
                self._ask(_END_STALLED_WRITERS, may_connect=bool(self._shared))
