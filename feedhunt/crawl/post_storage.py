"""Stores one poll's posts: new, edited and withdrawn ones, under the spam filter's verdict."""

import logging
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

import spamfilter
from feedhunt.crawl import judging
from feedhunt.crawl.edits import added_links, edits_for
from feedhunt.crawl.reading import FeedReading, grades_of, sample_of
from feedhunt.crawl.visit import Visit
from feedhunt.feeds.identity import identity_of, match_posts
from feedhunt.feeds.model import Post
from feedhunt.store import evidence, feeds, posts
from feedhunt.store.memos import unpack
from feedhunt.store.records import Feed, FeedState, Origin, PostState, Task
from feedhunt.subject import admission
from feedhunt.subject.model import Relevance
from feedhunt.times import day_of

log = logging.getLogger(__name__)

POSTS_A_DAY = 1000  # after its first batch, from a feed that the operator did not name


class PostStorage:
    def __init__(self, connection: Connection, visit: Visit, task: Task, feed: Feed, reading: FeedReading) -> None:
        self._connection, self._visit, self._task, self._feed, self._reading = connection, visit, task, feed, reading
        self._now = reading.context.now
        # A full reading of a known feed, as after `spam allow`, may bring back old posts.
        self.is_live = reading.context.live or task.digest is not None
        self.is_over_quota = False
        self._subject = admission.current(connection)
        self._hidden = 0  # how many new posts wait for the decision on their blog
        self._grades: dict[int, int] = {}  # by each post's `id()`

    def store(self, *, is_moved: bool) -> list[Post]:
        """Returns the posts that are new. A blog that has moved here does not get a second first batch."""
        connection, feed, reading, settings = self._connection, self._feed, self._reading, self._visit.settings
        if subject := self._subject:
            is_ready = reading.context.subject == subject
            grades = reading.relevance if is_ready else grades_of(subject, reading.feed.posts)
            self._grades = dict(zip(map(id, reading.feed.posts), grades, strict=True))
        has_relevant = not subject or Relevance.ABOUT in self._grades.values()
        is_left = admission.is_left_by_subject(connection, settings, feed)
        if is_left and has_relevant:
            admission.let_in(connection, settings, feed)
        is_waiting = (is_left and not feed.is_polled) or (subject and feed.state is FeedState.HELD)
        if not feed.is_polled and not (is_waiting and (has_relevant or feed.updated_at is None)):
            if feed.state is FeedState.HELD:
                feeds.change(connection, feed, **self.verdict(reading.feed.posts))
            return []
        before, is_first = feed.posts, feed.updated_at is None
        new = self._store(None if feed.is_polled or has_relevant else admission.posts_to_store(feed), is_moved=is_moved)
        if subject and (reading.feed.posts or reading.feed.deleted or reading.unchanged or is_first):
            admission.settle(connection, settings, feed, is_graded=is_first)
            shown = min(max(feed.posts - before, 0), self._hidden)
            self._visit.counts.update({"posts added": shown, "posts off the subject": self._hidden - shown})
        return new

    def _store(self, most: int | None, *, is_moved: bool) -> list[Post]:
        connection, feed, parsed = self._connection, self._feed, self._reading.feed
        is_empty = feed.updated_at is None
        identities = [identity_of(post) for post in parsed.posts]
        candidates = {} if is_empty or not identities else posts.resembling(connection, feed.id, identities)
        matched = list(zip(match_posts(identities, candidates), parsed.posts, strict=True))
        known = {key: post for key, post in matched if key and not self._is_blocked(post)}
        new = list({identity_of(post): post for key, post in matched if not (key or self._is_blocked(post))}.values())
        if new and not known and not is_empty:
            self._note_gap()
        if is_moved or not is_empty:
            new = self._within_quota(new)
        self._write(new := new[:most], known)
        self._add_links(self._reading.unchanged)
        blocked = [key for key, post in matched if key and self._is_blocked(post)]
        if not is_empty and (blocked or parsed.deleted):
            self._visit.counts["posts withdrawn"] += posts.withdraw(connection, feed.id, blocked, parsed.deleted)
        return new

    def verdict(self, arrivals: Sequence[Post]) -> dict[str, Any]:
        """Judge the blog with these new or rewritten posts. Returns the feed's columns for the verdict."""
        connection, feed, reading = self._connection, self._feed, self._reading
        if not self._visit.settings.spam_filter:
            return judging.UNJUDGED
        is_ready = len(arrivals) == len(reading.feed.posts) and self.is_live == reading.context.live
        sample = reading.sample if is_ready else sample_of(arrivals, self._now, live=self.is_live)
        before = judging.stored_sample(connection, feed)
        blog = judging.blog_of(connection, feed, before.extended(sample), self._now)
        if feed.is_polled:
            evidence.keep_sample(connection, feed.id, before, blog.sample)
            shared = {sighting.fingerprint for sighting in blog.sightings}
            evidence.alert_holders(connection, feed.id, shared - before.fingerprints.keys())
        policy = judging.with_learned(connection, self._visit.shared.policy)
        return judging.verdict_columns(feed, spamfilter.judge(blog, policy), self._now)

    def _is_blocked(self, post: Post) -> bool:
        return post.noindex and not self._feed.private

    def _within_quota(self, new: list[Post]) -> list[Post]:
        feed = self._feed
        if not new or self._task.origin is Origin.OPERATOR:
            return new
        added = feed.added_today if day_of(feed.updated_at or self._now) == day_of(self._now) else 0
        taken = new[: max(POSTS_A_DAY - added, 0)]
        if len(taken) < len(new):
            log.warning("%s has added %d posts today; any more wait until tomorrow", feed.url, POSTS_A_DAY)
            self.is_over_quota = True
        feeds.change(self._connection, feed, added_today=added + len(taken))
        return taken

    def _write(self, new: list[Post], known: dict[int, Post]) -> None:
        connection, feed, counts = self._connection, self._feed, self._visit.counts
        stored = posts.stored_rows(connection, known)
        edits = edits_for(stored, known)
        was_rejected = feed.verdict == "rejected"
        had_searchable_posts = feed.posts > 0 or (bool(self._subject) and not was_rejected)  # or hidden ones
        if new or edits.rewritten:
            feeds.change(connection, feed, **self.verdict([*new, *edits.rewritten.values()]))
        is_rejected = feed.verdict == "rejected" and feed.ruling != "allow"
        state = PostState.REJECTED if is_rejected else PostState.SEARCHABLE
        for key in edits.rewritten:
            if is_rejected and stored[key].state != PostState.REJECTED:
                del edits.rows[key]  # A hijacked blog's honest posts stay as they were.
            else:
                edits.rows[key]["edited"] = self._now
        posts.edit(connection, edits.rows)
        counts["posts edited"] += len(edits.rows)
        if new:
            self._add(new, PostState.OFF_SUBJECT if self._subject and not is_rejected else state)
        if returned := [key for key, row in stored.items() if row.state == PostState.WITHDRAWN]:
            posts.reinstate(connection, returned, state)
        # Older posts follow a change of verdict, but a hijacked blog that is honest again does not get its spam back.
        if is_rejected == had_searchable_posts and is_rejected != was_rejected:
            judging.align_posts(connection, feed)
        counts["blogs rejected"] += is_rejected and not was_rejected

    def _add_links(self, unchanged: Sequence[Post]) -> None:
        """Give old posts the links that an earlier release left out. That is no edit, and no news for the filter."""
        if unchanged:
            identities = list(map(identity_of, unchanged))
            keys = match_posts(identities, posts.resembling(self._connection, self._feed.id, identities))
            known = {key: post for key, post in zip(keys, unchanged, strict=True) if key}
            posts.edit(self._connection, added_links(posts.stored_rows(self._connection, known), known))

    def _add(self, new: list[Post], state: PostState) -> None:
        connection, feed = self._connection, self._feed
        rows = [posts.row_of(post, identity_of(post)) for post in new]
        if self._subject:
            rows = [row | {"relevance": self._grades[id(post)]} for row, post in zip(rows, new, strict=True)]
        rows, totals = posts.without_deleted(connection, rows), {}
        if state is PostState.OFF_SUBJECT:
            self._hidden = len(rows)
        else:
            column = "rejected_posts" if state is PostState.REJECTED else "posts"
            totals = {column: getattr(feed, column) + len(rows)}
            self._visit.counts["posts rejected" if state is PostState.REJECTED else "posts added"] += len(rows)
        feeds.change(connection, feed, updated_at=self._now, **totals)
        posts.add(connection, feed.id, rows, state=state.value, seen=self._now, live=self.is_live)

    def _note_gap(self) -> None:
        """With nothing in the window that we knew, posts may have come and gone between two polls."""
        items = self._reading.feed.item_hashes
        if self.is_live and len(items) > 1 and unpack(self._task.items).isdisjoint(items):
            log.warning("gap: %s shows no post that we know, so some may have been missed", self._feed.url)
            feeds.change(self._connection, self._feed, gaps=self._feed.gaps + 1, gap_at=self._now)
            self._visit.counts["gaps"] += 1
