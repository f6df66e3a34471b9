"""Backing up, restoring and resetting a data directory. The index is left out: it is rebuilt from the store."""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from feedhunt import indexing, locks
from feedhunt.config import CONFIG_FILE
from feedhunt.errors import StoreError, UsageError
from feedhunt.settings import Settings
from feedhunt.store import database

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


def holds_data(settings: Settings) -> bool:
    return (settings.data / database.FILE_NAME).exists()


def restore(settings: Settings, path: Path) -> None:
    """Replace the store, and the settings if the backup has any. Nothing changes unless the backup is whole."""
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locks.alone(settings), tempfile.TemporaryDirectory(dir=settings.data) as scratch:
        try:
            with zipfile.ZipFile(path) as packed:
                names = [name for name in (database.FILE_NAME, CONFIG_FILE) if name in packed.namelist()]
                packed.extractall(scratch, names)
            database.check_copy(Path(scratch, database.FILE_NAME))
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error, StoreError) as error:
            raise UsageError(f"cannot restore from {path}: {error}") from None
        _clear(settings.data)
        for name in names:
            Path(scratch, name).replace(settings.data / name)


def reset(settings: Settings) -> None:
    """Delete the store and the index. The settings, and any file that is not feedhunt's, stay."""
    if settings.data.is_dir():
        with locks.alone(settings):
            _clear(settings.data)


def _clear(data: Path) -> None:
    if (data / database.FILE_NAME).exists():
        shutil.rmtree(data / indexing.FOLDER, ignore_errors=True)
    for suffix in ("-wal", "-shm", ""):
        (data / f"{database.FILE_NAME}{suffix}").unlink(missing_ok=True)
