"""What a reader sees of a piece of HTML. It is read as a stream of tags, so no tree is built."""

# ruff: noqa: SIM905

import re
import threading
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from feedhunt.feeds.limits import MAX_HTML_DEPTH

_BLOCKS = frozenset(
    "address article aside blockquote br button caption center dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr img li main nav ol option p pre section summary table td th tr ul".split()
)
_UNSEEN = frozenset({"script", "style", "title", "template", "annotation"})
# Tags after which a parser sees no markup until their end tag.
_RAW_TEXT_TAG = re.compile(r"<(/?)(script|style|title|iframe|textarea|xmp|plaintext|noembed|noframes)\b", re.IGNORECASE)
_ANY_TAG = re.compile(r"<[^<>]*+>?")
_BREAK = "\0"
_per_thread = threading.local()


class Anchor(NamedTuple):
    href: str
    rel: str


class _TooDeepError(Exception):
    pass


class _Reader:
    """A parser target for lxml. Making a parser costs more than a short post, so each thread keeps one."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._anchors: list[Anchor] = []
        self._starts: list[int] = []
        self.data = self._parts.append
        self.parser = etree.HTMLParser(target=self, encoding="utf-8", huge_tree=True)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._starts.append(len(self._parts))
        if tag in _BLOCKS:
            self._parts.append(_BREAK)
        elif tag == "a" and (href := attributes.get("href")):
            self._anchors.append(Anchor(href, attributes.get("rel", "")))
        if len(self._starts) > MAX_HTML_DEPTH:
            raise _TooDeepError

    def end(self, tag: str) -> None:
        start = self._starts.pop()
        if tag in _BLOCKS:
            if tag == "pre":
                self._parts[start:] = ["".join(self._parts[start:]).replace("\n", _BREAK)]
            self._parts.append(_BREAK)
        elif tag in _UNSEEN:
            del self._parts[start:]

    def close(self) -> tuple[str, list[Anchor]]:
        seen = "".join(self._parts), self._anchors
        self._parts.clear()
        self._anchors, self._starts = [], []
        return seen


def visible_text(html: str) -> tuple[str, list[Anchor]]:
    """The text, with a line break at each block and its spaces as they come, and the links."""
    if not hasattr(_per_thread, "reader"):
        _per_thread.reader = _Reader()
    source = b"<body>" + _defuse_raw_text(html).replace("\0", "").encode("utf-8", "ignore")
    try:
        text, anchors = etree.fromstring(source, _per_thread.reader.parser)
    except _TooDeepError:
        # Each end tag costs the parser a search of all that are open. The words can be had without them.
        del _per_thread.reader
        return visible_text(_ANY_TAG.sub(" ", html))
    # Where no tag breaks the lines, the author's own line breaks do.
    return (text.replace("\n", " ").replace(_BREAK, "\n") if _BREAK in text else text), anchors


def _defuse_raw_text(html: str) -> str:
    """Make ordinary tags of those that would swallow readable text: a frame, or a <title> that never ends."""
    tags = _RAW_TEXT_TAG.findall(html)
    closed = {name.lower() for slash, name in tags if slash} & _UNSEEN

    def defuse(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        # An excerpt may be cut in the middle of real code, which has attributes or starts on its own line.
        is_code = name in ("script", "style") and html.startswith((" ", ">\n", ">\r"), tag.end())
        return tag[0] if is_code or name in closed else f"<{tag[1]}span"

    return _RAW_TEXT_TAG.sub(defuse, html) if tags else html
