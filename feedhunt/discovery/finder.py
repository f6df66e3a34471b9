"""Finds the one feed of a page's blog, in as few requests as it can."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Generic, NamedTuple, Protocol, TypeVar

from feedhunt.discovery import hints, platforms
from feedhunt.discovery.findings import Page
from feedhunt.discovery.platforms import likely_home
from feedhunt.domains import owner_of
from feedhunt.errors import FetchError, ParseError, PostponedError
from feedhunt.feeds.model import ParsedFeed
from feedhunt.fetch.client import Client
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.urls import bare_host, host_of, is_below, origin_of, site_key

MOST_TRIED_A_TIER = 6
MOST_COMPARED = 3
MOST_REFRESHES = 3
FULL_TEXT = 1500  # mean characters from which no other format is worth a request
FULLER = 1.2
GUESSES = ("platform", "guess")
H_FEED = "h-feed"
UNDECLARED = ("anchor", *GUESSES)
SERVER_ERROR = 500  # what some servers say in place of 404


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
    """The outcome of looking for a page's feed. `chosen` is set without `read` if the feed was already known."""

    chosen: Candidate | None = None
    read: Read | None = None
    passed_over: dict[Candidate, str] = field(default_factory=dict)
    missed: list[Candidate] = field(default_factory=list)  # those that are surely no feed
    passing_error: FetchError | None = None  # a failure that may have hidden the feed

    @property
    def trouble(self) -> str:
        """Why a page that declares a feed gave none."""
        failed = (
            f"its feed {url}: {why}" for (url, how), why in self.passed_over.items() if how not in (*UNDECLARED, H_FEED)
        )
        return "" if self.chosen else next(failed, "")


class Memory(Protocol):
    def site_of(self, feed_url: str) -> str:
        """The site of a feed that is followed already; '' for any other URL."""

    def was_missed(self, candidate: Candidate) -> bool: ...


def follow_refreshes(
    response: Response, client: Client, read: Callable[[Response], Document]
) -> tuple[Document, Response]:
    """What a response holds or, if it is a mere meta refresh or a frameset, what that leads to."""
    document = read(response)
    for _ in range(MOST_REFRESHES):
        if isinstance(document, Page) and not (document.declared or document.refresh):
            _read_frames(document, client, read)
        if not isinstance(document, Page) or not document.is_redirect:
            break
        try:
            response = client.fetch(Request(document.refresh, wants=hints.may_be_readable))
        except FetchError as error:
            if error.lasting and document.anchors:
                break
            raise
        document = read(response)
    return document, response


def _read_frames(page: Page, client: Client, read: Callable[[Response], object]) -> None:
    """Give a page the feeds and links of its frames. One that only masks another site refreshes to that site."""
    frames = [url for url in page.frames if not hints.is_never_a_blog(bare_host(url))]
    own = [url for url in frames if owner_of(host_of(url)) == owner_of(host_of(page.url))]
    if len(frames) == 1 and not own:
        page.refresh = frames[0]
    for url in own:
        try:
            framed = read(client.fetch(Request(url, wants=hints.may_be_readable)))
        except (FetchError, ParseError) as error:
            if isinstance(error, PostponedError):
                raise
            continue
        if isinstance(framed, Page) and "noindex" not in framed.directives:
            page.declared |= framed.declared
            page.anchors += framed.anchors
            page.blogrolls += framed.blogrolls
            page.generator += framed.generator
            if framed.declared:
                return


def find_feed(page: Page, home: str, read: Callable[[str], Read], memory: Memory | None = None) -> Search[Read]:
    """Try a page's candidate feeds, the likeliest first. Well-known paths are guessed only if `home` is given."""
    search, tried = Search[Read](), {page.url}
    for tier in _tiers(page, home):
        untried = [c for c in tier if c.url not in tried and host_of(c.url)]  # nothing is guessed beside a local file
        fresh = [c for c in untried if not (memory and memory.was_missed(c))][:MOST_TRIED_A_TIER]
        tried.update(candidate.url for candidate in fresh)
        known = {candidate: site for candidate in fresh if memory and (site := memory.site_of(candidate.url))}
        # A known feed further down may be another blog's, such as the planet that this one belongs to.
        own = [c for c, site in known.items() if c == fresh[0] or site_key(site) == site_key(likely_home(page.url))]
        if not own:
            _try_tier(page, [candidate for candidate in fresh if candidate not in known], read, search)
            # An empty feed is kept only if nothing better turns up.
            if search.read and search.read.feed.posts:
                break
        if known:
            search.chosen, search.read = (own or list(known))[0], None
            break
    if home and page.has_h_entries and host_of(page.url) and not (search.chosen or search.passing_error):
        _try_tier(page, [Candidate(page.url, H_FEED)], read, search)
    return search


def _tiers(page: Page, home: str) -> Iterator[list[Candidate]]:
    """Candidates in falling order of certainty."""
    declared = [Candidate(url, how) for url, how in page.declared.items() if not _holds_comments(url, page)]
    declared.sort(key=lambda candidate: (not _is_account_feed(candidate.url, page), _is_elsewhere(candidate.url, page)))
    anchors = [
        Candidate(anchor.url, "anchor")
        for anchor in sorted(page.anchors, key=lambda anchor: (not is_below(anchor.url, page.url), len(anchor.url)))
        if _is_own_feed_link(anchor.url, anchor.says_feed, page)
    ]
    yield [candidate for candidate in declared if not hints.is_section_feed(candidate.url)]
    yield [candidate for candidate in anchors if not hints.is_section_feed(candidate.url)]
    yield [Candidate(url, "platform") for url in platforms.implied_feeds(page, home or likely_home(page.url))]
    if home:
        yield [Candidate(url, "guess") for url in platforms.guessed_feeds(home)]
        yield declared[:1]


def _is_account_feed(url: str, page: Page) -> bool:
    """Whether a feed is that of the one account or folder that a page belongs to, on a host that has others."""
    if account := platforms.account_of(page.url):
        return account in re.split(r"[/=?&@~]|\.\w+$", url.removeprefix(origin_of(url)).lower())
    home = likely_home(page.url)
    # WordPress gives every page a `feed/` of its comments.
    return home != f"{origin_of(home)}/" and is_below(url, home) and not url.rstrip("/").endswith("/feed")


def _holds_comments(url: str, page: Page) -> bool:
    """Whether a URL is a comment feed's. The name of the blog's own folder does not count."""
    return hints.is_comment_feed(url.replace(likely_home(page.url), f"{origin_of(url)}/", 1))


def _is_elsewhere(url: str, page: Page) -> bool:
    if bare_host(url) != bare_host(page.url):
        return not hints.is_on_feed_host(url)
    return platforms.is_account(url) and likely_home(url) != likely_home(page.url)


def _is_own_feed_link(url: str, says_feed: bool, page: Page) -> bool:
    hint = hints.hint_of(url)
    if hint is hints.Hint.SKIP or _holds_comments(url, page) or hints.is_blogroll(url) or _is_elsewhere(url, page):
        return False
    # A post about feeds has the word in its address too, but among several others.
    is_slug = site_key(url).rpartition("/")[2].count("-") > 1 and not url.endswith(tuple(hints.FEED_EXTENSIONS))
    return hints.is_on_feed_host(url) or ((says_feed or hint is hints.Hint.FEED) and not is_slug)


def _try_tier(page: Page, candidates: list[Candidate], read: Callable[[str], Read], search: Search[Read]) -> None:
    compared = 0
    for candidate in candidates:
        try:
            other = read(candidate.url)
        except (FetchError, ParseError) as error:
            if isinstance(error, PostponedError) and not search.read:
                raise
            search.passed_over[candidate] = str(error)
            if isinstance(error, ParseError) or error.lasting or (candidate.is_guess and error.status == SERVER_ERROR):
                search.missed.append(candidate)
                continue
            search.passing_error = error
            if candidate.is_guess:
                return  # a host in trouble is not pressed with more guesses
            continue
        if other.feed.is_page and candidate.how in UNDECLARED:
            search.passed_over[candidate] = "not a feed: a web page"
            search.missed.append(candidate)
            continue
        if candidate.how == "anchor" and hints.is_on_feed_host(candidate.url) and not _claims(other.feed, page):
            search.passed_over[candidate] = "it is another site's feed"
        elif search.read and not is_fuller(other.feed, search.read.feed):
            search.passed_over[candidate] = "no fuller than the feed chosen"
        else:
            if search.chosen:
                search.passed_over[search.chosen] = "another feed has fuller text"
            search.chosen, search.read = candidate, other
        compared += 1
        is_enough = candidate.is_guess or compared >= MOST_COMPARED
        if search.read and search.read.feed.posts and (is_enough or mean_length(search.read.feed) >= FULL_TEXT):
            return


def _claims(feed: ParsedFeed, page: Page) -> bool:
    return any(bare_host(url) == bare_host(page.url) for url in (feed.home, *(post.url for post in feed.posts[:3])))


def mean_length(feed: ParsedFeed) -> float:
    return fmean(len(post.text) for post in feed.posts) if feed.posts else 0


def is_fuller(other: ParsedFeed, best: ParsedFeed) -> bool:
    """Whether `other` carries the same posts as `best`, with clearly more of their text."""
    if not best.posts:
        return bool(other.posts)
    lengths = {post.title or post.url: len(post.text) for post in best.posts}
    shared = [(len(post.text), lengths[key]) for post in other.posts if (key := post.title or post.url) in lengths]
    covers = 2 * len(shared) >= min(len(best.posts), 10)
    return covers and sum(theirs for theirs, _ in shared) > FULLER * sum(ours for _, ours in shared)
