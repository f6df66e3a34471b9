"""Bytes to a feed and its posts: formats, dates, identity, text and language. Nothing here does I/O."""

from collections.abc import Collection

from feedhunt.feeds.model import Identity, ParsedFeed, Post

__all__ = ["Identity", "ParsedFeed", "Post", "parse_feed"]


def parse_feed(
    body: bytes, url: str, content_type: str, now: int, known: Collection[int] = (), usual_language: str = ""
) -> ParsedFeed:
    """Read an RSS, Atom or JSON feed that was fetched from `url`, or raise `ParseError`.

    Items whose hash is in `known` (the `item_hashes` of an earlier poll) are not parsed.
    `usual_language` is the `language` that an earlier poll gave.
    """
    # Imported here, so that only the processes that parse pay for loading the parsers.
    from feedhunt.feeds import reader

    return reader.parse(body, url, content_type, now, known, usual_language)
