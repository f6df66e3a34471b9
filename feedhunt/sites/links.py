"""What a page links to: the links that a crawl follows and, on request, all that it mentions."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from feedhunt.discovery.folded import Element
from feedhunt.discovery.headers import refresh_target
from feedhunt.feeds.limits import MAX_NAME_CHARS
from feedhunt.feeds.model import NOFOLLOW_RELATIONS
from feedhunt.feeds.text import one_line
from feedhunt.sites.addresses import page_url
from feedhunt.store.site_records import Reading
from feedhunt.urls import MAX_LENGTH, clean_url, folder_of, without_credentials

MAX_LINKS = 50_000

_FOLLOWED_RELATIONS = {"next", "prev", "previous"}
_FILE_RELATIONS = {"stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload", "alternate"}
_ADDRESS_ATTRIBUTES = {
    "a": ["href"], "area": ["href"], "link": ["href"], "frame": ["src"], "iframe": ["src"], "script": ["src"],
    "img": ["src", "srcset"], "source": ["src", "srcset"], "video": ["src", "poster"], "audio": ["src"],
    "track": ["src"], "embed": ["src"], "object": ["data"],
}  # fmt: skip
# An address in a srcset may hold commas, but not end in one.
_SRCSET_ADDRESS = re.compile(r"([^\s,](?:\S*[^\s,])?)[^,]*")
_MEANT_FOR_THE_WEB = re.compile(r"(?:h{0,2}t{1,3}p{1,2}s{0,2}:|htt?s:)?//", re.IGNORECASE)
# A site's pages share most of their links, and resolving one is slow.
_resolved = lru_cache(maxsize=20_000)(page_url)


def note_links(reading: Reading, page: Element, url: str, with_mentions: bool) -> None:
    base = next((clean_url(tag.get("href"), url) for tag in page.iter("base") if tag.get("href")), "") or url
    folder = folder_of(base)

    def absolute(href: str) -> str:
        href = href.partition("#")[0].strip()
        if href.endswith("://"):  # would resolve to the folder
            return ""
        return href and _resolved(href, base if href[0] in "?;" or href.endswith(":") else folder)

    for tag in page.iter("link", "meta"):
        if "canonical" in _relations(tag):
            reading.canonical = reading.canonical or absolute(tag.get("href", ""))
        elif tag.get("http-equiv", "").lower() == "refresh" and not tag.xpath("ancestor::noscript"):
            reading.refresh = reading.refresh or page_url(refresh_target(tag.get("content", ""), base))
    reading.links = list(dict.fromkeys(filter(None, map(absolute, dict.fromkeys(_followed(page))))))[:MAX_LINKS]
    if with_mentions:
        _note_mentions(reading, page, absolute)


def _followed(page: Element) -> Iterator[str]:
    for tag in page.iter("a", "area"):
        if not tag.get("rel") or not _relations(tag) & NOFOLLOW_RELATIONS:
            yield tag.get("href", "").partition("#")[0]
    for tag in page.iter("link", "frame", "iframe"):
        if tag.tag != "link" or _relations(tag) & _FOLLOWED_RELATIONS or tag.get("hreflang"):
            yield tag.get("href") or tag.get("src", "")


def _note_mentions(reading: Reading, page: Element, absolute: Callable[[str], str]) -> None:
    for tag, href in _mentioned(page):
        if link := absolute(href):
            if tag.tag not in ("a", "area"):
                reading.files.append(link)
        elif _MEANT_FOR_THE_WEB.match(href.lstrip()) and len(href) < MAX_LENGTH / 2:  # escaping lengthens a sound one
            reading.malformed.append(link := without_credentials(one_line(href)))
        if link and not reading.mentions.get(link):
            label = "".join(tag.itertext()) if tag.tag == "a" else tag.get("alt", "")
            reading.mentions[link] = one_line(label)[:MAX_NAME_CHARS]


def _mentioned(page: Element) -> Iterator[tuple[Element, str]]:
    for tag in page.iter(*_ADDRESS_ATTRIBUTES):
        if tag.tag != "link" or _names_a_file(tag):
            for name in _ADDRESS_ATTRIBUTES[tag.tag]:
                value = tag.get(name, "")
                yield from ((tag, href) for href in (_SRCSET_ADDRESS.findall(value) if name == "srcset" else [value]))


def _names_a_file(link: Element) -> bool:
    """Whether a <link> names a file or page to check. WordPress's `alternate` links into its API do not."""
    is_api = link.get("type", "").endswith(("+oembed", "/json"))
    return bool(_relations(link) & (_FILE_RELATIONS | _FOLLOWED_RELATIONS)) and not is_api


def _relations(tag: Element) -> set[str]:
    return set(tag.get("rel", "").lower().split())
