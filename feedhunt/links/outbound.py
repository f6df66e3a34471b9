"""A post's links, from what is stored of it."""

import re

from feedhunt.feeds.limits import MAX_LINKS, MAX_URL_CHARS
from feedhunt.feeds.model import without_boilerplate
from feedhunt.urls import is_on_host, without_credentials
from index.links import link_key

_WRITTEN_OUT = re.compile(r"https?://[^\s<>\"“”«»`\u3000-\u303f\uff00-\uffef]+")
_CUT_SHORT = ("…", "...")


def links_of(url: str, stored: str, text: str, host: str = "") -> dict[str, str]:
    """A post's links by their keys, in its order, each as it first spelt it.

    The post's own `url` is one only if it is a link post on the blog at `host`.
    In a post with no marked-up links, such as a podcast's notes, the addresses in the text stand for them.
    """
    found = stored.split("\n") if stored else _written_out(text)
    if not found:
        return {}
    links: dict[str, str] = {}
    for link in found:
        links.setdefault(link_key(link), without_credentials(link))
    own = "" if is_link_post(url, stored, host) else link_key(url)
    return {key: link for key, link in links.items() if key and key != own}


def is_link_post(url: str, stored: str, host: str) -> bool:
    """Whether a post's `url` is the other site's article that it is about. Its links then go on to its own page."""
    if not (host and stored.startswith(f"{url}\n")):
        return False
    return not is_on_host(url, host) and is_on_host(stored.split("\n")[1], host)


def _written_out(text: str) -> list[str]:
    if "://" not in text:
        return []
    found = _WRITTEN_OUT.findall(without_boilerplate(text))[:MAX_LINKS]
    whole = (link for link in found if len(link) <= MAX_URL_CHARS and not link.rstrip(")]").endswith(_CUT_SHORT))
    return list(map(_without_punctuation, whole))


def _without_punctuation(link: str) -> str:
    link = link.rstrip(".,;:!?'’*]")
    return link.removesuffix(")").rstrip(".,;:!?") if link.count(")") > link.count("(") else link
