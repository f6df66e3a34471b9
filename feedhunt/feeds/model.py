"""What a feed is once it has been read. Times are Unix seconds, and all text is plain."""

from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

NOFOLLOW_RELATIONS = frozenset({"nofollow", "sponsored", "ugc"})


class Identity(NamedTuple):
    """Signed 64-bit hashes by which a post is known again. Each is 0 where it is absent or tells nothing."""

    guid: int = 0
    link: int = 0
    title: int = 0
    text: int = 0
    date: int = 0


class Post(Struct, frozen=True, gc=False):
    """One item of a feed. It is a Struct, as that passes between processes faster than a dataclass."""

    guid: str = ""
    """As the feed wrote it, never resolved against the feed's URL."""
    url: str = ""
    """Absolute http(s); the blog's home if the item has no usable link."""
    title: str = ""
    text: str = ""
    """One paragraph a line. A line of boilerplate, such as the feed's footer, starts with a tab."""
    published: int | None = None
    author: str = ""
    tags: tuple[str, ...] = ()
    language: str = "und"
    links: tuple[str, ...] = ()
    """The distinct http(s) links in the text."""
    nofollow: frozenset[str] = frozenset()
    """Those of `links` that are marked nofollow, sponsored or ugc."""
    other_links: tuple[str, ...] = ()
    """What else it points to, such as the article that a link blog's post is about. They are not followed."""
    enclosure: str = ""
    enclosure_type: str = ""
    duration: int | None = None
    is_teaser: bool = False
    """The text is absent, or looks like a cut-off excerpt."""
    noindex: bool = False
    """The item asks not to be listed, as `itunes:block` does."""
    identity: Identity | None = None
    """Set by `parse_feed`, which knows what the document's items share. Read it with `identity_of`."""


def without_boilerplate(text: str) -> str:
    """The part of a post's text that is worth searching: all but the lines that start with a tab."""
    if "\t" not in text:
        return text
    return "\n".join([line for line in text.split("\n") if not line.startswith("\t")])


@dataclass(slots=True)
class ParsedFeed:
    title: str = ""
    home: str = ""
    """The site link that the feed declares, else the root of the feed's host."""
    description: str = ""
    language: str = "und"
    """The usual language of its posts."""
    generator: str = ""
    posts: list[Post] = field(default_factory=list)
    """In feed order, without the items that were already known."""
    item_hashes: list[int] = field(default_factory=list)
    """An unsigned 64-bit hash of every item in the document, known or not."""
    ttl: int | None = None
    """Seconds for which the feed asks not to be polled again."""
    skip_hours: frozenset[int] = frozenset()
    """Hours of the day, in UTC."""
    skip_days: frozenset[int] = frozenset()
    """0 is Monday."""
    self_url: str = ""
    hubs: tuple[str, ...] = ()
    older: str = ""
    """The next page of older posts."""
    blogroll: str = ""
    noindex: bool = False
    """The feed asks not to be indexed."""
    deleted: frozenset[int] = frozenset()
    """The `Identity.guid` of each entry that a tombstone (RFC 6721) withdraws. None of them is in `posts`."""
    is_page: bool = False
    """It is a web page that marks up its posts as an h-feed."""
    expired: bool = False
    """The feed says that it will never change again."""
    moved_to: str = ""
    """The feed's new address, if it names one other than where it was fetched."""
