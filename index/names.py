"""Finds the blogs whose name or host a query spells."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from index.analysis import fold, is_unspaced, words
from index.query import Phrase, Term, Word

_MOST_LOOKED_AT = 200
"""Letters that stand in more names than this pick out no blog."""
_MOST_BLOGS = 10
_LEAST_SHARE = 0.45
_LEAST_PART_OF_HOST = 5
_GENERIC = frozenset({"the", "a", "s", "on", "of", "blog", "blogs", "weblog", "www", "feed", "feeds", "rss", "com"})
_TAGLINE = re.compile(r" [-–—|·»:]+ |: ")


class NamedBlog(NamedTuple):
    blog: int
    terms: tuple[Term, ...]
    """Those of the query that are in its name."""
    share: float
    """How much of the name they make up, from 0 to 1."""


class BlogNames:
    """Every blog's title and host. They are kept as one string, which is quick both to build and to scan."""

    def __init__(self, blogs: Iterable[tuple[int, str, str]]) -> None:
        """Takes each blog's id, host and title."""
        lines = (f"{blog}\t{host}\t{title}".casefold() for blog, host, title in blogs)
        plain = (line if line.isascii() else fold(unicodedata.normalize("NFKC", line)) for line in lines)
        self._text = "\0".join(["", *plain, ""]).encode(errors="replace")

    def find(self, terms: Collection[Term]) -> list[NamedBlog]:
        spelled = {term: found for term in terms if (found := _words_of(term))}
        lines = {line for found in spelled.values() for line in self._lines_with(found)}
        named = []
        for line in lines:
            blog, host, title = line.split("\t", 2)
            ways = [_in_host(host, spelled), *(_in_title(part, spelled) for part in _TAGLINE.split(title))]
            share, in_name = max(ways, key=lambda way: (way[0], len(way[1])))
            if share >= _LEAST_SHARE:
                named.append(NamedBlog(int(blog), in_name, share))
        return sorted(named, key=lambda each: (-each.share * len(each.terms), each.blog))[:_MOST_BLOGS]

    def _lines_with(self, found: Sequence[str]) -> Iterator[str]:
        text, sought = self._text, "".join(found) if is_unspaced(found[0]) else max(found, key=len)
        starts = [at.start() for at in islice(re.finditer(re.escape(sought.encode()), text), _MOST_LOOKED_AT + 1)]
        for start in starts if len(starts) <= _MOST_LOOKED_AT else ():
            yield text[text.rfind(b"\0", 0, start) + 1 : text.find(b"\0", start)].decode()


_Spelled = dict[Term, tuple[str, ...]]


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
