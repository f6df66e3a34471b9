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
from feedhunt.discovery.headers import UNFOLLOWED, header_links, refresh_target
from feedhunt.fetch import robots
from feedhunt.fetch.response import Response
from feedhunt.urls import clean_url, without_credentials

MAX_CHARACTERS = 4 * 2**20
MAX_ANCHORS = 20_000
LABEL_PARTS = 8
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
_WANTED = SoupStrainer(["a", "area", "base", "link", "meta", "newlocation"])


@dataclass
class _Reader:
    page: Page
    base: str
    anchors: dict[str, Anchor] = field(default_factory=dict)

    def may_follow(self, rels: set[str]) -> bool:
        return "nofollow" not in self.page.directives and not rels & UNFOLLOWED

    def link(self, href: str, rel: str, kind: str, title: str, how: str) -> None:
        url, rels, kind = clean_url(href, self.base), set(rel.lower().split()), kind.partition(";")[0].strip().lower()
        if not href.strip() or not url:
            return
        if "blogroll" in rels or "opml" in kind:
            if self.may_follow(rels):
                self.page.blogrolls.append(url)
        elif _declares_feed(rels, kind) and not NOT_FEEDS.search(url) and not COMMENT_TITLE.search(title[-200:]):
            self.page.declared.setdefault(url, how)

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
        )


def read_page(response: Response) -> Page:
    url = without_credentials(response.url)
    text = files.decode(response.body, response.content_type)[:MAX_CHARACTERS]
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        soup = BeautifulSoup(text, "lxml", parse_only=_WANTED, multi_valued_attributes=None)
    reader = _Reader(Page(url, directives=robots.directives(response.headers.get("x-robots-tag", ""))), url)
    reader.refresh(response.headers.get("refresh", ""))
    if base := soup.find("base", href=True):
        reader.base = clean_url(_get(base, "href"), url) or url
    for tag in soup.find_all("meta"):  # first, as a robots tag binds the links before it too
        reader.meta(tag)
    if moved := soup.find("newlocation"):  # RSS's redirect document, for those who cannot send a 301
        reader.page.refresh = clean_url(moved.get_text(), url)
    for href, given in header_links(response.headers.get("link", "")):
        rel, kind, title = (given.get(name, "") for name in ("rel", "type", "title"))
        reader.link(href and clean_url(href, url), rel, kind, title, "Link header")
    for tag in soup.find_all("link"):
        reader.link(_get(tag, "href"), _get(tag, "rel"), _get(tag, "type"), _get(tag, "title"), "<link>")
    for tag in soup.find_all(["a", "area"], limit=MAX_ANCHORS):
        reader.anchor(tag)
    if "/wp-content/" in text:
        reader.page.generator += " WordPress"
    reader.page.anchors = list(reader.anchors.values())
    return reader.page


def _label(anchor: Tag) -> Iterator[str]:
    """What an anchor and its first few children say. Reading all of them is quadratic where anchors nest."""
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
