"""An entry's raw fields to a post."""

from collections import Counter
from collections.abc import Sequence

from feedhunt.feeds.content import Content
from feedhunt.feeds.dates import DateReader, parse_duration
from feedhunt.feeds.document import Enclosure, Entry
from feedhunt.feeds.identity import identify, is_same_page
from feedhunt.feeds.language import FEW_CHARS, UNKNOWN, detect_language
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_FIELD_CHARS, MAX_LINKS, MAX_NAME_CHARS
from feedhunt.feeds.model import Identity, Post
from feedhunt.feeds.text import looks_cut_off, one_line, title_text
from feedhunt.feeds.urls import absolute_url, first_url
from feedhunt.feeds.visible import Anchor

_UNENDORSED = frozenset({"nofollow", "sponsored", "ugc"})
# A post votes for the feed's language with its length, up to a point. Earlier polls count as five such posts.
_FULL_VOTE = 200
_EARLIER_VOTES = 5 * _FULL_VOTE
_PLAYABLE = ("audio", "video")


def tag_languages(contents: Sequence[Content], declared: str, usual: str) -> tuple[list[str], str]:
    """Each post's language and the feed's usual one.

    What most posts turn out to be is a better guide than the feed's declaration, which is often a template's
    "en-us". So a post that departs from the rest is weighed again, with their language as the expected one.
    """

    def detect(content: Content, expected: str) -> str:
        # An item's own declaration counts only where it departs from the feed's.
        own = content.declared_language if content.declared_language != declared else ""
        language = detect_language(f"{content.title}\n{content.prose}", own or expected)
        return detect_language(content.text, own or expected) if language == UNKNOWN else language

    expected = usual or declared
    tags = [detect(content, expected) for content in contents]
    votes = Counter({usual: _EARLIER_VOTES})
    brief = []
    for tag, content in zip(tags, contents, strict=True):
        if (size := len(content.title) + len(content.prose)) < FEW_CHARS:
            brief.append(f"{content.title} {content.prose}")
        else:
            votes[tag] += min(size, _FULL_VOTE)
    if brief:  # too short to vote one by one
        votes[detect_language(" ".join(brief), expected)] += sum(map(len, brief))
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
        is_teaser=looks_cut_off(content.raw) or (content.body.is_summary and len(content.raw) < 500),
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
    text = content.raw or ("" if content.raw_title else content.body.content)
    return identify(guid, url, content.raw_title, text, published, home, shared)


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
