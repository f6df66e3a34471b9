"""A visit to a backfill's task: one page of a blog's older posts, or one stretch of the pages in its sitemap.

The task's memo says how far it has come, and is saved with each batch of posts. It never touches the feed's own task,
its rhythm or its spam sample, so old posts are neither a burst nor a reason to poll.
"""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from feedhunt.crawl.reading import Context, pack, read_feed, unpack
from feedhunt.crawl.visit import Visit
from feedhunt.errors import FetchError, ParseError
from feedhunt.feeds.identity import hash_text, identity_of
from feedhunt.feeds.model import ParsedFeed, Post
from feedhunt.fetch.transport import Request
from feedhunt.sites import paging
from feedhunt.sites.paging import Progress
from feedhunt.sites.sitemap_posts import SitemapPosts
from feedhunt.store import archives, feeds
from feedhunt.store.records import Feed
from feedhunt.urls import with_credentials_of, without_credentials

MOST_FEED_PAGES = 10_000
PAST_THE_END = (400, 404, 410)


def visit_archive(visit: Visit) -> None:
    progress = Progress(**visit.task.memo or {})
    with visit.shared.store.read() as connection:
        feed = feeds.get_many(connection, [progress.feed]).get(progress.feed)
    if not feed or not archives.takes_posts(feed):
        _save(visit, progress, [], is_done=True)
    elif progress.way == paging.SITEMAP:
        pages = SitemapPosts(visit, feed, progress)
        for posts in pages.batches():
            _save(visit, progress, posts, is_done=pages.is_done, **pages.changes)
    else:
        _read_feed_page(visit, feed, progress)


def _read_feed_page(visit: Visit, feed: Feed, progress: Progress) -> None:
    url = with_credentials_of(feed.url, progress.next or feed.url)
    page = _fetch(visit, feed, url, is_guess=progress.way in (paging.WORDPRESS, paging.BLOGGER))
    mark = hash_text(str([identity_of(post) for post in page.posts] or url))
    marks = unpack(visit.task.items)
    # A server that ignores the paging answers with a page that we have seen.
    is_new = mark not in marks and progress.pages < MOST_FEED_PAGES
    # The posts of the feed itself are the poll's to take: some may be new.
    posts = page.posts if is_new and progress.pages else []
    if is_new and (page.posts or page.older):
        paging.turn_page(progress, without_credentials(feed.url), page)
    else:
        progress.next = ""
    progress.found += len(posts)
    if not progress.next and not progress.found:
        progress.way = paging.SITEMAP
        _save(visit, progress, [], is_done=False, items=b"")
    else:
        _save(visit, progress, posts, is_done=not progress.next, items=pack(marks | {mark}))


def _fetch(visit: Visit, feed: Feed, url: str, *, is_guess: bool) -> ParsedFeed:
    context = Context(int(time.time()), language=feed.language, take_sample=False)
    try:
        return visit.shared.workers.call(read_feed, visit.client.fetch(Request(url)), context).feed
    except (FetchError, ParseError) as error:
        is_lasting = isinstance(error, ParseError) or error.lasting
        if is_lasting and (is_guess or (url != feed.url and getattr(error, "status", None) in PAST_THE_END)):
            return ParsedFeed()
        raise


def _save(visit: Visit, progress: Progress, posts: Sequence[Post], *, is_done: bool, **values: Any) -> None:
    with visit.recording() as connection:
        added = archives.add_posts(connection, progress.feed, posts)
        progress.added += added
        progress.is_done = is_done
        values |= {"items": b""} if is_done else {}
        visit.succeed(connection, visit.task, None if is_done else time.time(), memo=asdict(progress), **values)
    visit.counts["posts added"] += added
