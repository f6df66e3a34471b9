"""Finds the blogs whose name or host a query spells."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from index.analysis import fold, is_unspaced, words
from index.arrays import starts_of
from index.query import Phrase, Term, Word

_MOST_LOOKED_AT = 40
"""A word that stands in more names than this picks out no blog."""
_MOST_BLOGS = 10
_LEAST_SHARE = 0.45
_LEAST_PART_OF_HOST = 5
_GENERIC = frozenset({"the", "a", "s", "on", "of", "blog", "blogs", "weblog", "www", "feed", "feeds", "rss", "com"})
_KEY_BYTES = 8
_LETTERS_ONLY = bytes(byte * (byte > 127 or chr(byte).isalnum()) for byte in range(256))
_THREE_BYTE_CHARACTER = 0xE0
_TAGLINE = re.compile(r" [-–—|·»:]+ |: ")


class NamedBlog(NamedTuple):
    blog: int
    terms: tuple[Term, ...]
    """Those of the query that are in its name."""
    share: float
    """How much of the name they make up, from 0 to 1."""


_Spelled = dict[Term, tuple[str, ...]]


class BlogNames:
    """Every blog's title and host, indexed by the first bytes of each word. numpy does it, as a command waits for it.

    Each host is also written backwards, so that `smith` is found in `janesmith`.
    """

    def __init__(self, blogs: Iterable[tuple[int, str, str]]) -> None:
        """Takes each blog's id, host and title."""
        self._blogs = list(blogs)
        lines = [_plain(f"{host} {host[::-1]} {title} ").encode(errors="replace") for _, host, title in self._blogs]
        text = b"".join([*lines, bytes(_KEY_BYTES)]).translate(_LETTERS_ONLY)
        letters = np.frombuffer(text, np.uint8)
        # Scripts without spaces have three bytes a character, and a word may start at any of those.
        starts = (((letters > 0) & (np.roll(letters, 1) == 0)) | (letters >= _THREE_BYTE_CHARACTER)).nonzero()[0]
        keys = np.ndarray(len(text) - _KEY_BYTES + 1, ">u8", text, strides=(1,))[starts].astype(np.uint64)
        order = keys.argsort()
        self._keys = keys[order]
        self._rows = starts_of(np.fromiter(map(len, lines), np.int64)).searchsorted(starts, "right")[order] - 1

    def find(self, terms: Collection[Term]) -> list[NamedBlog]:
        """The blogs that some of the terms name, most fully named first."""
        spelled = {term: found for term in terms if (found := _words_of(term))}
        beginnings = [each.encode(errors="replace")[:_KEY_BYTES] for each in _beginnings(spelled)]
        bounds = b"".join(each.ljust(_KEY_BYTES, filling) for each in beginnings for filling in (b"\0", b"\xff"))
        lows = self._keys.searchsorted(np.frombuffer(bounds, ">u8")[::2].astype(np.uint64)).tolist()
        highs = self._keys.searchsorted(np.frombuffer(bounds, ">u8")[1::2].astype(np.uint64), "right").tolist()
        spans = [slice(low, high) for low, high in zip(lows, highs, strict=True) if 0 < high - low <= _MOST_LOOKED_AT]
        named = []
        for row in {row for span in spans for row in self._rows[span].tolist()}:
            blog, host, title = self._blogs[row]
            ways = [_in_host(host, spelled), *(_in_title(part, spelled) for part in _TAGLINE.split(title))]
            share, in_name = max(ways, key=lambda way: (way[0], len(way[1])))
            if share >= _LEAST_SHARE:
                named.append(NamedBlog(blog, in_name, share))
        return sorted(named, key=lambda each: (-each.share * len(each.terms), each.blog))[:_MOST_BLOGS]


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else fold(unicodedata.normalize("NFKC", text).casefold())


def _beginnings(spelled: _Spelled) -> Iterator[str]:
    """How a word of a name may begin, if the query spells that name. A zero stands for a word's end."""
    typed = [word for found in spelled.values() for word in (["".join(found)] if is_unspaced(found[0]) else found)]
    for word in typed:
        if len(word) >= _LEAST_PART_OF_HOST:
            yield from (word, word[::-1])
        else:
            yield word if is_unspaced(word) else word + "\0"
    for first, second in pairwise(typed):
        yield from (first + second, f"{first}\0{second}")


def _words_of(term: Term) -> tuple[str, ...]:
    found = (fold(term.form),) if isinstance(term, Word) else term.words if isinstance(term, Phrase) else ()
    return () if term.in_title or _GENERIC.issuperset(found) else found


def _in_title(title: str, spelled: _Spelled) -> tuple[float, tuple[Term, ...]]:
    held = set(words(title))
    terms = tuple(term for term, found in spelled.items() if held.issuperset(found))
    name = held - _GENERIC
    return len(name & {word for term in terms for word in spelled[term]}) / max(len(name), 1), terms


def _in_host(host: str, spelled: _Spelled) -> tuple[float, tuple[Term, ...]]:
    """A host runs its words together, and its first label is the blog's own: `janedoe.example.com`."""
    name = next((label for label in host.split(".") if label not in _GENERIC), "").replace("-", "")
    parts = {term: part for term, found in spelled.items() if (part := "".join(found)) in name}
    rest = name
    for part in sorted(parts.values(), key=len, reverse=True):
        rest = rest.replace(part, "", 1)
    if rest:
        parts = {term: part for term, part in parts.items() if len(part) >= _LEAST_PART_OF_HOST}
    return min(sum(map(len, parts.values())) / max(len(name), 1), 1), tuple(parts)
