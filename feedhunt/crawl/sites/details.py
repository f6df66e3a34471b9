"""What a page or a document says of itself: title, description, keywords, author, date and language."""

import re
from dataclasses import dataclass, field
from itertools import islice

from feedhunt.discovery.article import Element
from feedhunt.feeds.text import one_line

MOST_HEADINGS = 5

_DATE_NAMES = (
    "article:published_time", "datepublished", "og:published_time", "dcterms.issued", "dcterms.created", "dc.date",
    "dcterms.date", "date", "pubdate", "publish_date", "citation_publication_date",
)  # fmt: skip
_SEPARATORS = tuple("|-–—·•:»«/~")
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)[/-][^/]")
_MARKED_DATES = (
    "//*[self::time or self::abbr or self::span or self::meta]"
    "[@itemprop='datePublished' or @pubdate or contains(@class, 'published')]"
)


@dataclass
class Details:
    title: str = ""
    text: str = ""
    headlines: list[str] = field(default_factory=list)
    description: str = ""
    keywords: str = ""  # with commas between them
    author: str = ""
    language: str = ""
    dates: list[str] = field(default_factory=list)  # as written, the most believable first


def details_of(page: Element, url: str) -> Details:
    """All but the text."""
    meta: dict[str, list[str]] = {}
    for tag in page.iter("meta"):
        name = tag.get("name") or tag.get("property") or tag.get("itemprop") or tag.get("http-equiv") or ""
        if content := one_line(tag.get("content", "")):
            meta.setdefault(name.strip().lower(), []).append(content)

    def first(*names: str) -> str:
        return next((meta[name][0] for name in names if name in meta), "")

    headings = [_words(heading).rstrip("¶# ") for heading in islice(page.iter("h1", "h2"), MOST_HEADINGS)]
    titles = [_words(tag) for tag in page.iter("title") if tag.getparent().tag in ("head", "body")]
    title = next(filter(None, [*titles, first("og:title"), *headings]), "")
    parts = [name for name in (first("og:title"), *headings) if _is_part(name, title)]
    parts += [title] if title in headings else []
    return Details(
        title=title,
        headlines=[*sorted(parts, key=len, reverse=True), title, first("og:title"), *headings],
        description=first("description", "og:description"),
        keywords=",".join(meta.get("keywords", []) + meta.get("article:tag", [])),
        author=first("author", "dc.creator"),
        language=page.get("lang") or page.get("xml:lang") or first("content-language", "og:locale"),
        dates=[first(*_DATE_NAMES), *_dates_in_body(page), *_DATE_IN_URL.findall(url)],
    )


def _is_part(name: str, title: str) -> bool:
    """Whether a title is this name, a separator and something more, in either order."""
    if not name or name not in title:
        return False
    before, _, after = title.partition(name)
    return before.rstrip().endswith(_SEPARATORS) or after.lstrip().startswith(_SEPARATORS)


def _dates_in_body(page: Element) -> list[str]:
    """A page that shows several posts has no date of its own."""
    scripts = (tag.text or "" for tag in page.iter("script") if tag.get("type") == "application/ld+json")
    declared = {date for script in scripts for date in _JSON_DATE.findall(script)}
    has_marks = next(page.iter("time", "abbr", "article"), None) is not None
    marked = {_date_in(tag) for tag in page.xpath(_MARKED_DATES)} if has_marks else set()
    shown = {_date_in(tag) for tag in page.iter("time")}
    return [dates.pop() for dates in (declared, marked, shown) if len(dates) == 1]


def _date_in(tag: Element) -> str:
    return tag.get("datetime") or tag.get("content") or tag.get("title") or _words(tag)


def _words(tag: Element) -> str:
    return one_line("".join(tag.itertext()))
