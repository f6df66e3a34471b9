"""Decides what changes in a stored post when its feed gives it differently. Pure functions.

An author's edit replaces the text. An empty body, a teaser or a placeholder does not.
"""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from feedhunt.feeds.identity import identity_of
from feedhunt.feeds.model import Post
from feedhunt.feeds.text import looks_cut_off
from feedhunt.store import posts

_TEXT_COLUMNS = ("text", "size", "language", "links")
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
        has_new_links = not set(old.links.split()).issuperset(post.links)
        if _is_excerpt(post, old, is_repeated=repeats[post.text] > 1):
            row |= {name: getattr(old, name) for name in _TEXT_COLUMNS}
        if posts.differs(old, row):
            edits.rows[key] = row
            if row["text"] != old.text or row["title"] != old.title or has_new_links:
                edits.rewritten[key] = post
    return edits


def is_drawn_from(excerpt: str, text: str) -> bool:
    """Whether most of an excerpt's longer words are in a text."""
    words, folded = re.findall(r"\w{4,}", excerpt.casefold()), text.casefold()
    return 2 * sum(word in folded for word in words) > len(words)


def _is_excerpt(post: Post, old: Any, *, is_repeated: bool) -> bool:
    new_text, old_text = post.text, old.text
    if len(new_text) >= len(old_text):
        return False
    # With the same hash, the stored text is the whole article, fetched for this very teaser.
    if not new_text or (post.is_teaser and identity_of(post).text == old.text_hash):
        return True
    is_under_half = 2 * len(new_text) < len(old_text)
    if looks_cut_off(new_text):
        return is_under_half or not looks_cut_off(old_text)
    is_summary = old_text.startswith(new_text) or (post.is_teaser and is_drawn_from(new_text, old_text))
    return is_under_half and (is_summary or is_repeated)
