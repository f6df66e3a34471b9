"""The ways to a feed's older pages: its own links (RFC 5005, JSON Feed), or its platform's parameters."""

import re

from w3lib.url import add_or_replace_parameters

from feedhunt.feeds.model import ParsedFeed
from feedhunt.store.memos import Backfill
from feedhunt.urls import clean_url

LINKS, WORDPRESS, BLOGGER, SITEMAP = "links", "WordPress paging", "Blogger paging", "sitemap"
BLOGGER_PAGE_SIZE = 150

_WORDPRESS_FEED = re.compile(r"/feed(/(rss2?|atom|rdf))?/?(\?|$)|[?&]feed=")


def turn_page(progress: Backfill, feed_url: str, page: ParsedFeed) -> None:
    """Note a page that was read, and set `next` to the one after it, if there may be one."""
    progress.pages += 1
    progress.items += len(page.item_hashes)
    progress.way = progress.way or _way_of(feed_url, page)
    if progress.way == WORDPRESS:
        progress.next = add_or_replace_parameters(feed_url, {"paged": str(progress.pages + 1)})
    elif progress.way == BLOGGER:
        window = {"start-index": str(progress.items + 1), "max-results": str(BLOGGER_PAGE_SIZE)}
        progress.next = add_or_replace_parameters(feed_url, window)
    else:
        progress.next = clean_url(page.older)


def _way_of(feed_url: str, page: ParsedFeed) -> str:
    generator = page.generator.lower()
    if page.older:
        return LINKS
    if "blogger" in generator or "/feeds/posts/" in feed_url:
        return BLOGGER
    return WORDPRESS if "wordpress" in generator or _WORDPRESS_FEED.search(feed_url) else LINKS
