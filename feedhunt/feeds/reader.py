"""The steps from a response's bytes to a parsed feed."""

from collections.abc import Collection

from w3lib.encoding import html_to_unicode

from feedhunt.errors import ParseError
from feedhunt.feeds.boilerplate import mark_repeated_lines
from feedhunt.feeds.content import content_of
from feedhunt.feeds.dates import DateReader
from feedhunt.feeds.document import FeedDocument
from feedhunt.feeds.formats import find_json, find_root, has_h_entries
from feedhunt.feeds.h_feed import read_h_feed
from feedhunt.feeds.identity import SharedFields, guid_hash, hash_text, identity_of, is_same_page
from feedhunt.feeds.json_feed import JsonFeed
from feedhunt.feeds.language import UNKNOWN
from feedhunt.feeds.language_codes import language_code
from feedhunt.feeds.limits import MAX_FEED_BYTES
from feedhunt.feeds.markup import expand_entities
from feedhunt.feeds.model import Identity, ParsedFeed, Post
from feedhunt.feeds.posts import make_post, tag_languages
from feedhunt.feeds.urls import absolute_url, correct_hosts
from feedhunt.feeds.xml_feed import XmlFeed


def parse(
    body: bytes, url: str, content_type: str, now: int, known: Collection[int], usual_language: str
) -> ParsedFeed:
    # A link such as "#top" would inherit the query, and with it any token.
    document = _open(body, url.partition("?")[0], content_type, is_first_poll=not known)
    feed = _read(document, url, now, known, usual_language)
    correct_hosts(feed, url)
    return feed


def _read(document: FeedDocument, url: str, now: int, known: Collection[int], usual_language: str) -> ParsedFeed:
    feed = document.feed
    if not feed.home or (is_same_page(feed.home, url) and not feed.is_page):
        feed.home = absolute_url("/", url)
    if feed.moved_to == url:
        feed.moved_to = ""
    feed.item_hashes = [hash_text(item) for item in document.items]
    declared, usual = language_code(feed.language), language_code(usual_language)
    feed.language = usual or declared or UNKNOWN

    seen = set(known)
    fresh = [index for index, item_hash in enumerate(feed.item_hashes) if item_hash not in seen]
    if document.tombstones:
        deleted = _deleted_guids(document, DateReader(now))
        feed.deleted = frozenset(guid_hash(guid, feed.home) for guid in deleted)
        fresh = [index for index in fresh if document.key_fields(index).guid not in deleted]
    if not fresh:
        return feed

    shared = SharedFields(document, fresh)
    fresh = [index for index in fresh if index not in shared.repeats]
    items = document.read_items(fresh)
    contents = [content_of(item) for item in items]
    mark_repeated_lines(contents, document, set(fresh), feed.title)
    languages, feed.language = tag_languages(contents, declared, usual)
    dates = DateReader(now, feed.language, document.updated)
    posts: dict[Identity, Post] = {}
    for index, item, content, language in zip(fresh, items, contents, languages, strict=True):
        post = make_post(item, content, language, feed.home, dates, shared.of(index))
        if post.title or post.text or post.enclosure or post.url != feed.home:
            identity = identity_of(post)
            # Of an item that appears twice, even with another text, the first counts.
            posts.setdefault(identity._replace(text=0) if identity.guid and identity.title else identity, post)
    feed.posts = list(posts.values())
    return feed


def _deleted_guids(document: FeedDocument, dates: DateReader) -> set[str]:
    """The guids that have a tombstone, unless the document has an entry that was changed after it (RFC 6721)."""
    deleted = {guid: dates.read(when) or 0 for guid, when in document.tombstones.items()}
    present = [index for index in range(len(document.items)) if document.key_fields(index).guid in deleted]
    return deleted.keys() - {
        item.guid
        for item in document.read_items(present)
        if (dates.read(item.updated or item.published) or 0) > deleted.get(item.guid, 0)
    }


def _open(body: bytes, url: str, content_type: str, *, is_first_poll: bool) -> FeedDocument:
    if len(body) > MAX_FEED_BYTES:
        raise ParseError(f"the feed is larger than {MAX_FEED_BYTES // 2**20} MiB")
    text = html_to_unicode(content_type, body)[1].replace("\0", "")
    if (start := find_root(text)) is not None:
        # On a later poll, an item that was cut short might replace its whole self.
        return XmlFeed(expand_entities(text[start:], text[:start]), url, keeps_cut_item=is_first_poll)
    if (start := find_json(text)) is not None:
        return JsonFeed(text[start:], url)
    if has_h_entries(text):
        return read_h_feed(text, url)
    raise ParseError("not a feed: " + ("neither RSS, Atom nor JSON Feed" if text.strip() else "the document is empty"))
