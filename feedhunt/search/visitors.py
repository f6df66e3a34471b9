"""Takes withheld feed addresses out of what visitors are shown. `feedhunt.privacy` decides which those are."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from feedhunt.search.results import BlogCount, PostInfo
from feedhunt.store import feeds
from feedhunt.store.database import Store
from feedhunt.urls import origin_of, site_key

Found = TypeVar("Found", bound=PostInfo | BlogCount)


def for_visitors(store: Store, found: Sequence[Found]) -> list[Found]:
    keys = [one.id if isinstance(one, BlogCount) else one.feed_id for one in found]
    with store.read() as connection:
        withheld = feeds.withheld_among(connection, keys)
    return [_without_address(one) if key in withheld else one for one, key in zip(found, keys, strict=True)]


def _without_address(found: Found) -> Found:
    """A post's link may be the feed's address too, as when it is given as `#top`."""
    if isinstance(found, PostInfo) and re.match(rf"{re.escape(site_key(found.feed))}($|[?&])", site_key(found.url)):
        return replace(found, feed="", url=f"{origin_of(found.url)}/")
    return replace(found, feed="")
