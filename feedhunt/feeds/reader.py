"""The steps from a response's bytes to a parsed feed."""

from collections.abc import Collection

from w3lib.encoding import html_to_unicode

from feedhunt.errors import ParseError
from feedhunt.feeds.dates import DateReader
from feedhunt.feeds.document import Document
from feedhunt.feeds.formats import find_json, find_root
from feedhunt.feeds.identity import SharedMarks, hash_text, identity_of
from feedhunt.feeds.json_feed import JsonFeed
from feedhunt.feeds.language import UNKNOWN, language_code
from feedhunt.feeds.limits import MAX_FEED_BYTES
from feedhunt.feeds.model import Identity, ParsedFeed, Post
from feedhunt.feeds.posts import content_of, make_post, tag_languages
from feedhunt.feeds.urls import absolute_url
from feedhunt.feeds.xml_feed import XmlFeed


def read_feed(
    body: bytes, url: str, content_type: str, now: int, known: Collection[int], usual_language: str
) -> ParsedFeed:
    document = _open(body, url, content_type)
    feed = document.feed
    if feed.home in ("", url, feed.self_url) and not feed.home.endswith("/"):
        feed.home = absolute_url("/", url)
    feed.item_hashes = [hash_text(item) for item in document.items]
    declared, usual = language_code(feed.language), language_code(usual_language)
    feed.language = usual or declared or UNKNOWN

    seen = set(known)
    fresh = [index for index, item_hash in enumerate(feed.item_hashes) if item_hash not in seen]
    if not fresh:
        return feed

    marks = [document.marks(index) for index in range(len(document.items))]
    shared = SharedMarks(marks)
    entries = document.entries(fresh)
    contents = [content_of(entry) for entry in entries]
    languages, feed.language = tag_languages(contents, declared, usual)
    dates = DateReader(now, feed.language)
    posts: dict[Identity, Post] = {}
    for index, entry, content, language in zip(fresh, entries, contents, languages, strict=True):
        post = make_post(entry, content, language, feed.home, dates, shared.of(marks[index]))
        if post.title or post.text or post.enclosure or post.url != feed.home:
            identity = identity_of(post)
            # Of an item that appears twice, even with another text, the first counts.
            posts.setdefault(identity._replace(text=0) if identity.guid and identity.title else identity, post)
    feed.posts = list(posts.values())
    return feed


def _open(body: bytes, url: str, content_type: str) -> Document:
    if len(body) > MAX_FEED_BYTES:
        raise ParseError(f"the feed is larger than {MAX_FEED_BYTES // 2**20} MiB")
    _, text = html_to_unicode(content_type, body)
    if (start := find_root(text)) is not None and not text.lstrip().startswith("{"):
        return XmlFeed(text[start:], url)
    if (start := find_json(text)) is not None:
        return JsonFeed(text[start:], url)
    raise ParseError("not a feed: " + ("neither RSS, Atom nor JSON Feed" if text.strip() else "the document is empty"))
