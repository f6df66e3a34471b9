"""Decides what changes in a stored post when its feed gives it differently. Pure functions.

An author's edit replaces the text. An empty body, a teaser or a placeholder does not.
"""

import re
from collections import Counter
from collections.abc import Mapping
from os.path import commonprefix
from typing import Any, NamedTuple

from feedhunt.feeds.identity import identity_of
from feedhunt.feeds.model import Post
from feedhunt.feeds.text import looks_cut_off
from feedhunt.store import posts

LONGEST_MARKER = 150  # such as "… Continue reading", with the title
_TEXT_COLUMNS = ("text", "size", "language", "links")
_DETAILS = ("author", "tags", "enclosure", "enclosure_type", "duration")
_KEPT_UNLESS_GIVEN = ("title", "published")


class Edits(NamedTuple):
    rows: dict[int, dict[str, Any]]
    """The new columns of the posts that change."""
    rewritten: dict[int, Post]
    """Those of them that say something else, and so go before the spam filter again."""


def edits_for(stored: Mapping[int, Any], incoming: Mapping[int, Post]) -> Edits:
    """Compare stored rows with the same posts as they have just been read, both by id."""
    edits, repeats = Edits({}, {}), Counter(post.text for post in incoming.values())
    for key, old in stored.items():
        post = incoming[key]
        row = posts.row_of(post, identity_of(post))
        row |= {name: getattr(old, name) for name in _KEPT_UNLESS_GIVEN if not row[name]}
        has_new_links = not set(old.links.split()).issuperset(set(post.links).intersection(row["links"].split()))
        if _is_excerpt(post, old, is_repeated=repeats[post.text] > 1):
            row |= {name: getattr(old, name) for name in _TEXT_COLUMNS}
            row |= {name: getattr(old, name) for name in _DETAILS if not row[name]}
        if posts.differs(old, row):
            edits.rows[key] = row
            if row["text"] != old.text or row["title"] != old.title or has_new_links:
                edits.rewritten[key] = post
    return edits


def added_links(stored: Mapping[int, Any], unchanged: Mapping[int, Post]) -> dict[int, dict[str, Any]]:
    """The new `links` column of the stored posts that lack some of the links that their items have always had."""
    merged = {
        key: posts.joined_links(unchanged[key].other_links, old.links.split(), unchanged[key].links)
        for key, old in stored.items()
    }
    return {key: {"links": links} for key, links in merged.items() if links != stored[key].links}


def is_drawn_from(excerpt: str, text: str) -> bool:
    """Whether most of an excerpt's longer words are in a text."""
    words, folded = re.findall(r"\w{4,}", excerpt.casefold()), text.casefold()
    return 2 * sum(word in folded for word in words) > len(words)


def _is_excerpt(post: Post, old: Any, *, is_repeated: bool) -> bool:
    """Whether a post's new text only stands for its stored one."""
    new_text, old_text = post.text, old.text
    if new_text == old_text:
        return False
    is_cut_off = looks_cut_off(new_text)
    shared = len(commonprefix([new_text, old_text]))  # noqa: RUF071 - by character is what is meant
    if is_cut_off and len(new_text) - min(LONGEST_MARKER, len(new_text) / 2) <= shared < len(old_text):
        return True
    if len(new_text) >= len(old_text):
        return False
    # With the same hash, the stored text is the whole article, fetched for this very teaser.
    if post.is_teaser and identity_of(post).text == old.text_hash:
        return True
    is_under_half, is_opening = 2 * len(new_text) < len(old_text), shared == len(new_text)
    if is_cut_off:
        return is_under_half or not looks_cut_off(old_text)
    if is_opening and new_text[-1].isalnum() and old_text[shared] != "\n":  # It stops in mid-sentence.
        return True
    return is_under_half and (is_opening or is_repeated or (post.is_teaser and is_drawn_from(new_text, old_text)))
