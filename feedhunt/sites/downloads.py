"""Saving what the web sends under a name that is safe on every system."""

import itertools
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote, urlsplit

MAX_STEM_BYTES = 120
MAX_SUFFIX = 12

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_name(url: str) -> str:
    """The last part of a URL's path, as a plain file name: no folder, no leading dot or dash, no device."""
    last = unicodedata.normalize("NFKC", unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2]))
    name = "".join(char if char in ".-" or unicodedata.category(char)[0] in "LMN" else "_" for char in last)
    name = re.sub(r"\.+", ".", name).lstrip("._-").rstrip(".") or "index"
    stem, dot, suffix = name.rpartition(".")
    if not dot or len(suffix) > MAX_SUFFIX:
        stem, dot, suffix = name, "", ""
    stem = stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore").rstrip(".")
    return f"{'_' if _DEVICE.match(name) else ''}{stem}{dot}{suffix}"


def save(folder: Path, url: str, body: bytes) -> Path:
    """Nothing is overwritten: a name that another file has is given a number."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = folder / safe_name(url)
    for number in itertools.count(1):
        path = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        try:
            with path.open("xb") as file:
                file.write(body)
        except FileExistsError:
            if not (path.is_file() and path.stat().st_size == len(body) and path.read_bytes() == body):
                continue
        return path
    raise AssertionError
