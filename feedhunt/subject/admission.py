"""Applies the stored subject to one blog: grades its posts, decides, and hides or shows them."""

import random
import time
from functools import lru_cache

from msgspec import json
from sqlalchemy import Connection

from feedhunt.settings import Settings
from feedhunt.store import documents, feeds, meta, shared_settings, tasks
from feedhunt.store import subject as stored
from feedhunt.store.records import Feed, FeedState, Origin, Reason
from feedhunt.store.subject import LEFT, Decision
from feedhunt.subject.decisions import decide, limit_broken
from feedhunt.subject.model import Subject
from feedhunt.times import DAY

SUBJECT = "subject"
SAMPLE, SMALL_SAMPLE, BLOGS_FULLY_SAMPLED = 30, 3, 5000
LOOK_AGAIN_AFTER = 14 * DAY  # at a blog that has had nothing on the subject


def current(connection: Connection) -> Subject | None:
    """The subject that the store goes by."""
    return _decode(text) if (text := meta.read(connection, SUBJECT)) else None


@lru_cache(maxsize=2)
def _decode(text: str) -> Subject:
    return json.decode(text, type=Subject)


def share(connection: Connection) -> None:
    """Put the store's subject among its shared settings, or a machine that has no such setting would clear it."""
    if (subject := current(connection)) and "subject" not in shared_settings.read(connection):
        shared_settings.write(connection, {"subject": subject.text})


def next_look(feed: Feed) -> float:
    """The gaps double, as the blogs that are left out have no ceiling."""
    now = time.time()
    return now + max(LOOK_AGAIN_AFTER, now - feed.found_at) * random.uniform(0.75, 1.25)


def posts_to_store(feed: Feed) -> int:
    """How many posts of a blog that is left out are stored, hidden, so that another subject can be tried on them."""
    return SAMPLE if feed.id <= BLOGS_FULLY_SAMPLED else SMALL_SAMPLE


def is_named(connection: Connection, feed: Feed) -> bool:
    """By the operator. A blog that has moved goes by its present feed too."""
    task = tasks.get(connection, feed.task_id)
    return any(each and each.origin is Origin.OPERATOR for each in (task, tasks.destination(connection, task)))


def is_left_by_subject(connection: Connection, settings: Settings, feed: Feed) -> bool:
    """Whether a blog is out only until it writes on the subject, or the subject changes."""
    return feed.ruling != "block" and _may_return(connection, settings, feed)


def _may_return(connection: Connection, settings: Settings, feed: Feed) -> bool:
    if feed.state is not FeedState.OFF_SUBJECT:
        return False
    decision = stored.decision_on(connection, feed.id)
    if decision and decision.choice:
        return False
    return bool(decision and decision.was_followed) or not limit_broken(settings, feed.site, feed.language)


def let_in(connection: Connection, settings: Settings, feed: Feed) -> None:
    """Follow a blog that the subject had left out, or hold it if it has yet to be approved."""
    decision = stored.decision_on(connection, feed.id)
    state = FeedState.HELD if is_held(settings, decision) else FeedState.ACTIVE
    feeds.change(connection, feed, state=state, needs_judging=True)  # The spam filter kept no sample of it.


def is_held(settings: Settings, decision: Decision | None) -> bool:
    return settings.hold_for_approval and not (decision and decision.was_followed)


def grade(connection: Connection, subject: Subject, feed_id: int, *, ungraded: bool = False) -> dict[int, int]:
    from feedhunt.subject import relevance

    rows = stored.posts_of(connection, feed_id, ungraded=ungraded)
    return {row.id: relevance.of_document(subject, documents.document_of(row)) for row in rows}


def settle(
    connection: Connection, settings: Settings, feed: Feed, *, is_graded: bool = False, choice: str | None = None
) -> Decision:
    """Decide on a blog by its stored posts, and make their states and its own agree.

    `is_graded` says that the posts' grades are by the current subject. `choice` replaces the operator's last word.
    """
    subject, before = current(connection), stored.decision_on(connection, feed.id)
    if before and before.reason is Reason.EARLIER and choice is None:
        stored.align_posts(connection, feed, before)
        return before
    grades = stored.count_grades(connection, feed.id)
    is_graded = is_graded or bool(subject and before and before.subject == subject.key)
    if subject and (grades[None] or not is_graded):
        stored.set_grades(connection, grade(connection, subject, feed.id, ungraded=is_graded))
        grades = stored.count_grades(connection, feed.id)
    if choice is None:
        choice = before.choice if before else ""
    decision = decide(subject, feed, grades, is_named=is_named(connection, feed), choice=choice)
    decision = decision._replace(was_followed=not feed.is_screened_out or bool(before and before.was_followed))
    stored.keep(connection, decision)
    _align_polling(connection, settings, feed, decision)
    stored.align_posts(connection, feed, decision)
    return decision


def settle_if_subject(connection: Connection, settings: Settings, feed_id: int) -> None:
    """For posts that have been added or changed outside a poll."""
    if current(connection):
        for feed in feeds.get_many(connection, [feed_id]).values():
            settle(connection, settings, feed)


def read_again(connection: Connection, settings: Settings, feed: Feed) -> None:
    """Have a blog polled that was left out with no post stored, as only that can tell whether it is wanted now."""
    if is_left_by_subject(connection, settings, feed):
        tasks.reschedule(connection, feed.task_id, time.time(), **tasks.FORGET_CONTENT)


def _align_polling(connection: Connection, settings: Settings, feed: Feed, decision: Decision) -> None:
    if decision.outcome == LEFT:
        was_left = feed.state is FeedState.OFF_SUBJECT
        is_refused = decision.choice and feed.state not in (FeedState.MERGED, FeedState.AGGREGATOR)
        if is_refused or feed.state in (FeedState.ACTIVE, FeedState.HELD):
            feeds.change(connection, feed, state=FeedState.OFF_SUBJECT)
        if feed.state is FeedState.OFF_SUBJECT:
            task = tasks.get(connection, feed.task_id)
            due = (was_left and task and task.due) or next_look(feed)
            is_due = is_left_by_subject(connection, settings, feed)
            tasks.reschedule(connection, feed.task_id, due if is_due else None, **tasks.FORGET_CONTENT)
    elif _may_return(connection, settings, feed):  # even if it is blocked, which may be undone
        let_in(connection, settings, feed)
        tasks.reschedule(connection, feed.task_id, time.time() if feed.is_polled else None, **tasks.FORGET_CONTENT)
