"""Limits on how often a visitor may ask."""

from collections import OrderedDict

MOST_VISITORS = 50_000


class RateLimit:
    """A token bucket for each visitor, kept as the time at which it will be full again."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._interval = 1 / per_second if per_second else 0.0
        self._burst = burst
        self._full_at = OrderedDict[str, float]()

    def wait(self, visitor: str, now: float, cost: int = 1) -> float:
        """Spends `cost` tokens and returns 0, or returns the seconds until there will be so many."""
        full_at = max(self._full_at.get(visitor, now), now) + cost * self._interval
        if (wait := full_at - now - self._burst * self._interval) > 1e-6:
            return wait
        self._full_at[visitor] = full_at
        self._full_at.move_to_end(visitor)
        if len(self._full_at) > MOST_VISITORS:
            self._full_at.popitem(last=False)
        return 0
