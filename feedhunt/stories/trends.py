"""Counts mentions over time, and finds the words that are rising."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from feedhunt.errors import UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.search.standings import Standings
from feedhunt.store.database import Store
from feedhunt.stories.cache import Cache
from feedhunt.stories.periods import FOREVER, length_of, period_of
from feedhunt.stories.rising import RisingWord, rising
from feedhunt.stories.view import View, ask
from feedhunt.times import DAY

Unit = Literal["day", "week", "month"]

MOST_QUERIES = 6
MOST_POINTS = 1000
MOST_POINTS_UNASKED = 366  # if no start is given
USUAL_POINTS = 120  # from which a longer unit is chosen
FEWEST_POINTS = 7
MOST_WORDS = 100
POSTS_READ = 800
"""How many of a period's posts are read for its rising words, and as many earlier ones."""
EARLIER_PERIODS = 4
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Point:
    date: str  # its first day; a week starts on Monday
    mentions: int  # the posts that match
    posts: int  # all posts
    share: float


@dataclass(frozen=True)
class Trend:
    query: str
    by: Unit
    total: int
    after: str  # the period, as a search's filters name it
    before: str
    points: list[Point]


@dataclass(frozen=True)
class RisingWords:
    since: int
    until: int
    total: int  # the period's posts
    is_sampled: bool  # there were too many to read them all
    words: list[RisingWord]


class Trends:
    """With `public`, private feeds are not counted."""

    def __init__(self, store: Store, store_index: StoreIndex, standings: Standings) -> None:
        self._index, self._standings = store_index, standings
        self._cache = Cache[RisingWords](store)

    def mentions(
        self,
        queries: Sequence[str],
        *,
        by: Unit | None = None,
        period: str | None = None,
        after: str = "",
        before: str = "",
        public: bool = False,
    ) -> list[Trend]:
        """How many posts match each query in each day, week or month, in UTC. All have the same points.

        Without `after` or `period` it starts at the first mention, and without `before` it ends at the newest post, or
        in a long span at the last mention. Without `by`, the unit suits the period's length.
        """
        if not 0 < len(queries) <= MOST_QUERIES or not all(query.strip() for query in queries):
            raise UsageError(f"a trend takes from 1 to {MOST_QUERIES} queries, and none may be empty")
        if by is not None and by not in get_args(Unit):
            raise UsageError(f"a trend is by day, week or month, not {by!r}")
        now = int(time.time())
        start, end = period_of(after, before, length_of(period) if period else FOREVER, now)
        has_start = bool(after.strip() or period)

        def count(view: View) -> list[dict[int, int]]:
            return [view.days(query, start, end) for query in ("", *queries)]

        everything, *matching = ask(self._index, self._standings, public, count)
        last = (min(end, now + 1) - 1) // DAY if before.strip() or not everything else max(everything)
        mentioned = [day for days in matching for day in days] or [last]
        first = start // DAY if has_start else min(mentioned)
        unit = by or _unit_for(last - first)
        if not (has_start or before.strip()) and _number(last, unit) - _number(first, unit) >= USUAL_POINTS:
            last = max(mentioned)
        numbers = _axis(_number(first, unit), _number(max(first, last), unit) + 1, unit, has_start=has_start)
        totals = _by_unit(everything, unit)
        span = (
            _moment(max(start, _first_day(numbers[0], unit) * DAY)),
            _moment(min(end, now + DAY)) if before.strip() else "",
        )
        trends = []
        for query, days in zip(queries, matching, strict=True):
            counts = _by_unit(days, unit)
            points = [_point(_first_day(number, unit), counts[number], totals[number]) for number in numbers]
            trends.append(Trend(query.strip(), unit, sum(point.mentions for point in points), *span, points))
        return trends

    def rising(
        self, *, period: str = "week", after: str = "", before: str = "", limit: int = 20, public: bool = False
    ) -> RisingWords:
        """The words that several blogs use much more in a period than before it. The period is as for stories."""
        if not 0 <= limit <= MOST_WORDS:
            raise UsageError(f"the limit is from 0 to {MOST_WORDS} words, not {limit}")
        start, end = period_of(after, before, length_of(period), int(time.time()))

        def find(view: View) -> tuple[RisingWords, list[int]]:
            total, ids = view.sample("", start, end, POSTS_READ)
            earlier = view.load(_earlier(view, start, end)) if ids else []
            found = rising(view.load(ids), earlier, limit) if earlier else []
            words = RisingWords(start, end, total, total > POSTS_READ, [word for word, _ in found])
            return words, [post.id for _, posts in found for post in posts]

        key = period, after, before, limit
        may_lag = self._index.in_background and not (after or before)  # a server's usual pages
        return self._cache.get(key, public, lambda: ask(self._index, self._standings, public, find), may_lag=may_lag)


def _earlier(view: View, start: int, end: int) -> list[int]:
    """A sample of the posts before a period. Where they are few, it reaches further back."""
    since = min(start - EARLIER_PERIODS * (end - start), view.start_of_last(POSTS_READ, start))
    return view.sample("", since, start, POSTS_READ)[1]


def _unit_for(days: int) -> Unit:
    return "day" if days < USUAL_POINTS else "week" if days < 7 * USUAL_POINTS else "month"


def _axis(start: int, stop: int, unit: Unit, *, has_start: bool) -> range:
    """The numbers of the days, weeks or months that are shown."""
    if not has_start:
        start = max(min(start, stop - FEWEST_POINTS), stop - MOST_POINTS_UNASKED)
    elif stop - start > MOST_POINTS:
        raise UsageError(f"that is {stop - start:,} {unit}s, and a trend has at most {MOST_POINTS:,} points")
    return range(start, stop)


def _number(day: int, unit: Unit) -> int:
    if unit == "month":
        return (when := date.fromordinal(day + _EPOCH)).year * 12 + when.month - 1
    return (day + _EPOCH - 1) // 7 if unit == "week" else day


def _first_day(number: int, unit: Unit) -> int:
    if unit == "month":
        return date(number // 12, number % 12 + 1, 1).toordinal() - _EPOCH
    return number * 7 + 1 - _EPOCH if unit == "week" else number


def _by_unit(days: dict[int, int], unit: Unit) -> Counter[int]:
    counts = Counter[int]()
    for day, count in days.items():
        counts[_number(day, unit)] += count
    return counts


def _point(day: int, mentions: int, posts: int) -> Point:
    # A post may have been indexed between the two counts.
    posts = max(posts, mentions)
    return Point(date.fromordinal(day + _EPOCH).isoformat(), mentions, posts, round(mentions / (posts or 1), 6))


def _moment(moment: int) -> str:
    return f"{date.fromordinal(moment // DAY + _EPOCH)}" + (
        time.strftime("T%H:%M:%S", time.gmtime(moment)) if moment % DAY else ""
    )
