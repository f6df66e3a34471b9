"""Edits config.toml, keeping its comments, its order and its other lines."""

import io
import os
import shutil
import tempfile
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock

from feedhunt import config, files
from feedhunt.errors import UsageError


def write(path: Path, values: Mapping[str, object]) -> None:
    """Set these values, and delete those that are None. The file changes whole or not at all."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_name("config.lock")):
            config.read_file(path)  # names the fault in a file that is not TOML
            before = files.decode(files.read_bytes(path)) if path.is_file() else ""
            document = tomlkit.parse(io.StringIO(before, newline=None).read())
            for name, value in values.items():
                _put(document, name, value)
            _replace(path.resolve(), tomlkit.dumps(document), "\r\n" if "\r\n" in before else "\n")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    except tomlkit.exceptions.TOMLKitError as error:
        raise UsageError(f"cannot edit {path}: {error}") from None


def _put(document: MutableMapping[str, Any], name: str, value: object) -> None:
    *earlier, key = [key for key in document if config.name_from(key) == name] or [name]
    for spelling in earlier:
        del document[spelling]
    if value is None:
        document.pop(key, None)
    elif isinstance(value, Mapping) and isinstance(table := document.get(key), MutableMapping):
        for dropped in set(table) - set(value):
            del table[dropped]
        table.update(value)
    else:
        document[key] = _item(value)


def _item(value: object) -> object:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()  # A [table] would take in the lines that are later typed below it.
        table.update(value)
        return table
    if isinstance(value, str):
        return tomlkit.string(value, multiline="\n" in value)
    return list(value) if isinstance(value, tuple) else value


def _replace(path: Path, text: str, newline: str) -> None:
    with tempfile.TemporaryDirectory(prefix=".config-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8", newline=newline) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
            if hasattr(os, "geteuid") and os.geteuid() == 0:  # After sudo, the service must still be able to read it.
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)
        draft.replace(path)
