"""An entry's raw fields to a post."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from feedhunt.feeds.dates import DateReader, parse_duration
from feedhunt.feeds.document import Body, Enclosure, Entry
from feedhunt.feeds.identity import identify, is_same_page
from feedhunt.feeds.language import UNKNOWN, detect_language, language_code
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_FIELD_CHARS, MAX_LINKS, MAX_NAME_CHARS
from feedhunt.feeds.model import Identity, Post
from feedhunt.feeds.text import looks_cut_off, one_line, plain_text, read_html, title_text
from feedhunt.feeds.urls import absolute_url, first_url
from feedhunt.feeds.visible import Anchor

_UNENDORSED = frozenset({"nofollow", "sponsored", "ugc"})
# A post votes for the feed's language with its length, up to a point. Earlier polls count as five such posts.
_FULL_VOTE = 200
_EARLIER_VOTES = 5 * _FULL_VOTE
_PLAYABLE = ("audio", "video")


class Content(NamedTuple):
    """What there is to read in an entry."""

    title: str
    text: str
    anchors: list[Anchor]
    body: Body
    declared_language: str


def content_of(entry: Entry) -> Content:
    """The entry's title and the longest of its texts."""
    text, anchors, body = _longest(entry.bodies)
    if body.is_extra:
        # A long caption must not push out the post that it belongs to.
        own, own_anchors, _ = _longest([other for other in entry.bodies if not other.is_extra])
        anchors += own_anchors
        if _letters(own[:60]) not in _letters(text):
            text = f"{own}\n{text}"
    title = title_text(entry.title, entry.is_title_html)
    return Content(title, text, anchors, body, language_code(body.language or entry.language))


def _longest(bodies: list[Body]) -> tuple[str, list[Anchor], Body]:
    text, anchors, chosen = "", list[Anchor](), None
    for body in sorted(bodies, key=lambda body: (-len(body.content), body.is_extra, body.is_summary)):
        if len(body.content) <= len(text) or (chosen and body.content == chosen.content):
            continue
        candidate, links = read_html(body.content) if body.is_html else (plain_text(body.content), [])
        anchors += links
        if not chosen or len(candidate) > len(text):
            text, chosen = candidate, body
    return text, anchors, chosen or Body("")


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)


def tag_languages(contents: Sequence[Content], declared: str, usual: str) -> tuple[list[str], str]:
    """Each post's language and the feed's usual one.

    What most posts turn out to be is a better guide than the feed's declaration, which is often a template's
    "en-us". So a post that departs from the rest is weighed again, with their language as the expected one.
    """

    def detect(content: Content, expected: str) -> str:
        # An item's own declaration counts only where it departs from the feed's.
        own = content.declared_language if content.declared_language != declared else ""
        return detect_language(f"{content.title}\n{content.text}", own or expected)

    expected = usual or declared
    tags = [detect(content, expected) for content in contents]
    votes = Counter({usual: _EARLIER_VOTES})
    for tag, content in zip(tags, contents, strict=True):
        votes[tag] += min(len(content.title) + len(content.text), _FULL_VOTE)
    usual = next((tag for tag, _ in votes.most_common() if tag not in ("", UNKNOWN)), declared)
    if usual != expected:
        tags = [tag if tag == usual else detect(content, usual) for tag, content in zip(tags, contents, strict=True)]
    return tags, usual or UNKNOWN


def make_post(entry: Entry, content: Content, language: str, home: str, dates: DateReader, shared: set[str]) -> Post:
    """`shared` names the entry's fields that other items of the document have too."""
    guid = one_line(entry.guid[:MAX_FIELD_CHARS])
    url = first_url(entry.links, entry.base)
    published = dates.read(entry.published)
    enclosure = _enclosure(entry)
    base = absolute_url(content.body.base, entry.base) or url or entry.base
    links, nofollow = _links(content.anchors, base)
    tags = (_name(tag) for tag in entry.tags[:MAX_CATEGORIES])
    return Post(
        guid=guid,
        url=url or home,
        title=content.title,
        text=content.text,
        published=published or dates.read(entry.updated),
        author=_name(entry.author),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        language=language,
        links=links,
        nofollow=nofollow,
        enclosure=enclosure.url,
        enclosure_type=enclosure.type,
        duration=parse_duration(entry.duration) if entry.duration else None,
        is_teaser=looks_cut_off(content.text) or (content.body.is_summary and len(content.text) < 500),
        noindex=entry.noindex,
        identity=_identity(guid, url, home, enclosure, content, published, shared),
    )


def _identity(
    guid: str, url: str, home: str, enclosure: Enclosure, content: Content, published: int | None, shared: set[str]
) -> Identity:
    if not url or "link" in shared or is_same_page(url, home):
        # An episode without a page of its own is known by its file.
        url, shared = enclosure.url if enclosure.type.startswith(_PLAYABLE) else "", shared - {"link"}
    # A post that is only a picture is known by its markup.
    text = content.text or ("" if content.title else content.body.content)
    return identify(guid, url, content.title, text, published, home, shared)


def _name(text: str) -> str:
    return title_text(text[: 2 * MAX_NAME_CHARS])[:MAX_NAME_CHARS]


def _links(anchors: list[Anchor], base: str) -> tuple[tuple[str, ...], frozenset[str]]:
    links: dict[str, None] = {}
    nofollow = set()
    for href, rel in dict.fromkeys(anchors[: 5 * MAX_LINKS]):
        if len(links) < MAX_LINKS and not href.startswith("#") and (link := absolute_url(href, base)):
            links[link] = None
            if rel and not _UNENDORSED.isdisjoint(rel.lower().replace(",", " ").split()):
                nofollow.add(link)
    return tuple(links), frozenset(nofollow)


def _enclosure(entry: Entry) -> Enclosure:
    """The first audio or video file, else the first file."""
    for file in sorted(entry.enclosures, key=lambda file: not file.type.lower().startswith(_PLAYABLE)):
        if url := absolute_url(file.url, entry.base):
            return Enclosure(url, one_line(file.type[:MAX_NAME_CHARS]).lower())
    return Enclosure("", "")
