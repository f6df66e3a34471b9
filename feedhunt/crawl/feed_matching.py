"""Decides which blog a feed that has just been read belongs to: a known one, a new one, or none."""

import time
from typing import Any

from sqlalchemy import Connection

from feedhunt.crawl import judging
from feedhunt.crawl.feed_dedup import Comparison, Newcomer, Relation, home_of, relation
from feedhunt.crawl.reading import FeedReading
from feedhunt.crawl.visit import Visit
from feedhunt.discovery.finder import FULLER, Candidate, mean_length
from feedhunt.domains import owner_of
from feedhunt.feeds.identity import identity_of
from feedhunt.fetch import robots
from feedhunt.settings import Settings
from feedhunt.store import evidence, feeds, frontier, posts, rules, tasks
from feedhunt.store.records import Feed, FeedState, Origin, Task, task_id
from feedhunt.urls import holds_secret, host_of, is_below, is_on_host

MOST_SIBLINGS = 5


class FeedMatcher:
    """`page` and `found` say where and how a page named the feed; without them the task itself is the feed."""

    def __init__(
        self, connection: Connection, visit: Visit, reading: FeedReading, page: str = "", found: Candidate | None = None
    ) -> None:
        self._connection, self._visit, self._reading, self._found = connection, visit, reading, found
        self.url = reading.response.lasting_url
        self.left_behind: Feed | None = None  # a feed that has redirected into this one
        home, is_sought = home_of(self.url, reading.feed, page), visit.task.origin.is_named
        advertised = bool(page) and is_below(page, home)
        speaks_for_home = advertised or is_below(self.url, home)
        self._new = Newcomer(self.url, home, speaks_for_home, advertised, is_sought and not found, is_sought)

    def settle(self) -> tuple[Feed, bool] | None:
        """The blog, and whether this feed is the one followed for it. None if there is no room for a new blog."""
        connection, task = self._connection, self._visit.task
        feeds.reserve(connection, self.url, self._new.home)
        feed = feeds.of_task(connection, task_id(self.url))
        if task.id != task_id(self.url) and not self._found and (moved := feeds.of_task(connection, task.id)):
            # Across owners a redirect proves nothing, so the old blog's posts and verdict do not go along.
            if feed is None and owner_of(host_of(moved.url)) == owner_of(host_of(self.url)):
                return self._switch(moved), True
            self.left_behind = moved
        if feed:
            self._revive(feed)
            return feed, True
        for sibling in [] if self.left_behind else self._siblings():
            match relation(self._new, sibling, self._compare(sibling)):
                case Relation.REPLACES:
                    return self._switch(sibling), True
                case Relation.REPEATS:
                    return sibling, False
        if self._visit.shared.room_for_feeds <= 0 and task.origin is not Origin.OPERATOR and not self.left_behind:
            return None
        self._visit.shared.room_for_feeds -= 1  # at once, as other visits are deciding too
        return self._create(), True

    def feed_task(self) -> Task:
        """The task that polls the feed from now on."""
        task = self._visit.task
        if task.id == task_id(self.url):
            return task
        frontier.pass_on(self._connection, task, self.url, time.time())
        created = tasks.get(self._connection, task_id(self.url))
        assert created
        return created

    def _siblings(self) -> list[Feed]:
        """The feeds that may be this blog's already: those of its home, and those that carry its posts."""
        connection = self._connection
        found = {feed.id: feed for feed in feeds.of_site(connection, self._new.home, to_change=True)}
        if not self._new.is_named:
            carrying = posts.feeds_carrying(connection, (post.url for post in self._reading.feed.posts), MOST_SIBLINGS)
            found = feeds.get_many(connection, carrying) | found
        return [feed for feed in found.values() if not feed.is_site]

    def _compare(self, sibling: Feed) -> Comparison:
        incoming = self._reading.feed.posts
        stored = posts.resembling(self._connection, sibling.id, map(identity_of, incoming))
        # A guid says nothing between feeds: two formats give one post two, and two blogs may both count from 1.
        marks = {mark for identity in stored.values() for mark in (identity.link, identity.text)} - {0}
        shared = sum(not marks.isdisjoint((identity.link, identity.text)) for identity in map(identity_of, incoming))
        sizes = [len(row.text) for row in posts.newest(self._connection, sibling.id, len(incoming))] if shared else []
        return Comparison(
            is_same_blog=bool(shared) and 2 * shared >= len(sizes),
            has_more_posts=shared < len(incoming),
            is_fuller=mean_length(self._reading.feed) * len(sizes) > FULLER * sum(sizes),
            is_dying=is_dying(self._connection, sibling),
        )

    def _switch(self, feed: Feed) -> Feed:
        connection, new = self._connection, self.feed_task()
        if old := tasks.get(connection, feed.task_id):
            carried: dict[str, Any] = {
                "memo": old.memo,
                "fetched_at": old.fetched_at,
                "reach": max(old.reach, new.reach),
            }
            tasks.change(
                connection, new, **carried, origin=old.origin if old.origin.outranks(new.origin) else new.origin
            )
            tasks.change(connection, old, due=None, leads_to=new.id, failing_since=None, failures=0, error="")
            frontier.add_trails(connection, old.id, [new.id])
        rules.follow_move(connection, feed.url, self.url)
        feeds.change(connection, feed, task_id=new.id, url=self.url, advertised=False)
        self._revive(feed)
        return feed

    def _revive(self, feed: Feed) -> None:
        is_wanted = self._visit.task.origin is Origin.OPERATOR and feed.is_screened_out
        if feed.state is FeedState.MERGED:  # it has come apart from the blog whose rules it shared
            judging.apply_ruling(self._connection, feed, rules.ruling_on(self._connection, feed), time.time())
        if feed.is_dead or is_wanted:
            feeds.change(self._connection, feed, state=FeedState.ACTIVE)
        # An unadvertised poll shows only its new posts, too few to say anew where the blog lives.
        if self._new.advertised or (
            self._new.speaks_for_home and not is_below(self.url, feed.site) and not feed.advertised
        ):
            place = {"site": self._new.home, "home": self._new.home, **feeds.host_and_folder(self._new.home)}
            feeds.change(self._connection, feed, **place, advertised=feed.advertised or self._new.advertised)

    def _create(self) -> Feed:
        task, reading = self._visit.task, self._reading
        place = feeds.host_and_folder(self._new.site)
        feed = Feed(
            id=0,
            task_id=task_id(self.url),
            url=self.url,
            home=self._new.home,
            site=self._new.site,
            host=place["host"],
            folder=place["folder"],
            found_at=reading.context.now,
            found_by=f"{task.origin}, {self._found.how}" if self._found else task.origin,
            found_via=task.url if self._found or self.left_behind else task.via,
            source_id=task.source_id,
            advertised=self._new.advertised,
            private=is_private(reading, self._new.is_named),
            ruling=rules.ruling_for(self._connection, self.url, self._new.site),
        )
        if self.left_behind:
            feed.muted, feed.fetch_articles = self.left_behind.muted, self.left_behind.fetch_articles
            feed.private |= self.left_behind.private
        elif task.origin is not Origin.OPERATOR:
            feed.state = screen(self._visit.settings, feed, reading)
        feeds.add(self._connection, feed)
        self._visit.shared.room_for_feeds += not feed.is_polled
        self._visit.counts["feeds found"] += 1
        return feed


def is_dying(connection: Connection, feed: Feed) -> bool:
    task = tasks.get(connection, feed.task_id)
    return feed.is_dead or (feed.is_polled and task is not None and task.failures > 1)


def merge(connection: Connection, old: Feed, new: Feed) -> None:
    """A blog has moved on to another feed. The old one keeps only the posts that the new one lacks."""
    posts.hand_over(connection, old.id, new.id)
    feeds.change(connection, old, state=FeedState.MERGED)
    # Its own posts, dated anew by an import, are no copies. Those of a rejected blog still tell against it.
    if old.effective_verdict != "rejected" and evidence.hand_over(connection, old.id, new.id):
        feeds.change(connection, new, needs_judging=True)
    # Anyone can redirect to an allowed blog, so only a block is inherited without the operator's word.
    if rules.ruling_on(connection, old, new) == "block":
        for former in (old, *feeds.merged_into(connection, old)):
            judging.apply_ruling(connection, former, rules.ruling_on(connection, former, new), time.time())
    if task := tasks.get(connection, old.task_id):
        tasks.change(connection, task, due=None, leads_to=new.task_id, failing_since=None)


def is_private(reading: FeedReading, was_named: bool) -> bool:
    """A random-looking path is a secret only in an address that we were given, not in one found on the open web."""
    response = reading.response
    return response.private or holds_secret(response.lasting_url, in_path=was_named)


def is_within_domains(settings: Settings, url: str) -> bool:
    return not settings.domains or any(is_on_host(url, domain) for domain in settings.domains)


def screen(settings: Settings, feed: Feed, reading: FeedReading) -> FeedState:
    """Whether a discovered blog is wanted, and wants to be."""
    directives = robots.directives(reading.response.headers.get("x-robots-tag", ""))
    # SEO plugins send `noindex, follow` with every feed: list the posts, not this file.
    if reading.feed.noindex or ("noindex" in directives and "follow" not in directives):
        return FeedState.NOINDEX
    in_language = not settings.languages or reading.feed.language in settings.languages
    if not (in_language and is_within_domains(settings, feed.site) and reading.on_subject):
        return FeedState.OFF_SUBJECT
    return FeedState.HELD if settings.hold_for_approval else FeedState.ACTIVE
