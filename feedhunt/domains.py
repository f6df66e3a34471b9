"""Who stands behind a host: its domain (all of blogspot.com) and its owner (one blog there)."""

import zlib
from functools import cache, lru_cache
from typing import Any

from feedhunt.urls import bare_host, endpoint_of
from spamfilter.hosts import BLOG_PLATFORMS, is_address, owner_of

__all__ = ["BLOG_PLATFORMS", "domain_of", "lane_of", "owner_of"]

LANES_A_DOMAIN = 4
LOCAL_LANE = "local"


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=True)


@lru_cache(maxsize=4096)
def domain_of(host: str) -> str:
    """The registered domain of a host. An IP address is its own."""
    return host if is_address(host) else str(_suffixes().privatesuffix(host) or host)


def lane_of(url: str) -> str:
    """The queue that a URL waits in. A host has one, and all of a domain's hosts share a few."""
    host = bare_host(url)
    if not host:
        return LOCAL_LANE
    if is_address(host):
        return endpoint_of(url)
    return f"{domain_of(host)}#{zlib.crc32(host.encode()) % LANES_A_DOMAIN}"
