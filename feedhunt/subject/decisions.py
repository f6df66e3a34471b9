"""Decides how much of a blog joins, from how many of its posts are relevant."""

from collections import Counter
from dataclasses import dataclass

from feedhunt.settings import Settings
from feedhunt.store.records import Feed, FeedState, Reason
from feedhunt.store.subject import LEFT, WHOLE, Decision
from feedhunt.subject.model import Relevance, Subject
from feedhunt.urls import is_on_host

# The share of a blog's posts from which it joins whole. A post that only mentions the subject counts for half.
LARGELY = 0.5
LARGELY_IF_DESCRIBED = 0.35
LARGELY_IF_NAMED = 0.15
OFTEN = 0.15  # Where this share of a blog's posts is on the subject, its passing mentions are kept too.


@dataclass(frozen=True)
class Blog:
    """A blog as it is shown, with what was decided of it."""

    id: int
    title: str
    home: str
    outcome: str
    """`whole`, `part`, `left` or `held`."""
    reason: str
    why: str
    posts: int
    about: int
    mentions: int
    kept: int
    choice: str
    """`added` or `refused`, if the operator has decided."""


def decide(subject: Subject | None, feed: Feed, grades: Counter[int], *, is_named: bool, choice: str) -> Decision:
    about, mentions, posts = grades[Relevance.ABOUT], grades[Relevance.MENTION], grades.total()
    share = (about + mentions / 2) / (posts + 1)
    if choice:
        reason = Reason(choice)
    elif is_named:
        reason = Reason.NAMED
    elif not subject:
        reason = Reason.NO_SUBJECT
    elif not about:
        reason = Reason.NOTHING
    elif about > 1 and share >= LARGELY:
        reason = Reason.LARGELY
    elif (share >= LARGELY_IF_NAMED and _names(subject, feed.title, feed.language)) or (
        share >= LARGELY_IF_DESCRIBED and _names(subject, feed.description, feed.language)
    ):
        reason = Reason.DESCRIBED
    else:
        reason = Reason.OFTEN if about > 1 and about / (posts + 1) >= OFTEN else Reason.SOMETIMES
    return Decision(feed.id, subject.key if subject else 0, reason, posts, about, mentions)


def _names(subject: Subject, text: str, language: str) -> bool:
    from feedhunt.subject import relevance

    return relevance.names(subject, text, language)


def is_within_domains(settings: Settings, url: str) -> bool:
    return not settings.domains or any(is_on_host(url, domain) for domain in settings.domains)


def limit_broken(settings: Settings, site: str, language: str) -> str:
    """The setting, besides the subject, that keeps a discovered blog out, if one does."""
    if settings.languages and language not in settings.languages:
        return "languages"
    return "" if is_within_domains(settings, site) else "domains"


def outcome_of(feed: Feed, decision: Decision | None) -> str:
    if feed.state is FeedState.HELD:
        return "held"
    return LEFT if feed.is_screened_out else decision.outcome if decision else WHOLE


def blog_of(feed: Feed, decision: Decision, outcome: str, kept: int, why: str = "") -> Blog:
    """`why` gives a cause that comes before the subject."""
    if outcome == "held" and decision.subject:
        why += f" {_explain(decision)}"
    return Blog(
        feed.id, feed.title or feed.host, feed.shown_home, outcome, decision.reason.value, why or _explain(decision),
        decision.posts, decision.about, decision.mentions, kept, decision.choice,
    )  # fmt: skip


def _explain(decision: Decision) -> str:
    about = (
        f"{decision.about:,} of its {decision.posts:,} posts {'is' if decision.about == 1 else 'are'} on the subject"
    )
    mentions = f"{decision.mentions:,} {'mentions' if decision.mentions == 1 else 'mention'} it in passing"
    counts = f"{about}, and {mentions}" if decision.mentions else about
    return {
        Reason.ADDED: "You added it.",
        Reason.REFUSED: "You left it out.",
        Reason.NAMED: "You named it as a source.",
        Reason.NO_SUBJECT: "No subject is set.",
        Reason.EARLIER: "It joined before the upgrade, and stays whole until you apply the subject.",
        Reason.LARGELY: f"{counts}.",
        Reason.DESCRIBED: f"Its name or description gives the subject; {counts}.",
        Reason.OFTEN: f"{counts}. Those are kept, and the rest hidden.",
        Reason.SOMETIMES: f"{about}. The rest are hidden.",
        Reason.NOTHING: f"None of the {decision.posts:,} posts that were read is on the subject"
        + (f"; {mentions}." if decision.mentions else "."),
    }[decision.reason]
