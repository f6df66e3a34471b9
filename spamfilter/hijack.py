"""Finds the point at which a blog's posts turn to spam, as when its domain is sold or its password stolen."""

from collections.abc import Iterator
from itertools import accumulate
from statistics import fmean

from spamfilter.hosts import COMMON_SITES
from spamfilter.signals.base import Case
from spamfilter.signals.measures import ramp
from spamfilter.signals.text import BAIT_RANGE, STUFFING_RANGE

_FEWEST_NEWER = 3
# A past too short to judge is not a clean one.
_FEWEST_OLDER = 5
# How many more marks of spam a newer post must bear than an older one.
_LEAST_CHANGE = 0.6


def change_points(case: Case, is_spam: bool) -> Iterator[int]:
    """Counts of the newest posts, all seen to arrive, that may be another author's. The likeliest comes first.

    These only propose where to cut; the model decides whether the newer part is spam and the older is not.
    When the posts as a whole are spam, fainter changes are proposed too, to save what honest posts there are.
    """
    posts = case.posts
    live = next((count for count, post in enumerate(posts) if not post.was_watched), len(posts))
    cuts = [
        cut for cut in range(_FEWEST_NEWER, min(live + 1, len(posts))) if posts[cut].arrived < posts[cut - 1].arrived
    ]
    if not cuts:
        return
    marks = _spam_marks(case)
    # The cut at which the running sum of departures from the mean peaks: a CUSUM change point.
    mean = fmean(marks)
    excess = [0.0, *accumulate(mark - mean for mark in marks)]
    likeliest = max(cuts, key=excess.__getitem__)
    if fmean(marks[:likeliest]) - fmean(marks[likeliest:]) >= _LEAST_CHANGE:
        yield likeliest
    if is_spam:
        yield from (cut for cut in sorted({likeliest, cuts[-1]}) if len(posts) - cut >= _FEWEST_OLDER)


def _spam_marks(case: Case) -> list[float]:
    """For each post, a rough count of its marks of spam, and of habits that it shares with the newest posts."""
    newest = case.posts[:_FEWEST_NEWER]
    promoted = set(newest[0].domains).intersection(*(post.domains for post in newest)) - COMMON_SITES
    slogans = set(newest[0].title_words).intersection(*(post.title_words for post in newest))
    return [
        ramp(post.stuffing, *STUFFING_RANGE)
        + ramp(post.title_density, *BAIT_RANGE)
        + likeness
        + post.affiliate
        + (not promoted.isdisjoint(post.domains))
        + (not slogans.isdisjoint(post.title_words)) / 2
        for post, likeness in zip(case.posts, case.likenesses, strict=True)
    ]
