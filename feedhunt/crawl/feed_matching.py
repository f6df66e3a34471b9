"""Decides which blog a feed that has just been read belongs to: a known one, a new one, or none."""

import logging
import time
from typing import Any, NamedTuple

from sqlalchemy import Connection

from feedhunt.crawl import judging
from feedhunt.crawl.feed_dedup import Comparison, NewFeed, Relation, home_of, relation
from feedhunt.crawl.reading import FeedReading
from feedhunt.crawl.visit import Visit
from feedhunt.discovery.finder import FULLER, Candidate, mean_length
from feedhunt.domains import owner_of
from feedhunt.feeds.identity import identity_of
from feedhunt.fetch import robots
from feedhunt.privacy import Privacy
from feedhunt.settings import Settings
from feedhunt.store import evidence, feeds, frontier, posts, rules, subject, tasks, visibility
from feedhunt.store.memos import unpack
from feedhunt.store.records import Feed, FeedState, Origin, Reason, Task, task_id
from feedhunt.subject.decisions import limit_broken
from feedhunt.subject.model import Relevance
from feedhunt.urls import holds_secret, host_of, is_below, site_key

log = logging.getLogger(__name__)

MOST_SIBLINGS = 5


class Match(NamedTuple):
    blog: Feed
    relation: Relation = Relation.NONE
    """REPEATS or MIRRORS if another feed is followed for the blog."""
    is_new: bool = False


class FeedMatcher:
    """Matches one feed to its blog. `page` and `found` say where and how a page named it, if one did."""

    def __init__(
        self, connection: Connection, visit: Visit, reading: FeedReading, page: str = "", found: Candidate | None = None
    ) -> None:
        self._connection, self._visit, self._reading, self._found = connection, visit, reading, found
        self.url = reading.response.lasting_url
        self.redirected: Feed | None = None  # a known feed that has redirected to this one
        self.has_moved = False  # and which is the same blog
        home, is_sought = home_of(self.url, reading.feed, page), visit.task.origin.is_named
        advertised = bool(page) and is_below(page, home)
        speaks_for_home = advertised or is_below(self.url, home)
        self._new = NewFeed(self.url, home, speaks_for_home, advertised, is_sought and not found, is_sought)

    def match(self) -> Match | None:
        """Returns None if there is no room for a new blog."""
        connection, task = self._connection, self._visit.task
        feeds.reserve(connection, self.url, self._new.home)
        feed = feeds.of_task(connection, task_id(self.url))
        if task.id != task_id(self.url) and not self._found and (old := feeds.of_task(connection, task.id)):
            self.has_moved = self._continues(old)
            # Across owners a redirect proves nothing, so the old blog's posts and verdict do not go along.
            if feed is None and self.has_moved and owner_of(host_of(old.url)) == owner_of(host_of(self.url)):
                return Match(self._switch(old))
            self.redirected = old
        if feed and feed.state is FeedState.AGGREGATOR:
            return Match(feed, Relation.REPEATS)
        if feed:
            self._revive(feed)
            return Match(feed)
        for sibling in [] if self.redirected else self._siblings():
            if (found := relation(self._new, sibling, self._compare(sibling))) is Relation.REPLACES:
                return Match(self._switch(sibling))
            if found is not Relation.NONE:
                return Match(sibling, found)
        if self._visit.shared.room_for_feeds <= 0 and task.origin is not Origin.OPERATOR and not self.has_moved:
            return None
        self._visit.shared.room_for_feeds -= 1  # at once, as other visits are deciding too
        return Match(self._create(), is_new=True)

    def feed_task(self) -> Task:
        """The task that polls the feed from now on."""
        connection, task = self._connection, self._visit.task
        if task.id == task_id(self.url):
            return task
        frontier.pass_on(connection, task, self.url, time.time(), is_named=True)
        own = tasks.get(connection, task_id(self.url))
        assert own
        if task.is_personal and not own.is_personal and owner_of(host_of(task.url)) == owner_of(host_of(self.url)):
            tasks.change(connection, own, is_personal=True)
            visibility.change(connection, own, Privacy.SECRET)
        return own

    def _continues(self, old: Feed) -> bool:
        """Whether the feed that another redirects to is that one's blog: it has the same home, or a post of it."""
        if site_key(self._new.home) == site_key(old.home) or old.updated_at is None:
            return True
        incoming = [identity_of(post) for post in self._reading.feed.posts]
        stored = posts.resembling(self._connection, old.id, incoming).values()
        # One shared title or text is not enough: any two WordPress blogs may have "Hello world!".
        dated = {(mark, post.date) for post in stored for mark in (post.text, post.title) if mark}
        if any((mark, post.date) in dated for post in incoming for mark in (post.text, post.title)):
            return True
        return len({post.text for post in stored} & {post.text for post in incoming}) > 1

    def _siblings(self) -> list[Feed]:
        """The feeds that may be this blog's already: those of its home, and those that carry its posts.

        A private feed neither stands in for a public one nor takes its place. One that may yet turn public stays apart.
        """
        connection, response = self._connection, self._reading.response
        is_secret = response.private or holds_secret(self.url, in_path=False)
        level = Privacy.SECRET if is_secret else self._visit.task.privacy
        if level is Privacy.PRIVATE:
            return []
        found = {feed.id: feed for feed in feeds.of_site(connection, self._new.home, to_change=True)}
        if carrying := posts.feeds_carrying(connection, (post.url for post in self._reading.feed.posts), MOST_SIBLINGS):
            found = feeds.get_many(connection, carrying) | found
        return [feed for feed in found.values() if not feed.is_site and self._is_as_private(feed, level)]

    def _is_as_private(self, feed: Feed, level: Privacy) -> bool:
        if not feed.private:
            return level < Privacy.PRIVATE
        task = tasks.get(self._connection, feed.task_id)
        return level is Privacy.SECRET and task is not None and task.privacy is Privacy.SECRET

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
            has_other_posts=sibling.posts + sibling.rejected_posts > shared,
            is_mirror=bool(shared) and self._mirrors(sibling),
        )

    def _mirrors(self, sibling: Feed) -> bool:
        """Whether a followed feed last showed the same items, under the same home page."""
        task = tasks.get(self._connection, sibling.task_id)
        if (
            not task
            or sibling.status != "active"
            or sibling.muted
            or site_key(sibling.home) != site_key(self._new.home)
        ):
            return False
        theirs, ours = unpack(task.items), set(self._reading.feed.item_hashes)
        # The two were read at different times. Only a feed that was named must lose nothing by that.
        return theirs == ours if self._new.is_named else 3 * len(theirs & ours) > 2 * max(len(theirs), len(ours))

    def _switch(self, feed: Feed) -> Feed:
        """Follow a blog at this feed's address from now on."""
        connection, new = self._connection, self.feed_task()
        if old := tasks.get(connection, feed.task_id):
            origin = old.origin if old.origin.outranks(new.origin) else new.origin
            carried: dict[str, Any] = {"memo": old.memo, "fetched_at": old.fetched_at, "origin": origin}
            tasks.change(connection, new, **carried, reach=max(old.reach, new.reach))
            tasks.change(connection, old, due=None, leads_to=new.id, failing_since=None, failures=0, error="")
            frontier.add_trails(connection, old.id, [new.id])
        rules.follow_move(connection, feed.url, self.url)
        if not feed.speaks_for_home or site_key(feed.home) == site_key(feed.url):  # Its site was its old address.
            feeds.change(
                connection, feed, home=self._new.home, site=self._new.site, **feeds.host_and_folder(self._new.site)
            )
        feeds.change(connection, feed, task_id=new.id, url=self.url, advertised=False)
        # The posts that came from a secret address go along.
        is_secret = old is not None and old.privacy is Privacy.SECRET
        visibility.change_feed(connection, feed, Privacy.SECRET if is_secret else new.privacy)
        self._revive(feed)
        return feed

    def _revive(self, feed: Feed) -> None:
        is_wanted = self._visit.task.origin is Origin.OPERATOR and feed.is_screened_out
        if feed.is_dead or is_wanted:
            reactivate(self._connection, feed)
        # An unadvertised poll shows only its new posts, too few to say anew where the blog lives.
        if self._new.advertised or (
            self._new.speaks_for_home and not is_below(self.url, feed.site) and not feed.advertised
        ):
            home = {"site": self._new.home, "home": self._new.home, **feeds.host_and_folder(self._new.home)}
            feeds.change(self._connection, feed, **home, advertised=feed.advertised or self._new.advertised)

    def _create(self) -> Feed:
        task, reading, own = self._visit.task, self._reading, self.feed_task()
        if self.has_moved and task.privacy is Privacy.SECRET:
            visibility.change(self._connection, own, Privacy.SECRET)
        columns: dict[str, Any] = feeds.host_and_folder(self._new.site) | visibility.columns_of(own.privacy)
        feed = Feed(
            id=0,
            task_id=own.id,
            url=self.url,
            home=self._new.home,
            site=self._new.site,
            found_at=reading.context.now,
            found_by=f"{task.origin}, {self._found.how}" if self._found else task.origin,
            found_via=task.url if self.redirected or (self._found and not task.via) else task.via,
            source_id=task.source_id,
            advertised=self._new.advertised,
            ruling=rules.ruling_for(self._connection, self.url, self._new.site),
            **columns,
        )
        if (old := self.redirected) and self.has_moved:
            feed.muted, feed.fetch_articles, feed.added_today = old.muted, old.fetch_articles, old.added_today
        if task.origin is not Origin.OPERATOR and not self.has_moved:
            feed.state = screen(self._visit.settings, feed, reading)
        feeds.add(self._connection, feed)
        if old and self.has_moved and (decision := subject.decision_on(self._connection, old.id)):
            subject.keep(self._connection, decision._replace(feed_id=feed.id))
        self._visit.shared.room_for_feeds += not feed.is_polled
        self._visit.counts["feeds found"] += 1
        return feed


def reactivate(connection: Connection, feed: Feed) -> None:
    if feed.state is FeedState.MERGED:  # it has come apart from the blog whose rules it shared
        judging.apply_ruling(connection, feed, rules.ruling_on(connection, feed), time.time())
    decision = subject.decision_on(connection, feed.id)
    was_paused_out = feed.state is FeedState.PAUSED and decision and decision.reason is Reason.REFUSED
    is_approved = feed.is_screened_out or was_paused_out
    feeds.change(connection, feed, state=FeedState.ACTIVE, muted=feed.muted and feed.state is not FeedState.NOINDEX)
    if is_approved:
        subject.take_whole(connection, feed, Reason.ADDED)


def is_dying(connection: Connection, feed: Feed) -> bool:
    """Whether a feed may give way to a successor. A private one has none while it may yet recover."""
    task = tasks.get(connection, feed.task_id)
    return feed.is_dead or (feed.is_polled and not feed.private and task is not None and task.failures > 1)


def merge(connection: Connection, old: Feed, new: Feed) -> None:
    """Retire a feed whose blog has moved on to another. It keeps the posts that the new one cannot stand in for."""
    log.log(logging.WARNING if old.listed else logging.INFO, "%s has moved to %s", old.url, new.url)
    if (new.private, new.muted, new.ruling == "block") == (old.private, old.muted, old.ruling == "block"):
        posts.drop_copies(connection, old.id, new.id)
    feeds.change(connection, old, state=FeedState.MERGED)
    if old.original_title is not None and new.original_title is None and new.found_at >= (old.updated_at or 0):
        feeds.change(connection, new, **new.renamed(old.title))  # A blog that was here already keeps its name.
    # Its own posts, dated anew by an import, are no copies. Those of a rejected blog still tell against it.
    if old.effective_verdict != "rejected" and evidence.hand_over(connection, old.id, new.id):
        feeds.change(connection, new, needs_judging=True)
    # Anyone can redirect to an allowed blog, so only a block is inherited without the operator's word.
    if rules.ruling_on(connection, old, new) == "block":
        for former in (old, *feeds.merged_into(connection, old)):
            judging.apply_ruling(connection, former, rules.ruling_on(connection, former, new), time.time())
    if task := tasks.get(connection, old.task_id):
        tasks.change(connection, task, due=None, leads_to=new.task_id, failing_since=None)


def screen(settings: Settings, feed: Feed, reading: FeedReading) -> FeedState:
    """The state of a discovered blog: whether it is wanted, and wants to be."""
    if opts_out(reading):
        return FeedState.NOINDEX
    is_off_subject = reading.context.subject and Relevance.ABOUT not in reading.relevance
    if is_off_subject or limit_broken(settings, feed.site, reading.feed.language):
        return FeedState.OFF_SUBJECT
    return FeedState.HELD if settings.hold_for_approval else FeedState.ACTIVE


def opts_out(reading: FeedReading) -> bool:
    """Whether a feed asks that its blog be left out. A header that does not name us is about the XML file alone."""
    header = reading.response.headers.get("x-robots-tag", "")
    return reading.feed.noindex or (robots.AGENT in header.lower() and "noindex" in robots.directives(header))
