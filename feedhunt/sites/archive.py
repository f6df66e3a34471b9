"""A visit to a backfill's task: one page of a blog's older posts, or one batch of the pages in its sitemap.

The task's memo says how far it has come, and is saved with each batch of posts. It never touches the feed's own task,
its rhythm or its spam sample, so old posts are neither a burst nor a reason to poll.
"""

import time
from collections.abc import Sequence

from feedhunt.crawl.reading import Context, read_feed
from feedhunt.crawl.visit import Visit
from feedhunt.errors import FetchError, ParseError
from feedhunt.feeds.identity import hash_text, identity_of
from feedhunt.feeds.model import ParsedFeed, Post
from feedhunt.fetch.transport import Request
from feedhunt.sites import paging
from feedhunt.sites.sitemap_posts import SitemapPosts
from feedhunt.store import archives, feeds
from feedhunt.store.archives import SitemapQueue
from feedhunt.store.memos import NO_HASHES, Backfill, Hashes, pack, unpack
from feedhunt.store.records import Feed
from feedhunt.subject import admission
from feedhunt.urls import with_credentials_of, without_credentials

MOST_FEED_PAGES = 10_000
PAST_THE_END = (400, 404, 410)


def visit_archive(visit: Visit) -> None:
    progress = visit.task.memo
    assert isinstance(progress, Backfill)
    with visit.shared.store.read() as connection:
        feed = feeds.get_many(connection, [progress.feed]).get(progress.feed)
    if not feed or not archives.takes_posts(feed):
        _save(visit, progress, [], is_done=True)
    elif progress.way == paging.SITEMAP:
        pages = SitemapPosts(visit, feed, progress)
        for posts in pages.batches():
            _save(visit, progress, posts, is_done=pages.is_done, queue=pages.new_queue)
    else:
        _read_feed_page(visit, feed, progress)


def _read_feed_page(visit: Visit, feed: Feed, progress: Backfill) -> None:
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
        _save(visit, progress, [], is_done=False)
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


def _save(
    visit: Visit,
    progress: Backfill,
    posts: Sequence[Post],
    *,
    is_done: bool,
    items: Hashes = NO_HASHES,
    queue: SitemapQueue | None = None,
) -> None:
    with visit.recording() as connection:
        added = archives.add_posts(connection, progress.feed, posts)
        admission.settle_if_subject(connection, visit.settings, progress.feed)
        progress.added += added
        progress.is_done = is_done
        if queue or is_done:
            archives.keep_sitemap_queue(connection, visit.task.id, None if is_done else queue)
        visit.succeed(connection, visit.task, None if is_done else time.time(), memo=progress, items=items)
    visit.counts["posts added"] += added
