"""Backing up, restoring and resetting the data. The index is left out: it is rebuilt from the store.

A cluster's backup is an SQLite file like any other, so either kind of installation can restore the other's.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from feedhunt import locks
from feedhunt.admin import configuration
from feedhunt.config import CONFIG_FILE, names_a_cluster, without_secrets
from feedhunt.errors import BusyError, StoreError, UsageError
from feedhunt.settings import Settings
from feedhunt.store import database, sqlite
from feedhunt.store.database import Store
from feedhunt.store.opening import has_held_data, open_store


def back_up(settings: Settings, store: Store, path: Path, *, with_settings: bool = True) -> None:
    """Write a zip file of the store and the settings, while the service may run. It appears whole or not at all."""
    if path.exists():
        raise UsageError(f"{path} exists already; name a new file")
    try:
        with tempfile.TemporaryDirectory(prefix=".feedhunt-backup-", dir=path.parent) as scratch:
            copy, archive = Path(scratch, database.FILE_NAME), Path(scratch, "backup.zip")
            store.copy_to(copy)
            archive.touch(mode=0o600)
            with archive.open("wb") as file:
                with zipfile.ZipFile(
                    file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
                ) as packed:
                    for member in (copy, settings.data / CONFIG_FILE) if with_settings else (copy,):
                        if member.exists():
                            packed.write(member, member.name)
                file.flush()
                os.fsync(file.fileno())
            archive.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def location_of(settings: Settings) -> str:
    return without_secrets(settings.database_url) or str(settings.data)


def holds_data(settings: Settings) -> bool:
    if settings.is_cluster:
        from feedhunt.admin import cluster

        return cluster.holds_data(settings)
    return (settings.data / database.FILE_NAME).exists() or has_held_data(settings.data)


def restore(settings: Settings, path: Path, confirm: Callable[[], None] = lambda: None) -> str:
    """Replace the store, and the settings if the backup has any. Nothing changes unless the backup is whole.

    `confirm` is called once that is known, and may raise. Returns a note on any settings that were set aside.
    """
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        nullcontext() if settings.is_cluster else _alone(settings),
        tempfile.TemporaryDirectory(dir=settings.data) as scratch,
    ):
        try:
            with zipfile.ZipFile(path) as packed:
                names = [name for name in (database.FILE_NAME, CONFIG_FILE) if name in packed.namelist()]
                packed.extractall(scratch, names)
            sqlite.check_copy(Path(scratch, database.FILE_NAME))
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error, StoreError) as error:
            raise UsageError(f"cannot restore from {path}: {error}") from None
        config = Path(scratch, CONFIG_FILE)
        names_servers = settings.is_cluster or names_a_cluster(config)
        confirm()
        _replace_store(settings, Path(scratch, database.FILE_NAME))
        if names_servers or not config.exists():
            _keep_subject(settings)
        note = _replace_config(settings.data / CONFIG_FILE, config, names_servers) if config.exists() else ""
        if not settings.is_cluster:
            configuration.move_shared_to_file(settings)
        return note


def _keep_subject(settings: Settings) -> None:
    """Without the backup's settings, the next crawl would clear its subject and show every hidden post."""
    from feedhunt.subject import admission

    with closing(open_store(settings)) as store, store.write() as connection:
        admission.share(connection)


def _replace_config(present: Path, restored: Path, names_servers: bool) -> str:
    if names_servers:
        aside = restored.replace(f"{present}.restored")
        return f"The backup's settings may name other servers, so they are in {aside}, and not in use."
    note = ""
    if present.exists() and present.read_bytes() != restored.read_bytes():
        note = f"The backup's settings are in use; the former ones are in {present.replace(f'{present}.former')}."
    restored.replace(present)
    return note


def _replace_store(settings: Settings, copy: Path) -> None:
    if settings.is_cluster:
        from feedhunt.admin import cluster

        cluster.restore(settings, copy)
    else:
        _clear(settings.data)
        copy.replace(settings.data / database.FILE_NAME)


def reset(settings: Settings) -> None:
    """Delete the store and the index. The settings, and any file that is not feedhunt's, stay."""
    if settings.is_cluster:
        from feedhunt.admin import cluster

        cluster.reset(settings)
    elif settings.data.is_dir():
        with _alone(settings):
            _clear(settings.data)


@contextmanager
def _alone(settings: Settings) -> Iterator[None]:
    """A web server or a script that has the store open would go on with the deleted file."""
    path = settings.data / database.FILE_NAME
    with locks.alone(settings):
        if path.exists() and sqlite.is_open_elsewhere(path):
            raise BusyError(f"another program, such as `feedhunt serve`, is using {settings.data}; stop it first")
        yield


def _clear(data: Path) -> None:
    if (data / database.FILE_NAME).exists() or has_held_data(data):
        shutil.rmtree(data / database.INDEX_FOLDER, ignore_errors=True)
    for suffix in ("-wal", "-shm", ""):
        (data / f"{database.FILE_NAME}{suffix}").unlink(missing_ok=True)
