"""Records a feed that has been read: its posts, its verdict, where its links lead, and its next poll."""

import logging
import random
import time
from typing import Any

from sqlalchemy import Connection

import spamfilter
from feedhunt.crawl import judging, leads, schedule
from feedhunt.crawl.feed_matching import FeedMatcher, is_private, merge
from feedhunt.crawl.reading import FeedReading, pack, sample_of, unpack
from feedhunt.crawl.visit import Visit, after, validators_of
from feedhunt.discovery.finder import Candidate
from feedhunt.feeds.identity import identity_of, match_posts
from feedhunt.feeds.model import Post
from feedhunt.fetch.response import Response
from feedhunt.store import evidence, feeds, posts, tasks
from feedhunt.store.records import Feed, FeedState, PostState, Role, Task

log = logging.getLogger(__name__)

MAX_DESCRIPTION = 500


def record_feed(
    connection: Connection, visit: Visit, reading: FeedReading, page: str = "", found: Candidate | None = None
) -> Feed | None:
    """Returns the blog that the feed belongs to, or None if the ceiling on feeds leaves no room for it."""
    matcher = FeedMatcher(connection, visit, reading, page, found)
    if (settled := matcher.settle()) is None:
        return None
    feed, is_followed = settled
    if not is_followed:
        visit.counts["duplicate feeds"] += 1
        return feed
    task = matcher.feed_task()
    _Poll(connection, visit, task, feed, reading).record()
    if matcher.left_behind:
        merge(connection, matcher.left_behind, feed)
    return feed


def record_unchanged(connection: Connection, visit: Visit, response: Response) -> None:
    task, url = visit.task, response.lasting_url
    if feed := feeds.of_task(connection, task.id):
        feeds.change(connection, feed, url=url)
    renewed = {name: value for name, value in validators_of(response).items() if value}
    due = next_poll(feed, task.memo or {}, response) if feed else None
    visit.succeed(connection, task, due, url=url, **renewed)


def next_poll(feed: Feed, memo: dict[str, Any], response: Response) -> float | None:
    if not feed.is_polled:
        return None
    if feed.effective_verdict == "rejected":
        return after(schedule.REJECTED_INTERVAL)
    rhythm = memo.get("rhythm", {})
    rest = max(rhythm.get("rest", 0), response.max_age)
    return schedule.next_poll(schedule.Rhythm(**rhythm | {"rest": rest}), time.time(), random.random())


class _Poll:
    def __init__(self, connection: Connection, visit: Visit, task: Task, feed: Feed, reading: FeedReading) -> None:
        self._connection, self._visit, self._task, self._feed, self._reading = connection, visit, task, feed, reading
        self._now = reading.context.now
        # A full reading of a known feed, as after `spam allow`, may bring back old posts.
        self._live = reading.context.live or task.digest is not None

    def record(self) -> None:
        connection, feed, parsed = self._connection, self._feed, self._reading.feed
        if feed.state is not FeedState.REMOVED:
            feeds.change(
                connection,
                feed,
                url=self._reading.response.lasting_url,
                title=parsed.title,
                description=parsed.description[:MAX_DESCRIPTION],
                language=parsed.language if parsed.language != "und" else feed.language,
                listed=feed.listed or self._task.origin.is_named,
                private=feed.private or is_private(self._reading, feed.was_named and not feed.declared_public),
            )
        new = self._store_posts() if feed.is_polled else []
        if feed.state is FeedState.HELD:
            feeds.change(connection, feed, **self._verdict(parsed.posts))
        if feed.is_polled and feed.effective_verdict == "accepted":
            leads.follow_posts(connection, self._visit, self._task, feed, self._reading)
        self._schedule(new)

    def _store_posts(self) -> list[Post]:
        connection, feed, incoming = self._connection, self._feed, self._reading.feed.posts
        if not incoming:
            return []
        identities = [identity_of(post) for post in incoming]
        is_first_batch = feed.updated_at is None
        matches = match_posts(identities, {} if is_first_batch else posts.resembling(connection, feed.id, identities))
        matched = list(zip(matches, incoming, identities, strict=True))
        known = {key: posts.row_of(post, identity) for key, post, identity in matched if key}
        posts.edit(connection, edits := posts.edits_among(connection, known))
        self._visit.counts["posts edited"] += len(edits)
        new = {identity: post for key, post, identity in matched if not key}
        if new:
            rows = posts.without_deleted(connection, [posts.row_of(post, identity) for identity, post in new.items()])
            self._add(rows, list(new.values()))
            if not known and not is_first_batch:
                self._note_gap()
        return list(new.values())

    def _add(self, rows: list[dict[str, Any]], new: list[Post]) -> None:
        connection, feed = self._connection, self._feed
        was_rejected, had_searchable_posts = feed.verdict == "rejected", feed.posts > 0
        columns = self._verdict(new) | {"updated_at": self._now}
        is_rejected = columns["verdict"] == "rejected" and feed.ruling != "allow"
        count = "rejected_posts" if is_rejected else "posts"
        feeds.change(connection, feed, **columns, **{count: getattr(feed, count) + len(rows)})
        state = PostState.REJECTED if is_rejected else PostState.SEARCHABLE
        posts.add(connection, feed.id, rows, state=state.value, seen=self._now, live=self._live)
        # Older posts follow a change of verdict, but a hijacked blog that is honest again does not get its spam back.
        if is_rejected == had_searchable_posts and is_rejected != was_rejected:
            judging.align_posts(connection, feed)
        self._visit.counts["posts rejected" if is_rejected else "posts added"] += len(rows)
        self._visit.counts["blogs rejected"] += is_rejected and not was_rejected

    def _verdict(self, new: list[Post]) -> dict[str, Any]:
        connection, feed, reading = self._connection, self._feed, self._reading
        if not self._visit.settings.spam_filter:
            return judging.UNJUDGED
        is_ready = len(new) == len(reading.feed.posts) and self._live == reading.context.live
        arrivals = reading.sample if is_ready else sample_of(new, self._now, live=self._live)
        before = judging.stored_sample(connection, feed)
        blog = judging.blog_of(connection, feed, before.extended(arrivals), self._now)
        if feed.is_polled:
            evidence.keep_sample(connection, feed.id, before, blog.sample)
            shared = {sighting.fingerprint for sighting in blog.sightings}
            evidence.alert_holders(connection, feed.id, shared - before.fingerprints.keys())
        return judging.verdict_columns(feed, spamfilter.judge(blog, self._visit.shared.policy), self._now)

    def _note_gap(self) -> None:
        """With nothing in the window that we knew, posts may have come and gone between two polls."""
        items = self._reading.feed.item_hashes
        if self._live and len(items) > 1 and unpack(self._task.items).isdisjoint(items):
            log.warning("gap: %s shows no post that we know, so some may have been missed", self._feed.url)
            feeds.change(self._connection, self._feed, gaps=self._feed.gaps + 1, gap_at=self._now)
            self._visit.counts["gaps"] += 1

    def _schedule(self, new: list[Post]) -> None:
        task, parsed, response = self._task, self._reading.feed, self._reading.response
        validators = validators_of(response)
        times = (task.memo or {}).get("rhythm", {}).get("times", [])
        dates = [post.published for post in new]
        rhythm = schedule.Rhythm(
            times=schedule.with_new_posts(times, dates, task.fetched_at if self._live else None, time.time()),
            window=len(parsed.item_hashes),
            has_validators=any(validators.values()),
            rest=parsed.ttl or 0,
            skip_hours=sorted(parsed.skip_hours),
            skip_days=sorted(parsed.skip_days),
        )
        memo = {"rhythm": vars(rhythm), "hubs": parsed.hubs, "self": parsed.self_url}
        content = {**validators, "digest": self._reading.digest, "items": pack(parsed.item_hashes)}
        self._visit.succeed(
            self._connection,
            task,
            next_poll(self._feed, memo, response),
            **(content if self._feed.is_polled else tasks.FORGET_CONTENT),
            url=response.lasting_url,
            role=Role.FEED,
            leads_to=None,
            memo=memo,
        )
