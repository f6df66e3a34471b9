"""What both kinds of store offer: connections for reading and for writing."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from enum import Enum, auto
from pathlib import Path

from sqlalchemy import Connection

from feedhunt.errors import StoreError

FILE_NAME = "feedhunt.db"
INDEX_FOLDER = "index"
BUSY_SECONDS = 120


class LockMode(Enum):
    """What else may write during a transaction. SQLite has one writer, so there the choice changes nothing."""

    EXCLUSIVE = auto()
    """Waits for all visits and holds them off, so it may read and then write as it likes."""
    SHARED = auto()
    """Runs beside visits. It must read what it will change through `sql.for_change`, and may raise a ConflictError."""
    NONE = auto()
    """For bookkeeping whose statements are each right by themselves: leases, turns, counts."""


class ConflictError(StoreError):
    """Two transactions each waited for the other. This one was undone, and can be tried again."""


class Store(ABC):
    location: str
    """Where the data is, fit to show."""

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """Each statement sees all that is committed when it begins."""

    @abstractmethod
    def write(self, mode: LockMode = LockMode.EXCLUSIVE) -> AbstractContextManager[Connection]:
        """One transaction."""

    @abstractmethod
    def clock(self, connection: Connection) -> float:
        """The time by the one clock that all the store's users can read."""

    @abstractmethod
    def flush(self) -> None:
        """Put what is committed on the disk itself, so that a power cut cannot leave the index ahead of the store."""

    @abstractmethod
    def copy_to(self, path: Path) -> None:
        """A consistent copy as an SQLite file, taken while others write."""

    @abstractmethod
    def last_ids(self, connection: Connection) -> dict[str, int]:
        """For each table that numbers its rows, the last number given out. Its row may be gone."""

    @abstractmethod
    def set_last_ids(self, connection: Connection, last: Mapping[str, int]) -> None: ...

    @abstractmethod
    def close(self) -> None: ...
