"""Decides which of some posts are by blogs that count apart."""

from collections.abc import Iterable

from feedhunt.stories.posts import Post

_SHINGLE = 3  # terms in a row
_COPIED = 0.5  # the share of an opening's shingles that makes it a copy
_FEWEST_SHINGLES = 4
_HEADLINE = 5  # terms, from which two titles are not the same by chance


def independent(posts: Iterable[Post]) -> list[Post]:
    """One post for each blog that counts, the earliest.

    One owner's feeds count once. So do posts that copy one text, and all the blogs that are known by pings alone.
    """
    counted: list[Post] = []
    names: set[str] = set()
    titles: set[tuple[str, ...]] = set()
    shingles: set[tuple[str, ...]] = set()
    # A post on its own blog's site goes before one that an aggregator carries.
    for post in sorted(posts, key=lambda post: (not post.is_trusted, len(post.names), post.date, post.id)):
        own_names = post.names if post.is_trusted else post.names | {"untrusted"}
        title, own = tuple(term.key for term in post.title_pieces if term), _shingles(post)
        is_copy = len(own) >= _FEWEST_SHINGLES and len(own & shingles) >= _COPIED * len(own)
        is_copy |= len(title) >= _HEADLINE and title in titles and not post.links
        if not is_copy and names.isdisjoint(own_names):
            counted.append(post)
            names |= own_names
        titles.add(title)
        shingles |= own
    return counted


def _shingles(post: Post) -> set[tuple[str, ...]]:
    keys = [term.key for term in post.text_pieces if term]
    return set(zip(*(keys[start:] for start in range(_SHINGLE)), strict=False))
