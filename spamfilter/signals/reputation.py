"""Signals from what the operator and other blogs make of a blog."""

from spamfilter.signals.base import Case, Finding, signal
from spamfilter.signals.measures import ramp


@signal(prior=-3.0)
def inlinks(case: Case) -> Finding | None:
    worth = case.blog.inlinks
    if worth <= 0:
        return None
    return Finding(worth / (worth + 2), f"links lead to it from the operator's sources, worth {worth:.2g} direct links")


@signal(prior=-1.0)
def listed(case: Case) -> Finding | None:
    return Finding(1.0, "named by the operator, or in a list that the operator added") if case.blog.listed else None


@signal(prior=3.0)
def blocked_links(case: Case) -> Finding | None:
    share = case.blog.doubt
    return Finding(ramp(share, 0.1, 0.7), f"about {share:.0%} of its links to blogs lead to blocked ones; usually none")
