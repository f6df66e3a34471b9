"""Opens the kind of store that the settings name."""

from pathlib import Path

from feedhunt.errors import StoreError
from feedhunt.settings import Settings
from feedhunt.store.database import FILE_NAME, INDEX_FOLDER, Store


def open_store(settings: Settings, *, to_replace: bool = False, upgrade: bool = True) -> Store:
    """`to_replace` also opens a cluster that is not fit for use, such as a half-migrated one.

    Without `upgrade`, a store of an earlier format stays as it is, and is fit only to be copied.
    """
    try:
        # Feed addresses may hold passwords.
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"cannot make the data directory {settings.data}: {error.strerror}") from None
    if settings.is_cluster:
        from feedhunt.store.postgres import PostgresStore

        return PostgresStore(settings, to_replace=to_replace, upgrade=upgrade)
    from feedhunt.store.sqlite import SqliteStore

    path = settings.data / FILE_NAME
    if has_held_data(settings.data) and not _size(path):
        raise StoreError(
            f"{path} is empty or missing, though the files beside it show that it held data; "
            "`feedhunt restore FILE` brings back a backup, and `feedhunt reset` starts afresh"
        )
    return SqliteStore(path, upgrade=upgrade)


def has_held_data(data: Path) -> bool:
    """Whether a data directory has indexed posts, or a store's log."""
    return any((data / INDEX_FOLDER).glob("*.arrays")) or bool(_size(data / f"{FILE_NAME}-wal"))


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
