"""Finds the one feed of a page's blog, in as few requests as it can."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Generic, NamedTuple, Protocol, TypeVar

from feedhunt.discovery import hints, platforms
from feedhunt.discovery.findings import Page
from feedhunt.errors import FetchError, ParseError, PostponedError
from feedhunt.feeds.model import ParsedFeed
from feedhunt.fetch.client import Client
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.urls import bare_host, is_below, site_key

MOST_TRIED_A_TIER = 6
MOST_COMPARED = 3
MOST_REFRESHES = 3
FULL_TEXT = 1500  # mean characters from which no other format is worth a request
FULLER = 1.2
GUESSES = ("platform", "guess")


class Candidate(NamedTuple):
    url: str
    how: str

    @property
    def is_guess(self) -> bool:
        return self.how in GUESSES


class HasFeed(Protocol):
    @property
    def feed(self) -> ParsedFeed: ...


Document = TypeVar("Document")
Read = TypeVar("Read", bound=HasFeed)


@dataclass
class Search(Generic[Read]):
    """`chosen` is set without `read` where the feed was already known."""

    chosen: Candidate | None = None
    read: Read | None = None
    passed_over: dict[Candidate, str] = field(default_factory=dict)
    missed_guesses: list[str] = field(default_factory=list)
    passing_error: FetchError | None = None  # a failure that may have hidden the feed


def follow_refreshes(
    response: Response, client: Client, read: Callable[[Response], Document]
) -> tuple[Document, Response]:
    """What a response holds or, if it is a mere meta refresh, what that leads to."""
    document = read(response)
    for _ in range(MOST_REFRESHES):
        if not isinstance(document, Page) or not document.is_redirect:
            break
        response = client.fetch(Request(document.refresh, wants=hints.may_be_readable))
        document = read(response)
    return document, response


def find_feed(
    page: Page,
    read: Callable[[str], Read],
    is_known: Callable[[str], bool] = lambda url: False,
    was_missed: Callable[[str], bool] = lambda url: False,
) -> Search[Read]:
    search, tried = Search[Read](), {page.url}
    for tier in _tiers(page):
        fresh = [c for c in tier if c.url not in tried and not (c.is_guess and was_missed(c.url))][:MOST_TRIED_A_TIER]
        if known := next((candidate for candidate in fresh if is_known(candidate.url)), None):
            search.chosen, search.read = known, None
            return search
        tried.update(candidate.url for candidate in fresh)
        _try_tier(fresh, read, search)
        # An empty feed is kept only if nothing better turns up.
        if search.read and search.read.feed.posts:
            break
    return search


def _tiers(page: Page) -> Iterator[list[Candidate]]:
    """Candidates in falling order of certainty."""
    declared = [Candidate(url, how) for url, how in page.declared.items() if not hints.is_comment_feed(url)]
    anchors = [
        Candidate(anchor.url, "anchor")
        for anchor in sorted(page.anchors, key=lambda anchor: (not is_below(anchor.url, page.url), len(anchor.url)))
        if _is_own_feed_link(anchor.url, anchor.says_feed, page)
    ]
    yield [candidate for candidate in declared if not hints.is_section_feed(candidate.url)]
    yield [candidate for candidate in anchors if not hints.is_section_feed(candidate.url)]
    yield [Candidate(url, "platform") for url in platforms.implied_feeds(page)]
    yield [Candidate(url, "guess") for url in platforms.guessed_feeds(page)]
    yield declared[:1]


def _is_own_feed_link(url: str, says_feed: bool, page: Page) -> bool:
    hint = hints.hint_of(url)
    if hint is hints.Hint.SKIP or hints.is_comment_feed(url) or hints.is_blogroll(url):
        return False
    if hints.is_on_feed_host(url):
        return True
    # A post about feeds has the word in its address too, but among several others.
    is_slug = site_key(url).rpartition("/")[2].count("-") > 1 and not url.endswith(tuple(hints.FEED_EXTENSIONS))
    return bare_host(url) == bare_host(page.url) and (says_feed or hint is hints.Hint.FEED) and not is_slug


def _try_tier(candidates: list[Candidate], read: Callable[[str], Read], search: Search[Read]) -> None:
    compared = 0
    for candidate in candidates:
        try:
            rival = read(candidate.url)
        except (FetchError, ParseError) as error:
            if isinstance(error, PostponedError) and not search.read:
                raise
            search.passed_over[candidate] = str(error)
            if isinstance(error, FetchError) and not error.lasting:
                search.passing_error = error
                if candidate.is_guess:
                    return
            elif candidate.is_guess:
                search.missed_guesses.append(candidate.url)
            continue
        if search.chosen and search.read and not is_fuller(rival.feed, search.read.feed):
            search.passed_over[candidate] = "no fuller than the feed chosen"
        else:
            if search.chosen:
                search.passed_over[search.chosen] = "another feed has fuller text"
            search.chosen, search.read = candidate, rival
        compared += 1
        best = search.read.feed
        if best.posts and (candidate.is_guess or compared == MOST_COMPARED or mean_length(best) >= FULL_TEXT):
            return


def mean_length(feed: ParsedFeed) -> float:
    return fmean(len(post.text) for post in feed.posts) if feed.posts else 0


def is_fuller(rival: ParsedFeed, best: ParsedFeed) -> bool:
    """Whether the rival carries the same posts with clearly more of their text."""
    if not best.posts:
        return bool(rival.posts)
    lengths = {post.title or post.url: len(post.text) for post in best.posts}
    shared = [(len(post.text), lengths[key]) for post in rival.posts if (key := post.title or post.url) in lengths]
    covers = 2 * len(shared) >= min(len(best.posts), 10)
    return covers and sum(theirs for theirs, _ in shared) > FULLER * sum(ours for _, ours in shared)
