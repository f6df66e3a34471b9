"""Makes a post of an item's raw fields."""

from collections import Counter
from collections.abc import Sequence

from feedhunt.feeds.content import Content
from feedhunt.feeds.dates import DateReader, parse_duration
from feedhunt.feeds.document import Enclosure, RawItem
from feedhunt.feeds.identity import identify, is_same_page
from feedhunt.feeds.language import UNKNOWN, detect_language
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_FIELD_CHARS, MAX_LINKS, MAX_NAME_CHARS
from feedhunt.feeds.model import NOFOLLOW_RELATIONS, Identity, Post
from feedhunt.feeds.text import looks_cut_off, one_line, title_text
from feedhunt.feeds.urls import absolute_url, first_url
from feedhunt.feeds.visible import Anchor
from feedhunt.urls import bare_host, is_on_host

# A post votes for the feed's language with its length, up to a point. Earlier polls count as five such posts.
_FULL_VOTE = 200
_LEAST_VOTE = 30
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
        start = f"{content.title} {content.prose[:_FULL_VOTE]}"
        if (size := len(start.encode(errors="ignore"))) < _LEAST_VOTE:  # in bytes, as a Han character says more
            brief.append(start)
        else:
            votes[tag] += min(size, _FULL_VOTE)
    if brief:  # too short to vote one by one
        votes[detect_language(" ".join(brief), expected)] += sum(map(len, brief))
    usual = next((tag for tag, _ in votes.most_common() if tag not in ("", UNKNOWN)), declared)
    if usual != expected:
        tags = [tag if tag == usual else detect(content, usual) for tag, content in zip(tags, contents, strict=True)]
    return tags, usual or UNKNOWN


def make_post(item: RawItem, content: Content, language: str, home: str, dates: DateReader, shared: set[str]) -> Post:
    """The post for an item. `shared` names those of its fields that other items of the document have too."""
    guid = one_line(item.guid[:MAX_FIELD_CHARS])
    url = first_url(item.links, item.base)
    published = dates.read(item.published)
    enclosure = _enclosure(item)
    base = absolute_url(content.body.base, item.base) or url or item.base
    links, nofollow = _links(content.anchors, base)
    tags = (_name(tag) for tag in item.tags[:MAX_CATEGORIES])
    return Post(
        guid=guid,
        url=url or home,
        title=content.title,
        text=content.text,
        published=published or dates.read(item.updated),
        author=_name(item.author),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        language=language,
        links=links,
        nofollow=nofollow,
        other_links=_other_links(item, url, home, (guid, *(links if len(links) == 1 else ()))),
        enclosure=enclosure.url,
        enclosure_type=enclosure.type,
        duration=parse_duration(item.duration) if item.duration else None,
        is_teaser=looks_cut_off(content.raw) or (content.body.is_summary and len(content.raw) < 500),
        noindex=item.noindex,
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
            if rel and not NOFOLLOW_RELATIONS.isdisjoint(rel.lower().replace(",", " ").split()):
                nofollow.add(link)
    return tuple(links), frozenset(nofollow)


def links_in(anchors: list[Anchor], base: str) -> tuple[str, ...]:
    """The distinct http(s) links of a page's text."""
    return _links(anchors, base)[0]


def _other_links(item: RawItem, url: str, home: str, own_pages: Sequence[str]) -> tuple[str, ...]:
    """What an item links to outside its text.

    A link blog's item leads to another site's article, and names its own page apart, perhaps among `own_pages`.
    Those two come first.
    """
    related = [
        link for href in item.related[:MAX_CATEGORIES] if (link := absolute_url(href, item.base)) and link != url
    ]
    if url and not url.startswith(home) and not is_on_host(url, host := bare_host(home)):
        pages = (
            page
            for page in (*related, *own_pages)
            if page.startswith(("http://", "https://")) and is_on_host(page, host)
        )
        if (own_page := absolute_url(next(pages, ""), "")) and not is_same_page(own_page, home):
            return url, own_page, *related
    return tuple(related)


def _enclosure(item: RawItem) -> Enclosure:
    """The first audio or video file, else the first file."""
    for file in sorted(item.enclosures, key=lambda file: not file.type.lower().startswith(_PLAYABLE)):
        if url := absolute_url(file.url, item.base):
            return Enclosure(url, one_line(file.type[:MAX_NAME_CHARS]).lower())
    return Enclosure("", "")
