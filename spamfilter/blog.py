"""What the caller knows about a blog."""

from collections.abc import Sequence
from dataclasses import dataclass

from spamfilter.content import PostVector
from spamfilter.sample import Sample


@dataclass(frozen=True)
class Sighting:
    """One of a blog's fingerprints, found on another blog."""

    fingerprint: int
    site: str  # the other blog's home URL
    published: int | None  # the date of the post there
    rejected: bool
    seen: int | None = None  # when the caller first saw the passage there
    found_later: bool = False  # the caller knew the blog being judged before it knew this one
    name: str = ""  # the other blog's


@dataclass(frozen=True)
class Blog:
    """A blog to be judged."""

    url: str  # its home URL
    name: str
    sample: Sample
    sightings: Sequence[Sighting] = ()
    inlinks: float = 0  # from trusted blogs; see `link_graph.spread_trust`
    listed: bool = False  # named by the operator, or in a list that the operator added
    pings: int = 0  # in about the last day
    hijacked_since: int | None = None  # the `since` of its last verdict, if that rejected only its newer posts
    doubt: float = 0  # see `link_graph.spread_doubt`
    vectors: Sequence[PostVector] = ()  # of its five newest posts
