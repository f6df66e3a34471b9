"""From signals to a score and a verdict."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import structs

from spamfilter.blog import Blog
from spamfilter.hijack import change_points
from spamfilter.policy import Policy
from spamfilter.signals import examine
from spamfilter.signals.base import CLEAR, Case
from spamfilter.weights import BIAS

Label = Literal["accepted", "suspect", "rejected"]
_DEFAULT_POLICY = Policy()


@dataclass(frozen=True)
class Reason:
    """One signal's part in a verdict."""

    signal: str
    weight: float  # what it added to the log-odds of spam; negative in the blog's favour
    detail: str  # the evidence in words


@dataclass(frozen=True)
class Verdict:
    """What the filter makes of a blog."""

    label: Label
    score: float  # from 0, surely honest, to 1, surely spam
    reasons: list[Reason]  # the strongest first
    since: int  # when the earliest post that the verdict rests on arrived; 0 if there is none


def judge(blog: Blog, policy: Policy = _DEFAULT_POLICY) -> Verdict:
    """Judge a blog by its sample or, if it has turned to spam, by its posts since then."""
    posts, free_hosts = blog.sample.traces, policy.free_hosts
    since = blog.hijacked_since
    if posts and all(post.rewritten or (since is not None and post.arrived >= since) for post in posts):
        blog = _without_reputation(blog)  # none is left of the posts that earned it
    whole = Case(blog, posts, free_hosts)
    verdict = _score(whole, policy)
    for turn in change_points(whole, is_spam=verdict.label == "rejected"):
        # A rewritten post bears the date of the text that it replaced.
        newer = [structs.replace(post, published=None) if post.rewritten else post for post in posts[:turn]]
        recent = _score(Case(_without_reputation(blog), newer, free_hosts), policy)
        if recent.label == "rejected" and _score(Case(blog, posts[turn:], free_hosts), policy).label != "rejected":
            return recent
    return verdict


def _without_reputation(blog: Blog) -> Blog:
    """The blog without the links and listing that its older posts earned, which do not cover a hijacker."""
    return replace(blog, inlinks=0, listed=False)


def _score(case: Case, policy: Policy) -> Verdict:
    findings = examine(case)
    outright = {name for name in policy.reject_on if name in findings and findings[name].strength >= CLEAR}
    reasons = [
        Reason(name, policy.weight(name) * strength, f"{detail} (set to reject)" if name in outright else detail)
        for name, (strength, detail) in findings.items()
        if policy.weight(name) or name in outright
    ]
    reasons.sort(key=lambda reason: (reason.signal in outright, abs(reason.weight)), reverse=True)
    score = 1.0 if outright else _logistic(BIAS + sum(reason.weight for reason in reasons))
    label: Label = "rejected" if score >= policy.reject_at else "suspect" if score >= policy.suspect_at else "accepted"
    return Verdict(label, score, reasons, since=min([post.arrived for post in case.posts], default=0))


def _logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2  # this form cannot overflow
