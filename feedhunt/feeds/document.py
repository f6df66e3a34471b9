"""The interface of each format's reader: a feed's own details, and items that are parsed only on demand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from feedhunt.feeds.model import ParsedFeed


class Body(NamedTuple):
    """One of an item's texts."""

    content: str
    is_html: bool = True
    is_summary: bool = False
    is_extra: bool = False
    """From an extension, such as a caption, which may say something other than the item's own text."""
    base: str = ""
    language: str = ""


class Enclosure(NamedTuple):
    url: str
    type: str


@dataclass(slots=True)
class RawItem:
    """An item's fields as the feed wrote them. Each list has the best candidate first."""

    guid: str = ""
    links: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    """The other pages that it names outside its text."""
    base: str = ""
    title: str = ""
    is_title_html: bool = False
    bodies: list[Body] = field(default_factory=list)
    published: str = ""
    updated: str = ""
    author: str = ""
    tags: list[str] = field(default_factory=list)
    language: str = ""
    enclosures: list[Enclosure] = field(default_factory=list)
    duration: str = ""
    noindex: bool = False


class KeyFields(NamedTuple):
    """The unparsed fields that may tell an item from the others in its document."""

    guid: str
    link: str
    title: str
    date: str
    text: str


class FeedDocument(Protocol):
    feed: ParsedFeed
    """Without posts, and with the language that the feed declares."""
    items: Sequence[str]
    """The source of each item."""
    updated: str
    """The feed's own date, as written."""
    tombstones: Mapping[str, str]
    """The guid of each deleted entry, and when it was deleted, as written."""

    def key_fields(self, index: int) -> KeyFields: ...

    def extras(self, index: int) -> list[str]:
        """The item's files and, if it has no other date, that of its last change: what else may tell two apart."""

    def read_items(self, indexes: Sequence[int]) -> list[RawItem]: ...
