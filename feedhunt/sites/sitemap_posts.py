"""Finds a blog's older posts among the pages in its sitemap, for a feed that cannot be paged."""

import re
import time
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from feedhunt.crawl.visit import Visit
from feedhunt.discovery import hints
from feedhunt.discovery.platforms import likely_home
from feedhunt.errors import FetchError, ParseError
from feedhunt.feeds.identity import identify
from feedhunt.feeds.model import Post
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.sites import formats
from feedhunt.sites.addresses import page_key, page_url
from feedhunt.sites.lazy_reading import read_page
from feedhunt.sites.scope import top_of
from feedhunt.sites.sitemaps import MOST_SITEMAPS, likely_sitemaps, read_sitemap
from feedhunt.sites.time_slice import time_slice
from feedhunt.store import archives
from feedhunt.store.memos import Backfill
from feedhunt.store.records import Feed
from feedhunt.times import DAY
from feedhunt.urls import bare_host, is_below, origin_of, site_key, with_credentials_of

MOST_PAGES = 100_000
BATCH_SECONDS = 1.0

_NO_POST = re.compile(
    r"/(page/?\d+|index\d+|archives?|tags|categories|authors|(19|20)\d\d(/\d\d?){0,2}"
    r"|about(-me|-us)?|contact|search|links|privacy(-policy)?|imprint|impressum|404)(\.\w+)?$"
)


class SitemapPosts:
    """The sitemaps and then the pages to fetch are kept in the task; `progress.position` counts those done."""

    def __init__(self, visit: Visit, feed: Feed, progress: Backfill) -> None:
        self.new_queue: archives.SitemapQueue | None = None  # set when it has changed
        self._visit, self._feed, self._progress = visit, feed, progress
        # A home that the feed merely claims may be someone else's site.
        self._home = top_of(page_url(feed.home) if feed.speaks_for_home else likely_home(feed.url))
        with visit.shared.store.read() as connection:
            known = archives.known_posts(connection, feed.id)
            self._sitemaps, self._pages = archives.sitemap_queue(connection, visit.task.id)
        self._known = {site_key(self._at_home(post.url)) for post in known}
        self._links = {post.link_hash for post in known}
        self._titles = {(post.title.casefold(), post.published // DAY) for post in known if post.published}
        self._shapes = {_shape(self._at_home(post.url)) for post in known if post.guid_hash and post.url}
        self._newest = max((post.published or 0 for post in known), default=0)

    @property
    def is_done(self) -> bool:
        return self._progress.position >= len(self._sitemaps) + len(self._pages)

    def batches(self) -> Iterator[list[Post]]:
        """The caller saves each batch, with the progress and any `new_queue`."""
        may_go_on, progress = time_slice(self._visit, len(self._known) + len(self._pages)), self._progress
        if not self._sitemaps:
            self._sitemaps = likely_sitemaps(self._home, self._visit.client.robots(self._home).sitemaps)
        posts: list[Post] = []
        saved_at, is_listing = time.monotonic(), progress.position < len(self._sitemaps)
        while not self.is_done and is_listing == (progress.position < len(self._sitemaps)) and may_go_on():
            if is_listing:
                self._list(self._sitemaps[progress.position])
            elif post := self._post_at(self._pages[progress.position - len(self._sitemaps)]):
                posts.append(post)
            progress.position += 1
            if not is_listing and time.monotonic() > saved_at + BATCH_SECONDS:
                yield posts
                posts, saved_at = [], time.monotonic()
        if is_listing:
            if progress.position == len(self._sitemaps):
                self._pages = [url for url in likely_posts(self._pages, self._home) if self._is_unknown(url)]
            self.new_queue = archives.SitemapQueue(self._sitemaps, self._pages)
        yield posts

    def _list(self, url: str) -> None:
        try:
            reading = self._visit.shared.workers.call(read_sitemap, self._fetch(url, is_page=False))
        except (FetchError, ParseError) as error:
            self._raise_if_passing(error)
            return
        self._sitemaps = list(dict.fromkeys([*self._sitemaps, *map(self._at_home, reading.sitemaps)]))[:MOST_SITEMAPS]
        pages = [url for url in map(self._at_home, reading.links) if is_below(url, self._home)]
        self._pages += pages[: MOST_PAGES - len(self._pages)]

    def _post_at(self, url: str) -> Post | None:
        try:
            response = self._fetch(url, is_page=True)
            if not response.body:
                return None
            reading = self._visit.shared.workers.call(read_page, response, int(time.time()))
        except (FetchError, ParseError) as error:
            self._raise_if_passing(error)
            return None
        if not (post := reading.post) or reading.noindex or reading.refresh:
            return None
        is_canonical = is_below(reading.canonical, self._home) and site_key(reading.canonical) != site_key(self._home)
        title = next((name for name in reading.headlines if name.casefold() != self._feed.title.casefold()), post.title)
        post = replace(post, url=reading.canonical if is_canonical else post.url, title=title)
        if not self._is_older_post(post):
            return None
        self._known.add(site_key(post.url))
        return replace(post, identity=identify("", post.url, post.title, post.text, post.published, self._home))

    def _is_older_post(self, post: Post) -> bool:
        if not (likely_posts([post.url], self._home) and self._is_unknown(post.url)):
            return False
        if not post.published:
            return _shape(post.url) in self._shapes and "/" in _shape(post.url)
        # One that is newer than all we have is about to come by the feed.
        is_new = 0 < self._newest < post.published
        return not is_new and (post.title.casefold(), post.published // DAY) not in self._titles

    def _is_unknown(self, url: str) -> bool:
        link = identify("", url, "", "", None, self._home).link  # all that is left of a deleted post
        return site_key(url) not in self._known and link not in self._links

    def _at_home(self, url: str) -> str:
        """A blog that was built for another host names that one in its feed and its sitemap alike."""
        url = page_url(url)
        is_stale = url and not self._feed.speaks_for_home and bare_host(url) == bare_host(self._feed.home)
        return origin_of(self._home) + url.removeprefix(origin_of(url)) if is_stale else url

    def _fetch(self, url: str, *, is_page: bool) -> Response:
        def wants(content_type: str) -> bool:
            return not is_page or formats.format_of(url, content_type) == "html"

        return self._visit.client.fetch(Request(with_credentials_of(self._feed.url, url), wants=wants))

    def _raise_if_passing(self, error: FetchError | ParseError) -> None:
        """While the whole blog is down the backfill waits; one page that fails is passed over."""
        if isinstance(error, FetchError) and not error.lasting:
            self._visit.client.fetch(Request(self._feed.url, wants=lambda content_type: False))


def likely_posts(urls: Collection[str], home: str) -> list[str]:
    """Leaves out the home page, the usual fixed pages, what lists posts, and the folders that other pages lie in."""
    by_page = {page_key(url): (site_key(url), url) for url in urls if is_below(url, home)}
    folders = {key.rpartition("/")[0] for key, _ in by_page.values()} | {site_key(home)}
    return [
        url
        for key, url in by_page.values()
        if key not in folders
        and not _NO_POST.search(key)
        and not hints.is_section_feed(url)
        and formats.may_be_page(url)
    ]


def _shape(url: str) -> str:
    """The folders that a page lies in, whatever their numbers."""
    return re.sub(r"\d+", "0", site_key(url).rpartition("/")[0])
