"""Decides which of a post's links are citations: links to someone else's page."""

import re
from collections.abc import Iterable
from functools import lru_cache

from feedhunt.discovery.platforms import BY_ACCOUNT
from feedhunt.domains import owner_of
from index.links import host_of_key, link_key
from spamfilter.hosts import COMMON_SITES, is_address

_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg")
# Keys of what a platform puts under every post: share buttons, counters, enlarged pictures and podcast hosts' notices.
_FURNITURE = re.compile(
    r"(?:x\.com/(?:intent/|share\b|home\?)|facebook\.com/(?:share|dialog/)|linkedin\.com/(?:share|sharing/|cws/share)"
    r"|pinterest\.com/pin/create|reddit\.com/submit|news\.ycombinator\.com/submit|plus\.google\.com/share|t\.me/share"
    r"|bsky\.app/intent/|(?:api\.)?whatsapp\.com/send|digg\.com/submit|del\.icio\.us/post|getpocket\.com/(?:save|edit)"
    r"|(?:addtoany|addthis|pheedcontent)\.com|(?:[\w-]+\.)*(?:feedsportal|feedblitz|feedburner|doubleclick)\.(?:com|net)"
    r"|(?:feeds|stats|pixel)\.wordpress\.com|blogger\.googleusercontent\.com|substackcdn\.com"
    r"|feedproxy\.google\.com|ifttt\.com$"
    r"|(?:acast|art19|omnystudio|adswizz|pcm\.adswizz)\.com(?:/privacy|/listener|$)|megaphone\.fm/adchoices"
    r"|podcastchoices\.com|(?:[\w-]+\.)*(?:localhost|example\.(?:com|org|net))(?![\w.-]))"
)


def owner_of_key(key: str) -> str:
    """Who stands behind a page: its domain's owner, or one user of a host that many share."""
    host = host_of_key(key)
    name = host.partition(":")[0]
    owner = host if host.startswith("[") or is_address(name) else owner_of(name)
    folder = key[len(host) :].partition("?")[0][1:].partition("/")[0]
    is_shared = host in BY_ACCOUNT or host in COMMON_SITES or folder.startswith("~")
    return f"{owner}/{folder.lower()}" if is_shared and folder else owner


@lru_cache(maxsize=4096)
def owner_of_site(home: str) -> str:
    return owner_of_key(link_key(home))


def is_furniture(key: str) -> bool:
    """Whether a link is a picture, a share button or the like, rather than a page that the author points to."""
    return key.partition("?")[0].lower().endswith(_PICTURES) or bool(_FURNITURE.match(key))


def citations_among(keys: Iterable[str], owner: str) -> list[str]:
    """The keys that are citations when this owner's blog links to them."""
    # The first test is quick, and spares most links the list of public suffixes.
    domain = owner.partition("/")[0]
    return [key for key in keys if (domain not in key or owner_of_key(key) != owner) and not is_furniture(key)]
