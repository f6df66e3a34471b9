"""Works out what another subject would do to the stored posts, and changes nothing."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field

from feedhunt.settings import Settings
from feedhunt.store import documents, feeds
from feedhunt.store import subject as stored
from feedhunt.store.database import Store
from feedhunt.store.records import FeedState, PostState
from feedhunt.subject import admission, applying, relevance
from feedhunt.subject.decisions import Blog, blog_of, decide, outcome_of
from feedhunt.subject.model import Relevance


@dataclass
class Change:
    blog: Blog
    """As it would be."""
    before: str
    shown: int
    hidden: int


@dataclass
class Preview:
    text: str
    kind: str
    words: list[str]
    blogs: int
    blogs_read: int = 0
    """Fewer than `blogs` if time ran out. The figures are for those that were read."""
    outcomes: dict[str, int] = field(default_factory=lambda: dict.fromkeys(stored.OUTCOMES, 0))
    posts: int = 0
    """How many would be in search."""
    shown: int = 0
    hidden: int = 0
    changes: list[Change] = field(default_factory=list)
    """The blogs that would gain or lose posts, those with most posts on the subject first."""
    examples: list[tuple[str, str]] = field(default_factory=list)
    """The blog and title of posts that would be kept from discovered blogs."""


def preview(settings: Settings, store: Store, text: str, seconds: float = math.inf) -> Preview:
    with store.read() as connection:
        subject, ids = applying.make(connection, text), stored.honest_ids(connection)
    kind, words = (subject.kind, subject.words) if subject else ("", [])
    result, until = Preview(text, kind, words, len(ids)), time.monotonic() + seconds
    for key in sorted(ids, key=lambda key: key * 2654435761 % 2**32):  # so that any first part is a fair sample
        if result.blogs_read and time.monotonic() > until:
            break
        with store.read() as connection:
            if not (feed := feeds.get_many(connection, [key]).get(key)):
                continue
            before, is_named = stored.decision_on(connection, key), admission.is_named(connection, feed)
            is_out = feed.state is FeedState.HELD or (
                feed.state is FeedState.OFF_SUBJECT
                and (
                    not admission.is_left_by_subject(connection, settings, feed) or admission.is_held(settings, before)
                )
            )
            graded = [
                (row.state, row.title, relevance.of_document(subject, documents.document_of(row)) if subject else 0)
                for row in stored.posts_of(connection, key)
            ]
        grades = Counter[int](grade for _, _, grade in graded)
        decision = decide(subject, feed, grades, is_named=is_named, choice=before.choice if before else "")
        least = math.inf if is_out else decision.least_kept
        shown = sum(state == PostState.OFF_SUBJECT and grade >= least for state, _, grade in graded)
        hidden = sum(state == PostState.SEARCHABLE and grade < least for state, _, grade in graded)
        result.blogs_read += 1
        result.outcomes[stored.LEFT if is_out else decision.outcome] += 1
        result.posts += feed.posts + shown - hidden
        result.shown += shown
        result.hidden += hidden
        if shown or hidden:
            blog = blog_of(feed, decision, decision.outcome, feed.posts + shown - hidden)
            result.changes.append(Change(blog, outcome_of(feed, before), shown, hidden))
        if not is_named and not is_out:
            titles = [title for _, title, grade in graded if title and grade >= max(least, Relevance.ABOUT)]
            result.examples += [(feed.title, title) for title in titles[:1]]
    result.changes.sort(key=lambda change: (-change.blog.about, -change.shown - change.hidden, change.blog.id))
    return result
