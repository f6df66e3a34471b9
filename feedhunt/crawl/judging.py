"""Runs the spam filter on stored blogs, and applies its verdicts to their posts and polls."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

import spamfilter
from feedhunt.crawl import schedule
from feedhunt.errors import UsageError
from feedhunt.settings import Settings
from feedhunt.store import evidence, feeds, learned, meta, posts, subject, tasks, verdicts
from feedhunt.store.database import ConflictError, LockMode, Store
from feedhunt.store.records import Feed, FeedState
from feedhunt.store.sql import chunked
from feedhunt.subject import admission
from feedhunt.times import DAY
from spamfilter import Sample, Verdict
from spamfilter.link_graph import spread_doubt, spread_trust
from spamfilter.sample import WINDOW

JUDGED_AT_ONCE = 100
UNJUDGED: dict[str, Any] = {
    "verdict": "accepted",
    "score": 0.0,
    "reasons": [],
    "rejected_since": None,
    "judged_at": None,
}


def policy_of(settings: Settings) -> spamfilter.Policy:
    given: dict[str, Any] = {
        name: value
        for name in ("suspect_at", "reject_at", "weights", "free_hosts", "reject_on")
        if (value := getattr(settings, f"spam_{name}")) is not None
    }
    if "suspect_at" not in given and "reject_at" in given:
        given["suspect_at"] = min(spamfilter.Policy().suspect_at, given["reject_at"])
    try:
        return spamfilter.Policy(**given)
    except ValueError as error:
        raise UsageError(f"the spam settings: {error}") from None


def with_learned(connection: Connection, policy: spamfilter.Policy) -> spamfilter.Policy:
    """The policy with what `spam learn` has stored. A weight in the settings comes before a learned one."""
    if not (stored := learned.read(connection)):
        return policy
    weights, content = stored
    return replace(policy, weights={**weights, **policy.weights}, content=content)


def stored_sample(connection: Connection, feed: Feed, *, keep: bool = True) -> Sample:
    """The feed's sample, taken again from its posts if the filter was off or has changed since."""
    sample = evidence.sample(connection, feed.id)
    if sample or not (feed.posts or feed.rejected_posts):
        return sample
    sample = spamfilter.take_sample([
        spamfilter.Post(row.title, row.text, row.url, row.published, row.links.split(), row.seen, row.live)
        for row in posts.newest(connection, feed.id, WINDOW)
    ])  # fmt: skip
    if keep:
        evidence.keep_sample(connection, feed.id, Sample(), sample)
    return sample


def blog_of(connection: Connection, feed: Feed, sample: Sample, now: float) -> spamfilter.Blog:
    trust, doubt, vectors = evidence.trust_doubt_and_vectors(connection, feed.id) if feed.updated_at else (0, 0, [])
    return spamfilter.Blog(
        url=feed.site,
        name=feed.title,
        sample=sample,
        sightings=evidence.sightings(connection, feed, sample.fingerprints),
        inlinks=trust,
        doubt=doubt,
        vectors=vectors,
        listed=feed.listed,
        pings=feed.pings if (feed.pinged_at or 0) > now - DAY else 0,
        hijacked_since=feed.rejected_since if feed.posts and feed.ruling != "allow" else None,
    )


def verdict_columns(feed: Feed, verdict: Verdict, now: float) -> dict[str, Any]:
    since = min(verdict.since, feed.rejected_since or verdict.since) if verdict.label == "rejected" else None
    return {
        "verdict": verdict.label,
        "score": round(verdict.score, 4),
        "reasons": [vars(reason) | {"weight": round(reason.weight, 2)} for reason in verdict.reasons],
        "rejected_since": since,
        # When it came to this verdict, which is what a report over time needs.
        "judged_at": feed.judged_at if feed.judged_at and feed.verdict == verdict.label else int(now),
        "needs_judging": False,
    }


def align_posts(connection: Connection, feed: Feed) -> None:
    """Reject the posts that the verdict covers or, if it covers none, bring back those that were."""
    posts.apply_rejection(connection, feed.id, None if feed.ruling == "allow" else feed.rejected_since)
    subject.align_posts(connection, feed, subject.decision_on(connection, feed.id))


def align_polling(connection: Connection, feed: Feed, now: float) -> None:
    """Reschedule a feed whose verdict or ruling has changed: stop polling it, poll it rarely, or read it afresh."""
    if feed.state is FeedState.OFF_SUBJECT and feed.ruling != "block":
        decision = subject.decision_on(connection, feed.id)
        is_watched = decision and not decision.choice  # for a post on the subject
        tasks.reschedule(connection, feed.task_id, admission.next_look(feed) if is_watched else None)
    elif not feed.is_polled:
        tasks.reschedule(connection, feed.task_id, None)
    elif feed.effective_verdict == "rejected":
        tasks.reschedule(connection, feed.task_id, now + schedule.REJECTED_INTERVAL)
    else:
        tasks.reschedule(connection, feed.task_id, now, **tasks.FORGET_CONTENT)


def apply_verdict(connection: Connection, feed: Feed, columns: dict[str, Any], now: float) -> None:
    """Record a verdict that was reached without a poll."""
    was_rejected = feed.verdict == "rejected"
    feeds.change(connection, feed, **columns)
    if was_rejected != (feed.verdict == "rejected") and feed.ruling != "allow":
        align_posts(connection, feed)
        align_polling(connection, feed, now)


def apply_ruling(connection: Connection, feed: Feed, ruling: str, now: float) -> None:
    """Record what the operator's rules now say of a feed."""
    before = feed.ruling
    if ruling != before:
        feeds.change(connection, feed, ruling=ruling)
        if "allow" in (ruling, before):
            align_posts(connection, feed)
        align_polling(connection, feed, now)


def judge_stored(connection: Connection, feed: Feed, policy: spamfilter.Policy, now: float) -> None:
    """Judge a blog again by what is stored. One that has no verdict, or no posts left to judge, stays as it is."""
    if feed.judged_at is not None and (sample := stored_sample(connection, feed)):
        verdict = spamfilter.judge(blog_of(connection, feed, sample, now), with_learned(connection, policy))
        apply_verdict(connection, feed, verdict_columns(feed, verdict, now), now)
    feeds.change(connection, feed, needs_judging=False)


def judge_again(store: Store, policy: spamfilter.Policy) -> int:
    """Judge a batch of the blogs whose evidence has changed since their verdict. Returns how many."""
    now = time.time()
    waiting: list[Feed] = []
    with suppress(ConflictError), store.write(LockMode.SHARED) as connection:
        waiting = feeds.to_judge(connection, JUDGED_AT_ONCE)
        for feed in waiting:
            judge_stored(connection, feed, policy, now)
    return len(waiting)


def count_inlinks(store: Store) -> None:
    """Update what links say of each blog: their number, for ranking, and trust and doubt, for the filter."""
    with store.read() as connection:
        counts = evidence.changed_inlinks(connection)
    for chunk in chunked(counts.items()):
        with store.write() as connection:
            evidence.set_inlinks(connection, dict(chunk))
            meta.standing_changed(connection)
    for batch in chunked(_changed_link_scores(store).items()):
        with store.write() as connection:
            evidence.set_link_scores(connection, dict(batch))


def _changed_link_scores(store: Store) -> dict[int, tuple[float, float]]:
    with store.read() as connection:
        graph, stored = evidence.link_graph(connection), evidence.link_scores(connection)
        trusted, blocked, doubtful = verdicts.trusted_and_blocked(connection)
    trust = spread_trust({key: targets for key, targets in graph.items() if key not in doubtful}, trusted)
    doubt = spread_doubt(graph, blocked)
    # Rounded, so that a small change has nobody judged again.
    scores = {key: (round(trust.get(key, 0), 1), round(doubt.get(key, 0), 1)) for key in stored}
    return {key: pair for key, pair in scores.items() if pair != stored[key]}
