"""Records a feed that has been read: its privacy, its posts, where its links lead, and its next poll."""

import random
import time
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection

from feedhunt import privacy
from feedhunt.crawl import leads, schedule
from feedhunt.crawl.feed_dedup import Relation
from feedhunt.crawl.feed_matching import FeedMatcher, Match, merge, opts_out
from feedhunt.crawl.post_storage import PostStorage
from feedhunt.crawl.reading import FeedReading
from feedhunt.crawl.visit import Visit, after, conditions_from, validators_of
from feedhunt.discovery.finder import Candidate
from feedhunt.discovery.headers import header_links
from feedhunt.errors import FetchError
from feedhunt.feeds.model import Post
from feedhunt.fetch.response import Response
from feedhunt.privacy import Privacy
from feedhunt.store import feeds, posts, tasks, visibility
from feedhunt.store.memos import PollState, Rhythm, pack
from feedhunt.store.records import Feed, FeedState, Origin, Role, Task, task_id
from feedhunt.subject import admission
from feedhunt.urls import clean_url, holds_secret

MAX_DESCRIPTION = 500


def record_feed(
    connection: Connection, visit: Visit, reading: FeedReading, page: str = "", found: Candidate | None = None
) -> Match | None:
    """Returns the blog that the feed belongs to, or None if the ceiling on feeds leaves no room for it.

    A known feed that redirects to an unrelated blog has not moved: that is left in `visit.failure`.
    """
    matcher = FeedMatcher(connection, visit, reading, page, found)
    match, old = matcher.match(), matcher.redirected
    if old and not matcher.has_moved:
        visit.failure = FetchError(f"it redirects to another blog, at {matcher.url}", lasting=True)
    if match is None:
        return None
    if match.relation is not Relation.NONE:
        visit.counts["duplicate feeds"] += 1
        return match
    _Poll(connection, visit, matcher.feed_task(), match.blog, reading).record(is_moved=old is not None)
    if old and matcher.has_moved:
        if match.is_new:
            posts.carry_deletions(connection, old.id, match.blog.id)
        merge(connection, old, match.blog)
    return match


def record_unchanged(connection: Connection, visit: Visit, response: Response) -> None:
    task, url = visit.task, response.lasting_url
    if feed := feeds.of_task(connection, task.id):
        feeds.change(connection, feed, url=url)
    renewed: dict[str, Any] = {name: value for name, value in validators_of(response).items() if value}
    if response.body:
        renewed["memo"] = replace(task.poll_state, downloaded_at=time.time())
    due = _next_poll(feed, task.poll_state.rhythm, response) if feed else None
    visit.succeed(connection, task, due, url=url, **renewed)


def conditions_for(task: Task, now: float) -> dict[str, str]:
    """The headers of a feed's conditional request. There are none if its validators are due to be put to the test."""
    state = task.poll_state
    is_trusted = not state.has_stale_validators and 0 <= now - state.downloaded_at < schedule.UNCONDITIONAL_INTERVAL
    return conditions_from(task.etag, task.modified) if is_trusted else {}


def _next_poll(feed: Feed, rhythm: Rhythm, response: Response) -> float | None:
    if not feed.is_polled:
        return None
    if feed.effective_verdict == "rejected":
        return after(schedule.REJECTED_INTERVAL)
    return schedule.next_poll(replace(rhythm, rest=max(rhythm.rest, response.max_age)), time.time(), random.random())


class _Poll:
    def __init__(self, connection: Connection, visit: Visit, task: Task, feed: Feed, reading: FeedReading) -> None:
        self._connection, self._visit, self._task, self._feed, self._reading = connection, visit, task, feed, reading
        self._posts = PostStorage(connection, visit, task, feed, reading)

    def record(self, *, is_moved: bool) -> None:
        connection, feed, parsed = self._connection, self._feed, self._reading.feed
        if feed.state is not FeedState.REMOVED:
            feeds.change(
                connection,
                feed,
                url=self._reading.response.lasting_url,
                **feed.titled(parsed.title),
                description=parsed.description[:MAX_DESCRIPTION],
                language=parsed.language if parsed.language != "und" else feed.language,
                listed=feed.listed or self._task.origin.is_named,
            )
        if (level := self._privacy()) != self._task.privacy:
            visibility.change(connection, self._task, level)
        feeds.change(connection, feed, **visibility.columns_of(level))
        if feed.is_polled and self._task.origin is not Origin.OPERATOR and opts_out(self._reading):
            feeds.change(connection, feed, state=FeedState.NOINDEX, muted=True)
        new = self._posts.store(is_moved=is_moved)
        if feed.is_polled and feed.effective_verdict == "accepted":
            leads.follow_posts(connection, self._visit, self._task, feed, self._reading)
        if feed.is_polled and parsed.expired:
            feeds.change(connection, feed, state=FeedState.GONE)
        self._schedule(new)

    def _privacy(self) -> Privacy:
        """The feed's level, now that its content has been seen."""
        task, feed, parsed, response = self._task, self._feed, self._reading.feed, self._reading.response
        # The operator may keep a feed that asks not to be listed, as paid ones do, but does not publish it unasked.
        has_opted_out = self._is_named_despite_opting_out() and not task.poll_state.noindex
        # A private source's redirect to a known feed says nothing of where that one is.
        is_on_private_network = response.private and (task.id == self._visit.task.id or feed.updated_at is None)
        if is_on_private_network or holds_secret(response.lasting_url, in_path=False) or has_opted_out:
            return Privacy.SECRET
        if task.privacy is not Privacy.WITHHELD:
            return task.privacy
        if privacy.is_plain(feed.url, feed.home):
            return Privacy.OPEN
        about = f"{feed.shown_home} {parsed.title} {parsed.description}"
        is_revealed = privacy.reveals_secret((feed.url, feed.found_via, response.url), about, parsed.posts)
        return Privacy.SECRET if is_revealed else Privacy.WITHHELD

    def _is_named_despite_opting_out(self) -> bool:
        return self._task.origin is Origin.OPERATOR and opts_out(self._reading)

    def _schedule(self, new: list[Post]) -> None:
        task, parsed, response, now = self._task, self._reading.feed, self._reading.response, time.time()
        before, validators = task.poll_state, validators_of(response)
        are_the_same = any(validators.values()) and validators == {"etag": task.etag, "modified": task.modified}
        are_stale = are_the_same and (before.has_stale_validators or (bool(new) and not conditions_for(task, now)))
        last_poll = task.fetched_at if self._posts.is_live else None
        rhythm = Rhythm(
            times=tuple(schedule.with_new_posts(before.rhythm.times, [post.published for post in new], last_poll, now)),
            window=len(parsed.item_hashes),
            has_validators=any(validators.values()) and not are_stale,
            rest=parsed.ttl or 0,
            skip_hours=parsed.skip_hours,
            skip_days=parsed.skip_days,
        )
        # WebSub has a subscriber look in the headers first.
        hubs, own_urls = _linked(response, "hub"), _linked(response, "self")
        own_url = own_urls[0] if hubs and own_urls else parsed.self_url
        moved_to = parsed.moved_to if task_id(parsed.moved_to) != task.id else ""
        state = PollState(
            rhythm,
            hubs or parsed.hubs,
            own_url,
            downloaded_at=now if moved_to in ("", before.moved_to) else 0,  # A new address is tried at the next poll.
            has_stale_validators=are_stale,
            noindex=self._is_named_despite_opting_out(),
            moved_to=moved_to,
        )
        content = {**validators, "digest": self._reading.digest, "items": pack(parsed.item_hashes)}
        due = _next_poll(self._feed, rhythm, response)
        if not self._feed.is_polled:
            content = tasks.FORGET_CONTENT
            if admission.is_left_by_subject(self._connection, self._visit.settings, self._feed):
                due = admission.next_look(self._feed)
        elif self._posts.is_over_quota:  # What was left out is read again tomorrow.
            content, due = (
                {**tasks.FORGET_CONTENT, "digest": 0, "items": task.items},
                after(schedule.until_tomorrow(now)),
            )
        self._visit.succeed(
            self._connection, task, due, **content, url=response.lasting_url, role=Role.FEED, leads_to=None, memo=state
        )


def _linked(response: Response, relation: str) -> tuple[str, ...]:
    """The addresses that the Link header gives for a relation."""
    links = header_links(response.headers.get("link", ""))
    named = (href for href, parameters in links if relation in parameters.get("rel", "").lower().split())
    return tuple(filter(None, (clean_url(href, response.url) for href in named)))
