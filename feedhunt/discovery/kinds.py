"""Tells from a document's content what kind of source it is."""

import re
from typing import Literal

from feedhunt import files
from feedhunt.discovery import lists
from feedhunt.discovery.findings import PingList, UrlList
from feedhunt.feeds.formats import looks_like_feed

Kind = Literal["feed", "page", "opml", "list", "pings"]
SNIFFED_BYTES = 8192

_ROOT = re.compile(r"<(opml|weblogupdates|html|head|body|!doctype html)[\s>/]", re.IGNORECASE)
_MARKUP = re.compile(r"<(a|p|div|link|meta|title|script|\?xml)[\s>]", re.IGNORECASE)
_KINDS: dict[str, Kind] = {"opml": "opml", "weblogupdates": "pings"}


def kind_of(body: bytes, content_type: str = "") -> Kind:
    if looks_like_feed(body):
        return "feed"
    start = files.decode(body[:SNIFFED_BYTES], content_type)
    if root := _ROOT.search(start):
        return _KINDS.get(root[1].lower(), "page")
    is_text = (
        start.count("\0") <= len(start) / 20
        and not start.lstrip().startswith(("{", "[{"))
        and not _MARKUP.search(start)
    )
    is_mislabelled = start.lstrip().startswith(("http://", "https://"))
    return "list" if is_text and (is_mislabelled or "html" not in content_type) else "page"


def read_list(kind: Kind, body: bytes, content_type: str = "") -> UrlList | PingList:
    text = files.decode(body, content_type)
    if kind == "pings":
        return lists.read_ping_list(text)
    return lists.read_opml(text) if kind == "opml" else lists.read_url_list(text)
