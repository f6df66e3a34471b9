"""What a reader sees of a piece of HTML. It is read as a stream of tags, so no tree is built."""

# ruff: noqa: SIM905

import re
import threading
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from feedhunt.feeds.limits import MAX_FIELD_CHARS, MAX_HTML_DEPTH, MAX_PICTURES
from feedhunt.feeds.roles import TAG_ROLES, Role, role_of_class, role_of_link, role_of_style

_BLOCKS = frozenset(
    "address article aside blockquote br button caption center dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr img li main nav ol option p pre section summary table td th tr ul".split()
)
_UNSEEN = frozenset({"script", "style", "title", "template", "annotation"})
# Tags after which a parser sees no markup until their end tag.
_RAW_TEXT_TAG = re.compile(r"<(/?)(script|style|title|iframe|textarea|xmp|plaintext|noembed|noframes)\b", re.IGNORECASE)
# Highlighted code has more tags than all the rest of a post, and dropping them here is faster than parsing them.
_COLOURED_TOKEN = re.compile(
    r'<span (?<![<&/]<span )(?:class="(?!ln|gl)(?:[a-z]{1,2}\d?|hljs-\w++|token \w++)"|style="color: ?#\w++;?")>'
    r"([^<]*+)(?<!&)</span>"
)
_ANY_TAG = re.compile(r"<[^<>]*+>?")

_BREAK = "\0"
_GAP = "\1"  # becomes a space if it stands between two words
_CJK = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f"
_GAP_IN_WORD = re.compile(rf"\x01(?<=[^\W{_CJK}]\x01)\x01*+(?=[^\W{_CJK}])|\x01(?<=[.,;:!?]\x01)\x01*+(?=[^\W{_CJK}])")
# Chinese and Japanese have no spaces, so a line of source may end in the middle of a word.
_WRAP_IN_CJK = re.compile(rf"\n(?<=[{_CJK}]\n)[ \t]*+(?=[{_CJK}])")

_SIGN = re.compile(r"\s*+(?:[#¶§🔗↩⤴↑^\u200b][\ufe0e\ufe0f]?\d?|permalink|anchor)\s*+", re.IGNORECASE)
_NOTE_MARK = re.compile(r"[\s\1]*+[\[(]?(?:\d{1,3}\.?|[a-z]|[ivx]{2,4}|[*†‡]{1,3})[\])]?[\s\1]*+")
_NUMBERS = re.compile(r"[\d\s\0\1:.|]*+")
# The superscripts that belong to their word, after a "^": 1st, XIXe, Mme, km2, x2.
_RAISED_ENDING = re.compile(r"(?:\d|\b[IVXLC]+|\b\w\w?)\^[a-zèé]{1,4}\Z|(?<![^\W\d])(?:[kcm]?m|ft|mc|[^\W\d])\^[23]\Z")
_SEPARATE = (Role.SEPARATE, Role.NOTE_LINK, Role.LINE_NUMBERS)
_LONGEST_BOILERPLATE = 1_000
_FEWEST_OWN_WORDS = 8  # with fewer, a post's quotations count as its prose
_WIDEST_ICON = 32
_NO_DESCRIPTION = re.compile(
    r"[\W\d]*+|[!-~]*?(?:[_/\d]|\.\w{2,4}\Z)[!-~]*+|:\S++|.*\.(?:jpe?g|png|gif|webp|svg)"
    r"|(?:an? |featured |enter )?(?:image|img|photo|picture|pic|(?:screen|clean) ?shot|click here|alt|alt[ -]text"
    r"|thumbnail|icon|logo|avatar|untitled|undefined|null|none|figure|cover|banner|image description(?: here)?"
    r"|(?:(?:youtube|vimeo|embedded) )?(?:video|player|content|embed)(?: player)?|(?:在这里插入)?图片(?:描述)?|画像)"
    r"(?:[\W\d]|at|[ap]m)*+",
    re.IGNORECASE,
)
_per_thread = threading.local()


class Anchor(NamedTuple):
    href: str
    rel: str


class Visible(NamedTuple):
    """The readings of some HTML, with a line break at each block."""

    raw: str
    """All the text between the tags, and nothing else. Posts are known by its hash, so it must never change."""
    text: str
    """What a reader sees, with the descriptions of pictures."""
    prose: str
    """`text` without code, formulas, quotations, pictures and boilerplate; '' if it has none of them."""
    boilerplate: list[str]
    """The pieces of `text` that are marked up as such. Each is one or more whole lines."""
    anchors: list[Anchor]


class _TooDeepError(Exception):
    pass


class _TextCollector:
    """A parser target for lxml. Making a parser costs more than a short post, so each thread keeps one."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self.data = self._parts.append
        self.parser = etree.HTMLParser(target=self, encoding="utf-8", huge_tree=True)
        self.title = ""
        self._reset()

    def _reset(self) -> None:
        self._parts.clear()
        self._open: list[tuple[int, Role | None]] = []
        # The parts that read otherwise than they are written: each one's index, text and prose.
        self._changes: list[tuple[int, str, str]] = []
        self._anchors: list[Anchor] = []
        self._boilerplate: list[str] = []
        self._readings: list[str] = []
        self._labels: list[str] = []
        self._quotations: list[str] = []
        self._descriptions: dict[str, None] = {}
        self._link_end = self._listing_start = -1
        self._open_listings = 0
        self._has_mathml = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        parts, role = self._parts, TAG_ROLES.get(tag)
        if attributes:
            if "class" in attributes:
                role = role_of_class(attributes["class"]) or role
            if tag == "a":
                role = self._start_link(attributes, role)
            elif tag == "img":
                self._describe_picture(attributes)
            elif tag == "script" and attributes.get("type", "").startswith("math/tex"):
                role = None if self._has_mathml else Role.TEX
            elif tag == "span" and role is None:
                if "src" in attributes:  # it was an iframe, whose title may be a video's
                    self._describe_picture(attributes)
                elif "style" in attributes:
                    role = role_of_style(attributes["style"])
                elif self._has_mathml and attributes.get("aria-hidden") == "true":
                    role = Role.HIDDEN
        if tag in _BLOCKS:
            parts.append(_BREAK)
            if tag == "pre":
                self._open_listings += 1
        self._open.append((len(parts), role))
        if len(self._open) > MAX_HTML_DEPTH:
            raise _TooDeepError

    def end(self, tag: str) -> None:
        start, role = self._open.pop()
        if tag == "pre":
            self._end_listing(start)
        elif tag in _UNSEEN:
            source = self._take(start)[0]
            if role is Role.TEX:
                self._put("", source, " ")
            return
        if role is not None:
            self._apply(role, start)
        if tag in _BLOCKS:
            self._parts.append(_BREAK)
        elif tag == "a":
            self._link_end = len(self._parts)

    def close(self) -> Visible:
        raw, text, prose = self._take(0)
        # Where no tag breaks the lines, the author's own line breaks do.
        newline = " " if _BREAK in raw else "\n"
        if self._quotations and len(prose.split(maxsplit=_FEWEST_OWN_WORDS)) < _FEWEST_OWN_WORDS:
            prose = _BREAK.join([prose, *self._quotations])
        prose = "" if prose == text else _lines(prose, newline) or " "
        for description in self._descriptions:
            if description in raw or description == self.title:
                text = text.replace(f"{_BREAK}{description}{_BREAK}", _BREAK, 1)
        if self._readings:
            text += _BREAK + " ".join(self._readings)
        if self._labels:
            self._boilerplate.append(" ".join(self._labels))
            text += _BREAK + self._boilerplate[-1]
        boilerplate = [_lines(piece, newline) for piece in self._boilerplate]
        raw = raw.replace("\n", newline).replace(_BREAK, "\n")
        seen = Visible(raw, _lines(text, newline), prose, boilerplate, self._anchors)
        self._reset()
        return seen

    def _take(self, start: int) -> tuple[str, str, str]:
        """Remove the parts from `start` on, and return their raw text, text and prose."""
        texts, changes = self._parts[start:], self._changes
        del self._parts[start:]
        raw = "".join(texts)
        if not changes or changes[-1][0] < start:
            return raw, raw, raw
        proses = texts.copy()
        while changes and changes[-1][0] >= start:
            index, text, prose = changes.pop()
            texts[index - start], proses[index - start] = text, prose
        return raw, "".join(texts), "".join(proses)

    def _put(self, raw: str, text: str, prose: str) -> None:
        self._changes.append((len(self._parts), text, prose))
        self._parts.append(raw)

    def _start_link(self, attributes: Mapping[str, str], role: Role | None) -> Role | None:
        if not (href := attributes.get("href")):
            return role
        if self._link_end == len(self._parts) and self._anchors and href != self._anchors[-1].href:
            self._put("", _GAP, _GAP)  # a row of tags or buttons
        self._anchors.append(Anchor(href, attributes.get("rel", "")))
        return role_of_link(href, role) if "#" in href else role

    def _describe_picture(self, attributes: Mapping[str, str]) -> None:
        for name in ("alt", "title"):
            if (written := attributes.get(name)) and len(self._descriptions) < MAX_PICTURES:
                description = " ".join(written[:MAX_FIELD_CHARS].split())
                if description not in self._descriptions and not _is_decoration(description, attributes):
                    self._descriptions[description] = None
                    self._put("", f"{_BREAK}{description}{_BREAK}", "")

    def _end_listing(self, start: int) -> None:
        raw, text, _ = self._take(start)
        self._put(raw.replace("\n", _BREAK), _without_line_numbers(text.replace("\n", _BREAK)), "")
        self._open_listings -= 1
        self._listing_start = start

    def _apply(self, role: Role, start: int) -> None:
        """Change how the element that began at `start` reads."""
        if role is Role.LINE:
            self._put("", _BREAK, _BREAK)
            return
        if role is Role.CELL:
            if not self._open_listings and self._listing_start < start:
                return
            role = Role.LINE_NUMBERS if self._open_listings else Role.CELL
        raw, text, prose = self._take(start)
        if role is Role.CODE or role is Role.FORMULA:
            self._has_mathml |= role is Role.FORMULA
            prose = " "
        elif role is Role.QUOTATION:
            self._quotations.append(prose)
            prose = " "
        elif role is Role.READING or (role is Role.SPOKEN_LABEL and len(text) < _LONGEST_BOILERPLATE):
            (self._readings if role is Role.READING else self._labels).append(text)
            text = prose = _GAP
        elif self._is_hidden(role, text):
            text = prose = _GAP
        elif role is Role.BOILERPLATE:
            if text.strip(" \n\0") and len(text) - text.count(" ") < _LONGEST_BOILERPLATE:
                self._boilerplate.append(text)
                text, prose = f"{_BREAK}{text}{_BREAK}", " "
        elif role in _SEPARATE or (role is Role.SUPERSCRIPT and not self._is_raised_ending(text)):
            text, prose = f"{_GAP}{text}{_GAP}", f"{_GAP}{prose}{_GAP}"
        self._put(raw, text, prose)

    def _is_hidden(self, role: Role, text: str) -> bool:
        match role:
            case Role.LINE_NUMBERS:
                return bool(_NUMBERS.fullmatch(text))
            case Role.CELL:  # with a listing in it
                numbers = text.replace(_BREAK, " ").split() if _NUMBERS.fullmatch(text) else []
                return len(numbers) > 1 and numbers == [str(number) for number in range(1, len(numbers) + 1)]
            case Role.NOTE_LINK:
                return bool(
                    _SIGN.fullmatch(text) or (_NOTE_MARK.fullmatch(text) and self._before()[-1:] not in ("(", "["))
                )
            case Role.SECTION_LINK:
                is_attached = (
                    text.isdecimal() and len(text) < 4 and (self._open_listings or self._before()[-1:].isalpha())
                )
                return bool(is_attached or _SIGN.fullmatch(text))
            case Role.DRAWN_FORMULA:
                return self._has_mathml
        return role is Role.HIDDEN

    def _before(self) -> str:
        return "".join(self._parts[-2:])[-10:]

    def _is_raised_ending(self, text: str) -> bool:
        return len(text) < 5 and bool(_RAISED_ENDING.search(f"{self._before()}^{text}"))


def visible_text(html: str, title: str = "") -> Visible:
    """Read HTML, leaving its spaces as they come. A picture that is described as `title` says nothing new."""
    if not hasattr(_per_thread, "reader"):
        _per_thread.reader = _TextCollector()
    _per_thread.reader.title = title
    if "</span>" in html:
        html = "".join(_COLOURED_TOKEN.split(html))
    source = b"<body>" + _without_raw_text_tags(html).replace("\0", "").encode("utf-8", "ignore")
    try:
        seen: Visible = etree.fromstring(source, _per_thread.reader.parser)
    except _TooDeepError:
        # Each end tag costs the parser a search of all that are open. The words can be had without them.
        del _per_thread.reader
        return visible_text(_ANY_TAG.sub(" ", html))
    return seen


def _lines(text: str, newline: str) -> str:
    if _GAP in text:
        text = _GAP_IN_WORD.sub(" ", text).replace(_GAP, "")
    if newline == " " and not text.isascii():
        text = _WRAP_IN_CJK.sub("", text)
    return text.replace("\n", newline).replace(_BREAK, "\n")


def _without_line_numbers(listing: str) -> str:
    """Drop the numbers of a listing whose lines count from 1, and run into their numbers."""
    if not listing.startswith("1"):
        return listing
    lines = [(str(number), line) for number, line in enumerate(listing.rstrip(_BREAK).split(_BREAK), 1)]
    if len(lines) < 2 or not all(line.startswith(number) for number, line in lines):
        return listing
    rests = [line.removeprefix(number) for number, line in lines]
    return _BREAK.join(rests) if any(rest[:1].isalpha() for rest in rests) else listing


def _is_decoration(description: str, attributes: Mapping[str, str]) -> bool:
    """Whether a picture's description is a file name or a placeholder, or the picture an icon or a tracking pixel."""
    width = attributes.get("width", "")
    is_icon = (len(width) < 3 and width.isdecimal() and int(width) <= _WIDEST_ICON) or "emoji" in attributes.get(
        "class", ""
    )
    is_hidden = attributes.get("aria-hidden") == "true"
    return is_icon or is_hidden or (len(description) < 200 and bool(_NO_DESCRIPTION.fullmatch(description)))


def _without_raw_text_tags(html: str) -> str:
    """Make ordinary tags of those that would swallow readable text: a frame, or a <title> that never ends."""
    tags = _RAW_TEXT_TAG.findall(html)
    closed = {name.lower() for slash, name in tags if slash} & _UNSEEN

    def as_span(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        # An excerpt may be cut in the middle of real code, which has attributes or starts on its own line.
        is_code = name in ("script", "style") and html.startswith((" ", ">\n", ">\r"), tag.end())
        return tag[0] if is_code or name in closed else f"<{tag[1]}span"

    return _RAW_TEXT_TAG.sub(as_span, html) if tags else html
