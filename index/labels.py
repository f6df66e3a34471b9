"""Labels: the terms that filters match, such as `site:example.com`."""

from functools import lru_cache
from urllib.parse import unquote, urlsplit

from index.analysis import fold, words
from index.model import Document
from index.variants import compound_variants

MAX_FOLDERS = 4
"""How much of a path `site:` can name."""


def labels_of(document: Document) -> set[str]:
    host, path = host_and_path(document.url)
    labels = {f"lang:{document.language}", "is:page" if document.is_page else "is:post", blog_label(document.blog)}
    labels.update(_host_labels(host), _own_author_labels(document.author), map(tag_label, document.tags))
    folders = path.split("/")[1 : MAX_FOLDERS + 1]
    labels.update(site_label(host, folders[: depth + 1]) for depth, name in enumerate(folders) if name)
    if document.has_audio:
        labels.add("has:audio")
    return labels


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
