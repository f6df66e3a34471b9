"""Which links of a page or of posts are worth following, and how likely each is to lead to a blog."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlsplit

from feedhunt.discovery import hints
from feedhunt.discovery.findings import Page
from feedhunt.discovery.platforms import likely_home
from feedhunt.feeds.model import Post
from feedhunt.urls import bare_host, clean_url, is_below, origin_of, without_credentials, without_tracking

MOST_LINKS_A_POLL = 500
LINKS_A_BLOG = 5


def rank_of(url: str) -> int:
    """A link's priority in the frontier; lower goes first."""
    if hints.hint_of(url) is hints.Hint.FEED:
        return 1
    if hints.looks_like_blog(url) or hints.is_blogroll(url):
        return 2
    return 3 if urlsplit(url).path == "/" else 4


def page_links(page: Page, *, has_feed: bool, is_named: bool) -> list[str]:
    """A page's links to follow. Once its feed is known, the blog's own pages are left out, save its blogroll."""
    home = likely_home(page.url)

    def may_lead_to_another_blog(url: str) -> bool:
        may_be_blog = hints.looks_like_blog(urlsplit(url).path) or (is_named and url == likely_home(url))
        is_own = is_below(url, home) and (likely_home(url) == home or not may_be_blog)
        return not (has_feed and is_own) or hints.is_blogroll(url)

    links = _followable(anchor.url for anchor in page.anchors if anchor.follow and anchor.url != page.url)
    return list(filter(may_lead_to_another_blog, links))


def post_links(post: Post, home: str) -> list[str]:
    """A post's links to other sites, without those marked nofollow."""
    links = (clean_url(link) for link in post.links if link not in post.nofollow and not link.startswith(home))
    return [link for link in _followable(filter(None, links)) if not is_below(link, home)]


def few_for_each_blog(links: Iterable[str]) -> list[str]:
    """Keep a few links for each blog, as what looks like one blog may be several on a shared host."""
    taken, chosen = Counter[str](), []
    for link in dict.fromkeys(links):
        taken[home := likely_home(link)] += 1
        if taken[home] <= LINKS_A_BLOG or link == home or hints.hint_of(link) is hints.Hint.FEED:
            chosen.append(link)
        if len(chosen) == MOST_LINKS_A_POLL:
            break
    return chosen


def _followable(urls: Iterable[str]) -> list[str]:
    kept = []
    for url in urls:
        if hints.is_never_a_blog(bare_host(url)) or (hint := hints.hint_of(url)) is hints.Hint.SKIP:
            continue
        if hint is hints.Hint.FEED and (hints.is_comment_feed(url) or hints.is_section_feed(url)):
            url = likely_home(url) if not hints.is_comment_feed(likely_home(url)) else f"{origin_of(url)}/"
        kept.append(without_tracking(without_credentials(url)))
    return list(dict.fromkeys(kept))
