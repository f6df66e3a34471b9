"""Keeps from visitors the links that may hold a secret, such as a subscriber's link to unsubscribe."""

from collections.abc import Mapping
from urllib.parse import unquote

from feedhunt.domains import domain_of
from feedhunt.privacy import has_secret_parameter
from feedhunt.urls import holds_secret, host_of, token_parts
from index.links import link_key


def without_secret_links(links: Mapping[str, str], withheld: str = "") -> dict[str, str]:
    """Those of a post's links, by key, that anyone may see. `withheld` is its feed's address, if that is withheld."""
    return {
        key: url for key, url in links.items() if not _is_secret(url) and not (withheld and _reveals(url, withheld))
    }


def _is_secret(url: str) -> bool:
    # Tokens are given after a `#` too.
    return has_secret_parameter(url.replace("#", "&" if "?" in url.partition("#")[0] else "?"))


def _reveals(url: str, feed_url: str) -> bool:
    """A feed that is made for one reader may put that reader's token in any link to its own site, or repeat its own."""
    text, feed_key = unquote(url), link_key(feed_url)
    if "/" in feed_key and feed_key.partition("?")[0] in f"{text} {link_key(url)}":
        return True
    is_own = domain_of(host_of(url)) == domain_of(host_of(feed_url))
    return any(token in text for token in token_parts(feed_url)) or (is_own and holds_secret(url))
