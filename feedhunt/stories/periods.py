"""Reads the period that is asked for."""

from feedhunt.errors import UsageError
from feedhunt.times import DAY, day_of
from index import QueryError
from index.filters import moment

LENGTHS = {"today": DAY, "week": 7 * DAY, "month": 30 * DAY}
FOREVER = 2**50
_EARLIEST, _LATEST = -30_610_224_000, 253_402_214_400  # the years 1000 to 9999


def period_of(after: str, before: str, length: int, now: int) -> tuple[int, int]:
    """The start and end. Without `before` it ends now, and without `after` it lasts `length` seconds."""
    end = _moment("before", before, now) if before.strip() else now + 1
    start = _moment("after", after, now) if after.strip() else end - length
    start, end = (min(max(each, _EARLIEST), _LATEST) for each in (start, end))
    if start >= end:
        ending = f"before {day_of(end)}" if before.strip() else "now"
        raise UsageError(f"the period is empty: it starts on {day_of(start)} and ends {ending}")
    return start, end


def _moment(name: str, value: str, now: int) -> int:
    try:
        return moment(name, value.strip(), now)
    except QueryError as error:
        raise UsageError(str(error)) from None


def length_of(period: str) -> int:
    if period not in LENGTHS:
        raise UsageError(f"the period is today, week or month, not {period[:60]!r}")
    return LENGTHS[period]
