"""Which kinds of file a site crawl can read."""

from functools import cache
from importlib.util import find_spec

from feedhunt.discovery.hints import FEED_EXTENSIONS, SKIPPED_EXTENSIONS
from feedhunt.sites.addresses import extension_of

_BY_TYPE = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
}
_UNTELLING_TYPES = {"", "application/octet-stream", "binary/octet-stream", "application/zip", "application/msword"}
_READERS = {"pdf": "pypdf", "docx": "docx"}


def format_of(url: str, content_type: str) -> str:
    """`html`, `pdf`, `docx`, or '' for what cannot be read here."""
    media_type = content_type.partition(";")[0].strip().lower()
    name = _BY_TYPE.get(media_type, "" if media_type else "html")
    if media_type in _UNTELLING_TYPES and extension_of(url) in _READERS:
        name = extension_of(url)
    return name if name not in _READERS or _has_reader(name) else ""


def may_be_page(url: str) -> bool:
    extension = extension_of(url)
    if extension in _READERS:
        return _has_reader(extension)
    return extension not in SKIPPED_EXTENSIONS and extension not in FEED_EXTENSIONS


@cache
def _has_reader(name: str) -> bool:
    return find_spec(_READERS[name]) is not None
