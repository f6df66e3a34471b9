"""Learns how fast a host or a whole domain may be asked, from its answers of 429. Nothing here does I/O."""

from dataclasses import dataclass, replace
from typing import Self

from feedhunt.times import DAY, HOUR, MINUTE

FIRST_PAUSE = MINUTE + 5  # a ban or a window is commonly a minute long
LONGEST_PAUSE = HOUR
# Once our own pause has doubled to this, a shorter Retry-After has proved wrong three times.
DISTRUST_AT = 8 * FIRST_PAUSE
FIRST_SPACING = 1.25
MIN_SPACING, MAX_SPACING = 0.05, 30.0
HALF_LIFE = DAY
FORGOTTEN_AFTER = 10 * HALF_LIFE  # by when MAX_SPACING has decayed below MIN_SPACING
# A domain is paused when this many of its hosts refuse us, each within the window of the one before.
REFUSALS_TO_PAUSE = 3
REFUSAL_WINDOW = MINUTE


@dataclass(frozen=True)
class Limit:
    closed_until: float = 0
    spacing: float = 0  # the seconds to leave between requests, as of `refused_at`
    pause: float = 0  # the length of the last pause, if no request has worked since
    refused_at: float = 0
    refusals: int = 0  # for a domain: how many of its hosts have just refused us

    def spacing_at(self, now: float) -> float:
        """The spacing decays, so that a limit that was lifted, or never was one, does not slow us for good."""
        spacing: float = self.spacing * 0.5 ** (max(now - self.refused_at, 0) / HALF_LIFE)
        return spacing if spacing >= MIN_SPACING else 0

    def closed(self, until: float) -> Self:
        return replace(self, closed_until=max(self.closed_until, until))

    def recovered(self) -> Self:
        return replace(self, pause=0)

    def refused(self, now: float, usual_spacing: float, retry_after: float | None) -> Self:
        """Pause, and slow down. If nothing has worked since the last pause, that was too short, and only it grows."""
        spacing = max(self.spacing_at(now), usual_spacing)
        if not self.pause:
            step = max(spacing, FIRST_SPACING - spacing)
            spacing += min(step, (retry_after - now) / 2) if retry_after else step
        pause = min(2 * self.pause, LONGEST_PAUSE) or FIRST_PAUSE
        slowed = replace(self, spacing=min(spacing, MAX_SPACING), pause=pause, refused_at=now, refusals=0)
        return slowed.closed(retry_after or 0).closed(0 if retry_after and pause < DISTRUST_AT else now + pause)

    def refused_by_a_host(self, now: float, usual_spacing: float, retry_after: float | None) -> Self:
        """A domain's limit after one more of its hosts has refused us."""
        if self.closed_until > now:  # the request was already on its way
            return self
        refusals = self.refusals + 1 if now - self.refused_at < REFUSAL_WINDOW else 1
        if refusals < REFUSALS_TO_PAUSE:
            return replace(self, spacing=self.spacing_at(now), refused_at=now, refusals=refusals)
        # A few blogs cannot close their neighbours for long.
        return self.refused(now, usual_spacing, retry_after and min(retry_after, now + LONGEST_PAUSE))
