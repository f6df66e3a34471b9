"""Times are Unix seconds everywhere inside feedhunt, and UTC text at its edges."""

import time
from datetime import UTC, datetime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def iso(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def day_of(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).date().isoformat()


def duration(seconds: float) -> str:
    """A length of time in its largest fitting unit, such as `3 h`."""
    for unit, name in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= 2 * unit:
            return f"{seconds / unit:.0f} {name}"
    return f"{max(seconds, 0):.0f} s"


def relative(moment: float | None, now: float) -> str:
    """`in 3 h` for a time to come, `now` for one that has passed, and `-` for none."""
    if moment is None:
        return "-"
    return f"in {duration(moment - now)}" if moment > now else "now"
