"""Signals from when posts are dated, and when we see them arrive."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import sub
from statistics import median, median_low

from spamfilter.signals.base import CLEAR, FEWEST_TO_COMPARE, Case, Finding, signal
from spamfilter.signals.measures import ramp
from spamfilter.trace import Trace

HOUR = 3600
DAY = 24 * HOUR
_SHORTEST_RUN = 5
# Posts found by one poll are taken to have come over at most this long.
_LONGEST_POLL_GAP = 12 * HOUR


@signal(prior=1.0)
def burst(case: Case) -> Finding | None:
    dated, seen = _in_runs(case.dates), _in_runs(_arrivals(case))
    count = max(dated, seen)
    share = count / max(1, len(case.posts))
    # A couple of runs make a burst however many quiet years came before them.
    if share < 0.5 and count < 2 * _SHORTEST_RUN:
        return None
    how = "are dated" if dated >= seen else "were seen to arrive"
    detail = f"{count} of {len(case.posts)} posts {how} in runs, under an hour apart"
    return Finding(CLEAR + (1 - CLEAR) * share, detail)


@signal(prior=1.0)
def clockwork(case: Case) -> Finding | None:
    gaps = _gaps(case.dates)
    # Quicker rhythms are bursts, and one habit should not count twice.
    if len(gaps) < FEWEST_TO_COMPARE or (usual := median_low(gaps)) < HOUR:
        return None
    leeway = min(0.02 * usual, HOUR)
    punctual = sum([abs(gap - usual) <= leeway for gap in gaps])
    detail = f"{punctual} of {len(gaps)} gaps between posts last {_span(usual)}; most blogs keep no interval"
    return Finding(ramp(punctual / (len(gaps) + 1), 0.35, 0.85) * case.unnumbered, detail)


@signal(prior=1.0)
def high_output(case: Case) -> Finding | None:
    if len(case.dates) < FEWEST_TO_COMPARE:
        return None
    usual_gap = median(_gaps(case.dates))
    # A newsroom's pace is no mark against it, so anything above a post a day counts as one a day.
    daily = case.usual_length * DAY / max(usual_gap, DAY)
    return Finding(ramp(daily, 1000, 4000), f"at least {daily:,.0f} characters of text a day; most blogs, 150")


@signal(prior=-2.0)
def unhurried(case: Case) -> Finding | None:
    dates = sorted(filter(None, map(_appeared, case.posts)))
    if len(dates) < FEWEST_TO_COMPARE:
        return None
    # A stray date at either end must not make a flood look slow.
    middle = dates[len(dates) // 5 : len(dates) - len(dates) // 5]
    gap = (middle[-1] - middle[0]) // (len(middle) - 1)
    return Finding(ramp(math.log(gap / DAY), 0, math.log(10)), f"a post about every {_span(gap)}") if gap else None


@signal(prior=3.0)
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


def _gaps(moments: Sequence[float]) -> list[float]:
    return list(map(sub, moments[1:], moments))


def _arrivals(case: Case) -> list[float]:
    """When the posts that we saw appear did so: each poll's are spread evenly over the time since the last."""
    live = [post.arrived for post in case.posts if post.live]
    if len(live) < _SHORTEST_RUN:
        return []
    batches = Counter(live)
    polls = sorted({post.arrived for post in case.blog.sample.traces})
    periods = [_LONGEST_POLL_GAP, *_gaps(polls)]
    return [
        poll - min(period, _LONGEST_POLL_GAP) * place / batches[poll] if place else poll
        for poll, period in zip(polls, periods, strict=True)
        for place in reversed(range(batches.get(poll, 0)))
    ]


def _in_runs(moments: Sequence[float]) -> int:
    """How many of these moments belong to long runs of quick succession."""
    quick = [gap < HOUR for gap in _gaps(moments)]
    if sum(quick) < _SHORTEST_RUN - 1:
        return 0
    runs = (len(list(gaps)) + 1 for is_quick, gaps in groupby(quick) if is_quick)
    return sum(run for run in runs if run >= _SHORTEST_RUN)


def _span(seconds: float) -> str:
    return f"{seconds / DAY:.3g} days" if seconds >= 2 * DAY else f"{seconds / HOUR:.3g} hours"
