"""Reads a web page that marks up its posts as microformats (h-feed and h-entry), by way of JSON Feed."""

import json
import re
from collections.abc import Iterator
from typing import Any

import mf2py

from feedhunt.errors import ParseError
from feedhunt.feeds.json_feed import JsonFeed, Object
from feedhunt.feeds.limits import MAX_PAGE_CHARS

_KINDS = ("h-feed", "h-entry", "h-card")
_TITLE = re.compile(r"<title[^<>]*+>([^<]*+)", re.IGNORECASE)
_FEED_TYPES = ("rss", "atom", "feed+json")


def read_h_feed(html: str, url: str) -> JsonFeed:
    try:
        page = mf2py.parse(doc=html[:MAX_PAGE_CHARS], url=url, html_parser="lxml", filter_roots=True)
    except RecursionError as error:
        raise ParseError("not a feed: a web page that is nested too deeply") from error
    things = list(_outside_entries(page["items"]))
    feeds, entries, cards = ([thing for thing in things if kind in thing["type"]] for kind in _KINDS)
    # A lone entry is a post's own page. And a page that names a real feed must not stand in for it.
    has_feed = any(kind in link.get("type", "") for link in page.get("alternates", []) for kind in _FEED_TYPES)
    if len(entries) < (1 if feeds else 2) or has_feed:
        raise ParseError("not a feed: a web page")
    head = feeds[0] if feeds else {}
    author = _value(head, "author") or (_value(cards[0], "name") if len(cards) == 1 else "")
    document = JsonFeed(json.dumps({
        "title": title[1] if (title := _TITLE.search(html)) else _value(head, "name"),
        "description": _value(head, "summary"),
        "home_page_url": url,
        "language": next((thing["lang"] for thing in entries if "lang" in thing), ""),
        "author": author,
        "next_url": next(iter(page["rels"].get("next", [])), ""),
        "items": [_item(entry) for entry in entries],
    }), url)  # fmt: skip
    document.feed.is_page = True
    return document


def _outside_entries(things: list[Object]) -> Iterator[Object]:
    """The page's microformats, without those inside an entry, such as its replies."""
    for thing in things:
        yield thing
        if "h-entry" not in thing["type"]:
            yield from _outside_entries(thing.get("children", []))


def _item(entry: Object) -> Object:
    name, text, content = _value(entry, "name"), _value(entry, "content"), _first(entry, "content")
    html = content.get("html", "") if isinstance(content, dict) else ""
    return {
        "id": _value(entry, "uid") or _value(entry, "url"),
        "url": _value(entry, "url"),
        # A note has no title, and gives its text as its name.
        "title": "" if name.split() == text.split() else name,
        "content_html": html,
        "content_text": "" if html else text,
        "summary": _value(entry, "summary"),
        "date_published": _value(entry, "published"),
        "date_modified": _value(entry, "updated"),
        "author": _value(entry, "author"),
        "tags": entry["properties"].get("category", []),
    }


def _first(thing: Object, name: str) -> Any:
    return next(iter(thing.get("properties", {}).get(name, [])), "")


def _value(thing: Object, name: str) -> str:
    """A property as text. One that is a microformat itself, as an author's card is, has its text as its `value`."""
    value = _first(thing, name)
    return str(value.get("value", "") if isinstance(value, dict) else value)
