"""Decides which blog a feed that has just been read belongs to: a known one, a new one, or none."""

import time
from typing import Any

from sqlalchemy import Connection

from feedhunt.crawl.reading import FeedReading
from feedhunt.crawl.visit import Visit
from feedhunt.discovery.finder import FULLER, Candidate, mean_length
from feedhunt.domains import owner_of
from feedhunt.feeds.identity import identity_of
from feedhunt.fetch import robots
from feedhunt.settings import Settings
from feedhunt.store import feeds, frontier, posts, rules, tasks
from feedhunt.store.records import Feed, FeedState, Origin, Task, task_id
from feedhunt.urls import folder_of, holds_secret, host_of, is_below, is_on_host, site_key, without_credentials


class Adoption:
    """`page` and `found` say where and how a page named the feed; without them the task itself is the feed."""

    def __init__(
        self, connection: Connection, visit: Visit, reading: FeedReading, page: str = "", found: Candidate | None = None
    ) -> None:
        self._connection, self._visit, self._reading, self._found = connection, visit, reading, found
        self.url = reading.response.lasting_url
        self.left_behind: Feed | None = None  # a feed that has redirected into this one
        home = reading.feed.home
        self._advertised = bool(page) and is_below(page, home)
        self._site = home if self._advertised or is_below(self.url, home) else without_credentials(self.url)

    def settle(self) -> tuple[Feed, bool] | None:
        """The blog, and whether this feed is the one followed for it. None if there is no room for a new blog."""
        connection, task = self._connection, self._visit.task
        feeds.reserve(connection, self.url, self._site, self._reading.feed.home)
        feed = feeds.of_task(connection, task_id(self.url))
        if task.id != task_id(self.url) and not self._found and (moved := feeds.of_task(connection, task.id)):
            # Across owners a redirect proves nothing, so the old blog's posts and verdict do not go along.
            if feed is None and owner_of(host_of(moved.url)) == owner_of(host_of(self.url)):
                return self._switch(moved), True
            self.left_behind = moved
        if feed:
            self._revive(feed)
            return feed, True
        for sibling in feeds.of_site(connection, self._site) + self._home_feeds():
            if self._replaces(sibling):
                return self._switch(sibling), True
            if self._repeats(sibling):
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

    def _home_feeds(self) -> list[Feed]:
        home = self._reading.feed.home
        return [] if self._site == home else feeds.of_site(self._connection, home)

    def _is_vouched_against(self, sibling: Feed) -> bool:
        """On a shared host, any user's feed can claim the home page; the page itself, or the folder, must agree."""
        return self._advertised or site_key(folder_of(self.url)) == site_key(folder_of(sibling.url))

    def _shares_posts(self, sibling: Feed) -> bool:
        return bool(posts.resembling(self._connection, sibling.id, map(identity_of, self._reading.feed.posts)))

    def _replaces(self, sibling: Feed) -> bool:
        """A blog takes up a new feed if its own has died, or if the new one has fuller text."""
        if not (
            sibling.speaks_for_home and self._site == self._reading.feed.home and self._is_vouched_against(sibling)
        ):
            return False
        task = tasks.get(self._connection, sibling.task_id)
        if sibling.is_dead or (sibling.is_polled and task and task.failures > 1):
            return self._advertised or self._shares_posts(sibling)
        if sibling.listed or self._is_named or not sibling.is_polled or not self._shares_posts(sibling):
            return False
        theirs = [len(row.text) for row in posts.newest(self._connection, sibling.id, len(self._reading.feed.posts))]
        return mean_length(self._reading.feed) * len(theirs) > FULLER * sum(theirs)

    def _repeats(self, sibling: Feed) -> bool:
        if self._is_named or self.left_behind or not sibling.speaks_for_home or sibling.is_dead:
            return False
        if sibling.state is FeedState.REMOVED or sibling.is_screened_out:
            return self._site == self._reading.feed.home and self._is_vouched_against(sibling)
        outranks = self._advertised and not sibling.advertised and not is_below(sibling.url, folder_of(self.url))
        return not outranks and self._shares_posts(sibling)

    @property
    def _is_named(self) -> bool:
        return self._visit.task.origin.is_named and not self._found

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
        feeds.change(connection, feed, task_id=new.id, url=self.url)
        self._revive(feed)
        return feed

    def _revive(self, feed: Feed) -> None:
        is_wanted = self._visit.task.origin is Origin.OPERATOR and feed.is_screened_out
        if feed.is_dead or is_wanted:
            feeds.change(self._connection, feed, state=FeedState.ACTIVE)
        if self._advertised or self._site == self._reading.feed.home:
            place = {"site": self._site, "home": self._site, **feeds.place_of(self._site)}
            feeds.change(self._connection, feed, **place, advertised=feed.advertised or self._advertised)

    def _create(self) -> Feed:
        task, reading = self._visit.task, self._reading
        place = feeds.place_of(self._site)
        feed = Feed(
            id=0,
            task_id=task_id(self.url),
            url=self.url,
            home=reading.feed.home,
            site=self._site,
            host=place["host"],
            folder=place["folder"],
            found_at=reading.context.now,
            found_by=f"{task.origin}, {self._found.how}" if self._found else task.origin,
            found_via=task.url if self._found or self.left_behind else task.via,
            source_id=task.source_id,
            advertised=self._advertised,
            private=is_private(reading),
            ruling=rules.ruling_for(self._connection, self.url, self._site),
        )
        if self.left_behind:
            feed.muted, feed.fetch_articles = self.left_behind.muted, self.left_behind.fetch_articles
        elif task.origin is not Origin.OPERATOR:
            feed.state = screen(self._visit.settings, feed, reading)
        feeds.add(self._connection, feed)
        self._visit.counts["feeds found"] += 1
        return feed


def is_private(reading: FeedReading) -> bool:
    response = reading.response
    return response.private or holds_secret(response.lasting_url)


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
