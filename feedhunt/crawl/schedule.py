"""When to visit a URL again. Pure functions of what has been seen and of the time."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from feedhunt.store.memos import Rhythm
from feedhunt.times import DAY, HOUR, MINUTE

TIMES_KEPT = 40
JITTER = 0.1
# For a given number of requests, the mean delay is least if each interval goes with the square root of the gap
# between posts. This sets the scale: a daily blog is polled every 5.5 hours, a monthly one every 30.
SCALE = 1.25 * HOUR
SHORTEST = 5 * MINUTE
LONGEST = 4 * DAY
LONGEST_HINT = 7 * DAY
WINDOW_MARGIN = 0.5

PING_LIST_INTERVAL = 5 * MINUTE
AGGREGATOR_INTERVAL = HOUR
FILE_INTERVAL = 5 * MINUTE
LIST_INTERVAL = DAY
MIRROR_INTERVAL = DAY
SEED_PAGE_INTERVAL = DAY
HOME_PAGE_INTERVAL = 30 * DAY
REJECTED_INTERVAL = 30 * DAY

# Some servers answer 304 whatever has changed.
UNCONDITIONAL_INTERVAL = 7 * DAY

FIRST_RETRY = HOUR
FIRST_RETRY_IF_NEW = MINUTE
LONGEST_RETRY = 7 * DAY
RETIRE_AFTER = 42 * DAY
RETIRE_FAILURES = 8
FREE_PINGS = 3


def next_poll(rhythm: Rhythm, now: float, chance: float) -> float:
    """When to poll a feed next. Its hints are obeyed, unless its posts would roll out of its window meanwhile.

    `chance` is a random number from 0 to 1. Jitter only ever lengthens a wait, so each floor holds.
    """
    safe = max(_safe_interval(rhythm, now), SHORTEST)
    floor = max(HOUR if rhythm.has_validators else DAY, min(rhythm.rest, LONGEST_HINT))
    moment = jittered(now, min(max(_natural_interval(rhythm.times, now), floor), safe), chance)
    unskipped = _unskipped(moment, rhythm, chance)
    is_too_late = unskipped - now > safe / WINDOW_MARGIN
    return moment if is_too_late and any(_is_skipped(time, rhythm) for time in rhythm.times) else unskipped


def jittered(now: float, interval: float, chance: float) -> float:
    return now + interval * (1 + JITTER * chance)


def _natural_interval(times: Sequence[int], now: float) -> float:
    if not times:
        return DAY
    # Counting up to now, not to the latest post, slows the polls of a blog that has gone quiet.
    latest = times[:8]
    gap = max(now - latest[-1], 0) / len(latest)
    return min(math.sqrt(gap * SCALE), LONGEST)


def _safe_interval(rhythm: Rhythm, now: float) -> float:
    """A wait in which the window should not roll over: a share of the least time that it has lately taken."""
    times = sorted(set(rhythm.times), reverse=True)  # an import or a rebuild gives many posts one date
    count = min(max(rhythm.window, 3), len(times))
    if not rhythm.window or len(times) < 4:
        return math.inf
    ends = [now, *times]
    spans = [ends[start] - ends[start + count] for start in range(len(ends) - count)]
    # A rush counts for less the longer ago it was.
    fastest = min(span + (now - end) / 12 for span, end in zip(spans, ends, strict=False))
    return WINDOW_MARGIN * fastest * rhythm.window / count


def _unskipped(moment: float, rhythm: Rhythm, chance: float) -> float:
    start = moment
    while moment < start + 7 * DAY:
        if not _is_skipped(moment, rhythm):
            return moment
        moment = moment // HOUR * HOUR + HOUR + chance * 10 * MINUTE
    return start + DAY  # it skips every hour there is


def _is_skipped(moment: float, rhythm: Rhythm) -> bool:
    date = datetime.fromtimestamp(moment, UTC)
    return date.hour in rhythm.skip_hours or date.weekday() in rhythm.skip_days


def with_new_posts(times: Sequence[int], dates: Iterable[int | None], last_poll: float | None, now: float) -> list[int]:
    """The latest posting times. Between two polls, posts with no believable date are spread evenly."""
    dates = list(dates)
    earliest = last_poll - DAY if last_poll else 0
    dated = [min(date, int(now)) for date in dates if date and date > earliest]
    if last_poll and (undated := len(dates) - len(dated)):
        dated += [int(now - (now - last_poll) * n / undated) for n in range(undated)]
    return sorted([*times, *dated], reverse=True)[:TIMES_KEPT]


def retry_at(failures: int, now: float, chance: float, *, is_new: bool = False) -> float:
    """When to try again after a failure. A source that has just been added is tried sooner, as someone is waiting."""
    exponent = min(failures - 1, 20)
    wait = min(FIRST_RETRY * 2**exponent, LONGEST_RETRY)
    return jittered(now, min(wait, FIRST_RETRY_IF_NEW * 4**exponent) if is_new else wait, chance)


def until_tomorrow(now: float) -> float:
    return DAY - now % DAY


def should_retire(failures: int, failing_since: float, now: float) -> bool:
    return failures >= RETIRE_FAILURES and now - failing_since >= RETIRE_AFTER


def after_ping(pings_today: int, last_poll: float, now: float) -> float:
    """A few pings a day are answered at once; a flood gets no more than hourly polls."""
    return max(now, last_poll + min(max(pings_today - FREE_PINGS, 0) ** 2 * MINUTE, HOUR))
