"""Labels: the terms that filters match, such as `site:example.com`."""

from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from index.analysis import fold, words
from index.links import host_of_key, link_key
from index.model import Document
from index.variants import compound_variants

MAX_FOLDERS = 4
"""How much of a path `site:` can name."""
MAX_LINK_FOLDERS = 2
"""How much of a path can come before the `/*` of a `link:`."""


def labels_of(document: Document) -> set[str]:
    host, path = host_and_path(document.url)
    labels = {f"lang:{document.language}", "is:page" if document.is_page else "is:post", blog_label(document.blog)}
    labels.update(_host_labels(host), _own_author_labels(document.author), map(tag_label, document.tags))
    folders = path.split("/")[1 : MAX_FOLDERS + 1]
    labels.update(site_label(host, folders[: depth + 1]) for depth, name in enumerate(folders) if name)
    if document.has_audio:
        labels.add("has:audio")
    own = link_key(document.url)
    labels.add(url_label(own))
    if document.links:
        labels.update(_link_labels(document.links, own))
    return labels


def url_label(key: str) -> str:
    return f"url:{key}"


def link_label(key: str) -> str:
    return f"link:{key}"


def _link_labels(keys: Sequence[str], own: str) -> list[str]:
    """Each link's page, and the site and folders that it leads into, unless the post at `own` is in those itself."""
    labels, places = [link_label(key) for key in keys if "/" in key or "?" in key], set[str]()
    for key in keys:
        names = key.partition("?")[0].split("/", MAX_LINK_FOLDERS + 1)
        places.add("/".join(names[:-1]) or host_of_key(key))
    # A link post leads to its own address.
    own = "" if own in keys else own
    own_host = host_of_key(own)
    for place in places:
        host, folders = _place_labels(place)
        labels += _linked_host_labels(host) if host != own_host else ()
        labels += [label for folder, label in folders if not own.startswith(folder)]
    return labels


@lru_cache(maxsize=4096)
def _place_labels(place: str) -> tuple[str, list[tuple[str, str]]]:
    """The host of a folder such as `example.com/a/b`, and each folder down to it with its label."""
    names = place.split("/")
    folders = ("/".join(names[:depth]) + "/" for depth in range(2, len(names) + 1))
    return host_of_key(place), [(folder, link_label(f"{folder}*")) for folder in folders]


@lru_cache(maxsize=4096)
def _linked_host_labels(host: str) -> tuple[str, ...]:
    names = host.partition(":")[0].split(".")[-20:]
    return link_label(host), *(link_label(".".join(names[start:])) for start in range(len(names)))


def host_and_path(url: str) -> tuple[str, str]:
    """A URL's host in ASCII and its unescaped path. Both are empty if it is malformed."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    return _ascii_host(parts.hostname or ""), unquote(parts.path)


def blog_label(blog: int) -> str:
    return f"blog:{blog}"


def site_label(host: str, folders: list[str]) -> str:
    return "/".join([f"site:{host.removeprefix('www.') if folders else host}", *folders])


@lru_cache(maxsize=4096)
def author_labels(author: str) -> tuple[str, ...]:
    return tuple(f"author:{word}" for word in words(author))


@lru_cache(maxsize=4096)
def tag_label(tag: str) -> str:
    """`machine-learning`, `Machine Learning` and `MachineLearning` are one tag."""
    return "tag:" + ("".join(words(tag)) or tag.strip())


@lru_cache(maxsize=4096)
def _own_author_labels(author: str) -> tuple[str, ...]:
    """With `obrien` for `O'Brien`."""
    return (*author_labels(author), *(f"author:{fold(form)}" for form, _, _ in compound_variants(author, "")))


@lru_cache(maxsize=4096)
def _host_labels(host: str) -> tuple[str, ...]:
    names = host.split(".")[-20:]
    return tuple(site_label(".".join(names[start:]), []) for start in range(len(names)))


def _ascii_host(host: str) -> str:
    try:
        return (host if host.isascii() else host.encode("idna").decode()).strip(".")
    except UnicodeError:
        return host
