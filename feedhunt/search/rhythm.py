"""How often a blog posts, as a reader would put it."""

from collections.abc import Iterable

from feedhunt.times import DAY

FEWEST_POSTS = 3
# A blog has lost its rhythm once it has been silent for this many usual gaps, and for longer than a weekend.
SILENT_GAPS, LEAST_SILENCE = 8, 3 * DAY


def usual_gap(times: Iterable[int], now: float) -> float | None:
    """The mean time between a blog's latest posts. None if they are too few, or it no longer keeps to it.

    A median would take the minutes within one sitting for the rhythm. The oldest quarter may be pinned posts.
    """
    latest = sorted(set(times), reverse=True)
    if len(latest) < FEWEST_POSTS:
        return None
    latest = latest[: max(FEWEST_POSTS, len(latest) * 3 // 4)]
    gap = (latest[0] - latest[-1]) / (len(latest) - 1)
    silence = now - latest[0]
    # The posts of one sitting show no rhythm, once the silence after them is much longer than they took.
    patience = min(max(SILENT_GAPS * gap, LEAST_SILENCE), SILENT_GAPS * (latest[0] - latest[-1]))
    return gap if silence <= patience else None
