"""How posts are written. None of this depends on their language or subject."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import fmean, median

from spamfilter.signals.base import FEWEST_TO_COMPARE, Case, Finding, ramp
from spamfilter.trace import Trace

# The ordinary share, and the damning one.
STUFFING_RANGE = 0.04, 0.20
BAIT_RANGE = 0.015, 0.06


def stuffing(case: Case) -> Finding | None:
    if not case.posts:
        return None
    share = median(post.stuffing for post in case.posts)
    word = max(case.posts, key=lambda post: post.stuffing).stuffed_word
    detail = f"{share:.0%} of a typical post's keywords are repeats of a few, such as “{word}”"
    return Finding(ramp(share, *STUFFING_RANGE) * case.trust, detail)


def search_bait(case: Case) -> Finding | None:
    if not case.posts:
        return None
    share = median(post.title_density for post in case.posts)
    detail = f"{share:.0%} of a typical post's text repeats the words of its title"
    return Finding(ramp(share, *BAIT_RANGE) * case.trust, detail)


def compressible(case: Case) -> Finding | None:
    if not case.posts:
        return None
    share = median(post.compressibility for post in case.posts)
    return Finding(ramp(share, 0.08, 0.3) * case.trust, f"{share:.0%} of a typical post's phrases are repeats")


def lookalike_posts(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    share = median(likenesses(case.posts))
    return Finding(ramp(share, 0.05, 0.5) * case.trust, f"{share:.0%} of a typical post's phrases recur in other posts")


def lookalike_titles(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    # A regular column keeps one title. A template is filled in with a new keyword each time.
    titles = dict.fromkeys(post.title_words for post in case.posts)
    counts = Counter(chain.from_iterable(titles))
    if not counts:
        return None
    # The chance that a word of one title is also in another title, picked at random.
    overlap = sum(count * (count - 1) for count in counts.values()) / counts.total() / (len(case.posts) + 2)
    [(word, count)] = counts.most_common(1)
    detail = f"titles share {overlap:.0%} of their words; “{word}” is in {count} of {len(titles)}"
    return Finding(ramp(overlap, 0.03, 0.2) * case.trust * case.unnumbered, detail)


def uniform_length(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    usual = median(post.length for post in case.posts) + 1
    spread = fmean([abs(math.log((post.length + 1) / usual)) for post in case.posts])
    # Teasers are cut to one length by the blog's software, so only whole posts count.
    strength = (1 - ramp(spread, 0.15, 0.45)) * ramp(usual, 600, 1200) * case.trust * case.unnumbered
    return Finding(strength, f"posts stray only about {spread:.0%} from a length of {usual - 1:,.0f} characters")


def likenesses(posts: Sequence[Trace]) -> list[float]:
    """For each post, the share of its phrases that another of these posts has too."""
    shared = _recurring(post.phrases for post in posts)
    # A one-line post has too few phrases to be called a copy of anything.
    return [len(shared.intersection(post.phrases)) / max(len(post.phrases), 12) for post in posts]


def _recurring(groups: Iterable[Sequence[int]]) -> set[int]:
    seen: set[int] = set()
    again: set[int] = set()
    for group in groups:
        again |= seen.intersection(group)
        seen.update(group)
    return again
