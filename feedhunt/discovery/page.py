"""Reads from a web page what discovery needs: the feeds that it declares, and its links."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.filter import SoupStrainer

from feedhunt import files
from feedhunt.discovery.findings import Anchor, Page
from feedhunt.discovery.headers import header_links, refresh_target
from feedhunt.feeds.formats import has_h_entries
from feedhunt.feeds.language_codes import language_code
from feedhunt.feeds.model import NOFOLLOW_RELATIONS
from feedhunt.fetch import robots
from feedhunt.fetch.response import Response
from feedhunt.urls import clean_url, origin_of, without_credentials

MAX_CHARACTERS = 4 * 2**20
MAX_ANCHORS = 20_000
MAX_FRAMES = 4
LABEL_PARTS = 8
LABEL_CHARACTERS = 120
FEED_TYPE = re.compile(r"rss|atom|rdf|feed\+json")
PLAIN_TYPES = {"", "application/xml", "text/xml", "application/json"}
NOT_FEEDS = re.compile(r"oembed|/wp-json/|rest_route=|sitemap|opensearch|xmlrpc|manifest", re.IGNORECASE)
# A blog may have the word in its name; the title of a comment feed has it first, last, or after WordPress's mark.
COMMENT_TITLE = re.compile(
    r"»[^»]*(comment|kommentar|coment[aá]ri|reacties|комментари|评论|コメント)[^»]*$"
    r"|^(recent |all )?comments( (on|for)\b|\W*$)|\bcomments\W+(feed|rss|atom)[\W\d]*$",
    re.IGNORECASE,
)
_FEED_LABEL = re.compile(r"\b(rss|atom|feed)\b", re.IGNORECASE)
_LINK_PARAMETERS = ("rel", "type", "title", "hreflang")
_PAGE_LANGUAGE = re.compile(r"""<html\s[^<>]{0,1000}?(?<![\w-])lang=["']?([\w-]+)""", re.IGNORECASE)
_CODE_IN_TITLE = re.compile(r"(?<=[(\[])[\w-]{2,5}(?=[)\]])|\b[A-Z]\w{5,6}\b")
_CODE_IN_PATH = re.compile(r"(?:[/._-]|lang=)([a-z]{2})(?:[-_][A-Za-z]{2,4})?(?=[/.&]|$)")
_WANTED = SoupStrainer(["a", "area", "base", "link", "meta", "newlocation", "frame", "iframe"])


@dataclass
class _Reader:
    page: Page
    base: str
    language: str
    anchors: dict[str, Anchor] = field(default_factory=dict)
    foreign: set[str] = field(default_factory=set)  # the declared feeds in another language than the page's

    def may_follow(self, rels: set[str]) -> bool:
        return "nofollow" not in self.page.directives and not rels & NOFOLLOW_RELATIONS

    def link(self, href: str, rel: str, kind: str, title: str, language: str, how: str) -> None:
        url, rels, kind = clean_url(href, self.base), set(rel.lower().split()), kind.partition(";")[0].strip().lower()
        if not href.strip() or not url:
            return
        if "blogroll" in rels or "opml" in kind:
            if self.may_follow(rels):
                self.page.blogrolls.append(url)
        elif _declares_feed(rels, kind) and not NOT_FEEDS.search(url) and not COMMENT_TITLE.search(title[-200:]):
            self.page.declared.setdefault(url, how)
            if self.language and (_language_of_feed(url, title, language) or self.language) != self.language:
                self.foreign.add(url)

    def meta(self, tag: Tag) -> None:
        name, content = _get(tag, "name").strip().lower(), _get(tag, "content")
        if name == "generator":
            self.page.generator += f" {content[:100]}"
        elif name in ("robots", robots.AGENT):
            self.page.directives |= robots.directives(content)
        elif _get(tag, "http-equiv").lower() == "refresh":
            self.refresh(content)

    def refresh(self, content: str) -> None:
        self.page.refresh = refresh_target(content, self.base) or self.page.refresh

    def anchor(self, tag: Tag) -> None:
        href, rels = _get(tag, "href").strip(), set(_get(tag, "rel").lower().split())
        if not href or href.startswith("#") or not (url := clean_url(href, self.base)):
            return
        label = " ".join(_label(tag))
        says_feed = href.lower().startswith("feed:") or (len(label.split()) <= 8 and bool(_FEED_LABEL.search(label)))
        seen = self.anchors.get(url)
        self.anchors[url] = Anchor(
            url,
            follow=self.may_follow(rels) or bool(seen and seen.follow),
            says_feed=says_feed or bool(seen and seen.says_feed),
            label=f"{seen.label if seen else ''} {label}".strip()[:LABEL_CHARACTERS],
        )


def read_page(response: Response) -> Page:
    url = without_credentials(response.url)
    text = files.decode(response.body, response.content_type)[:MAX_CHARACTERS]
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        soup = BeautifulSoup(text, "lxml", parse_only=_WANTED, multi_valued_attributes=None)
    page = Page(url, directives=robots.directives(response.headers.get("x-robots-tag", "")))
    language = found[1] if (found := _PAGE_LANGUAGE.search(text)) else response.headers.get("content-language", "")
    reader = _Reader(page, url, language_code(language))
    reader.refresh(response.headers.get("refresh", ""))
    if base := soup.find("base", href=True):
        reader.base = clean_url(_get(base, "href"), url) or url
    for tag in soup.find_all("meta"):  # first, as a robots tag binds the links before it too
        reader.meta(tag)
    if moved := soup.find("newlocation"):  # RSS's redirect document, for those who cannot send a 301
        page.refresh = clean_url(moved.get_text(), url)
    for href, given in header_links(response.headers.get("link", "")):
        rel, kind, title, language = (given.get(name, "") for name in _LINK_PARAMETERS)
        reader.link(href and clean_url(href, url), rel, kind, title, language, "Link header")
    for tag in soup.find_all("link"):
        rel, kind, title, language = (_get(tag, name) for name in _LINK_PARAMETERS)
        reader.link(_get(tag, "href"), rel, kind, title, language or _get(tag, "lang"), "<link>")
    for tag in soup.find_all(["a", "area"], limit=MAX_ANCHORS):
        reader.anchor(tag)
    if "/wp-content/" in text:
        page.generator += " WordPress"
    page.anchors = list(reader.anchors.values())
    page.declared = dict(sorted(page.declared.items(), key=lambda feed: feed[0] in reader.foreign))
    frames = list(soup.find_all("frame", src=True, limit=MAX_FRAMES))
    if not (frames or page.anchors):  # an iframe that fills a page without links is that page
        frames = [tag for tag in soup.find_all("iframe", src=True, limit=MAX_FRAMES) if _fills_page(tag)]
    page.frames = [frame for tag in frames if (frame := clean_url(_get(tag, "src"), reader.base)) not in ("", url)]
    page.has_h_entries = has_h_entries(text)
    return page


def _fills_page(frame: Tag) -> bool:
    return bool(re.search(r"height:\s*100(?:%|vh)", f"height:{_get(frame, 'height')};{_get(frame, 'style')}"))


def _language_of_feed(url: str, title: str, declared: str) -> str:
    """The language that a link to a feed gives in `hreflang`, in its title or in its address; else ''."""
    hints = [declared, *_CODE_IN_TITLE.findall(title), *_CODE_IN_PATH.findall(url.removeprefix(origin_of(url)))]
    return next(filter(None, map(language_code, hints)), "")


def _label(anchor: Tag) -> Iterator[str]:
    """The labels of an anchor and its first few children. Reading all of them is quadratic where anchors nest."""
    inside: set[int] = set()
    for element in chain([anchor], islice(anchor.next_elements, LABEL_PARTS)):
        if inside and id(element.parent) not in inside:
            return
        inside.add(id(element))
        if isinstance(element, Tag):
            yield from (_get(element, name) for name in ("title", "aria-label", "alt", "type"))
        else:
            yield str(element)[:80]


def _declares_feed(rels: set[str], kind: str) -> bool:
    if FEED_TYPE.search(kind):
        return not rels & {"service.post", "service.edit", "edit", "search", "replies", "meta"}
    return "feed" in rels or ("alternate" in rels and kind in PLAIN_TYPES and bool(kind))


def _get(tag: Tag, attribute: str) -> str:
    return str(tag.get(attribute) or "")
