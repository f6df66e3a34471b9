"""Takes pings from strangers, and lists the blogs that have changed."""

import time
from typing import NamedTuple

from sqlalchemy import Connection

from feedhunt.crawl.pings import record_pings
from feedhunt.discovery.findings import Ping
from feedhunt.domains import owner_of
from feedhunt.errors import UsageError
from feedhunt.fetch.guard import PUBLIC_ONLY, is_private
from feedhunt.privacy import Privacy
from feedhunt.settings import Settings
from feedhunt.store import feeds, frontier, pings, tasks
from feedhunt.store.database import Store
from feedhunt.store.records import task_id
from feedhunt.times import DAY
from feedhunt.urls import clean_url, holds_secret, host_of, without_credentials

NEW_ADDRESSES_A_SITE = 10  # in a day
MOST_WAITING = 100_000  # unknown addresses from all of a day's pings
MOST_CHANGES = 20_000


class Change(NamedTuple):
    name: str
    site: str
    feed: str  # empty if its address is withheld
    at: int


def ping_from(site: str, feed: str = "") -> Ping:
    """Raises UsageError for what no ping may name."""
    return Ping(_public_url(site, "the blog's address"), _public_url(feed, "the feed's address") if feed else "")


def _public_url(text: str, what: str) -> str:
    if not (url := clean_url(text)):
        raise UsageError(f"{what} is not an http(s) URL")
    if is_private(host_of(url)) or without_credentials(url) != url:
        raise UsageError(f"{what} is private")
    return url


class Pings:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store

    def receive(self, ping: Ping) -> None:
        """A known blog is polled soon. Any other joins the frontier, and none of its links are followed."""
        now, key = time.time(), task_id(ping.feed or ping.site)
        with self._store.write() as connection:
            task = tasks.destination(connection, tasks.get(connection, key))
            feed = task and feeds.of_task(connection, task.id)
            if task and task.privacy is Privacy.SECRET:
                return  # and the stranger does not learn that we know it
            if not feed:
                _count_unknown(connection, key, {owner_of(host_of(url)) for url in (ping.site, ping.feed) if url}, now)
            record_pings(connection, self._settings, [ping], frontier.Referrer(None, "", None), 0, PUBLIC_ONLY, now)

    def changes(self, seconds: float) -> list[Change]:
        """The accepted public blogs that have lately had a new post, the latest first."""
        with self._store.read() as connection:
            changed = feeds.lately_changed(connection, time.time() - seconds, MOST_CHANGES)
        changes = []
        for feed in changed:
            address = "" if feed.withheld else feed.url
            has_home = feed.speaks_for_home and not is_private(feed.host)
            if home := feed.shown_home if has_home and not holds_secret(feed.home, in_path=False) else address:
                changes.append(Change(feed.title or feed.host, home, address, feed.updated_at or 0))
        return changes


def _count_unknown(connection: Connection, key: int, owners: set[str], now: float) -> None:
    """Made-up addresses on someone else's site must not turn into requests to it, whoever sends them."""
    pings.forget_before(connection, now - DAY)
    if pings.exceed(connection, MOST_WAITING):
        raise UsageError("too many new blogs have pinged today; try again tomorrow")
    for owner in owners:
        if len(pings.named_on(connection, owner) | {key}) > NEW_ADDRESSES_A_SITE:
            raise UsageError(f"too many different addresses on {owner} have been pinged today")
        pings.add(connection, owner, key, now)
