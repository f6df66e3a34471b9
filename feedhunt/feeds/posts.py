"""An entry's raw fields to a post."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from feedhunt.feeds.dates import DateReader, parse_duration
from feedhunt.feeds.document import Body, Enclosure, Entry
from feedhunt.feeds.identity import identify
from feedhunt.feeds.language import UNKNOWN, detect_language, language_code
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_FIELD_CHARS, MAX_LINKS, MAX_NAME_CHARS
from feedhunt.feeds.model import Identity, Post
from feedhunt.feeds.text import Anchor, looks_cut_off, one_line, plain_text, read_html, title_text
from feedhunt.feeds.urls import absolute_url, first_url

_UNENDORSED = frozenset({"nofollow", "sponsored", "ugc"})
_TELLING_CHARS = 80


class Content(NamedTuple):
    """What there is to read in an entry."""

    title: str
    text: str
    anchors: list[Anchor]
    body: Body
    declared_language: str


def content_of(entry: Entry) -> Content:
    """The entry's title and the longest of its texts."""
    text, anchors, chosen = "", list[Anchor](), Body("")
    for body in sorted(entry.bodies, key=lambda body: (-len(body.content), body.is_summary)):
        if len(body.content) <= len(text) or body.content == chosen.content:
            break
        candidate, links = read_html(body.content) if body.is_html else (plain_text(body.content), [])
        anchors += links
        if len(candidate) > len(text):
            text, chosen = candidate, body
    title = title_text(entry.title, entry.is_title_html)
    return Content(title, text, anchors, chosen, language_code(chosen.language or entry.language))


def tag_languages(contents: Sequence[Content], declared: str, usual: str) -> tuple[list[str], str]:
    """Each post's language and the feed's usual one.

    Posts with enough text go first, since what they turn out to be is a better guide to the short ones than
    the feed's declaration, which is often a template's "en-us".
    """

    def detect(content: Content, expected: str) -> str:
        # An item's own declaration counts only where it departs from the feed's.
        own = content.declared_language if content.declared_language != declared else ""
        return detect_language(f"{content.title}\n{content.text}", own or expected)

    tags = [detect(content, usual or declared) if len(content.text) >= _TELLING_CHARS else "" for content in contents]
    votes = Counter(tag for tag in tags if tag not in ("", UNKNOWN))
    if usual:
        votes[usual] += 5  # Earlier polls saw more posts than a re-poll brings.
    if votes:
        usual = votes.most_common(1)[0][0]
    else:
        pooled = " ".join(f"{content.title} {content.text[:_TELLING_CHARS]}" for content in contents[:20])
        usual = language_code(detect_language(pooled, declared)) or declared
    return [tag or detect(content, usual) for tag, content in zip(tags, contents, strict=True)], usual or UNKNOWN


def make_post(entry: Entry, content: Content, language: str, home: str, dates: DateReader, shared: list[str]) -> Post:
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
        identity=_identity(guid, url, home, enclosure, content, published, shared),
    )


def _identity(
    guid: str, url: str, home: str, enclosure: Enclosure, content: Content, published: int | None, shared: list[str]
) -> Identity:
    if not url or url.rstrip("/") == home.rstrip("/"):
        # An episode without a page of its own is known by its file.
        url, shared = (
            enclosure.url if enclosure.type.startswith(("audio", "video")) else "",
            [key for key in shared if key != "link"],
        )
    # A post that is only a picture is known by its markup.
    text = content.text or ("" if content.title else content.body.content)
    return identify(guid, url, content.title, text, published, shared)


def _name(text: str) -> str:
    return title_text(text[: 2 * MAX_NAME_CHARS])[:MAX_NAME_CHARS]


def _links(anchors: list[Anchor], base: str) -> tuple[tuple[str, ...], frozenset[str]]:
    links: dict[str, None] = {}
    nofollow = set()
    for href, rel in anchors[: 5 * MAX_LINKS]:
        if len(links) < MAX_LINKS and not href.startswith("#") and (link := absolute_url(href, base)):
            links[link] = None
            if rel and not _UNENDORSED.isdisjoint(rel.lower().replace(",", " ").split()):
                nofollow.add(link)
    return tuple(links), frozenset(nofollow)


def _enclosure(entry: Entry) -> Enclosure:
    """The first audio or video file, else the first file."""
    for file in sorted(entry.enclosures, key=lambda file: not file.type.lower().startswith(("audio", "video"))):
        if url := absolute_url(file.url, entry.base):
            return Enclosure(url, one_line(file.type[:MAX_NAME_CHARS]).lower())
    return Enclosure("", "")
