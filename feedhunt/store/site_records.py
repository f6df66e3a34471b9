"""What a site crawl knows of an address, and what reading it yields."""

import json
import zlib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from feedhunt.feeds.model import Post


class Purpose(StrEnum):
    """Why an address is fetched."""

    PAGE = "page"
    ORIGINAL = "original"  # a page whose canonical link has proved false
    SITEMAP = "sitemap"
    CHECK = "check"  # only to see that it answers
    DOWNLOAD = "download"

    @property
    def is_page(self) -> bool:
        return self in (Purpose.PAGE, Purpose.ORIGINAL)


class PageStatus(StrEnum):
    """What the latest crawl made of an address."""

    WAITING = "waiting"
    INDEXED = "indexed"
    PASSED = "passed"  # it answers, but is not for the index
    ALIAS = "alias"  # it redirects to another page, or names one as canonical
    GONE = "gone"
    DOUBTED = "doubted"  # it answers as it might during maintenance: a refusal, a detour, or another page's text
    FAILED = "failed"


@dataclass(slots=True)
class SitePage:
    key: int
    url: str
    crawl_number: int = 0  # the number of the latest crawl that reached it
    position: int = 0  # in that crawl's queue
    depth: int = 0
    away: int = 0  # links followed since the site was left
    purpose: Purpose = Purpose.PAGE
    status: PageStatus = PageStatus.WAITING
    tries: int = 0
    error: str = ""
    stands_for: int = 0  # the key of the page that an alias leads to
    etag: str = ""
    modified: str = ""
    digest: int = 0
    indexed: int = 0  # the fingerprint of the text that the store holds for it
    likeness: int = 0
    doubted_since: float | None = None

    def forget_content(self) -> None:
        self.etag, self.modified, self.digest = "", "", 0


@dataclass
class Reading:
    """The fields before `post` are stored, and stand in for a page that has not changed."""

    links: list[str] = field(default_factory=list)  # those that may be followed
    sitemaps: list[str] = field(default_factory=list)
    canonical: str = ""
    refresh: str = ""
    noindex: bool = False
    fingerprint: int = 0  # of the title and the main text; 0 if there is neither
    likeness: int = 0  # shared by pages that show the same; 0 if it says too little to tell
    post: Post | None = None
    nofollow: bool = False
    headlines: list[str] = field(default_factory=list)  # what may be the title without the site's name, best first
    files: list[str] = field(default_factory=list)  # images, scripts and the like, which are not followed
    mentions: dict[str, str] = field(default_factory=dict)  # every link and file, with its text
    malformed: list[str] = field(default_factory=list)  # the mentions that are no valid address, as written

    def packed(self) -> bytes:
        kept = [self.links, self.sitemaps, self.canonical, self.refresh, self.noindex, self.fingerprint, self.likeness]
        return zlib.compress(json.dumps(kept).encode(), 1)

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        return cls(*json.loads(zlib.decompress(packed)))
