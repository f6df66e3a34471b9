"""Stores what the subject has decided of blogs, and hides and shows their posts to match."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    false,
    func,
    insert,
    literal,
    or_,
    select,
    true,
    update,
)

from feedhunt.store import arrivals, direct, documents
from feedhunt.store import feeds as feed_rows
from feedhunt.store import posts as post_rows
from feedhunt.store import tasks as task_rows
from feedhunt.store.documents import PostRow
from feedhunt.store.records import Feed, FeedState, Origin, PostState, Reason
from feedhunt.store.sql import chunked, insert_or_set
from feedhunt.store.subject_tables import subject_decisions
from feedhunt.store.tables import feeds, posts, tasks

WHOLE, PART, LEFT = "whole", "part", "left"
OUTCOMES = {
    WHOLE: (Reason.ADDED, Reason.NAMED, Reason.NO_SUBJECT, Reason.EARLIER, Reason.LARGELY, Reason.DESCRIBED),
    PART: (Reason.OFTEN, Reason.SOMETIMES),
    LEFT: (Reason.NOTHING, Reason.REFUSED),
}
_LEAST_KEPT = {Reason.OFTEN: 1, Reason.SOMETIMES: 2, Reason.NOTHING: 3, Reason.REFUSED: 3}


class Decision(NamedTuple):
    feed_id: int
    subject: int
    reason: Reason
    posts: int = 0
    about: int = 0
    mentions: int = 0
    was_followed: bool = False

    @property
    def outcome(self) -> str:
        return next(outcome for outcome, reasons in OUTCOMES.items() if self.reason in reasons)

    @property
    def least_kept(self) -> int:
        """The relevance from which the blog's posts are in search."""
        return _LEAST_KEPT.get(self.reason, 0)

    @property
    def choice(self) -> str:
        """The operator's word, which outlasts any subject."""
        return self.reason.value if self.reason in (Reason.ADDED, Reason.REFUSED) else ""


_DECIDED = subject_decisions.c
_BY_FEEDS = select(subject_decisions).where(direct.among(_DECIDED.feed_id, "ids"))
_keep = insert_or_set(subject_decisions, *Decision._fields[1:])
_IS_HIDDEN = posts.c.state == PostState.OFF_SUBJECT.value
_IS_BLOG = ~feeds.c.is_site & feeds.c.state.not_in((FeedState.REMOVED, FeedState.NOINDEX))
_IS_LISTED = _IS_BLOG & ~feed_rows.IS_REJECTED & (feeds.c.state != FeedState.MERGED)
_IS_NAMED = select(tasks.c.id).where(tasks.c.id == feeds.c.task_id, tasks.c.origin == Origin.OPERATOR).exists()
_GRADE = func.coalesce(posts.c.relevance, 0)
_GRADES = select(posts.c.relevance, func.count()).where(posts.c.feed_id == bindparam("feed"), post_rows.IS_KEPT)
_COUNT_GRADES = _GRADES.group_by(posts.c.relevance)


def decisions(connection: Connection, ids: Collection[int]) -> dict[int, Decision]:
    return {row[0]: Decision(*row) for row in direct.run(connection, _BY_FEEDS, {"ids": ids})}


def decision_on(connection: Connection, feed_id: int) -> Decision | None:
    return decisions(connection, [feed_id]).get(feed_id)


def keep(connection: Connection, decision: Decision) -> None:
    direct.run(connection, _keep(connection), decision._asdict())


def align_posts(connection: Connection, feed: Feed, decision: Decision | None) -> None:
    """Hide and show a blog's posts as was decided, and bring `feed.posts` up to date."""
    if decision:
        is_out = feed.state in (FeedState.HELD, FeedState.OFF_SUBJECT)
        own, is_kept = posts.c.feed_id == feed.id, false() if is_out else decision.least_kept <= _GRADE
        post_rows.set_state(connection, own & post_rows.IS_SEARCHABLE & ~is_kept, PostState.OFF_SUBJECT)
        arrivals.skip_stale(connection, returning := own & _IS_HIDDEN & is_kept, time.time())
        post_rows.set_state(connection, returning, PostState.SEARCHABLE)
        feed.posts = connection.scalar(select(feeds.c.posts).where(feeds.c.id == feed.id)) or 0


def take_whole(connection: Connection, feed: Feed, reason: Reason) -> None:
    """Show all of a blog's posts, on the operator's word."""
    decision = (decision_on(connection, feed.id) or Decision(feed.id, 0, reason))._replace(reason=reason)
    keep(connection, decision)
    align_posts(connection, feed, decision)


def keep_earlier(connection: Connection) -> None:
    """Keep whole the discovered blogs that have posts, and on which nothing has been decided."""
    undecided = ~select(_DECIDED.feed_id).where(_DECIDED.feed_id == feeds.c.id).exists()
    reason, zero = literal(Reason.EARLIER, _DECIDED.reason.type), literal(0)
    rows = select(feeds.c.id, zero, reason, feeds.c.posts, zero, zero, true())
    rows = rows.where(_IS_BLOG, feeds.c.updated_at.is_not(None), ~_IS_NAMED, undecided)
    connection.execute(insert(subject_decisions).from_select(Decision._fields, rows))


def count_earlier(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(_DECIDED.reason == Reason.EARLIER)) or 0


def release_earlier(connection: Connection) -> bool:
    """Leave those blogs to the subject. Returns whether there were any."""
    earlier = update(subject_decisions).where(_DECIDED.reason == Reason.EARLIER)
    return bool(connection.execute(earlier.values(reason=Reason.NO_SUBJECT)).rowcount)


def take_named(connection: Connection, task_id: int) -> None:
    """The operator has named a known address. If it is a blog that the subject had cut down, all of it joins."""
    feed = feed_rows.of_task(connection, task_id)
    if feed and decision_on(connection, feed.id):
        if feed.state is FeedState.OFF_SUBJECT:
            feed_rows.change(connection, feed, state=FeedState.ACTIVE)
            task_rows.reschedule(connection, task_id, time.time(), **task_rows.FORGET_CONTENT)
        take_whole(connection, feed, Reason.NAMED)


def count_grades(connection: Connection, feed_id: int) -> Counter[Any]:
    """How many of a blog's posts have each relevance. Those that are not graded count under None."""
    return Counter(dict(direct.run(connection, _COUNT_GRADES, {"feed": feed_id})))


def set_grades(connection: Connection, grades: Mapping[int, int]) -> None:
    by_grade = defaultdict(list)
    for key, grade in grades.items():
        by_grade[int(grade)].append(key)
    for grade, ids in by_grade.items():
        changed = direct.among(posts.c.id, "ids") & posts.c.relevance.is_distinct_from(grade)
        connection.execute(update(posts).where(changed).values(relevance=grade), {"ids": ids})


def posts_of(
    connection: Connection, feed_id: int, *, ungraded: bool = False, most: int | None = None
) -> Iterator[PostRow]:
    """A blog's stored posts, hidden and rejected ones included."""
    which = (posts.c.feed_id == feed_id) & post_rows.IS_KEPT & (posts.c.relevance.is_(None) if ungraded else true())
    ids = connection.scalars(select(posts.c.id).where(which).order_by(posts.c.id).limit(most)).all()
    for chunk in chunked(ids, documents.POSTS_A_READ):
        yield from documents.stored(connection, chunk)


def examples(connection: Connection, feed_id: int, most: int) -> Sequence[tuple[str, str, int, bool]]:
    """A blog's most relevant posts: title, address, relevance, and whether it is in search."""
    own = select(posts.c.title, posts.c.url, _GRADE, post_rows.IS_SEARCHABLE)
    own = own.where(posts.c.feed_id == feed_id, post_rows.IS_KEPT)
    return connection.execute(own.order_by(_GRADE.desc(), posts.c.published.desc().nulls_last()).limit(most)).all()


def blog_ids(connection: Connection, after: int = 0, most: int | None = None) -> Sequence[int]:
    """The blogs that a subject bears on, in order."""
    return connection.scalars(_ids(_IS_BLOG & (feeds.c.id > after)).limit(most)).all()


def honest_ids(connection: Connection, *, named: bool | None = None) -> Sequence[int]:
    """The blogs that have been read and are not spam: all, or those that the operator did or did not name."""
    which = _IS_LISTED & ~feeds.c.muted & feeds.c.updated_at.is_not(None)
    return connection.scalars(_ids(which if named is None else which & (_IS_NAMED if named else ~_IS_NAMED))).all()


def _ids(which: ColumnElement[bool]) -> Select[int]:
    return select(feeds.c.id).where(which).order_by(feeds.c.id)


def count_blogs_after(connection: Connection, after: int) -> int:
    return feed_rows.count(connection, _IS_BLOG & (feeds.c.id > after))


def count_hidden_posts(connection: Connection) -> int:
    cut = select(_DECIDED.feed_id).where(_DECIDED.reason.in_(_LEAST_KEPT))
    hidden = select(func.count()).where(posts.c.feed_id.in_(cut), _IS_HIDDEN)
    return int(connection.scalar(hidden) or 0)


def _selecting(outcome: str) -> ColumnElement[bool]:
    is_left = feeds.c.state == FeedState.OFF_SUBJECT
    is_held = feeds.c.state == FeedState.HELD
    reason = func.coalesce(_DECIDED.reason, Reason.NO_SUBJECT.value)

    def has(reasons: Collection[Reason]) -> ColumnElement[bool]:
        return reason.in_(reasons)

    if outcome == "suggested":
        is_close = has([Reason.OFTEN]) | (has([Reason.SOMETIMES]) & (_DECIDED.about > 1))
        return is_held | (is_close & ~feeds.c.muted)
    if outcome == "held":
        return is_held
    if outcome == LEFT:
        return is_left | (has(OUTCOMES[LEFT]) & ~is_held)
    return has(OUTCOMES[outcome]) & ~is_left & ~is_held if outcome else true()


def _listing(outcome: str, text: str) -> Select[int]:
    query = select(feeds.c.id).outerjoin(subject_decisions, _DECIDED.feed_id == feeds.c.id)
    named = (func.lower(column).contains(text.lower(), autoescape=True) for column in (feeds.c.title, feeds.c.site))
    return query.where(_IS_LISTED, _selecting(outcome), or_(*named, feeds.c.title.contains(text, autoescape=True)))


def count_listed(connection: Connection, outcome: str, text: str = "") -> int:
    return connection.scalar(select(func.count()).select_from(_listing(outcome, text).subquery())) or 0


def listed(connection: Connection, outcome: str, text: str, offset: int, most: int | None) -> list[Feed]:
    """The blogs with an outcome, or `suggested`, or all, whose name or address has `text`. The most relevant first."""
    share = (2.0 * _DECIDED.about + _DECIDED.mentions) / (_DECIDED.posts + 1)
    query = _listing(outcome, text).order_by(share.desc().nulls_last(), feeds.c.id).offset(offset).limit(most)
    ids = connection.scalars(query).all()
    found = feed_rows.get_many(connection, ids)
    return [found[key] for key in ids if key in found]
