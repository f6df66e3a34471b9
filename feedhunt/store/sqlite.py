"""The embedded store: one file, and one writer at a time."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError
from sqlalchemy.pool import ConnectionPoolEntry

from feedhunt.errors import BusyError, StoreError
from feedhunt.store import meta, migrations
from feedhunt.store.database import BUSY_SECONDS, LockMode, Store

READERS = 8
OLDEST_VERSION = (3, 35)  # for RETURNING
_CANNOT_WRITE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)


class _ReadOnlyConnection(sqlite3.Connection):
    """For a full or read-only disk. It may not see later writes, so it serves one reader and is then closed."""


class SqliteStore(Store):
    def __init__(self, path: Path, *, upgrade: bool = True) -> None:
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            needed = ".".join(map(str, OLDEST_VERSION))
            raise StoreError(f"this Python has SQLite {sqlite3.sqlite_version}, and feedhunt needs {needed} or later")
        self.path, self.location = path, str(path.parent)
        with suppress(OSError):  # It exists, or SQLite will say what is wrong.
            path.touch(mode=0o600, exist_ok=False)  # Feed addresses may hold passwords.
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            creator=self._connect,
            pool_size=READERS,
            max_overflow=0,
            pool_timeout=BUSY_SECONDS,
            pool_use_lifo=True,
            hide_parameters=True,
            paramstyle="named",
        )
        event.listen(self._engine, "checkin", _close_if_read_only)
        self._writing = threading.Lock()
        self._writer: Connection | None = None
        with self.read() as connection:
            is_current = migrations.stored_format(connection) == migrations.FORMAT
            is_ready = is_current and not meta.read(connection, meta.COMPRESSED_UP_TO)
        if upgrade and not is_ready:
            self._prepare()

    def _connect(self) -> sqlite3.Connection:
        try:
            return _open(self.path, "mode=rwc", sqlite3.Connection)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _CANNOT_WRITE or not self.path.is_file():
                raise
        # Even a reader makes a shared-memory file. These two ways do without, and only the first reads the log.
        log = self.path.with_name(f"{self.path.name}-wal")
        has_log = log.exists() and log.stat().st_size > 0
        return _open(self.path, "mode=ro&readonly_shm=1" if has_log else "immutable=1", _ReadOnlyConnection)

    def _prepare(self) -> None:
        from filelock import FileLock

        from feedhunt.store.sqlite_upgrade import upgrade

        self.close()  # A process that only waits here must not look like one that is using the store.
        try:
            with FileLock(self.path.with_name("setup.lock")):
                with self.read() as connection:
                    is_old = migrations.is_old(connection)
                self.close()
                if is_old and is_open_elsewhere(self.path):
                    raise BusyError(
                        f"an earlier feedhunt is using {self.location}; stop it, so that this one can upgrade"
                    )
                with self.read() as connection:  # SQLite does not wait its turn to change the journal mode.
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                upgrade(self, self.path)
        except OSError as error:
            raise StoreError(f"cannot set up or upgrade the database {self.path}: {error.strerror}") from None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, mode: LockMode = LockMode.EXCLUSIVE) -> Iterator[Connection]:
        """This process's writers queue on a lock, which is fairer than SQLite's retries."""
        with self._writing, self._explained():
            self._writer = self._writer or self._engine.connect()
            if isinstance(self._writer.connection.dbapi_connection, _ReadOnlyConnection):
                self._writer.close()
                self._writer = None
                raise StoreError(f"cannot write to {self.location}: the disk is full or read-only")
            with self._writer.begin():
                self._writer.exec_driver_sql("BEGIN IMMEDIATE")
                yield self._writer

    def clock(self, connection: Connection) -> float:
        return time.time()

    def flush(self) -> None:
        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()

    def copy_to(self, path: Path) -> None:
        with self.read() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def fingerprint(self) -> str:
        """Changes whenever the data does."""
        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
        status = self.path.stat()
        return f"{status.st_size} {status.st_mtime_ns}"

    def last_ids(self, connection: Connection) -> dict[str, int]:
        return dict(connection.exec_driver_sql("SELECT name, seq FROM sqlite_sequence").all())

    def set_last_ids(self, connection: Connection, last: Mapping[str, int]) -> None:
        for table, number in last.items():
            connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
            connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, number))

    def close(self) -> None:
        with self._writing:
            if self._writer:
                self._writer.close()
                self._writer = None
            self._engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise StoreError(f"the database {self.path}: {error.orig}") from error


def _open(path: Path, options: str, kind: type[sqlite3.Connection]) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    connection = sqlite3.connect(
        uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=kind, uri=True
    )
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -16000")
        connection.execute("PRAGMA wal_autocheckpoint = 4000")
        connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _close_if_read_only(connection: Any, entry: ConnectionPoolEntry) -> None:
    if isinstance(connection, _ReadOnlyConnection):
        entry.invalidate()


def is_open_elsewhere(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=1)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.Error as error:  # a damaged store is just what one replaces
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def check_copy(path: Path) -> None:
    """Refuse a file that is not a whole feedhunt database that this release can read."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as copy:
            (found,) = copy.execute("SELECT value FROM facts WHERE name = 'format'").fetchone()
            (health,) = copy.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        raise StoreError(f"it holds no feedhunt database: {error}") from None
    if health != "ok" or int(found) > migrations.FORMAT:
        raise StoreError("its database is damaged" if health != "ok" else "it was made by a later feedhunt")
