"""Keeps from visitors the links that may hold a secret, such as a subscriber's link to unsubscribe."""

from collections.abc import Mapping
from urllib.parse import unquote

from feedhunt.domains import domain_of
from feedhunt.privacy import has_secret_parameter, shares_words
from feedhunt.urls import holds_secret, host_of, site_key, token_parts


def without_secret_links(links: Mapping[str, str], withheld: str = "", home: str = "") -> dict[str, str]:
    """Those of a post's links, by key, that anyone may see. `withheld` is its feed's address, if that is withheld."""
    return {
        key: url for key, url in links.items() if not (_has_token(url) or (withheld and _reveals(url, withheld, home)))
    }


def _has_token(url: str) -> bool:
    """A token may also follow a `#`, or be in an address that a redirector is given."""
    return has_secret_parameter(unquote(url).replace("#", "?").replace(" ", "+"))


def _reveals(url: str, feed_url: str, home: str) -> bool:
    """A feed that is made for one reader may repeat its address, or put that reader's token in links to its site."""
    text = unquote(url)
    if any(part in text for part in (unquote(site_key(feed_url)), *token_parts(feed_url))):
        return True
    is_own = domain_of(host_of(url)) in (domain_of(host_of(feed_url)), domain_of(host_of(home)))
    return is_own and (holds_secret(url) or shares_words(text, unquote(feed_url), home))
