"""The cluster's store: many writers, on many machines."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, Engine, create_engine, text

from feedhunt.config import without_secrets
from feedhunt.errors import BusyError, UsageError
from feedhunt.settings import Settings
from feedhunt.store import crawlers, meta, migrations, sql, transfer
from feedhunt.store.advisory_locks import TURNS, AdvisoryLocks
from feedhunt.store.database import BUSY_SECONDS, FILE_NAME, LockMode, Store
from feedhunt.store.postgres_driver import connect, explained
from feedhunt.store.sqlite import SqliteStore
from feedhunt.store.tables import metadata

READERS = 6
WRITERS = 3
MOST_CLOCK_ERROR = 2.0

# One advisory lock is the gate that visits share, and that a transaction shuts to be alone.
_BEGIN: dict[LockMode, str] = {
    LockMode.EXCLUSIVE: "BEGIN; SELECT pg_advisory_xact_lock(1, 0)",
    LockMode.SHARED: "BEGIN; SELECT pg_advisory_xact_lock_shared(1, 0)",
    LockMode.NONE: "BEGIN",
}
_SEQUENCE = "pg_get_serial_sequence(:table, 'id')"


class PostgresStore(Store):
    def __init__(self, settings: Settings, *, to_replace: bool = False, upgrade: bool = True) -> None:
        self._url = settings.database_url
        self.location = without_secrets(self._url)
        self._readers, self._writers = self._pool("reader", READERS), self._pool("writer", WRITERS)
        try:
            with self.read() as connection:
                found = migrations.stored_format(connection)
                is_half_filled = found is not None and bool(meta.read(connection, transfer.PROGRESS))
            if not to_replace and is_half_filled:
                raise UsageError(f"the move to {self.location} is unfinished; `feedhunt migrate` goes on with it")
            if not to_replace and found is None and (settings.data / FILE_NAME).exists():
                raise UsageError(
                    f"{settings.data} holds an embedded installation and the cluster is empty; "
                    "`feedhunt migrate` moves it there, and another data directory starts afresh"
                )
            if not upgrade and found is not None and found < migrations.FORMAT:
                raise UsageError(f"{self.location} is an earlier feedhunt's; back it up with that release, or pg_dump")
            if found != migrations.FORMAT:
                self._prepare()
        except BaseException:
            self.close()
            raise

    def _pool(self, role: str, size: int) -> Engine:
        return create_engine(
            "postgresql+psycopg://",
            creator=partial(connect, self._url, role),
            pool_size=size,
            max_overflow=0,
            pool_timeout=BUSY_SECONDS,
            pool_use_lifo=True,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    def _prepare(self) -> None:
        with self.write() as connection:
            if migrations.stored_format(connection) is None:
                connection.exec_driver_sql(f"CREATE SEQUENCE IF NOT EXISTS {TURNS}")
            if migrations.is_old(connection) and crawlers.alive(connection, self.clock(connection)):
                raise BusyError(
                    f"an earlier feedhunt has used {self.location} in the last {crawlers.SILENT_FOR:g} s; "
                    "stop its workers, so that this one can upgrade"
                )
            migrations.bring_up_to_date(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with explained(self.location), self._readers.connect() as connection:
            yield connection

    @contextmanager
    def write(self, mode: LockMode = LockMode.EXCLUSIVE) -> Iterator[Connection]:
        with explained(self.location), self._writers.begin() as connection:
            connection.info[sql.CONCURRENT] = mode is not LockMode.EXCLUSIVE
            connection.exec_driver_sql(_BEGIN[mode])
            yield connection

    def claims(self) -> AdvisoryLocks:
        return AdvisoryLocks(self._url, self.location)

    def clock(self, connection: Connection) -> float:
        return float(connection.exec_driver_sql("SELECT date_part('epoch', clock_timestamp())").scalar_one())

    def check_clock(self) -> None:
        """Leases and due times are set by one worker's clock, and read by another's."""
        with self.read() as connection:
            before, theirs, after = time.time(), self.clock(connection), time.time()
        if (error := max(before - theirs, theirs - after)) > MOST_CLOCK_ERROR:
            raise UsageError(f"this machine's clock and the database's are {error:,.0f} s apart; set both by NTP")

    def size(self, connection: Connection) -> int:
        return int(connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar_one())

    def flush(self) -> None:
        """PostgreSQL has done so before it reports a commit."""

    def copy_to(self, path: Path) -> None:
        with closing(SqliteStore(path)) as copy, self.read() as source:
            source.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            transfer.replace_all(self, source, copy)

    def last_ids(self, connection: Connection) -> dict[str, int]:
        last = text(f"SELECT pg_sequence_last_value({_SEQUENCE}::regclass)")
        numbered = [name for name, table in metadata.tables.items() if table.autoincrement_column is not None]
        return {name: number for name in numbered if (number := connection.scalar(last, {"table": name}))}

    def set_last_ids(self, connection: Connection, last: Mapping[str, int]) -> None:
        for table, number in last.items():
            connection.execute(text(f"SELECT setval({_SEQUENCE}, :last)"), {"table": table, "last": max(number, 1)})

    def erase(self) -> None:
        with self.write() as connection:
            transfer.empty(connection)
            migrations.mark(connection)

    def analyse(self) -> None:
        """After a bulk load, rather than have queries planned blind until autovacuum comes round."""
        with self.read() as connection:
            connection.exec_driver_sql(f"ANALYZE {', '.join(metadata.tables)}")

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()


def as_postgres(store: Store) -> PostgresStore:
    assert isinstance(store, PostgresStore)
    return store
