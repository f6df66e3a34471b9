"""JSON Feed 1.0 and 1.1. A value of the wrong type counts as absent."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from feedhunt.errors import ParseError
from feedhunt.feeds.document import Body, Enclosure, KeyFields, RawItem
from feedhunt.feeds.limits import MAX_FIELD_CHARS, MAX_ITEMS
from feedhunt.feeds.model import ParsedFeed
from feedhunt.feeds.text import mend_mojibake, one_line, title_text
from feedhunt.feeds.urls import absolute_url

Object = dict[str, Any]


class JsonFeed:
    """A `FeedDocument` for the text that starts at a feed's opening brace."""

    items: Sequence[str]
    updated = ""

    def __init__(self, text: str, url: str) -> None:
        try:
            # Numbers stay as written, since ids may be numbers. Raw line breaks in strings, and whatever a
            # cache has appended, are let pass.
            head, _ = json.JSONDecoder(strict=False, parse_int=str, parse_float=str).raw_decode(text)
            self._objects = _objects(head, "items")
            if len(self._objects) > MAX_ITEMS:
                raise ParseError(f"the feed has more than {MAX_ITEMS:,} items")
            self.items = [repr(item) for item in self._objects]
        except ValueError as error:
            raise ParseError(f"not a feed: malformed JSON ({error})") from error
        except RecursionError as error:
            raise ParseError("not a feed: JSON that is nested too deeply") from error
        if "jsonfeed.org" not in _string(head, "version") and not {"home_page_url", "items"} <= head.keys():
            raise ParseError("not a feed: JSON without a JSON Feed version")
        self._url = url
        self.tombstones: Mapping[str, str] = {}
        self._author = _author(head)
        hubs = (absolute_url(_string(hub, "url"), url) for hub in _objects(head, "hubs") if _is_websub(hub))
        self.feed = ParsedFeed(
            title=title_text(_string(head, "title")),
            home=absolute_url(_string(head, "home_page_url"), url),
            description=one_line(_string(head, "description")[:MAX_FIELD_CHARS]),
            language=_string(head, "language"),
            self_url=absolute_url(_string(head, "feed_url"), url),
            hubs=tuple(dict.fromkeys(filter(None, hubs))),
            older=absolute_url(_string(head, "next_url"), url),
            expired=head.get("expired") is True,
        )

    def key_fields(self, index: int) -> KeyFields:
        item = self._raw_item(self._objects[index])
        text = max((body.content for body in item.bodies), key=len)
        return KeyFields(item.guid, next(filter(None, item.links), ""), item.title, item.published, text)

    def extras(self, index: int) -> list[str]:
        item = self._raw_item(self._objects[index])
        return [item.published or item.updated, *(file.url for file in item.enclosures)]

    def read_items(self, indexes: Sequence[int]) -> list[RawItem]:
        return [self._raw_item(self._objects[index]) for index in indexes]

    def _raw_item(self, item: Object) -> RawItem:
        guid = _string(item, "id").strip()
        files = _objects(item, "attachments")
        tags = item.get("tags")
        return RawItem(
            guid=guid,
            links=[_string(item, "url"), guid if guid.startswith("http") else "", _string(item, "external_url")],
            related=[_string(item, "external_url")],
            base=self._url,
            title=_string(item, "title"),
            bodies=[
                Body(_string(item, "content_html")),
                Body(_string(item, "content_text"), is_html=False),
                Body(_string(item, "summary"), is_html=False, is_summary=True),
            ],
            published=_string(item, "date_published"),
            updated=_string(item, "date_modified"),
            author=_author(item) or self._author,
            tags=[tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else [],
            language=_string(item, "language"),
            enclosures=[Enclosure(_string(file, "url"), _string(file, "mime_type")) for file in files],
            duration=_string(files[0], "duration_in_seconds") if files else "",
        )


def _string(parent: Object, key: str) -> str:
    value = parent.get(key)
    return mend_mojibake(value) if isinstance(value, str) else ""


def _objects(parent: Object, key: str) -> list[Object]:
    value = parent.get(key)
    return [member for member in (value if isinstance(value, list) else [value]) if isinstance(member, dict)]


def _author(parent: Object) -> str:
    people = _objects(parent, "authors") or _objects(parent, "author")
    return ", ".join(name for person in people if (name := _string(person, "name"))) or _string(parent, "author")


def _is_websub(hub: Object) -> bool:
    return _string(hub, "type").lower() in ("websub", "pubsubhubbub", "")
