"""Reading the files that an operator names, and turning bytes into text."""

import io
import os
from pathlib import Path
from urllib.parse import urlsplit

from feedhunt.errors import UsageError

MAX_BYTES = 64 * 2**20


def path_from(location: str) -> Path:
    """The file that a path or a file: URL names."""
    if location.startswith("file:"):
        from urllib.request import url2pathname

        location = url2pathname(urlsplit(location).path)
    return Path(os.path.realpath(os.path.expanduser(location)))  # noqa: PTH111 - pathlib raises for an unknown user


def exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - pathlib raises for a name that is too long


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(body) > MAX_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
    return body


def read_text(path: Path) -> str:
    return io.StringIO(decode(read_bytes(path)), newline=None).read()


def decode(body: bytes, content_type: str = "") -> str:
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type or None, body)[1]
