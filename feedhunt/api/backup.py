"""Backing up, restoring and resetting the data. The index is left out: it is rebuilt from the store.

A cluster's backup is an SQLite file like any other, so either kind of installation can restore the other's.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from feedhunt import indexing, locks
from feedhunt.config import CONFIG_FILE, names_a_cluster, without_secrets
from feedhunt.errors import StoreError, UsageError
from feedhunt.settings import Settings
from feedhunt.store import database, sqlite

if TYPE_CHECKING:
    from feedhunt.api.app import Feedhunt


def back_up(app: "Feedhunt", path: Path) -> None:
    """Write a zip file of the store and the settings, while the service may run. It appears whole or not at all."""
    if path.exists():
        raise UsageError(f"{path} exists already; name a new file")
    try:
        with tempfile.TemporaryDirectory(prefix=".feedhunt-backup-", dir=path.parent) as scratch:
            copy, archive = Path(scratch, database.FILE_NAME), Path(scratch, "backup.zip")
            app.store.copy_to(copy)
            archive.touch(mode=0o600)
            with archive.open("wb") as file:
                with zipfile.ZipFile(
                    file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
                ) as packed:
                    for member in (copy, app.settings.data / CONFIG_FILE):
                        if member.exists():
                            packed.write(member, member.name)
                file.flush()
                os.fsync(file.fileno())
            archive.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def place_of(settings: Settings) -> str:
    return without_secrets(settings.database_url) or str(settings.data)


def holds_data(settings: Settings) -> bool:
    if settings.is_cluster:
        from feedhunt.api import cluster

        return cluster.holds_data(settings)
    return (settings.data / database.FILE_NAME).exists()


def restore(settings: Settings, path: Path) -> Path | None:
    """Replace the store, and the settings if the backup has any. Nothing changes unless the backup is whole.

    Settings that might turn us to other servers are only saved beside the present ones. Returns where, if so.
    """
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        nullcontext() if settings.is_cluster else locks.alone(settings),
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
        is_set_aside = config.exists() and (settings.is_cluster or names_a_cluster(config))
        _replace_store(settings, Path(scratch, database.FILE_NAME))
        if is_set_aside:
            return config.replace(settings.data / f"{CONFIG_FILE}.restored")
        if config.exists():
            config.replace(settings.data / CONFIG_FILE)
    return None


def _replace_store(settings: Settings, copy: Path) -> None:
    if settings.is_cluster:
        from feedhunt.api import cluster

        cluster.restore(settings, copy)
    else:
        _clear(settings.data)
        copy.replace(settings.data / database.FILE_NAME)


def reset(settings: Settings) -> None:
    """Delete the store and the index. The settings, and any file that is not feedhunt's, stay."""
    if settings.is_cluster:
        from feedhunt.api import cluster

        cluster.reset(settings)
    elif settings.data.is_dir():
        with locks.alone(settings):
            _clear(settings.data)


def _clear(data: Path) -> None:
    if (data / database.FILE_NAME).exists():
        shutil.rmtree(data / indexing.FOLDER, ignore_errors=True)
    for suffix in ("-wal", "-shm", ""):
        (data / f"{database.FILE_NAME}{suffix}").unlink(missing_ok=True)
