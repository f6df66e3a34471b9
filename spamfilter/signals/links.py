"""Signals from where posts link to."""

import math

from spamfilter.hosts import COMMON_SITES
from spamfilter.signals.base import FEWEST_TO_COMPARE, Case, Finding, signal
from spamfilter.signals.measures import ramp

# An honest writer links to a new site about once in this many characters, or more often.
_CHARACTERS_PER_SOURCE = 5000


@signal(prior=3.0)
def affiliate_links(case: Case) -> Finding | None:
    count = sum([post.affiliate for post in case.posts])
    if not count:
        return None
    detail = f"{count} of {len(case.posts)} posts carry affiliate links; in most blogs, none"
    return Finding(ramp(count / len(case.posts), 0.15, 0.7) * case.confidence, detail)


@signal(prior=3.0)
def concentrated_links(case: Case) -> Finding | None:
    counts = case.posts_by_domain
    promoted = max([domain for domain in counts if domain not in COMMON_SITES], key=counts.__getitem__, default=None)
    if promoted is None or len(case.posts) < FEWEST_TO_COMPARE:
        return None
    count = counts[promoted]
    concentration = count / len(case.posts) * count / counts.total()
    detail = (
        f"{count} of {len(case.posts)} posts link to {promoted}, which gets {count / counts.total():.0%} of links; "
        "in most blogs no site gets over 15%"
    )
    return Finding(ramp(concentration, 0.2, 0.8) * case.confidence, detail)


@signal(prior=2.0)
def few_sources(case: Case) -> Finding | None:
    length, sources = sum([post.length for post in case.posts]), len(case.posts_by_domain)
    shortfall = math.log((length / _CHARACTERS_PER_SOURCE + 1) / (sources + 1))
    detail = f"{length:,} characters link to {sources} other site{'s' * (sources != 1)}; most blogs, to one in 2,500"
    return Finding(ramp(shortfall, 0.3, 2.3) * case.confidence, detail)
