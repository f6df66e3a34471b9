"""Tells a feed from other documents by its first bytes."""

import re

from feedhunt.feeds.limits import MAX_JUNK_CHARS

_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z][\w.:-]*+)([^<>]*+)", re.DOTALL)
_FEED_ROOTS = frozenset({"rss", "feed", "rdf", "channel"})
# What servers print before a feed: PHP's warnings, Xdebug's tables, injected scripts. A page has more than these.
_JUNK_TAGS = frozenset(
    {"a", "b", "br", "div", "font", "i", "link", "meta", "p", "script", "small", "span", "strong", "style"}
    | {"table", "td", "th", "tr"}
)
_RSS_1 = re.compile(r"purl\.org/rss/1\.0|netscape\.com/rdf/simple|<(?:\w+:)?channel[\s>]")
_JSON_START = re.compile(r'\A[\s\ufeffï»¿ÿþ]*+\{\s*"|^\{\s*"version"', re.MULTILINE)
_JSON_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/(?:www\.)?jsonfeed\.org')


def looks_like_feed(body: bytes) -> bool:
    """Whether `body`, or just its beginning, is RSS, Atom or JSON Feed."""
    start = _as_ascii(body[:MAX_JUNK_CHARS])
    if find_json(start) is not None:
        # Writers that sort their keys put the version last.
        return bool(_JSON_VERSION.search(start) or _JSON_VERSION.search(_as_ascii(body[-1024:])))
    return find_root(start) is not None


def find_json(document: str) -> int | None:
    """Where the document's JSON object starts, if it is one."""
    match = _JSON_START.search(document, 0, MAX_JUNK_CHARS)
    if not match or "<html" in (junk := document[: match.start()].lower()) or find_root(junk) is not None:
        return None
    return document.index("{", match.start())


def find_root(document: str) -> int | None:
    """Where the root element of an XML feed starts, if only junk comes before it."""
    for match in _MARKUP.finditer(document, 0, MAX_JUNK_CHARS):
        if not match[1]:
            continue
        name = match[1].lower().rpartition(":")[2]
        if name == "rdf" and not _RSS_1.search(document, match.start(), MAX_JUNK_CHARS):
            return None
        if name in _FEED_ROOTS:
            return match.start()
        if name not in _JUNK_TAGS:
            return None
    return None


def _as_ascii(data: bytes) -> str:
    """Enough of a decoding to see markup: without its zero bytes, UTF-16 reads as ASCII."""
    return data.replace(b"\0", b"").decode("latin-1")
