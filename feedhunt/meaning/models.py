"""Finds an embedding model by name or folder, downloads it, and keeps its converted form in the user's cache."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from feedhunt import files
from feedhunt.errors import UsageError
from feedhunt.feeds.model import without_boilerplate
from feedhunt.meaning.layout import DESCRIPTION_FILE, FORMAT, OPTIONAL_FILES, REQUIRED_FILES

DEFAULT_FINGERPRINT = "22201c607bb59c77"  # paraphrase-multilingual-MiniLM-L12-v2
LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
OFF = ("", "none", "off", "false")
OPENING = 1500  # characters, which is more than the tokens that a model is given


class ModelError(UsageError):
    """The model cannot be found, downloaded or run."""


@dataclass(frozen=True)
class Model:
    """A converted model. Those with the same `fingerprint` give the same vectors, whatever their names."""

    name: str
    folder: Path
    fingerprint: str
    dimensions: int
    query_prompt: str
    post_prompt: str


def opening_of(title: str, text: str) -> str:
    """The part of a post that its vector stands for."""
    return f"{title[:OPENING]}\n{without_boilerplate(text[:OPENING])}".strip()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@cache
def unavailable(name: str) -> str:
    """Why no model can be run at all. Empty if one can."""
    if name.lower() in OFF:
        return "it is turned off by the setting `meaning_model`"
    if not all(map(find_spec, LIBRARIES)):
        return "the `meaning` extra is not installed; run `pip install -e '.[meaning]'` in feedhunt's clone"
    return ""


def absence(name: str) -> str:
    """What to do about a model that `find` does not find."""
    return f"the model {name} is not set up on this machine; run `feedhunt meaning download`"


def is_folder(name: str) -> bool:
    return name.startswith((".", "~")) or Path(name).is_absolute() or files.exists(Path(name, "config.json"))


def find(name: str) -> Model | None:
    """The model, if it is ready to run on this machine."""
    folder = _cache_folder(name)
    try:
        description = json.loads((folder / DESCRIPTION_FILE).read_bytes())
        # A crash, or a program that cleans caches, may have left only part of it.
        if any((folder / file).stat().st_size != size for file, size in description.pop("sizes").items()):
            return None
    except (OSError, ValueError):
        return None
    full_name = str(files.path_from(name)) if is_folder(name) else name
    return Model(full_name, folder, **description)


def download(name: str, announce: Callable[[str], None]) -> Model:
    """Prepare the model, first telling `announce` the size of any download."""
    if not unavailable(name) and not find(name) and (notice := download_notice(name)):
        announce(notice)
    return prepare(name)


def download_notice(name: str) -> str:
    """Says how much `prepare` is about to download. Empty if nothing."""
    if is_folder(name) or _downloaded(name):
        return ""
    megabytes = sum(file.file_size for file in _from_hub(name, dry_run=True) if file.will_download) / 1e6
    return f"downloading the model {name} from Hugging Face: {megabytes:,.0f} MB"


def prepare(name: str, *, may_download: bool = True) -> Model:
    """Download and convert the model, unless that has been done."""
    if problem := unavailable(name):
        raise ModelError(f"cannot search by meaning: {problem}")
    if model := find(name):
        return model
    from filelock import FileLock

    from feedhunt.meaning.conversion import convert

    source = files.path_from(name) if is_folder(name) else _downloaded(name)
    if not source and not may_download:
        raise ModelError(absence(name))
    source, folder = source or Path(_from_hub(name)), _cache_folder(name)
    if missing := [file for file in REQUIRED_FILES if not files.exists(source / file)]:
        raise ModelError(f"cannot use the model {name}: {source} has no {', '.join(missing)}")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not find(name):
                shutil.rmtree(folder, ignore_errors=True)
                convert(source, folder)
    except OSError as error:
        raise ModelError(f"cannot convert the model {name} into {folder}: {error}") from None
    except ValueError as error:
        raise ModelError(f"cannot use the model {name}: {error}") from None
    return prepare(name)


def _cache_folder(name: str) -> Path:
    """A folder's model is converted again when its files change."""
    from platformdirs import user_cache_path

    if is_folder(name):
        paths = (files.path_from(name) / file for file in REQUIRED_FILES + OPTIONAL_FILES)
        name = repr([(path, path.stat().st_size, path.stat().st_mtime_ns) for path in paths if files.exists(path)])
    return user_cache_path("feedhunt", appauthor=False) / "models" / xxh3_64_hexdigest(f"{FORMAT} {name}".encode())


def _downloaded(name: str) -> Path | None:
    """The model's folder in Hugging Face's cache, which other programs share."""
    try:
        folder = Path(_from_hub(name, local_files_only=True))
    except ModelError:
        return None
    return folder if all((folder / file).exists() for file in REQUIRED_FILES) else None


def _from_hub(name: str, **options: Any) -> Any:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        with disable_progress_bars() if options or not sys.stderr.isatty() else nullcontext():
            return snapshot_download(name, allow_patterns=[*REQUIRED_FILES, *OPTIONAL_FILES], **options)
    except Exception as error:  # Its own errors, and those of its HTTP client and of its Rust downloader.
        cause = " ".join(str(error.__cause__ or error).partition("\n")[0].split())
        raise ModelError(f"cannot download the model {name} from Hugging Face: {cause}") from None
