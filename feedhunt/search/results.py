"""What searching returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

import index
from feedhunt.feeds.model import without_boilerplate
from feedhunt.links.outbound import links_of
from feedhunt.store.documents import PostRow
from feedhunt.urls import host_of, is_on_host, redact
from index.model import Span


@dataclass
class PostInfo:
    id: int
    url: str
    title: str
    feed: str
    feed_id: int
    blog: str
    via: str  # the feed's host, where the post claims to be on a site that the feed does not speak for
    language: str
    published: int | None
    author: str
    tags: list[str]
    enclosure: str
    duration: int | None
    is_page: bool


@dataclass
class FullPost(PostInfo):
    text: str
    links: list[str] = field(default_factory=list)
    linked_by: int = 0  # how many other blogs link to it


@dataclass
class Hit(PostInfo):
    score: float
    snippet: str
    highlights: list[Span]
    title_highlights: list[Span]
    match: Literal["full", "near"] = "full"
    linked_by: int = 0  # how many other blogs link to it


@dataclass(frozen=True)
class BlogName:
    id: int
    title: str


@dataclass(frozen=True)
class BlogCount:
    id: int
    title: str
    feed: str
    home: str
    matches: int
    posts: int


@dataclass
class Answer:
    query: str
    total: int
    took_ms: float
    hits: list[Hit]
    word_counts: dict[str, int] = field(default_factory=dict)
    languages: dict[str, int] = field(default_factory=dict)
    blogs: list[BlogCount] = field(default_factory=list)
    months: dict[str, int] = field(default_factory=dict)
    suggestion: str | None = None
    near: int = 0  # how many results there are besides the `total` that match in full
    corrected: str | None = None  # the query without its typos, if that was searched for too
    unknown_filters: list[str] = field(default_factory=list)  # `name:` prefixes that were read as words

    @property
    def results(self) -> int:
        """How many results can be paged through."""
        return self.total + self.near


def full_post(row: PostRow, linked_by: int = 0, *, public: bool = False) -> FullPost:
    return FullPost(**_post_fields(row), text=row.text, links=[*shown_links(row, public).values()], linked_by=linked_by)


def opening_of(text: str, most: int = 240) -> str:
    """The start of a post's text, on one line, without boilerplate."""
    start = " ".join(without_boilerplate(text)[: 2 * most].split())
    if len(start) <= most:
        return start
    return (start[:most].rpartition(" ")[0] if " " in start[most // 2 : most] else start[:most]) + "…"


def shown_links(row: PostRow, public: bool) -> dict[str, str]:
    """A post's links by their keys; with `public`, without those that may hold a secret."""
    links = links_of(row.url, row.links, row.text, row.host)
    if not public:
        return links
    from feedhunt.links.secrets import without_secret_links  # Not at the top, where every search would wait for it.

    return without_secret_links(links, row.feed_url if row.withheld else "", row.home)


def hit_of(row: PostRow, hit: index.Hit, linked_by: int = 0) -> Hit:
    return Hit(
        **_post_fields(row),
        score=round(hit.score, 4),
        snippet=hit.snippet,
        highlights=hit.highlights,
        title_highlights=hit.title_highlights,
        match=hit.match,
        linked_by=linked_by,
    )


def _post_fields(row: PostRow) -> dict[str, Any]:
    return {
        "id": row.id,
        "url": row.url,
        "title": row.title,
        "feed": redact(row.feed_url) if row.private else row.feed_url,
        "feed_id": row.feed_id,
        "blog": row.blog or row.host,
        "via": "" if is_on_host(row.url, row.host) else host_of(row.feed_url),
        "language": row.language,
        "published": row.published,
        "author": row.author,
        "tags": row.tags.split("\n") if row.tags else [],
        "enclosure": row.enclosure,
        "duration": row.duration,
        "is_page": row.is_page,
    }
