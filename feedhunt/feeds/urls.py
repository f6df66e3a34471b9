"""Turns the links that feeds write into absolute http(s) URLs."""

import re
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from feedhunt.feeds.limits import MAX_URL_CHARS
from feedhunt.feeds.model import ParsedFeed

_PLAIN_URL = re.compile(r"(https?://[A-Za-z0-9][A-Za-z0-9.-]*+)(?:[/?#][!-~]*+)?")
_PLAIN_PATH = re.compile(r"(?:/[\w%~+-][\w%~+.-]*+)*+/?(?:[?#][!-~]++)?", re.ASCII)
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u2028\u2029\ud800-\udfff\ufeff]")
_WITHOUT_SCHEME = re.compile(r"www\.[\w-]+\.[\w.-]+(?:[/?#]|$)")
_OWN_MACHINE = re.compile(
    r"https?://(?:(?:[\w-]+\.)*localhost|[\w-]+\.local|0\.0\.0\.0|(?:127|10)(?:\.\d+){3}|192\.168\.\d+\.\d+|\[::1?\])"
    r"(?::\d+)?(?![^/?#])",
    re.IGNORECASE,
)
# What site generators write until they are told the site's address.
_PLACEHOLDER = re.compile(r"https?://(?:www\.)?(?:example\.(?:com|org)|your-?(?:site|domain)\.com)(?![^/?#])")


def absolute_url(link: str, base: str) -> str:
    """`link` resolved against `base`, or '' if it is no web address."""
    if len(link) > MAX_URL_CHARS:
        return ""
    # Nearly all links are of these two kinds, and urljoin is slow.
    if _PLAIN_URL.fullmatch(link):
        return link
    if link.startswith("/") and _PLAIN_PATH.fullmatch(link) and (plain_base := _PLAIN_URL.fullmatch(base)):
        return plain_base[1] + link
    link = _UNSEEN.sub("", link).strip()
    if not link:
        return ""
    try:
        if _WITHOUT_SCHEME.match(link) or link.partition("/")[0] == urlsplit(base).netloc:
            link = "//" + link
        parts = urlsplit(urljoin(base, link))
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in parts.netloc
    except ValueError:
        return ""
    return parts.geturl().replace(" ", "%20") if is_usable else ""


def join_url(base: str, link: str) -> str:
    """`link` resolved against a base that may itself be relative."""
    try:
        return urljoin(base, link)
    except ValueError:
        return link


def first_url(links: list[str], base: str) -> str:
    """The first of `links` that is a web address, made absolute."""
    return next(filter(None, (absolute_url(link, base) for link in links)), "")


def correct_hosts(feed: ParsedFeed, url: str) -> None:
    """Move a feed's links to the blog's host, if it was built for its author's own machine or for a placeholder.

    A post that merely mentions such an address keeps it. Identities stay as they are.
    """
    if _OWN_MACHINE.match(url) or _PLACEHOLDER.match(url):
        return
    found = [_PLACEHOLDER.match(feed.home), _OWN_MACHINE.match(feed.home)]
    root = absolute_url("/", url if any(found) else feed.home)
    found += [_OWN_MACHINE.match(post.url) for post in feed.posts]
    wrong = {origin[0] for origin in found if origin}
    if not wrong or not root:
        return

    def moved(link: str) -> str:
        origin = _OWN_MACHINE.match(link) or _PLACEHOLDER.match(link)
        return root + link[origin.end() :].removeprefix("/") if origin and origin[0] in wrong else link

    feed.home, feed.self_url, feed.older = moved(feed.home), moved(feed.self_url), moved(feed.older)
    feed.posts = [
        replace(
            post,
            url=moved(post.url),
            enclosure=moved(post.enclosure),
            links=tuple(dict.fromkeys(map(moved, post.links))),
            nofollow=frozenset(map(moved, post.nofollow)),
        )
        for post in feed.posts
    ]
