"""When a digest is due."""

import re
from datetime import datetime, timedelta
from typing import Literal, get_args

from feedhunt.errors import UsageError

Digest = Literal["none", "daily", "weekly"]


def check(digest: str, at: str) -> str:
    """Returns the time of day as HH:MM."""
    if digest not in get_args(Digest):
        raise UsageError(f"digest takes daily, weekly or none, not {digest[:20]!r}")
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", at.strip())):
        raise UsageError(f"a digest's time is given as HH:MM, such as 17:30, not {at[:20]!r}")
    return f"{int(found[1]):02}:{found[2]}"


def next_time(digest: str, at: str, now: float) -> float | None:
    """The first such time after `now` by this machine's wall clock; for a weekly digest, on a Monday."""
    if digest == "none":
        return None
    hour, minute = map(int, at.split(":"))
    today = datetime.fromtimestamp(now).replace(hour=hour, minute=minute, second=0, microsecond=0, fold=0)  # noqa: DTZ006
    days = (today + timedelta(days) for days in range(8))
    return next(day.timestamp() for day in days if day.timestamp() > now and (digest == "daily" or day.weekday() == 0))
