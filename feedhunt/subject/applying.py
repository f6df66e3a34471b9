"""Makes a subject from its text, and applies it to all that is stored, a few blogs at a time."""

import math
import time
from collections.abc import Sequence

from msgspec import json
from sqlalchemy import Connection

from feedhunt.settings import Settings
from feedhunt.store import documents, feeds, frontier, meta, posts
from feedhunt.store import subject as stored
from feedhunt.store.database import Store
from feedhunt.store.records import FeedState, digest_of
from feedhunt.subject import admission
from feedhunt.subject.model import Subject
from index import Document

APPLIED_UP_TO = "subject applied up to"  # a blog's id, while a change of subject is unfinished
BLOGS_A_TRANSACTION = 20
BLOGS_SAMPLED, POSTS_SAMPLED = 500, 8
CHARACTERS_SAMPLED = 8000
SOURCES_SAMPLED, POSTS_A_SOURCE = 100, 30
WELL_FITTED = 20_000  # posts, from which more of them hardly change a word's weight
GROWTH = 2


def make(connection: Connection, text: str) -> Subject | None:
    if not text:
        return None
    from feedhunt.subject import fitting, words

    if (kind := words.kind_of(text)) == "query":
        return Subject(text)
    others = stored.honest_ids(connection, named=False if kind == "sources" else None)
    background = [each for key in spread(others, BLOGS_SAMPLED) for each in _documents(connection, key, POSTS_SAMPLED)]
    if kind == "sentence":
        return Subject(text, kind, fitting.of_sentence(text, background), posts.last_id(connection))
    named = spread(stored.honest_ids(connection, named=True), SOURCES_SAMPLED)
    blogs = [found for key in named if (found := _documents(connection, key, POSTS_A_SOURCE))]
    weights = fitting.of_sources(blogs, background)
    return Subject(text, kind, weights, posts.last_id(connection), _sources_hash(connection))


def spread(ids: Sequence[int], most: int) -> Sequence[int]:
    """At most so many, evenly spaced."""
    return ids if len(ids) <= most else [ids[n * len(ids) // most] for n in range(most)]


def _documents(connection: Connection, feed_id: int, most: int) -> list[Document]:
    rows = stored.posts_of(connection, feed_id, most=most)
    return [documents.document_of(row._replace(text=row.text[:CHARACTERS_SAMPLED])) for row in rows]


def _sources_hash(connection: Connection) -> int:
    return digest_of(json.encode(stored.honest_ids(connection, named=True)))


def begin(store: Store, text: str) -> None:
    """Make a subject the store's own. New posts go by it at once; `finish` takes it to the stored ones."""
    with store.read() as connection:
        subject = make(connection, text)
    with store.write() as connection:
        _replace(connection, subject)
        meta.remove(connection, meta.NEWLY_UPGRADED)
        if stored.release_earlier(connection):
            meta.write(connection, APPLIED_UP_TO, "0")


def _replace(connection: Connection, subject: Subject | None) -> None:
    before = admission.current(connection)
    meta.write(connection, admission.SUBJECT, json.encode(subject).decode() if subject else "")
    if (before and before.key) != (subject and subject.key):
        meta.write(connection, APPLIED_UP_TO, "0")
    if before and before.text != (subject and subject.text):
        frontier.drop_promise(connection)


def follow_setting(settings: Settings, store: Store) -> None:
    """Take up a subject that was changed in the settings."""
    with store.read() as connection:
        subject, is_upgraded = admission.current(connection), meta.read(connection, meta.NEWLY_UPGRADED)
    if is_upgraded:
        _carry_over(settings, store)
    elif settings.subject != (subject.text if subject else ""):
        begin(store, settings.subject)


def _carry_over(settings: Settings, store: Store) -> None:
    """To 1.0.0 a subject was a query, and a blog with one match joined whole. An upgrade must hide none of that."""
    with store.write() as connection:
        if meta.read(connection, meta.NEWLY_UPGRADED) and settings.subject:
            meta.write(connection, admission.SUBJECT, json.encode(Subject(settings.subject)).decode())
            stored.keep_earlier(connection)
            if settings.is_cluster:
                admission.share(connection)
        meta.remove(connection, meta.NEWLY_UPGRADED)


def keep_up(settings: Settings, store: Store, seconds: float = math.inf, growth: float = GROWTH) -> None:
    """Weigh the subject's words again if the store has outgrown them, and go on applying it for about so long."""
    with store.read() as connection:
        before = subject = admission.current(connection)
        # Sources that keep coming must not have a large store start over for ever.
        may_start = seconds == math.inf or not meta.read(connection, APPLIED_UP_TO)
        if before and (_has_grown(connection, before, growth) or (may_start and _has_new_sources(connection, before))):
            subject = make(connection, before.text)
    if subject is not before:
        with store.write() as connection:
            if admission.current(connection) == before:
                _replace(connection, subject)
    finish(settings, store, seconds)


def _has_grown(connection: Connection, subject: Subject, growth: float) -> bool:
    is_fitted = subject.kind == "query" or subject.fitted_on >= WELL_FITTED
    return not is_fitted and posts.last_id(connection) > growth * subject.fitted_on


def _has_new_sources(connection: Connection, subject: Subject) -> bool:
    return subject.kind == "sources" and subject.sources != _sources_hash(connection)


def blogs_waiting(connection: Connection) -> int:
    done = meta.read(connection, APPLIED_UP_TO)
    return stored.count_blogs_after(connection, int(done)) if done else 0


def finish(settings: Settings, store: Store, seconds: float = math.inf) -> None:
    """Apply the subject to the blogs that it has yet to reach, for about so long."""
    until, has_worked = time.monotonic() + seconds, False
    while not has_worked or time.monotonic() < until:
        with store.read() as connection:
            if not (done := meta.read(connection, APPLIED_UP_TO)):
                break
            subject, ids = admission.current(connection), stored.blog_ids(connection, int(done), BLOGS_A_TRANSACTION)
            # Grading is most of the work, so it is done before the store is locked.
            grades = {key: admission.grade(connection, subject, key) for key in ids} if subject else {}
        with store.write() as connection:
            if admission.current(connection) == subject and meta.read(connection, APPLIED_UP_TO) == done:
                _settle_all(connection, settings, subject, ids, grades)
                meta.write(connection, APPLIED_UP_TO, str(ids[-1]) if ids else "")
        has_worked = True


def _settle_all(
    connection: Connection,
    settings: Settings,
    subject: Subject | None,
    ids: Sequence[int],
    grades: dict[int, dict[int, int]],
) -> None:
    before = stored.decisions(connection, ids)
    for key, feed in feeds.get_many(connection, ids).items():
        if feed.updated_at is None and key not in before:
            admission.read_again(connection, settings, feed)
        elif feed.state is not FeedState.REMOVED and (subject or key in before):
            if subject and not (key in before and before[key].subject == subject.key):  # unless a poll came first
                stored.set_grades(connection, grades[key])
            admission.settle(connection, settings, feed, is_graded=True)
