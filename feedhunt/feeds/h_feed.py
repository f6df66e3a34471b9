"""Reads a web page that marks up its posts as microformats (h-feed and h-entry), by way of JSON Feed.

Only the outermost entries are read. mf2py, which reads all, takes minutes over a small page that nests them deeply.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Any, TypeAlias

from lxml import etree

from feedhunt.errors import ParseError
from feedhunt.feeds.json_feed import JsonFeed, Object
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_PAGE_CHARS

Element: TypeAlias = Any  # lxml ships no types

_ROOTS = frozenset({"h-entry", "h-card", "h-cite", "h-event", "h-review", "h-adr", "h-geo"})
_FEED_TYPES = ("rss", "atom", "feed+json")
_TEXT = etree.XPath("normalize-space()")


def read_h_feed(html: str, url: str) -> JsonFeed:
    page = etree.fromstring(html[:MAX_PAGE_CHARS].encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    found = defaultdict[str, list[Element]](list) if page is None else _by_class(page)
    # A lone entry is a post's own page. And a page that names a real feed must not stand in for it.
    if len(found["h-entry"]) < (1 if found["h-feed"] else 2) or _names_a_feed(page):
        raise ParseError("not a feed: a web page")
    head = {
        "title": page.findtext(".//title") or _text(found["p-name"]),
        "home_page_url": url,
        "language": page.get("lang"),
        "author": _name(found["p-author"] or (found["h-card"] if len(found["h-card"]) == 1 else [])),
        "next_url": page.xpath("string((//a | //link)[@rel='next']/@href)"),
    }
    document = JsonFeed(json.dumps(head | {"items": [_item(entry) for entry in found["h-entry"]]}), url)
    document.feed.is_page = True
    return document


def _names_a_feed(page: Element) -> bool:
    return any(kind in link.get("type", "") for link in page.iter("link") for kind in _FEED_TYPES)


def _by_class(root: Element) -> defaultdict[str, list[Element]]:
    """The elements below `root` under each of their classes, without those inside another microformat."""
    found = defaultdict(list)
    waiting = list(root.iterchildren(etree.Element, reversed=True))
    while waiting:
        names = set((element := waiting.pop()).get("class", "").split())
        for name in names:
            found[name].append(element)
        if _ROOTS.isdisjoint(names):
            waiting += element.iterchildren(etree.Element, reversed=True)
    return found


def _item(entry: Element) -> Object:
    found = _by_class(entry)
    content = found["e-content"] or found["p-content"]
    # An entry that marks up nothing is its own name, and its first link is its address.
    is_bare = not (content or found["p-name"] or found["p-summary"])
    links = found["u-url"] or ([*entry.iter("a")] if is_bare else [])
    name, url = _text((links or [entry]) if is_bare else found["p-name"]), _value(links, ("href",))
    return {
        "id": _value(found["u-uid"], ("href", "value")) or url,
        "url": url,
        "title": "" if name == _text(content) else name,  # a note gives its text as its name
        "content_html": _html(content),
        "summary": _text(found["p-summary"]),
        "date_published": _date(found["dt-published"]),
        "date_modified": _date(found["dt-updated"]),
        "author": _name(found["p-author"] or found["u-author"]),
        "tags": [_text([tag]) for tag in found["p-category"][:MAX_CATEGORIES]],
    }


def _text(elements: list[Element]) -> str:
    return _value(elements, ("value", "alt"))


def _value(elements: list[Element], attributes: Collection[str]) -> str:
    """Of the first element, the first of these attributes that it has, else its text."""
    return str(next(filter(None, map(elements[0].get, attributes)), "") or _TEXT(elements[0])) if elements else ""


def _html(elements: list[Element]) -> str:
    return str(etree.tostring(elements[0], encoding="unicode", method="html", with_tail=False)) if elements else ""


def _date(elements: list[Element]) -> str:
    """A date may be written in two parts of class "value", the day and the time."""
    parts = _by_class(elements[0])["value"][:2] if elements else []
    return " ".join(_value([part], ("datetime", "value", "title")) for part in parts or elements[:1])


def _name(cards: list[Element]) -> str:
    return _text(_by_class(cards[0])["p-name"] or cards) if cards else ""
