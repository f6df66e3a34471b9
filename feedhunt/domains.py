"""Who stands behind a host: its domain (all of blogspot.com) and its owner (one blog there)."""

import zlib
from functools import cache, lru_cache
from typing import Any

from feedhunt.urls import bare_host, endpoint_of

LANES_A_DOMAIN = 4
LOCAL_LANE = "local"

# These give each customer a subdomain, but are not all on the public suffix list.
BLOG_PLATFORMS = frozenset({
    "bearblog.dev", "blog.fc2.com", "blogspot.com", "dreamwidth.org", "ghost.io", "hashnode.dev", "hatenablog.com",
    "livejournal.com", "mataroa.blog", "medium.com", "micro.blog", "neocities.org", "over-blog.com", "pixnet.net",
    "substack.com", "tistory.com", "tumblr.com", "typepad.com", "weebly.com", "wordpress.com",
})  # fmt: skip


@cache
def _suffixes(only_icann: bool) -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=only_icann)


def _is_address(host: str) -> bool:
    return ":" in host or host.rpartition(".")[2].isdigit()


@lru_cache(maxsize=4096)
def owner_of(host: str) -> str:
    """The part of a host name that one person controls."""
    if _is_address(host) or host.partition(".")[2] in BLOG_PLATFORMS:
        return host
    return str(_suffixes(False).privatesuffix(host) or host)


def lane_of(url: str) -> str:
    """The queue that a URL waits in. A host has one, and all of a domain's hosts share a few."""
    host = bare_host(url)
    if not host:
        return LOCAL_LANE
    if _is_address(host):
        return endpoint_of(url)
    domain = _suffixes(True).privatesuffix(host) or host
    return f"{domain}#{zlib.crc32(host.encode()) % LANES_A_DOMAIN}"
