"""Turns a response into what the pipeline records. This is the CPU work, done in worker processes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import spamfilter
from feedhunt.discovery import kinds, links
from feedhunt.discovery.findings import Page, PingList, UrlList
from feedhunt.feeds import ParsedFeed, Post, parse_feed
from feedhunt.feeds.identity import identity_of
from feedhunt.fetch.response import Response
from feedhunt.store.memos import NO_HASHES, Hashes, unpack
from feedhunt.store.records import digest_of
from feedhunt.subject.model import Subject
from feedhunt.urls import without_credentials


@dataclass(frozen=True)
class Context:
    """What is known of a feed before it is read."""

    now: int
    items: Hashes = NO_HASHES  # of the items that the last poll saw
    language: str = ""
    live: bool = False  # what is new has appeared since the last poll
    take_sample: bool = True
    with_unchanged: bool = False  # the items that the last poll saw are read too, for their links
    subject: Subject | None = None


@dataclass
class FeedReading:
    feed: ParsedFeed
    response: Response  # without its body
    context: Context
    digest: int
    sample: spamfilter.Sample = field(default_factory=spamfilter.Sample)
    links: dict[str, str] = field(default_factory=dict)  # a few for each blog that is linked, each with its post's URL
    unchanged: list[Post] = field(default_factory=list)
    relevance: list[int] = field(default_factory=list)  # of each post, if there is a subject


Reading = FeedReading | Page | UrlList | PingList


def read_document(response: Response, context: Context) -> Reading:
    kind = kinds.kind_of(response.body, response.content_type)
    if kind == "feed":
        return read_feed(response, context)
    if kind == "page":
        from feedhunt.discovery.page import read_page

        return read_page(response)
    return kinds.read_list(kind, response.body, response.content_type)


def read_feed(response: Response, context: Context) -> FeedReading:
    url, known = without_credentials(response.url), unpack(context.items)
    feed = parse_feed(response.body, url, response.content_type, context.now, known, context.language)
    reading = FeedReading(feed, replace(response, body=b""), context, digest_of(response.body))
    if context.with_unchanged and known:
        fresh = set(map(identity_of, feed.posts))
        whole = parse_feed(response.body, url, response.content_type, context.now, frozenset(), context.language)
        reading.unchanged = [post for post in whole.posts if identity_of(post) not in fresh]
    if context.take_sample:
        reading.sample = sample_of(feed.posts, context.now, live=context.live)
    posts = feed.posts
    if context.subject:
        reading.relevance = grades_of(context.subject, posts)
        # A link counts as its most relevant post's.
        posts = [post for _, post in sorted(zip(reading.relevance, posts, strict=True), key=lambda pair: -pair[0])]
    outlinks: dict[str, str] = {}
    for post in posts:
        for link in links.post_links(post, feed.home):
            outlinks.setdefault(link, post.url)
    reading.links = {link: outlinks[link] for link in links.few_for_each_blog(outlinks)}
    return reading


def sample_of(posts: Iterable[Post], arrived: int, *, live: bool) -> spamfilter.Sample:
    return spamfilter.take_sample([
        spamfilter.Post(post.title, post.text, post.url, post.published, post.links, arrived, live) for post in posts
    ])  # fmt: skip


def grades_of(subject: Subject, posts: Iterable[Post]) -> list[int]:
    from feedhunt.subject import relevance  # It loads the stemmers, which a crawl with no subject can do without.

    return [int(relevance.of_post(subject, post)) for post in posts]
