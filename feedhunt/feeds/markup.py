"""Finds the items and elements of XML that may be malformed, in linear time and without expanding entities."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from feedhunt.errors import ParseError
from feedhunt.feeds.limits import MAX_ENTITY_USES, MAX_ITEM_TAGS, MAX_ITEMS
from feedhunt.feeds.text import unescape

_CDATA_START, _CDATA_END = "<![CDATA[", "]]>"
_CDATA = r"<!\[CDATA\[((?:[^\]]++|\](?!\]>))*+)(?:\]\]>)?"
_ATTRIBUTES = r"""(?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+"""
_TAG = re.compile(rf"<(?:(/?)([A-Za-z_][\w.:-]*+)({_ATTRIBUTES})>|{_CDATA[1:]}|!--(?:[^-]++|-(?!->))*+)")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_SECTION = re.compile(_CDATA)
_ITEM_TAG = re.compile(r"<(/?)((?:\w{1,20}+:)?(?:item|entry))(?=[\s>])", re.IGNORECASE)
_OPEN_SECTION = re.compile(r"(<([\w:]++)[^<>]*+>\s*+<!\[CDATA\[(?:[^<\]]++|<(?!/\2>|!\[CDATA\[)|\](?!\]>))*+)(?=</\2>)")
_FLAT_ENTITY = re.compile(r"""<!ENTITY\s++(\w++)\s++["']((?:[^"'<&]|&#){0,200}+)["']\s*+>""")


class Element(Struct, frozen=True, gc=False):
    name: str
    """In lower case, with its prefix."""
    raw_attributes: str
    inner: str

    @property
    def attributes(self) -> dict[str, str]:
        if not self.raw_attributes:
            return {}
        return {name.lower(): unescape(a or b or c) for name, a, b, c in _ATTRIBUTE.findall(self.raw_attributes)}

    @property
    def text(self) -> str:
        """The content as an XML parser would give it, with any child elements left in as tags."""
        if _CDATA_START not in self.inner:
            return unescape(self.inner)
        parts = _SECTION.split(self.inner)
        parts[::2] = map(unescape, parts[::2])
        return "".join(parts)


def elements(xml: str) -> Iterator[Element]:
    """The outermost elements of `xml`. One that is never closed holds only the text up to the next tag."""
    tags = [tag for tag in islice(_TAG.finditer(xml), MAX_ITEM_TAGS) if tag[2]]
    closers: dict[int, int] = {}
    unclosed: dict[str, list[int]] = {}
    for index, tag in enumerate(tags):
        if not tag[1]:
            if not tag[3].endswith("/"):
                unclosed.setdefault(tag[2].lower(), []).append(index)
        elif openers := unclosed.get(tag[2].lower()):
            closers[openers.pop()] = index

    index = 0
    while index < len(tags):
        tag = tags[index]
        index = closers.get(index, index + 1)
        if tag[1]:
            continue
        if tag[3].endswith("/"):
            yield Element(tag[2].lower(), tag[3][:-1], "")
        else:
            end = tags[index].start() if index < len(tags) else len(xml)
            yield Element(tag[2].lower(), tag[3], xml[tag.end() : end])


def open_element(xml: str) -> Element:
    """The element that starts `xml`, taken to hold all the rest."""
    tag = _TAG.match(xml)
    return Element(tag[2].lower(), tag[3], xml[tag.end() :]) if tag and tag[2] else Element("", "", xml)


def close_sections(xml: str) -> str:
    """Close each CDATA section that an excerpt was cut out of, at the end of its element."""
    return _OPEN_SECTION.sub(r"\1]]>", xml) if xml.count(_CDATA_START) > xml.count(_CDATA_END) else xml


def expand_entities(xml: str, prolog: str) -> str:
    """Put in the entities that the prolog defines as short text. Nested and external ones stay as written."""
    values = dict(_FLAT_ENTITY.findall(prolog))
    for predefined in ("amp", "lt", "gt", "quot", "apos"):
        values.pop(predefined, None)
    if not values:
        return xml
    return re.sub(r"&(?!amp;|[lg]t;)(\w++);", lambda use: values.get(use[1], use[0]), xml, count=MAX_ENTITY_USES)


class Split(NamedTuple):
    outside: str
    """The document without its items."""
    items: list[str]
    """Each from its start tag up to its end tag or, if it lacks one, the next item."""
    cut_item: str
    """The item in the middle of which the document stops, or ''."""


def split_items(xml: str, name: str) -> Split:
    outside: list[str] = []
    items: list[str] = []
    position, is_inside = 0, False
    for start, is_end_tag in _item_tags(xml, name):
        (items if is_inside else outside).append(xml[position:start])
        position, is_inside = start, not is_end_tag
        if len(items) > MAX_ITEMS:
            raise ParseError(f"the feed has more than {MAX_ITEMS:,} items")
    rest = xml[position:]
    if not is_inside:
        return Split("".join(outside) + rest, items, "")
    if (end := max(rest.rfind("</channel>"), rest.rfind("</feed>"))) > 0:
        return Split("".join(outside), [*items, rest[:end]], "")
    return Split("".join(outside), items, rest)


def _item_tags(xml: str, name: str) -> Iterator[tuple[int, bool]]:
    """Where each tag of this name starts, outside comments and CDATA, and whether it is an end tag."""
    marks = re.compile(rf"<(?:(/?)(?i:{re.escape(name)})(?=[\s>])|!\[CDATA\[|!--)")
    # The next end of each kind of section. It is remembered, or many unclosed sections would take quadratic time.
    ends = {_CDATA_END: 0, "-->": 0}
    position = 0
    while mark := marks.search(xml, position):
        position = mark.end()
        if mark[1] is not None:
            yield mark.start(), bool(mark[1])
            continue
        closer = _CDATA_END if mark[0] == _CDATA_START else "-->"
        if 0 <= ends[closer] < position:
            ends[closer] = xml.find(closer, position)
        end = ends[closer]
        if end >= 0:
            position = _section_end(xml, position, end, mark[0])


def _section_end(xml: str, start: int, end: int, opener: str) -> int:
    """Where a CDATA section or comment ends: at `end`, or at its item's end tag if it was left open."""
    if xml.find(opener, start, end) >= 0 and (tag := _ITEM_TAG.search(xml, start, end)) and tag[1]:
        return tag.start()
    return end


def item_name(xml: str, usual: str) -> str:
    """What this document calls its items: the name that its format gives them, unless only another occurs."""
    if f"<{usual}>" in xml or f"<{usual} " in xml:
        return usual
    tag = _ITEM_TAG.search(xml)
    return tag[2] if tag and tag[2].lower().startswith(("item", "entry", "rss:", "atom:")) else usual
