"""Where a blog's posts turn bad, as when its domain is sold or its password stolen."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from statistics import fmean

from spamfilter.signals.base import ramp
from spamfilter.signals.text import STUFFING_RANGE, likenesses
from spamfilter.trace import Trace

_FEWEST_POSTS = 3
# How much worse than the older posts the newer ones must look.
_LEAST_CHANGE = 0.4


def turning_point(posts: Sequence[Trace]) -> int | None:
    """How many of the newest posts, all seen to arrive, look unlike and worse than those before them.

    This only proposes where to cut. The model then decides whether the newer part is spam.
    """
    live = sum(1 for _ in takewhile(lambda post: post.live, posts))
    cuts = [
        cut for cut in range(_FEWEST_POSTS, min(live + 1, len(posts))) if posts[cut].arrived < posts[cut - 1].arrived
    ]
    if not cuts:
        return None
    taints = list(map(_taint, posts, likenesses(posts)))
    # The cut at which the running sum of departures from the mean peaks: a CUSUM change point.
    mean = fmean(taints)
    excess = [0.0, *accumulate(taint - mean for taint in taints)]
    cut = max(cuts, key=excess.__getitem__)
    return cut if fmean(taints[:cut]) - fmean(taints[cut:]) >= _LEAST_CHANGE else None


def _taint(post: Trace, likeness: float) -> float:
    """A rough count of the marks of spam on one post."""
    return ramp(post.stuffing, *STUFFING_RANGE) + likeness + post.affiliate
