"""Decides what visitors may learn of an address, mainly by where it came from.

Every task has a level, and a feed has its task's. An address that is reached in several ways has the most open of
their levels, save that only the operator opens a SECRET one.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

import seeds
from feedhunt.fetch.guard import is_private
from feedhunt.urls import holds_secret, site_key, token_parts


class Privacy(IntEnum):
    OPEN = 0
    """The open web knows the address, or anyone could guess it."""
    WITHHELD = 1
    """The operator supplied it, so any part may be a password. Visitors see the blog, but not the address."""
    PRIVATE = 2
    """Only private sources lead to it. Visitors see nothing of it."""
    SECRET = 3
    """It is private whatever leads to it: by a password, a private network, or the operator's word."""


STOCK_WORDS = frozenset(
    """
    feed feeds rss rss2 atom rdf xml json php html index default all main full latest recent
    blog blogs weblog journal news posts articles writing notes podcast format alt type en
    """.split()  # noqa: SIM905
)
_NUMBERED = re.compile(r"\w+=\d{1,8}(?![^&#])")  # `sid=12` is a story, not a session
_WORD = re.compile(r"[^\W_]+")


def of_supplied(url: str) -> Privacy:
    """The level of an address that the operator names."""
    if is_bundled(url):
        return Privacy.OPEN
    if url.startswith("file:"):
        return Privacy.WITHHELD
    if holds_secret(url) or is_private(urlsplit(url).hostname or ""):
        return Privacy.SECRET
    return of_found(url, Privacy.WITHHELD)


def of_member(url: str, of_list: Privacy) -> Privacy:
    """The level of an address in a list. Unless the list is public, it counts as supplied by the operator."""
    return of_list if of_list is Privacy.OPEN else max(of_supplied(url), of_found(url, of_list))


def of_found(url: str, referrer: Privacy) -> Privacy:
    """The level of an address that a page or a redirect gives."""
    if referrer is Privacy.WITHHELD and is_plain(url):
        return Privacy.OPEN
    return min(referrer, Privacy.PRIVATE)


def of_posts(feed: Privacy) -> Privacy:
    """The level of what a feed or a ping list says, as opposed to that of its address."""
    return Privacy.OPEN if feed is Privacy.WITHHELD else feed


def is_bundled(url: str) -> bool:
    return url in _bundled()


def is_plain(url: str, home: str = "") -> bool:
    """Whether an address adds only stock words to its host, or to its blog's home page."""
    words = _words(url) - STOCK_WORDS
    return not words or (words <= _words(home) and not token_parts(url) and not _is_document(url, home))


def reveals_secret(addresses: Iterable[str], about: str, posts: Iterable[Any]) -> bool:
    """Whether a feed's content repeats a token of the addresses that led to it, or has tokens in its own links.

    The posts may be parsed ones or stored rows.
    """
    tokens = {token for url in addresses for token in token_parts(url)}
    texts = [about]
    for post in posts:
        if any(map(has_secret_parameter, (post.url, post.enclosure))):
            return True
        texts += (
            (unquote(post.url), unquote(post.enclosure), post.title, post.text, post.author, str(post.tags))
            if tokens
            else ()
        )
    return any(token in text for token in tokens for text in texts)


def shares_words(link: str, withheld: str, home: str) -> bool:
    """Whether a link has any of the words that keep a withheld address from being guessed."""
    return not _words(link).isdisjoint(_words(withheld) - STOCK_WORDS - _words(home))


def has_secret_parameter(link: str) -> bool:
    """Whether a link that a post gives has a token or a password as a parameter."""
    return "=" in link and holds_secret(_NUMBERED.sub("", link), in_path=False)


def _is_document(url: str, home: str) -> bool:
    """Whether a feed gives its own address as its home page, which then vouches for nothing."""
    return site_key(url) == site_key(home) and not url.endswith("/")


def _words(url: str) -> set[str]:
    parts = urlsplit(url.lower())
    return set(_WORD.findall(f"{parts.netloc.rpartition('@')[0]} {parts.path} {parts.query}"))


@cache
def _bundled() -> frozenset[str]:
    return frozenset(url for pack in seeds.packs().values() for url in (*pack.sources, *pack.aggregators))
