"""Which feeds' addresses visitors may be told.

Any part of an address may be a password, however innocent it looks. So one that the operator supplied is withheld
unless we know that others have it too, or it has nothing in it to keep.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, Row, select

import seeds
from feedhunt.search.results import BlogCount, PostInfo
from feedhunt.store import tables
from feedhunt.store.database import Store
from feedhunt.store.records import Origin
from feedhunt.urls import origin_of, site_key

Found = TypeVar("Found", bound=PostInfo | BlogCount)

STOCK_WORDS = frozenset(
    """
    feed feeds rss rss2 atom rdf xml json php html index default all main full latest recent
    blog blogs weblog journal news posts articles writing notes podcast format alt type en
    """.split()  # noqa: SIM905
)

_FEED = tables.feeds.c
_PROVENANCE = select(_FEED.id, _FEED.url, _FEED.home, _FEED.advertised, _FEED.found_by, _FEED.found_via)


def for_visitors(store: Store, found: Sequence[Found]) -> list[Found]:
    """Posts or blogs, without the addresses that are withheld."""
    keys = [one.id if isinstance(one, BlogCount) else one.feed_id for one in found]
    with store.read() as connection:
        hidden = withheld(connection, _FEED.id.in_(keys))
    return [_without_address(one) if key in hidden else one for one, key in zip(found, keys, strict=True)]


def _without_address(found: Found) -> Found:
    """A post's link may be the feed's address too, as when it is given as `#top`."""
    if isinstance(found, PostInfo) and re.match(rf"{re.escape(site_key(found.feed))}($|[?&])", site_key(found.url)):
        return replace(found, feed="", url=f"{origin_of(found.url)}/")
    return replace(found, feed="")


def withheld(connection: Connection, which: ColumnElement[bool]) -> set[int]:
    """The ids of those of these feeds whose address is for the operator alone."""
    supplied = connection.execute(_PROVENANCE.where(which, _FEED.listed, ~_FEED.declared_public))
    return {feed.id for feed in supplied if not _is_open(feed)}


def _is_open(feed: Row[*tuple[Any, ...]]) -> bool:
    def is_plain(url: str) -> bool:
        return _words(url) - STOCK_WORDS <= _words(feed.home)

    if is_plain(feed.url) or feed.found_via in _bundled_lists():
        return True
    # A page that advertises the feed proves nothing if the operator supplied that page's address too.
    came_from_a_page = feed.found_by not in (Origin.OPERATOR, Origin.LIST)
    return bool(feed.advertised) and (not came_from_a_page or is_plain(feed.found_via))


def _words(url: str) -> set[str]:
    parts = urlsplit(url.lower())
    return set(re.findall(r"[^\W_]+", f"{parts.netloc.rpartition('@')[0]} {parts.path} {parts.query}"))


@cache
def _bundled_lists() -> frozenset[str]:
    return frozenset(url for pack in seeds.packs().values() for url in pack.sources)
