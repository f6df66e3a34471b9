"""The types that signals take and return, and the decorator that declares one."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from spamfilter.blog import Blog
from spamfilter.content import ContentModel
from spamfilter.hosts import host_of, owner_of
from spamfilter.signals.measures import median_or_zero, ramp
from spamfilter.trace import Trace

# The strength from which a signal counts as plainly present.
CLEAR = 0.5
# Posts cannot be said to resemble each other, or to keep a rhythm, until there are this many.
FEWEST_TO_COMPARE = 4
_POSTS_FOR_CONFIDENCE = 5
# Dates this close were stamped by one import or one build of the site, and say nothing about posting.
_SAME_STAMP = 5


class Case:
    """A blog, those of its posts that are being judged (newest first), and what several signals ask of them."""

    def __init__(
        self, blog: Blog, posts: Sequence[Trace], free_hosts: Collection[str], model: ContentModel | None
    ) -> None:
        self.blog, self.posts, self.free_hosts, self.model = blog, posts, free_hosts, model
        self.host = host_of(blog.url)
        # How far so many posts can speak for a blog, from 0 to 1.
        self.confidence = min(1.0, len(posts) / _POSTS_FOR_CONFIDENCE)
        # 1 for an ordinary blog, down to 0 for a numbered series, which is regular by nature.
        self.unnumbered = 1 - _numbering(posts)
        self.usual_length = median_or_zero([post.length for post in posts])
        self.dates = _dates(posts)
        self.likenesses = _likenesses(posts)
        self.posts_by_domain = Counter([domain for post in posts for domain in post.domains])
        # A link blog's posts carry other sites' addresses, which makes its own look foreign.
        self.posts_by_domain.pop(owner_of(self.host), None)
        self._findings: dict[Finder, Finding | None] = {}

    def finding(self, find: "Finder") -> "Finding | None":
        """What a signal finds, if it shows at all. It is worked out once, however many others build on it."""
        if find not in self._findings:
            finding = find(self)
            self._findings[find] = finding if finding and finding.strength else None
        return self._findings[find]


class Finding(NamedTuple):
    """How strongly a signal shows, from 0 to 1, and the evidence in words. Below 0, its opposite shows."""

    strength: float
    detail: str


Finder = Callable[[Case], Finding | None]


class Signal(NamedTuple):
    find: Finder
    prior: float  # its weight until one is fitted, and where each fit starts
    is_fixed: bool  # never fitted
    is_content: bool  # it reads what a blog says, rather than its form


SIGNALS: dict[str, Signal] = {}


def signal(prior: float, *, is_fixed: bool = False, is_content: bool = False) -> Callable[[Finder], Finder]:
    """Declares a signal, which the operator knows by its function's name. A negative weight is in a blog's favour."""

    def declare(find: Finder) -> Finder:
        SIGNALS[find.__name__] = Signal(find, prior, is_fixed, is_content)
        return find

    return declare


def _numbering(posts: Sequence[Trace]) -> float:
    """How plainly the titles are those of a series: by their form, or by a number that rises from post to post."""
    if not posts:
        return 0.0
    numbered = sum([post.numbered for post in posts]) / len(posts)
    rising = sum([newer.number > older.number > 0 for newer, older in pairwise(posts)]) / max(1, len(posts) - 1)
    return max(ramp(numbered, 0.3, 0.8), ramp(rising, 0.6, 0.9))


def _dates(posts: Sequence[Trace]) -> list[int]:
    """The moments of posting, oldest first. Posts that were stamped together count as one."""
    dates = sorted([post.published for post in posts if post.published is not None])
    return dates[:1] + [later for earlier, later in pairwise(dates) if later - earlier > _SAME_STAMP]


def _likenesses(posts: Sequence[Trace]) -> list[float]:
    """For each post, the share of its phrases that another of these posts has too."""
    seen: set[int] = set()
    shared: set[int] = set()
    for post in posts:
        shared |= seen.intersection(post.phrases)
        seen.update(post.phrases)
    # A one-line post has too few phrases to be called a copy of anything.
    return [len(shared.intersection(post.phrases)) / max(len(post.phrases), 12) for post in posts]
