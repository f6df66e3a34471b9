"""Finds the footers and banners that a feed puts on its posts, so that a search for their words finds none of them."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from os.path import commonprefix

from feedhunt.feeds.content import Content, content_of
from feedhunt.feeds.document import FeedDocument
from feedhunt.feeds.text import READ_MORE, mark_boilerplate

_MOST_LINES = 20  # at each end of a post
_LEAST_POSTS = 3
_LEAST_SHARE = 0.6
_SHORTEST_BANNER = 30  # a shorter first line is a heading or a greeting
_KNOWN_COMPARED = 4
_LONGEST_CREDIT = 60  # besides the two titles
_TITLE = "\0"
_SENTENCE_START = re.compile(r"[.!?…|—] ")
_LONG_WORD = re.compile(r"\w{4,}")
_STOCK = (
    r"(?:The post \0 (?:appeared first|first appeared) on .{1,200}|\0 was originally published (?:in|on) .{1,200}"
    rf"|(?i:{READ_MORE})(?: about)?(?:[^\w\0]*+\0)?[^\w\0]*+)\Z"
)
_STOCK_LINE = re.compile(rf"[^\w\0]{{0,3}}{_STOCK}")
# An excerpt often has its footer on the same line.
_STOCK_ENDING = re.compile(rf"[.…!?\]。] (?={_STOCK})")


def mark_repeated_lines(contents: Sequence[Content], document: FeedDocument, new: Container[int], blog: str) -> None:
    """Put a tab before the first and last lines that most of the feed's posts share, and stock footers."""
    posts = [_lines(content) for content in contents]
    others = _known_posts(posts, document, new) if len(posts) <= _KNOWN_COMPARED else []
    _split_off_shared_ending([*posts, *others])
    # Posts with one and the same text count once.
    distinct = {tuple(lines) for lines in (*posts, *others) if len(lines) > 1}
    counts = Counter(line for lines in distinct for line in {*lines[:_MOST_LINES], *lines[-_MOST_LINES:]})
    least = max(_LEAST_POSTS, _LEAST_SHARE * len(distinct))

    def is_footer(line: str) -> bool:
        return counts[line] >= least or line.startswith("\t") or _is_stock_footer(line, blog)

    def is_banner(line: str) -> bool:
        return len(line) >= _SHORTEST_BANNER and counts[line] >= least

    for content, lines in zip(contents, posts, strict=True):
        found = {*takewhile(is_banner, lines[:_MOST_LINES]), *takewhile(is_footer, reversed(lines[-_MOST_LINES:]))}
        if found and len(lines) > 1:
            marked = {line.replace(_TITLE, content.title) for line in found if not line.startswith("\t")}
            content.text = mark_boilerplate("\n".join(lines).replace(_TITLE, content.title), marked)
            for line in marked:
                content.prose = content.prose.replace(line, " ")


def _lines(content: Content) -> list[str]:
    """The post's lines, with a sign in place of its title."""
    text = content.text.replace(content.title, _TITLE) if len(content.title) > 2 else content.text
    lines = text.split("\n")
    if not lines[-1].startswith("\t") and (ending := _STOCK_ENDING.search(lines[-1], max(len(lines[-1]) - 250, 0))):
        lines[-1:] = lines[-1][: ending.end() - 1], lines[-1][ending.end() :]
    return lines


def _split_off_shared_ending(posts: list[list[str]]) -> None:
    """Where most posts' last lines differ but end in the same sentences, make those a line of their own."""
    endings = Counter(line[-_SHORTEST_BANNER:] for line in {lines[-1] for lines in posts if lines[-1][:1] != "\t"})
    for ending, count in endings.most_common(1):
        if count >= max(_LEAST_POSTS, _LEAST_SHARE * len(posts)):
            sharing = [lines for lines in posts if lines[-1].endswith(ending) and lines[-1][0] != "\t"]
            shared = commonprefix([lines[-1][::-1] for lines in sharing])[::-1]  # noqa: RUF071
            if (start := _SENTENCE_START.search(shared)) and (size := len(shared) - start.end()) >= _SHORTEST_BANNER:
                for lines in sharing:
                    lines[-1:] = lines[-1][: -size - 1], lines[-1][-size:]


def _is_stock_footer(line: str, blog: str) -> bool:
    """Whether a line says "read more" or, in any language, that this post is from this blog."""
    is_credit = _TITLE in line and len(blog) > 2 and line.rstrip(".").endswith(blog)
    return (is_credit and len(line) - len(blog) < _LONGEST_CREDIT) or bool(_STOCK_LINE.match(line))


def _known_posts(posts: list[list[str]], document: FeedDocument, new: Container[int]) -> list[list[str]]:
    """A few posts of earlier polls, to compare new ones with. They are read only if they may share a line."""
    indexes = list(islice((index for index in range(len(document.items)) if index not in new), _KNOWN_COMPARED))
    for words in _outer_words(posts):
        if sum(all(word in document.items[index] for word in words) for index in indexes) + len(posts) >= _LEAST_POSTS:
            return [_lines(content_of(entry)) for entry in document.read_items(indexes)] if indexes else []
    return []


def _outer_words(posts: Iterable[list[str]]) -> Iterator[list[str]]:
    """The words with which each post starts, and those with which it ends."""
    for lines in posts:
        if own := [line for line in lines if not line.startswith("\t")]:
            yield from filter(None, map(_LONG_WORD.findall, (own[0][:200], own[-1][-40:])))
