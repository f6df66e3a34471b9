"""When posts are dated, and when we see them arrive."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median, median_low

from spamfilter.signals.base import CLEAR, FEWEST_TO_COMPARE, Case, Finding, ramp
from spamfilter.trace import Trace

HOUR = 3600
DAY = 24 * HOUR
# Dates this close were stamped by one import or one build of the site, and say nothing about posting.
_SAME_STAMP = 5
_SHORTEST_RUN = 5
# Posts found by one poll are taken to have come over at most this long.
_LONGEST_POLL_GAP = 12 * HOUR


def burst(case: Case) -> Finding | None:
    dated, seen = _in_runs(_dates(case.posts)), _in_runs(_arrivals(case))
    count = max(dated, seen)
    share = count / max(1, len(case.posts))
    # A couple of runs make a burst however many quiet years came before them.
    if share < 0.5 and count < 2 * _SHORTEST_RUN:
        return None
    how = "are dated" if dated >= seen else "were seen to arrive"
    detail = f"{count} of {len(case.posts)} posts {how} in runs, under an hour apart"
    return Finding(CLEAR + (1 - CLEAR) * share, detail)


def clockwork(case: Case) -> Finding | None:
    gaps = [later - earlier for earlier, later in pairwise(_dates(case.posts))]
    # Quicker rhythms are bursts, and one habit should not count twice.
    if len(gaps) < FEWEST_TO_COMPARE or (usual := median_low(gaps)) < HOUR:
        return None
    punctual = sum(abs(gap - usual) <= min(0.02 * usual, HOUR) for gap in gaps)
    detail = f"{punctual} of {len(gaps)} gaps between posts last {_span(usual)}"
    return Finding(ramp(punctual / (len(gaps) + 1), 0.35, 0.85) * case.unnumbered, detail)


def high_output(case: Case) -> Finding | None:
    dates = _dates(case.posts)
    if len(dates) < FEWEST_TO_COMPARE:
        return None
    usual_gap = median(later - earlier for earlier, later in pairwise(dates))
    # A newsroom's pace is no mark against it, so anything above a post a day counts as one a day.
    daily = median(post.length for post in case.posts) * DAY / max(usual_gap, DAY)
    return Finding(ramp(daily, 1000, 4000), f"at least {daily:,.0f} characters of text a day")


def unhurried(case: Case) -> Finding | None:
    dates = sorted(filter(None, map(_appeared, case.posts)))
    if len(dates) < FEWEST_TO_COMPARE:
        return None
    # A stray date at either end must not make a flood look slow.
    middle = dates[len(dates) // 5 : len(dates) - len(dates) // 5]
    gap = (middle[-1] - middle[0]) // (len(middle) - 1)
    return Finding(ramp(math.log(gap / DAY), 0, math.log(10)), f"a post about every {_span(gap)}") if gap else None


def ping_flood(case: Case) -> Finding | None:
    pings = case.blog.pings
    if not pings:
        return None
    latest = max((post.arrived for post in case.posts), default=0)
    posts = sum((_appeared(post) or 0) > latest - DAY for post in case.posts)
    # Blog software pings on every edit, and to several services that repeat each other.
    return Finding(ramp(pings / (posts + 1), 10, 40), f"{pings} pings in a day, for {posts} new posts")


def _appeared(post: Trace) -> int | None:
    """What we saw for ourselves outranks the feed's date, which may be false."""
    return post.arrived if post.live else post.published


def _dates(posts: Sequence[Trace]) -> list[int]:
    """The moments of posting, oldest first. Posts that were stamped together count as one."""
    dates = sorted(post.published for post in posts if post.published is not None)
    return dates[:1] + [later for earlier, later in pairwise(dates) if later - earlier > _SAME_STAMP]


def _arrivals(case: Case) -> list[float]:
    """When the posts that we saw appear did so: each poll's are spread evenly over the time since the last."""
    batches = Counter(post.arrived for post in case.posts if post.live)
    if not batches:
        return []
    polls = sorted({post.arrived for post in case.blog.sample.traces})
    moments: list[float] = []
    for previous, poll in pairwise([polls[0] - _LONGEST_POLL_GAP, *polls]):
        period, count = min(poll - previous, _LONGEST_POLL_GAP), batches[poll]
        moments += (poll - period * place / count for place in reversed(range(count)))
    return moments


def _in_runs(moments: Sequence[float]) -> int:
    """How many of these moments belong to long runs of quick succession."""
    quick = [later - earlier < HOUR for earlier, later in pairwise(moments)]
    runs = (len(list(gaps)) + 1 for is_quick, gaps in groupby(quick) if is_quick)
    return sum(run for run in runs if run >= _SHORTEST_RUN)


def _span(seconds: int) -> str:
    return f"{seconds / DAY:.3g} days" if seconds >= 2 * DAY else f"{seconds / HOUR:.3g} hours"
