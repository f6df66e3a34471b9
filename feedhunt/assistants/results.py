"""What the tools return. Every field has a bound, since an assistant's context is small."""

import re
from dataclasses import dataclass

from feedhunt.plain import for_terminal
from feedhunt.search.results import PostInfo
from feedhunt.times import iso

NAME_LENGTH = 300
PASSAGE_LENGTH = 700
_LEAD_IN = 200
# Unicode's tag characters spell text that a model reads and its user cannot see.
_INVISIBLE = re.compile("[\U000e0000-\U000e007f]")
_SENTENCE_END = re.compile(r"[.!?] |[。！？]")


@dataclass(frozen=True)
class Post:
    id: int
    title: str
    url: str
    blog: str
    published: str | None
    language: str


@dataclass(frozen=True)
class Passage(Post):
    passage: str
    match: str
    linked_by: int


@dataclass(frozen=True)
class Results:
    total: int
    near: int
    hits: list[Passage]
    next_page: int | None = None
    corrected: str | None = None


@dataclass(frozen=True)
class Text(Post):
    author: str
    text: str
    length: int
    next_offset: int | None
    links: list[str]
    linked_by: int


@dataclass(frozen=True)
class Blog:
    title: str
    home: str
    matching_posts: int
    posts: int


@dataclass(frozen=True)
class Blogs:
    blogs: list[Blog]


@dataclass(frozen=True)
class Linking:
    total: int
    posts: list[Post]


@dataclass(frozen=True)
class Story:
    title: str
    blogs: int
    words: list[str]
    posts: list[Post]


@dataclass(frozen=True)
class Stories:
    after: str | None
    before: str | None
    stories: list[Story]


def visible(text: str, most: int = NAME_LENGTH) -> str:
    return _INVISIBLE.sub("", for_terminal(text[:most])) + "…" * (len(text) > most)


def post_of(post: PostInfo) -> Post:
    blog = visible(post.blog) + f" (via {post.via})" * bool(post.via)
    return Post(post.id, visible(post.title), post.url, blog, iso(post.published), post.language)


def passage_around(snippet: str, text: str) -> str:
    """A snippet with the sentences round it, which is often enough to answer from."""
    text, core = " ".join(text.split()), snippet.strip("… ")
    if (at := text.find(core)) < 0:
        return visible(snippet, PASSAGE_LENGTH)
    if start := max(min(at - _LEAD_IN, len(text) - PASSAGE_LENGTH), 0):
        start = sentence.end() if (sentence := _SENTENCE_END.search(text, start, at)) else at
    end = start + PASSAGE_LENGTH
    if end < len(text):
        end = max((found.end() for found in _SENTENCE_END.finditer(text, at + len(core) - 1, end)), default=end)
    return "… " * bool(start) + visible(text[start:end].strip(), PASSAGE_LENGTH) + " …" * (end < len(text))
