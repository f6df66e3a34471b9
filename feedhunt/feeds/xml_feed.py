"""RSS 0.9x, 1.0 and 2.0, and Atom, read by feedparser."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

import feedparser

from feedhunt.errors import ParseError
from feedhunt.feeds.document import Enclosure, KeyFields, RawItem
from feedhunt.feeds.limits import MAX_TAGS
from feedhunt.feeds.markup import Element, close_sections, item_name, open_element, split_items
from feedhunt.feeds.model import ParsedFeed
from feedhunt.feeds.text import html_to_text, mend_mojibake, one_line, title_text
from feedhunt.feeds.tidy import BODIES, CHANNEL_FIELDS, ITEM_FIELDS, body_of, fields_of, prefixes_of, split_fields
from feedhunt.feeds.urls import absolute_url, first_url

_PERIODS = {"hourly": 3_600, "daily": 86_400, "weekly": 7 * 86_400, "monthly": 30 * 86_400, "yearly": 365 * 86_400}
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_OPT_OUTS = ("block", "meta", "restriction")
_CHANNEL_TAG = re.compile(r"<(?:\w{1,20}:)?channel(?=[\s>])", re.IGNORECASE)
_ENVELOPE = '<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel>{}</channel></rss>'

Fields = dict[str, Any]

# Or it would search the disk for libxml2's binding at every call.
feedparser.api.PREFERRED_XML_PARSERS = []


class XmlFeed:
    """A `FeedDocument` for the XML that starts at a feed's root element."""

    items: Sequence[str]

    def __init__(self, xml: str, url: str, *, keeps_cut_item: bool) -> None:
        if len(xml) > MAX_TAGS and xml.count("<") > MAX_TAGS:
            raise ParseError(f"the feed has more than {MAX_TAGS:,} tags")
        root = open_element(xml)
        prefix, colon, name = root.name.rpartition(":")
        usual_name = "item" if name == "rdf" else prefix + colon + ("entry" if name == "feed" else "item")
        outside, items, cut_item = split_items(root.inner, item_name(root.inner, usual_name))
        self.items = [*items, _without_cut_field(cut_item)] if cut_item and keeps_cut_item else items
        channel = _channel_of(close_sections(mend_mojibake(outside)))
        self._prefixes = prefixes_of(channel, prefixes_of(root))
        self._fields: dict[int, tuple[Element, list[Element]]] = {}
        inherited = root.attributes | channel.attributes
        self._base = _rebased(_rebased(url, root.attributes), channel.attributes)

        fields = list(fields_of(channel.inner, self._prefixes))
        tidied, texts = split_fields(fields, CHANNEL_FIELDS)
        head = dict(_parse(tidied).feed.items()) | texts
        if not (items or head or channel.name or name == "channel" or "atom" in root.raw_attributes.lower()):
            raise ParseError(f"not a feed: its <{name}> has no channel, title or items")
        self._author = head.get("author", "")
        self.updated: str = head.get("changed", "")
        self.feed = _feed(head, self._base)
        self.feed.language = head.get("feedlanguage") or inherited.get("xml:lang", "")
        is_unlisted = any(key.endswith(":index") and value == "no" for key, value in inherited.items())
        self.feed.noindex = is_unlisted or _forbids_indexing(fields)
        deletions = (field.attributes for field in fields if field.name in ("at:deleted-entry", "deleted-entry"))
        self.tombstones: Mapping[str, str] = {
            entry["ref"].strip(): entry.get("when", "") for entry in deletions if entry.get("ref", "").strip()
        }

    def key_fields(self, index: int) -> KeyFields:
        found = dict.fromkeys(("guid", "link", "title", "posted", "dated"), "")
        text = ""
        for field in self._item(index)[1]:
            name = ITEM_FIELDS.get(field.name)
            if name in found and not found[name] and (name != "link" or _is_page_link(field)):
                found[name] = field.text.strip() or (field.attributes.get("href", "") if name == "link" else "")
            elif field.name in BODIES and len(field.inner) > len(text):
                text = field.inner
        link = found["link"] or found["guid"]
        return KeyFields(found["guid"], link, found["title"], found["posted"] or found["dated"], text)

    def extras(self, index: int) -> list[str]:
        names = ("enclosure", "media") if self.key_fields(index).date else ("enclosure", "media", "changed")
        return [
            field.raw_attributes + field.inner
            for field in self._item(index)[1]
            if ITEM_FIELDS.get(field.name) in names or (field.name == "link" and not _is_page_link(field))
        ]

    def read_items(self, indexes: Sequence[int]) -> list[RawItem]:
        items = [self._item(index) for index in indexes]
        split = [split_fields(fields, ITEM_FIELDS) for _, fields in items]
        parsed = _parse("".join(f"<item>{tidied}</item>" for tidied, _ in split)).entries
        return [
            self._raw_item(dict(entry.items()) | texts, *item)
            for entry, (_, texts), item in zip(parsed, split, items, strict=True)
        ]

    def _item(self, index: int) -> tuple[Element, list[Element]]:
        if index not in self._fields:
            item = open_element(close_sections(mend_mojibake(self.items[index])))
            self._fields[index] = item, list(fields_of(item.inner, prefixes_of(item, self._prefixes)))
        return self._fields[index]

    def _raw_item(self, parsed: Fields, item: Element, fields: list[Element]) -> RawItem:
        attributes = item.attributes
        guid = parsed.get("id") or attributes.get("rdf:about", "")
        # A guid stands in for the link only if it is a whole URL: many feeds forget to say that "123" is none.
        permalink = guid if guid.startswith(("http://", "https://")) and parsed.get("guidislink", True) else ""
        enclosures = [Enclosure(link["href"], link.get("type", "")) for link in _links(parsed, "enclosure")]
        media = [file for file in parsed.get("media_content", ()) if _is_playable(file)]
        enclosures += [Enclosure(file.get("url", ""), file.get("type", "")) for file in media]
        return RawItem(
            guid=guid,
            links=[parsed.get("origlink", ""), *_page_links(parsed), permalink],
            related=[link["href"] for link in parsed.get("links", ()) if _is_related(link)],
            base=_rebased(self._base, attributes),
            title=parsed.get("title") or parsed.get("othertitle", ""),
            is_title_html=_is_title_html(parsed),
            bodies=[body_of(field) for field in fields if field.name in BODIES],
            published=parsed.get("posted") or parsed.get("dated", ""),
            updated=parsed.get("changed") or parsed.get("dated", ""),
            author=parsed.get("author") or self._source_author(fields) or self._author,
            tags=[tag["label"] or tag["term"] or "" for tag in parsed.get("tags", ())],
            language=parsed.get("itemlanguage") or attributes.get("xml:lang", ""),
            enclosures=enclosures,
            duration=parsed.get("duration") or (media[0].get("duration", "") if media else ""),
            noindex=_forbids_indexing(fields),
        )

    def _source_author(self, fields: list[Element]) -> str:
        """The author of the feed that an aggregated Atom entry came from."""
        source = next((field.inner for field in fields if field.name == "source"), "")
        return source and split_fields(fields_of(source, self._prefixes), {"author": "author"})[1].get("author", "")


def _parse(channel: str) -> Any:
    # A stream, because feedparser would take a string for a URL or a path. Only plain text is kept, so its
    # sanitiser has nothing to add.
    stream = io.BytesIO(_ENVELOPE.format(channel).encode())
    return feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)


def _without_cut_field(item: str) -> str:
    """A truncated item without its last field, unless that is a text: half a link, title or date is useless."""
    last = open_element(item[item.rfind("<") :])
    return item[: item.rfind("<")] if last.name in ITEM_FIELDS else item


def _channel_of(outside: str) -> Element:
    """The element that holds the feed's own fields: RSS's channel, or else the root."""
    tag = _CHANNEL_TAG.search(outside)
    return open_element(outside[tag.start() :]) if tag else Element("", "", outside)


def _rebased(base: str, attributes: dict[str, str]) -> str:
    return absolute_url(attributes.get("xml:base", ""), base) or base


def _feed(head: Fields, base: str) -> ParsedFeed:
    def related(*relations: str) -> list[str]:
        return [link["href"] for relation in relations for link in _links(head, relation)]

    generator = head.get("generator") or head.get("generator_detail", {}).get("href", "")
    hours = {int(hour) for hour in re.findall(r"\b\d\d?\b", head.get("skiphours", ""))}
    days = head.get("skipdays", "").lower()
    return ParsedFeed(
        title=title_text(head.get("title") or head.get("othertitle", ""), _is_title_html(head)),
        home=first_url(_page_links(head), base),
        description=one_line(html_to_text(head.get("about") or head.get("otherabout", ""))),
        generator=one_line(generator),
        ttl=_ttl(head),
        skip_hours=frozenset(hour % 24 for hour in hours if hour <= 24),
        skip_days=frozenset(number for number, day in enumerate(_DAYS) if day in days),
        self_url=first_url([*related("self"), head.get("selfurl", "")], base),
        hubs=tuple(dict.fromkeys(url for hub in related("hub") if (url := absolute_url(hub, base)))),
        older=first_url(related("prev-archive", "next"), base),
        blogroll=first_url([head.get("blogroll", ""), *related("blogroll")], base),
        moved_to=absolute_url(head.get("newurl", ""), ""),
    )


def _ttl(head: Fields) -> int | None:
    if minutes := _count(head.get("ttl", "")):
        return 60 * minutes
    if period := _PERIODS.get(head.get("period", "").lower()):
        return period // (_count(head.get("frequency", "")) or 1) or None
    return None


def _count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 8 else 0


def _forbids_indexing(fields: list[Element]) -> bool:
    """Whether a channel or an item opts out: by a podcast's block, a robots meta element or an access restriction."""
    blocks: dict[str, bool] = {}  # by service: a podcast:block that names one binds no other
    for field in fields:
        if not field.name.endswith(_OPT_OUTS):
            continue
        given = {name: value.lower() for name, value in field.attributes.items()}
        match field.name.rpartition(":"):
            case ("itunes" | "googleplay" | "podcast", _, "block"):
                service = given.get("id", "")
                blocks[service] = blocks.get(service) or field.text.strip().lower() == "yes"
            case (_, _, "meta") if given.get("name") in ("robots", "feedhunt"):
                if re.search(r"\b(?:noindex|none)\b", given.get("content", "")):
                    return True
            case (prefix, _, "restriction") if prefix != "media" and given.get("relationship") == "deny":
                return True
    return bool(blocks.get("feedhunt", blocks.get("")))


def _links(parsed: Fields, relation: str) -> list[Fields]:
    links = [dict(link.items()) for link in parsed.get("links", ())]
    return [link for link in links if link.get("href") and relation in (link["rel"] or "alternate").split()]


def _page_links(parsed: Fields) -> list[str]:
    """The alternate links, with web pages before other types."""
    return [link["href"] for link in sorted(_links(parsed, "alternate"), key=lambda link: "html" not in link["type"])]


def _is_related(link: Fields) -> bool:
    return link.get("rel") in ("related", "via") and bool(link.get("href")) and "html" in link.get("type", "html")


def _is_page_link(link: Element) -> bool:
    return "rel" not in link.raw_attributes or link.attributes.get("rel", "alternate") == "alternate"


def _is_playable(media: dict[str, str]) -> bool:
    return (media.get("medium") or media.get("type", "")).startswith(("audio", "video"))


def _is_title_html(parsed: Fields) -> bool:
    return "title_detail" in parsed and parsed["title_detail"]["type"] == "text/html"
