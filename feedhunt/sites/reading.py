"""Turns a page or a document into its links and its text. This is the CPU work, done in worker processes."""

import re
from urllib.parse import unquote

from feedhunt.discovery import article
from feedhunt.discovery.folded import Element
from feedhunt.discovery.headers import header_links, refresh_target
from feedhunt.feeds.dates import DateReader
from feedhunt.feeds.language import detect_language
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_FIELD_CHARS, MAX_NAME_CHARS, MAX_TITLE_CHARS
from feedhunt.feeds.model import Post, without_boilerplate
from feedhunt.feeds.posts import links_in
from feedhunt.feeds.text import one_line
from feedhunt.fetch.response import Response
from feedhunt.sites.addresses import page_url
from feedhunt.sites.copies import likeness_of
from feedhunt.sites.details import Details, dates_in_byline, details_of
from feedhunt.sites.documents import read_document
from feedhunt.sites.formats import format_of
from feedhunt.sites.links import note_links
from feedhunt.store.records import digest_of
from feedhunt.store.site_records import Reading
from feedhunt.urls import bare_host


def read_page(response: Response, now: int, with_mentions: bool = False) -> Reading:
    """Read a page or a document. `with_mentions` is for link checks, and keeps even a nofollow page's links."""
    url, reading = page_url(response.url), Reading()
    labels: list[str] = []
    pictures: list[str] = []
    outbound: tuple[str, ...] = ()
    for href, given in header_links(response.headers.get("link", "")):
        if "canonical" in given.get("rel", "").lower().split():
            reading.canonical = page_url(href, url)
    if (name := format_of(url, response.content_type)) == "html":
        page = article.parse_html(response)
        directives = article.directives_of(response, page)
        reading.refresh = page_url(refresh_target(response.headers.get("refresh", ""), url))
        note_links(reading, page, url, with_mentions)
        details = details_of(page, url)
        labels = page.xpath("//a//text()", smart_strings=False)
        # A maintenance notice says noindex, and must look the same at every address whichever picture it draws.
        pictures = [] if "noindex" in directives else _pictures(page)
        seen = article.read_part(article.main_part(page))
        absolute = [anchor for anchor in seen.anchors if "//" in anchor.href]
        outbound = tuple(link for link in links_in(absolute, url) if bare_host(link) != bare_host(url))
        details.text, details.prose = without_boilerplate(seen.text), seen.prose
        details.dates += dates_in_byline(details.text, url)
    else:
        directives, details = article.directives_of(response), read_document(name, response.body)
    reading.noindex, reading.nofollow = "noindex" in directives, "nofollow" in directives
    if reading.nofollow and not with_mentions:
        reading.links = []
    if details.title or details.text:
        details.language = details.language or response.headers.get("content-language", "")
        _note_text(reading, details, url, now, outbound)
        reading.likeness = likeness_of(url, details.title, details.text, labels, pictures)
    return reading


def _pictures(page: Element) -> list[str]:
    """The addresses of a page's pictures, without their parameters, which may change with every request."""
    tags = page.iter("img", "video", "audio", "source")
    return [re.split("[?;]", tag.get("data-src") or tag.get("src", ""), maxsplit=1)[0] for tag in tags]


def _note_text(reading: Reading, details: Details, url: str, now: int, outbound: tuple[str, ...]) -> None:
    words = f"{details.title}\n{details.text}"
    reading.fingerprint = digest_of(words.encode(errors="replace"))
    keywords = (one_line(keyword)[:MAX_NAME_CHARS] for keyword in re.split("[,;，、]", details.keywords))
    tags = tuple(dict.fromkeys(filter(None, keywords)))[:MAX_CATEGORIES]
    # These come last, so that a description that the whole site shares is not every result's snippet.
    more = (line for line in (one_line(details.description)[:MAX_FIELD_CHARS], ", ".join(tags)) if line)
    language = detect_language(details.prose.strip() or details.text or details.title, details.language)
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
        other_links=outbound,
    )
