"""Turns a page or a document into its links and its text. This is the CPU work, done in worker processes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from feedhunt.crawl.sites.addresses import may_be_calendar, page_url
from feedhunt.crawl.sites.details import Details, details_of
from feedhunt.crawl.sites.documents import read_document
from feedhunt.crawl.sites.formats import format_of
from feedhunt.discovery import article
from feedhunt.discovery.article import Element
from feedhunt.discovery.headers import UNFOLLOWED, header_links, refresh_target
from feedhunt.feeds.dates import DateReader
from feedhunt.feeds.language import detect_language
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_FIELD_CHARS, MAX_NAME_CHARS, MAX_TITLE_CHARS
from feedhunt.feeds.model import Post
from feedhunt.feeds.text import one_line
from feedhunt.fetch.response import Response
from feedhunt.store.records import digest_of
from feedhunt.store.site_records import Reading
from feedhunt.urls import clean_url, folder_of

MAX_LINKS = 50_000

_FOLLOWED_RELATIONS = {"next", "prev", "previous"}
_RESOURCE_RELATIONS = {"stylesheet", "icon", "alternate"}
_WORD = re.compile(r"[^\W\d]+")
# A site's pages share most of their links, and resolving one is slow.
_resolved = lru_cache(maxsize=20_000)(page_url)


def read_page(response: Response, now: int, with_mentions: bool = False) -> Reading:
    url, reading = page_url(response.url), Reading()
    labels: list[str] = []
    for href, given in header_links(response.headers.get("link", "")):
        if "canonical" in given.get("rel", "").lower().split():
            reading.canonical = page_url(href, url)
    if (name := format_of(url, response.content_type)) == "html":
        page = article.parse_html(response)
        directives = article.directives_of(response, page)
        reading.refresh = page_url(refresh_target(response.headers.get("refresh", ""), url))
        _note_links(reading, page, url, with_mentions)
        details = details_of(page, url)
        labels = page.xpath("//a//text()", smart_strings=False)
        details.text = article.text_of(article.main_part(page))
    else:
        directives, details = article.directives_of(response), read_document(name, response.body)
    if "nofollow" in directives:
        reading.links, reading.files = [], []
    reading.noindex = "noindex" in directives
    if details.title or details.text:
        details.language = details.language or response.headers.get("content-language", "")
        _note_text(reading, details, url, now)
        reading.likeness = _likeness(details, labels, url)
    return reading


def _note_links(reading: Reading, page: Element, url: str, with_mentions: bool) -> None:
    base = next((clean_url(tag.get("href"), url) for tag in page.iter("base") if tag.get("href")), "") or url
    folder = folder_of(base)

    def absolute(href: str) -> str:
        href = href.partition("#")[0].strip()
        return href and _resolved(href, base if href[0] in "?;" or href.endswith(":") else folder)

    for tag in page.iter("link", "meta"):
        if "canonical" in _relations(tag):
            reading.canonical = reading.canonical or absolute(tag.get("href", ""))
        elif tag.get("http-equiv", "").lower() == "refresh" and not tag.xpath("ancestor::noscript"):
            reading.refresh = reading.refresh or page_url(refresh_target(tag.get("content", ""), base))
    reading.links = list(dict.fromkeys(filter(None, map(absolute, dict.fromkeys(_followed(page))))))[:MAX_LINKS]
    if with_mentions:
        for tag in page.iter("a", "area", "link", "frame", "iframe", "img", "script", "source", "video", "audio"):
            is_fetched = tag.tag != "link" or _relations(tag) & (_RESOURCE_RELATIONS | _FOLLOWED_RELATIONS)
            link = absolute(tag.get("href") or tag.get("src") or "")
            if link and is_fetched and not reading.mentions.get(link):
                label = "".join(tag.itertext()) if tag.tag == "a" else tag.get("alt", "")
                reading.mentions[link] = one_line(label)[:MAX_NAME_CHARS]
                if tag.tag not in ("a", "area"):
                    reading.files.append(link)


def _followed(page: Element) -> Iterator[str]:
    for tag in page.iter("a", "area"):
        if not tag.get("rel") or not _relations(tag) & UNFOLLOWED:
            yield tag.get("href", "").partition("#")[0]
    for tag in page.iter("link", "frame", "iframe"):
        if tag.tag != "link" or _relations(tag) & _FOLLOWED_RELATIONS or tag.get("hreflang"):
            yield tag.get("href") or tag.get("src", "")


def _relations(tag: Element) -> set[str]:
    return set(tag.get("rel", "").lower().split())


def _likeness(details: Details, labels: list[str], url: str) -> int:
    """The links' words count: the pages of an archive differ in nothing else. A pager's numbers do not."""
    words = "\n".join([details.title, details.text, *filter(_WORD.search, labels)])
    if may_be_calendar(url):
        # One empty month differs from another in its numbers alone.
        return digest_of(" ".join(sorted(set(_WORD.findall(words)))).encode())
    return digest_of(words.encode(errors="replace")) if details.text else 0


def _note_text(reading: Reading, details: Details, url: str, now: int) -> None:
    words = f"{details.title}\n{details.text}"
    reading.fingerprint = digest_of(words.encode(errors="replace"))
    keywords = (one_line(keyword)[:MAX_NAME_CHARS] for keyword in re.split("[,;，、]", details.keywords))
    tags = tuple(dict.fromkeys(filter(None, keywords)))[:MAX_CATEGORIES]
    # These come last, so that a description that the whole site shares is not every result's snippet.
    more = (line for line in (one_line(details.description)[:MAX_FIELD_CHARS], ", ".join(tags)) if line)
    language = detect_language(details.text or details.title, details.language)
    dates = map(DateReader(now, language).read, details.dates)
    title = one_line(details.title) or one_line(unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2]))
    reading.headlines = [headline[:MAX_TITLE_CHARS] for headline in details.headlines if headline]
    reading.post = Post(
        url=url,
        title=title[:MAX_TITLE_CHARS],
        text="\n".join([details.text, *(line for line in more if line not in details.text)]).strip(),
        published=next(filter(None, dates), None),
        author=one_line(details.author)[:MAX_NAME_CHARS],
        tags=tags,
        language=language,
    )
