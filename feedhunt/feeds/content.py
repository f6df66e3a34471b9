"""Makes one text of an item's several: content, description, subtitle and captions."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from feedhunt.feeds.document import Body, RawItem
from feedhunt.feeds.language_codes import language_code
from feedhunt.feeds.limits import MAX_BODIES
from feedhunt.feeds.model import without_boilerplate
from feedhunt.feeds.shortcodes import without_shortcodes
from feedhunt.feeds.text import looks_cut_off, read_html, read_plain, read_title
from feedhunt.feeds.visible import Anchor, Visible

# A lesser text that is longer than this is another form of the main one, not a subtitle or a caption.
_LONGEST_ADDITION = 2_000
_COMPARED_CHARS = 50_000
_PROBE = 20
_WORD = re.compile(r"\w+")


@dataclass(slots=True)
class Content:
    """What there is to read in an item."""

    title: str
    raw_title: str
    text: str
    raw: str
    """The longest text before any clean-up. Posts are known by hashes of the raw fields, which must never change."""
    prose: str
    """The part of the text that tells its language."""
    anchors: list[Anchor]
    body: Body
    declared_language: str


def content_of(item: RawItem) -> Content:
    """The item's title and the longest of its texts, with whatever its other texts add."""
    raw_title, title = read_title(item.title, item.is_title_html)
    readings: dict[Body, Visible] = {}

    def read(body: Body) -> Visible:
        if body not in readings:
            readings[body] = read_html(body.content, title) if body.is_html else read_plain(body.content)
        return readings[body]

    body = _longest(item.bodies, read)
    raw, text, prose = read(body)[:3]
    if body.is_extra:
        # A long caption must not push out the post that it belongs to.
        own = read(_longest([other for other in item.bodies if not other.is_extra], read))
        if _letters(own.raw[:60]) not in _letters(raw):
            raw, text, prose = f"{own.raw}\n{raw}", f"{own.text}\n{text}", ""
    anchors = [anchor for reading in readings.values() for anchor in reading.anchors]
    prose = prose or without_boilerplate(text)
    for other in item.bodies[:MAX_BODIES]:
        if (
            other is not body
            and (other in readings or _may_add(other, body))
            and (new := _additions(read(other), text, title))
        ):
            is_caption = other.is_extra and not other.is_summary
            text = (f"{text}\n{new}" if is_caption else f"{new}\n{text}").strip("\n")
            prose = f"{prose}\n{new}"
    text, prose = without_shortcodes(text, prose)
    return Content(title, raw_title, text, raw, prose, anchors, body, language_code(body.language or item.language))


def _longest(bodies: list[Body], read: Callable[[Body], Visible]) -> Body:
    size, chosen = 0, None
    for body in sorted(bodies, key=lambda body: (-len(body.content), body.is_extra, body.is_summary)):
        if len(body.content) <= size or (chosen and body.content == chosen.content):
            continue
        if len(raw := read(body).raw) > size or not chosen:
            size, chosen = len(raw), body
    return chosen or Body("")


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)


def _may_add(other: Body, main: Body) -> bool:
    """Most lesser texts are excerpts, which this spares from being read."""
    middle = len(other.content) // 2
    return len(other.content) < _LONGEST_ADDITION and other.content[middle : middle + 3 * _PROBE] not in main.content


def _additions(other: Visible, text: str, title: str) -> str:
    """The lines of a lesser text that are no excerpt of the main one, and have a word that it lacks."""
    if len(other.text) > _LONGEST_ADDITION or not other.text or other.text in text:
        return ""
    known = f"{title}\n{text[:_COMPARED_CHARS]}".lower()
    unspaced = known.replace(" ", "").replace("\n", "")  # an excerpt often runs paragraphs together
    is_cut_off = bool(other.raw) and looks_cut_off(other.raw)
    lines = []
    for line in without_boilerplate(other.text).split("\n"):
        letters = line.lower().replace(" ", "")
        found = [letters[at : at + _PROBE] in unspaced for at in range(0, max(len(letters) - _PROBE, 1), _PROBE)]
        if is_cut_off and any(found):
            return ""
        if 2 * sum(found) < len(found) and not all(word in known for word in _WORD.findall(line.lower())):
            lines.append(line)
    return "\n".join(lines)
