"""Decides which of some posts are by blogs that count apart."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from feedhunt.stories.posts import Post

_SHINGLE = 3  # terms in a row
_COPIED, _FEWEST_SHINGLES = 0.5, 4  # the share of an opening's shingles that makes it a copy
_SPUN, _FEWEST_TERMS = 0.75, 15  # the share of terms in common that makes it another's text, reordered or respun
_HEADLINE = 5  # terms, from which two titles are not the same by chance
_IN_STEP, _FEWEST_IN_STEP = 0.85, 6  # the share of two blogs' posts that are on the same stories, if they are a network
_COMPARED = 20


def independent(posts: Iterable[Post], networks: Mapping[str, str] | None = None) -> list[Post]:
    """One post for each blog that counts, the earliest.

    One owner's feeds count once. So do one network's owners, the posts that copy one text, and all the blogs that are
    known by pings alone.
    """
    counted: list[Post] = []
    names: set[str] = set()
    titles: set[tuple[str, ...]] = set()
    shingles: set[tuple[str, ...]] = set()
    # A post on its own blog's site goes before one that an aggregator carries.
    for post in sorted(posts, key=lambda post: (not post.is_trusted, len(post.names), post.date, post.id)):
        own_names = post.names | {(networks or {}).get(post.owner, post.owner) if post.is_trusted else "untrusted"}
        title, own = tuple(term.key for term in post.title_pieces if term), _shingles(post)
        is_copy = len(own) >= _FEWEST_SHINGLES and len(own & shingles) >= _COPIED * len(own)
        # Those who link to an article often take its title.
        is_copy |= len(title) >= _HEADLINE and title in titles and not post.links
        if not is_copy and names.isdisjoint(own_names) and not _is_spun(post, counted[-_COMPARED:]):
            counted.append(post)
            names |= own_names
        titles.add(title)
        shingles |= own
    return counted


def networks_among(posts: Sequence[Post], stories: Iterable[Collection[Post]]) -> dict[str, str]:
    """The owners that write about the same things and hardly anything else, each with one name for its network."""
    sizes, together = Counter(post.owner for post in posts), Counter[tuple[str, str]]()
    for story in stories:
        owners = {post.owner for post in story if sizes[post.owner] >= _FEWEST_IN_STEP}
        together.update((owner, other) for owner in owners for other in owners if owner < other)
    networks: dict[str, str] = {}
    for (owner, other), count in sorted(together.items()):
        if count >= max(_FEWEST_IN_STEP, _IN_STEP * sizes[owner], _IN_STEP * sizes[other]):
            networks.setdefault(other, networks.get(owner, owner))
    return networks


def _shingles(post: Post) -> set[tuple[str, ...]]:
    keys = [term.key for term in post.text_pieces if term]
    return set(zip(*(keys[start:] for start in range(_SHINGLE)), strict=False))


def _is_spun(post: Post, others: Iterable[Post]) -> bool:
    shared = (len(post.keys & other.keys) / max(len(post.keys), len(other.keys)) for other in others)
    return len(post.keys) >= _FEWEST_TERMS and any(share >= _SPUN for share in shared)
