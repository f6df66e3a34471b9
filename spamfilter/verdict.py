"""From signals to a score and a verdict."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import structs

from spamfilter.blog import Blog
from spamfilter.hijack import change_points
from spamfilter.policy import Policy
from spamfilter.signals import SIGNALS, examine
from spamfilter.signals.base import CLEAR, Case
from spamfilter.trace import Trace
from spamfilter.weights import BIAS

Label = Literal["accepted", "suspect", "rejected"]
_DEFAULT_POLICY = Policy()
# What a blog says adds at most this many times what its form adds beyond the ordinary, and so nothing by itself.
_CONTENT_LIMIT = 7
_ORDINARY_FORM = 0.4
# Most blogs show a trace of several signals, so this much of each is left out of their form.
_ORDINARY_SIGNAL = 0.2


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
    reasons: list[Reason]  # those against the blog and then those for it, each the strongest first
    since: int  # when the earliest post that the verdict rests on arrived; 0 if there is none


def judge(blog: Blog, policy: Policy = _DEFAULT_POLICY) -> Verdict:
    """Judge a blog by its sample or, if it has turned to spam, by its posts since then."""
    posts, since = blog.sample.traces, blog.hijacked_since
    if posts and all(post.rewritten or (since is not None and post.arrived >= since) for post in posts):
        blog = _hijacked(blog, posts)  # none is left of the posts that earned its reputation
    whole = Case(blog, posts, policy.free_hosts, policy.content)
    verdict = _score(whole, policy)
    for cut in change_points(whole, is_spam=verdict.label == "rejected"):
        # A rewritten post bears the date of the text that it replaced.
        newer = [structs.replace(post, published=None) if post.rewritten else post for post in posts[:cut]]
        recent = _score(Case(_hijacked(blog, newer), newer, policy.free_hosts, policy.content), policy)
        older = Case(replace(blog, vectors=()), posts[cut:], policy.free_hosts, policy.content)
        if recent.label == "rejected" and _score(older, policy).label != "rejected":
            return recent
    return verdict


def contributions(strengths: Mapping[str, float], weight: Callable[[str], float]) -> dict[str, float]:
    """What each signal adds to the log-odds of spam. What a blog says is limited by what its form adds."""
    added = {name: weight(name) * strength for name, strength in strengths.items()}
    content = {name: amount for name, amount in added.items() if amount > 0 and SIGNALS[name].is_content}
    limit = _content_limit(added)
    if (total := sum(content.values())) > limit:
        added |= {name: amount * limit / total for name, amount in content.items()}
    return added


def _content_limit(added: Mapping[str, float]) -> float:
    form = [amount for name, amount in added.items() if not (SIGNALS[name].is_fixed or SIGNALS[name].is_content)]
    return _CONTENT_LIMIT * max(0, sum([max(0, amount - _ORDINARY_SIGNAL) for amount in form]) - _ORDINARY_FORM)


def _hijacked(blog: Blog, posts: Sequence[Trace]) -> Blog:
    """The blog without what it earned before these posts: its links, its listing and its older posts' vectors."""
    since = min([post.arrived for post in posts])
    return replace(blog, inlinks=0, listed=False, vectors=[post for post in blog.vectors if post.arrived >= since])


def _score(case: Case, policy: Policy) -> Verdict:
    # Wording costs more than all the other signals together, and for most blogs it could add nothing.
    findings = examine(case, skip="wording")
    form = {name: policy.weight(name) * finding.strength for name, finding in findings.items()}
    if _content_limit(form) or "wording" in policy.reject_on:
        findings = examine(case)
    outright = {name for name in policy.reject_on if name in findings and findings[name].strength >= CLEAR}
    added = contributions({name: finding.strength for name, finding in findings.items()}, policy.weight)
    reasons = [
        Reason(name, added[name], f"{detail} (set to reject)" if name in outright else detail)
        for name, (_, detail) in findings.items()
        if added[name] or name in outright
    ]
    reasons.sort(key=lambda reason: (reason.signal in outright, reason.weight > 0, abs(reason.weight)), reverse=True)
    score = 1.0 if outright else _logistic(BIAS + sum(reason.weight for reason in reasons))
    label: Label = "rejected" if score >= policy.reject_at else "suspect" if score >= policy.suspect_at else "accepted"
    return Verdict(label, score, reasons, since=min([post.arrived for post in case.posts], default=0))


def _logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2  # this form cannot overflow
