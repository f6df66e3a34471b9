"""Tells from a document's content what kind of source it is."""

import re
from collections.abc import Callable

from feedhunt import files
from feedhunt.discovery import lists
from feedhunt.discovery.findings import PingList, UrlList
from feedhunt.feeds.formats import looks_like_feed

SNIFFED_BYTES = 8192

# The lists in XML, by their root element.
_READERS: dict[str, Callable[[str], UrlList | PingList]] = {
    "opml": lists.read_opml,
    "weblogupdates": lists.read_ping_list,
}
_ROOT = re.compile(rf"<({'|'.join(_READERS)}|redirect|html|head|body|!doctype html)[\s>/]", re.IGNORECASE)
_MARKUP = re.compile(r"<(a|p|div|link|meta|title|script|\?xml)[\s>]", re.IGNORECASE)


def kind_of(body: bytes, content_type: str = "") -> str:
    """`feed`, `page`, `list` for URLs in plain text, or the root element of a list in XML."""
    if looks_like_feed(body):
        return "feed"
    start = files.decode(body[:SNIFFED_BYTES], content_type)
    if root := _ROOT.search(start):
        return name if (name := root[1].lower()) in _READERS else "page"
    is_text = (
        start.count("\0") <= len(start) / 20
        and not start.lstrip().startswith(("{", "[{"))
        and not _MARKUP.search(start)
    )
    is_mislabelled = start.lstrip().startswith(("http://", "https://"))
    return "list" if is_text and (is_mislabelled or "html" not in content_type) else "page"


def read_list(kind: str, body: bytes, content_type: str = "") -> UrlList | PingList:
    return _READERS.get(kind, lists.read_url_list)(files.decode(body, content_type))
