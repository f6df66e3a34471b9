"""Lays out several trends as lines on one chart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from feedhunt.plain import percent
from feedhunt.stories.trends import Trend

HEIGHT, STEP = 100, 10
MOST_DOTS = 60


@dataclass(frozen=True)
class Line:
    query: str
    total: int
    path: str
    dots: str
    peak: str  # in words


@dataclass(frozen=True)
class Bucket:
    """One day, week or month."""

    label: str
    after: str
    before: str
    posts: int
    mentions: list[tuple[int, str]]  # each query's count and share


@dataclass(frozen=True)
class LineChart:
    by: str
    width: int
    ticks: list[str]  # from the top down
    lines: list[Line]
    buckets: list[Bucket]


def line_chart(trends: Sequence[Trend], *, as_share: bool) -> LineChart:
    values = [[point.share if as_share else point.mentions for point in trend.points] for trend in trends]
    top = 2 * _round_up(max(map(max, values)) / 2 or (0.005 if as_share else 1), whole=not as_share)
    ticks = [f"{100 * tick:.3g}%" if as_share else f"{tick:,.0f}" for tick in (top, top / 2, 0)]
    buckets = [_bucket(trends, place) for place in range(len(trends[0].points))]
    lines = []
    for trend, own in zip(trends, values, strict=True):
        # Where there are no posts there is no share, and the line has a gap.
        places = [
            f"{STEP * place + STEP // 2} {HEIGHT * (1 - value / top):.1f}" if bucket.posts or not as_share else ""
            for place, (value, bucket) in enumerate(zip(own, buckets, strict=True))
        ]
        runs = [list(run) for is_drawn, run in groupby(places, bool) if is_drawn]
        dots = (place for run in runs for place in run if len(own) <= MOST_DOTS or len(run) == 1)
        most = max(own)
        peak = f"{percent(most) if as_share else f'{most:,}'} ({buckets[own.index(most)].label})" if most else ""
        path = "".join("M" + "L".join(run) for run in runs)
        lines.append(Line(trend.query, trend.total, path, "".join(f"M{place}h0" for place in dots), peak))
    return LineChart(trends[0].by, STEP * len(buckets), ticks, lines, buckets)


def _round_up(value: float, *, whole: bool) -> float:
    size = 10 ** math.floor(math.log10(value))
    rounded: float = next(step * size for step in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if step * size >= value)
    return math.ceil(rounded) if whole else rounded


def _bucket(trends: Sequence[Trend], place: int) -> Bucket:
    trend = trends[0]
    first = date.fromisoformat(trend.points[place].date)
    label = f"{first:%b %Y}" if trend.by == "month" else f"{first.day} {first:%b %Y}"
    following = (
        (first + timedelta(31)).replace(day=1)
        if trend.by == "month"
        else first + timedelta(7 if trend.by == "week" else 1)
    )
    # The first and the last may be cut short by the period.
    after, before = max(first.isoformat(), trend.after), min(following.isoformat(), trend.before or "9999")
    mentions = [(each.points[place].mentions, percent(each.points[place].share)) for each in trends]
    return Bucket(label, after, before, trend.points[place].posts, mentions)
