"""What the operator asks of a site crawl."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedhunt.errors import UsageError

LIMITS = {"depth": (0, 10_000), "max_pages": (1, 1_000_000), "beyond": (0, 10), "delay": (0, 3600)}
HOURS_BETWEEN_CRAWLS = (0.01, 24 * 366)
MAX_PATTERNS = 200


@dataclass(frozen=True, kw_only=True)
class SiteRules:
    depth: int = 100
    """Links followed from the start page. What a sitemap lists is one link away."""
    max_pages: int = 10_000
    """Addresses fetched in one crawl, sitemaps aside."""
    beyond: int = 0
    """Links followed off the site."""
    delay: float | None = None
    """Seconds between requests to the site, in place of the setting host_delay."""
    include: Sequence[str] = ()
    """If any are given, only addresses that match one are crawled."""
    exclude: Sequence[str] = ()
    sitemaps: bool = True
    every: float | None = 24
    """Hours from the end of one crawl to the next; None crawls once."""

    def __post_init__(self) -> None:
        for name, (least, most) in (LIMITS | {"every": HOURS_BETWEEN_CRAWLS}).items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise UsageError(f"{name} must be from {least:,} to {most:,}, not {value}")
        for name in ("include", "exclude"):
            object.__setattr__(self, name, _patterns(name, getattr(self, name)))


def _patterns(name: str, given: Sequence[str]) -> tuple[str, ...]:
    patterns = tuple(filter(None, map(str.strip, [given] if isinstance(given, str) else given)))
    if len(patterns) > MAX_PATTERNS:
        raise UsageError(f"{name} takes at most {MAX_PATTERNS} patterns")
    for pattern in patterns:
        if "\\" in pattern or pattern.startswith(("^", ".*")):
            raise UsageError(f"{pattern} looks like a regular expression; a pattern has only * and a final $")
    return patterns
