"""Spreads trust forward along links between blogs, and doubt backward, after TrustRank and Anti-TrustRank."""

from collections import defaultdict
from collections.abc import Collection, Mapping

Graph = Mapping[int, Collection[int]]
"""For each blog, the blogs that it links to."""

_STEPS = 3
_DAMPING = 0.5
# A source's links count in full while it has no more than this many.
_FULL_LINKS = 10
# Added to a blog's links, so that one link to one blocked blog is not all of them.
_BENEFIT_OF_DOUBT = 2


def spread_trust(links: Graph, sources: Collection[int]) -> dict[int, float]:
    """What reaches each blog from the trusted ones, in units of one direct link.

    Any other blog divides half of what it receives among its links. So more blogs and more links make no more trust.
    """
    total: defaultdict[int, float] = defaultdict(float)
    giving = {source: float(min(len(links.get(source, ())), _FULL_LINKS)) for source in sources}
    for _ in range(_STEPS):
        received: defaultdict[int, float] = defaultdict(float)
        for blog, amount in giving.items():
            for target in links.get(blog, ()):
                received[target] += amount / len(links[blog])
                total[target] += amount / len(links[blog])
        giving = {blog: amount * _DAMPING for blog, amount in received.items() if blog not in sources}
    return dict(total)


def spread_doubt(links: Graph, blocked: Collection[int]) -> dict[int, float]:
    """The share of each blog's links that lead to blocked blogs, directly or, at half weight, through others.

    It runs against the links, since a blog chooses whom it links to but not who links to it.
    """
    doubt: dict[int, float] = {}
    for _ in range(_STEPS if blocked else 0):
        passed = {blog: amount * _DAMPING for blog, amount in doubt.items()} | dict.fromkeys(blocked, 1.0)
        doubt = {
            blog: amount / (len(targets) + _BENEFIT_OF_DOUBT)
            for blog, targets in links.items()
            if (amount := sum([passed.get(target, 0) for target in targets]))
        }
    return doubt
