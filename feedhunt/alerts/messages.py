"""Writes matches as a message that fits a service's limits. Nothing here does I/O."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from feedhunt.alerts import markup
from feedhunt.urls import origin_of

Post = Mapping[str, Any]  # a hit, as JSON

HEADING_LENGTH, TITLE_LENGTH, BLOG_LENGTH, SNIPPET_LENGTH = 100, 200, 60, 300
SHORTER_TITLES = (TITLE_LENGTH, 100, 60, 30, 15, 0)


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    count: int  # how many of the posts it holds, from the first on


@dataclass(frozen=True)
class Style:
    """How one service is written to."""

    fits: Callable[[str, str], bool]  # whether it takes a title and a body
    escape: Callable[[str], str]
    link: Callable[[str], str] = str
    line_break: str = "\n"
    is_mail: bool = False
    most_posts: int = 20
    most_snippets: int = 5  # a longer list has none


def compose(style: Style, name: str, posts: Sequence[Post], digest: str = "") -> Message:
    """The message for as many of the posts as fit. One always does: it loses words until it fits."""
    for count in range(min(len(posts), style.most_posts), 1, -1):
        title = _title(style, name, posts[:count], digest)
        for snippet in (SNIPPET_LENGTH, 0) if count <= style.most_snippets else (0,):
            body = (2 * style.line_break).join(_entry(style, post, TITLE_LENGTH, snippet) for post in posts[:count])
            if style.fits(title, body):
                return Message(title, body, count)
    versions = list(_ever_shorter(style, Message(_title(style, name, posts[:1], digest), "", 1), posts[0]))
    return next((one for one in versions if style.fits(one.title, one.body)), versions[-1])


def _ever_shorter(style: Style, message: Message, post: Post) -> Iterator[Message]:
    yield replace(message, body=_entry(style, post, TITLE_LENGTH, SNIPPET_LENGTH))
    yield replace(message, body=_entry(style, post, TITLE_LENGTH, 0))
    # An address that is cut leads nowhere, so one that cannot fit gives way to its site's.
    for url in (post["url"], f"{origin_of(post['url'])}/"):
        for length in SHORTER_TITLES:
            yield Message("", _entry(style, {**post, "url": url, "blog": ""}, length, 0), 1)


def _title(style: Style, name: str, posts: Sequence[Post], digest: str) -> str:
    if style.is_mail and len(posts) == 1 and not digest:
        news = _cut(posts[0]["title"] or posts[0]["blog"], HEADING_LENGTH)
    else:
        news = f"{len(posts)} new post{'s' * (len(posts) > 1)}" + f" ({digest} digest)" * bool(digest)
    title = f"{_cut(name, HEADING_LENGTH)}: {news}"
    return markup.for_mail_header(title) if style.is_mail else style.escape(title)


def _entry(style: Style, post: Post, title_length: int, snippet_length: int) -> str:
    heading = " — ".join(filter(None, (_cut(post["title"], title_length), _cut(post["blog"], BLOG_LENGTH))))
    snippet = _cut(post["snippet"], snippet_length)
    lines = style.escape(heading), style.escape(snippet), style.link(markup.safe_url(post["url"]))
    return style.line_break.join(filter(None, lines))


def _cut(text: str, most: int) -> str:
    text = markup.plain(text)
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…" if most else ""
