"""What reading a page or a list yields. Kept apart from the readers, which only worker processes import."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Anchor(NamedTuple):
    url: str
    follow: bool
    says_feed: bool
    label: str = ""


@dataclass
class Page:
    url: str
    declared: dict[str, str] = field(default_factory=dict)  # feed URL -> how it is declared
    anchors: list[Anchor] = field(default_factory=list)
    blogrolls: list[str] = field(default_factory=list)
    directives: set[str] = field(default_factory=set)
    generator: str = ""
    refresh: str = ""
    frames: list[str] = field(default_factory=list)
    has_h_entries: bool = False

    @property
    def is_redirect(self) -> bool:
        return self.refresh not in ("", self.url) and not self.declared and not any(a.says_feed for a in self.anchors)


class Ping(NamedTuple):
    site: str
    feed: str = ""
    at: int | None = None
    is_post: bool = False  # `site` is the page that changed, as an aggregator names it


@dataclass
class PingList:
    pings: list[Ping]


@dataclass
class UrlList:
    urls: list[str]
    is_opml: bool
    homes: dict[str, str] = field(default_factory=dict)  # the home pages that OPML gives beside its feeds
    skipped: list[str] = field(default_factory=list)  # each entry that holds no usable URL, and where it stands
    is_cut_off: bool = False  # OPML that ends before its closing tag
