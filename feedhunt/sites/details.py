"""What a page or a document says of itself: title, description, keywords, author, date and language."""

import re
from dataclasses import dataclass, field
from itertools import islice

from feedhunt.discovery.article import is_in_clutter
from feedhunt.discovery.folded import Element
from feedhunt.feeds.text import one_line
from feedhunt.urls import site_key

MOST_HEADINGS = 5
LINKS_IN_MASTHEAD = 5
BYLINE_WITHIN = 4  # lines from the top
LONGEST_BYLINE = 120

_DATE_NAMES = (
    "article:published_time", "datepublished", "og:published_time", "dcterms.issued", "dcterms.created", "dc.date",
    "dcterms.date", "date", "pubdate", "publish_date", "citation_publication_date",
)  # fmt: skip
_SEPARATORS = tuple("|-–—·•:»«/~")
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)[/-][^/]")
_WRITTEN_DATE = re.compile(
    r"(?<![\d.])(?:(?:19|20)\d\d(?: ?[-/年년] ?\d\d? ?[-/月월] ?\d\d?|\.\d\d\.\d\d)|\d\d?\.\d\d?\.(?:19|20)\d\d"
    r"|\d\d?(?:st|nd|rd|th|\.| de)? [^\W\d]{3,12}\.?(?:,| de)? (?:19|20)\d\d"
    r"|\b[^\W\d]{3,12}\.? \d\d?(?:st|nd|rd|th)?, (?:19|20)\d\d)(?!\d)"
)
_MARKED_DATES = (
    "//*[self::time or self::abbr or self::span or self::meta]"
    "[@itemprop='datePublished' or @pubdate or contains(@class, 'published')]"
)


@dataclass
class Details:
    title: str = ""
    text: str = ""
    prose: str = ""  # the text without its listings, if it has any
    headlines: list[str] = field(default_factory=list)
    description: str = ""
    keywords: str = ""  # with commas between them
    author: str = ""
    language: str = ""
    dates: list[str] = field(default_factory=list)  # as written, the most believable first


def details_of(page: Element, url: str) -> Details:
    """A page's details, without its text."""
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
    is_site_name = not _is_home(url) and title in (first("og:site_name", "application-name"), _home_label(page))
    return Details(
        title=_with_headline(title, first("og:title"), page) if is_site_name else title,
        headlines=[*sorted(parts, key=len, reverse=True), title, first("og:title"), *headings],
        description=first("description", "og:description"),
        keywords=",".join(meta.get("keywords", []) + meta.get("article:tag", [])),
        author=first("author", "dc.creator"),
        language=page.get("lang") or page.get("xml:lang") or first("content-language", "og:locale"),
        dates=[first(*_DATE_NAMES), *_dates_in_body(page), *_DATE_IN_URL.findall(url)],
    )


def dates_in_byline(text: str, url: str) -> list[str]:
    """The date in a short line near the top, unless other such lines show that the page is a list."""

    def dates(lines: list[str]) -> set[str]:
        return {found[0] for line in lines if len(line) <= LONGEST_BYLINE and (found := _WRITTEN_DATE.search(line))}

    top = set() if _is_home(url) else dates(text.split("\n", BYLINE_WITHIN)[:BYLINE_WITHIN])
    return list(top) if len(top) == 1 and dates(text.split("\n")) == top else []


def _is_home(url: str) -> bool:
    return "/" not in site_key(url) and "?" not in url


def _home_label(page: Element) -> str:
    return next((_words(tag) for tag in islice(page.iter("a"), LINKS_IN_MASTHEAD) if tag.get("href") == "/"), "")


def _with_headline(site_name: str, declared: str, page: Element) -> str:
    """A title of headline and site name, for templates that give every page only the site's name."""
    names = {declared} - {"", site_name} or {_words(heading) for heading in page.iter("h1")} - {"", site_name}
    if len(names) != 1:
        return site_name
    return name if site_name in (name := names.pop()) else f"{name} – {site_name}"


def _is_part(name: str, title: str) -> bool:
    """Whether a title is this name, a separator and something more, in either order."""
    if not name or name not in title:
        return False
    before, _, after = title.partition(name)
    return before.rstrip().endswith(_SEPARATORS) or after.lstrip().startswith(_SEPARATORS)


def _dates_in_body(page: Element) -> list[str]:
    """The dates that a page's markup gives it. One that shows several posts has none."""
    scripts = (tag.text or "" for tag in page.iter("script") if tag.get("type") == "application/ld+json")
    declared = {date for script in scripts for date in _JSON_DATE.findall(script)}
    has_marks = next(page.iter("time", "abbr", "article"), None) is not None
    marked = page.xpath(_MARKED_DATES) if has_marks else []
    shown = list(page.iter("time"))
    own = [tag for tag in shown if not is_in_clutter(tag)]  # not a comment's, nor a sidebar's
    dates = list(declared) if len(declared) == 1 else []
    for tags in (marked, own, shown):
        if len(set(map(_date_in, tags))) == 1:
            dates += [_date_in(tags[0]), _words(tags[0])]  # a template may garble the first
    return dates


def _date_in(tag: Element) -> str:
    return tag.get("datetime") or tag.get("content") or tag.get("title") or _words(tag)


def _words(tag: Element) -> str:
    return one_line("".join(tag.itertext()))
