"""Tells a feed from other documents by its first bytes."""

import re

from feedhunt.feeds.limits import MAX_JUNK_CHARS

_ROOT = re.compile(r"<(?:\w{1,20}:)?(?:rss|feed|rdf|channel)[\s>/]", re.IGNORECASE)
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(/?)(?:!doctype\s++(?=html))?(\?xml|[a-z][\w.:-]*+)", re.DOTALL | re.IGNORECASE
)
# What servers print before a feed: PHP's warnings, Xdebug's tables, injected advertisements.
_JUNK_TAGS = frozenset({"a", "b", "br", "div", "font", "hr", "i", "p", "span", "strong", "table", "td", "th", "tr"})
# Feed markup inside one of these is being quoted.
_QUOTING_TAGS = frozenset({"html", "body", "code", "pre", "script", "style", "textarea", "xmp"})
_RSS_1 = re.compile(r"purl\.org/rss/1\.0|netscape\.com/rdf/simple|<(?:\w+:)?channel[\s>]")
# A server that runs its output through an HTML library puts the whole feed in the body of an empty page.
_WRAPPING = re.compile(
    r"(?:\s|<[?!][^<>]*+>)*+<html[^<>]*+>(?:\s|</?head/?>)*+<body[^<>]*+>(?:\s|<[?!][^<>]*+>)*+", re.IGNORECASE
)
_H_ENTRY = re.compile(r"""class=["']?(?:[^"'<>=]{0,200} )?h-entry(?![\w-])""")
_JSON_START = re.compile(r'[\s\ufeffï»¿ÿþ]*+\{\s*"')
_JSON_AFTER_JUNK = re.compile(r'\n\{\s*"version"')
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/(?:www\.)?jsonfeed\.org|"home_page_url"\s*:')


def looks_like_feed(body: bytes) -> bool:
    """Whether `body`, or just its beginning, is RSS, Atom or JSON Feed."""
    start = _as_ascii(body[:MAX_JUNK_CHARS])
    if find_json(start) is not None:
        # Writers that sort their keys put the version last.
        return bool(_JSON_FEED.search(start) or _JSON_FEED.search(_as_ascii(body[-1024:])))
    return find_root(start) is not None


def has_h_entries(html: str) -> bool:
    return "h-entry" in html and bool(_H_ENTRY.search(html))


def find_json(document: str) -> int | None:
    """Where the document's JSON object starts, if it is one."""
    match = _JSON_START.match(document, 0, MAX_JUNK_CHARS) or _JSON_AFTER_JUNK.search(document, 0, MAX_JUNK_CHARS)
    if not match or "<html" in (junk := document[: match.start()].lower()) or find_root(junk) is not None:
        return None
    return document.index("{", match.start())


def find_root(document: str) -> int | None:
    """Where the root element of an XML feed starts, if only junk comes before it."""
    if not _ROOT.search(document, 0, MAX_JUNK_CHARS) or _JSON_START.match(document):
        return None
    wrapping = _WRAPPING.match(document, 0, MAX_JUNK_CHARS)
    start = wrapping.end() if wrapping and _ROOT.match(document, wrapping.end()) else 0
    quoting: set[str] = set()
    is_other_document = False
    for match in _MARKUP.finditer(document, start, MAX_JUNK_CHARS):
        name = (match[2] or "").lower()
        if name in _QUOTING_TAGS:
            quoting = quoting - {name} if match[1] else quoting | {name}
        elif not name or quoting or match[1]:
            continue
        elif name == "?xml":
            is_other_document = False
        elif _ROOT.match(document, match.start()):
            is_feed = not name.endswith("rdf") or _RSS_1.search(document, match.start(), MAX_JUNK_CHARS)
            return match.start() if is_feed and not is_other_document else None
        elif name not in _JUNK_TAGS:
            is_other_document = True
    return None


def _as_ascii(data: bytes) -> str:
    """Decode just well enough to see markup. Without its zero bytes, UTF-16 reads as ASCII."""
    return data.replace(b"\0", b"").decode("latin-1")
