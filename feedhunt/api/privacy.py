"""Which feeds' addresses visitors may be told.

Any part of an address may be a password, however innocent it looks. So one that the operator supplied is withheld
unless we know that others have it too, or it has nothing in it to keep.
"""

import re
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, Row, select

import seeds
from feedhunt.store import tables
from feedhunt.store.records import Origin

# Ends `found_by` once the operator has said so. The feed then counts as found, and no longer as named.
DECLARED_PUBLIC = ", declared public"
STOCK_WORDS = frozenset(
    """
    feed feeds rss rss2 atom rdf xml json php html index default all main full latest recent
    blog blogs weblog journal news posts articles writing notes podcast format alt type en
    """.split()  # noqa: SIM905
)

_FEED = tables.feeds.c
_PROVENANCE = select(_FEED.id, _FEED.url, _FEED.home, _FEED.advertised, _FEED.found_by, _FEED.found_via)


def withheld(connection: Connection, which: ColumnElement[bool]) -> set[int]:
    """The ids of those of these feeds whose address is for the operator alone."""
    supplied = connection.execute(_PROVENANCE.where(which, _FEED.listed))
    return {feed.id for feed in supplied if not _is_open(feed)}


def _is_open(feed: Row[*tuple[Any, ...]]) -> bool:
    def is_plain(url: str) -> bool:
        return _words(url) - STOCK_WORDS <= _words(feed.home)

    if is_plain(feed.url) or feed.found_by.endswith(DECLARED_PUBLIC) or feed.found_via in _bundled_lists():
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
