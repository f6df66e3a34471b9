"""What a signal is given, and what it answers."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spamfilter.blog import Blog
from spamfilter.trace import Trace

# The strength from which a signal counts as plainly present.
CLEAR = 0.5
# Posts cannot be said to resemble each other, or to keep a rhythm, until there are this many.
FEWEST_TO_COMPARE = 4
_POSTS_FOR_FULL_TRUST = 5


@dataclass(frozen=True)
class Case:
    """A blog, and those of its posts that are being judged, newest first."""

    blog: Blog
    posts: Sequence[Trace]
    free_hosts: Collection[str]

    @property
    def trust(self) -> float:
        """How far so many posts can speak for a blog, from 0 to 1."""
        return min(1.0, len(self.posts) / _POSTS_FOR_FULL_TRUST)

    @property
    def unnumbered(self) -> float:
        """1 for an ordinary blog, down to 0 for a numbered series, which is regular by nature."""
        return 1 - ramp(sum(post.numbered for post in self.posts) / max(1, len(self.posts)), 0.3, 0.8)


class Finding(NamedTuple):
    """How strongly a signal shows, from 0 to 1, and the evidence in words."""

    strength: float
    detail: str


Signal = Callable[[Case], Finding | None]


def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, which is ordinary; 1 from `high`, so that no one measure can outweigh all the rest."""
    return 0.0 if value <= low else 1.0 if value >= high else (value - low) / (high - low)
