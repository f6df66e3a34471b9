"""Where posts send their readers."""

import math
from collections import Counter
from itertools import chain

from spamfilter.hosts import COMMONS, domain_of, host_of
from spamfilter.signals.base import FEWEST_TO_COMPARE, Case, Finding, ramp

# An honest writer links to a new site about once in this many characters, or more often.
_CHARACTERS_PER_SOURCE = 5000


def affiliate_links(case: Case) -> Finding | None:
    count = sum(post.affiliate for post in case.posts)
    if not count:
        return None
    detail = f"{count} of {len(case.posts)} posts carry affiliate links"
    return Finding(ramp(count / len(case.posts), 0.15, 0.7) * case.trust, detail)


def concentrated_links(case: Case) -> Finding | None:
    counts = _posts_by_domain(case)
    promoted = max((domain for domain in counts if domain not in COMMONS), key=counts.__getitem__, default=None)
    if promoted is None or len(case.posts) < FEWEST_TO_COMPARE:
        return None
    count = counts[promoted]
    concentration = count / len(case.posts) * count / counts.total()
    detail = f"{count} of {len(case.posts)} posts link to {promoted}, which gets {count / counts.total():.0%} of links"
    return Finding(ramp(concentration, 0.2, 0.8) * case.trust, detail)


def few_sources(case: Case) -> Finding | None:
    length, sources = sum(post.length for post in case.posts), len(_posts_by_domain(case))
    shortfall = math.log((length / _CHARACTERS_PER_SOURCE + 1) / (sources + 1))
    detail = f"{length:,} characters of text link to {sources} other site{'s' * (sources != 1)}"
    return Finding(ramp(shortfall, 0.3, 2.3) * case.trust, detail)


def _posts_by_domain(case: Case) -> Counter[str]:
    counts = Counter(chain.from_iterable(post.domains for post in case.posts))
    # A link blog's posts carry other sites' addresses, which makes its own look foreign.
    del counts[domain_of(host_of(case.blog.url))]
    return counts
