"""A ping says that a blog has changed: it adds the blog, or brings its poll forward."""

from collections.abc import Sequence

from sqlalchemy import Connection
from xxhash import xxh3_64_intdigest

from feedhunt import privacy
from feedhunt.crawl import schedule
from feedhunt.crawl.leads import blog_around, with_fallback
from feedhunt.discovery import hints
from feedhunt.discovery.findings import Ping
from feedhunt.privacy import Privacy
from feedhunt.settings import Settings
from feedhunt.store import feeds, frontier, tasks
from feedhunt.store.memos import Hints
from feedhunt.store.records import Feed, FeedState, Lead, Origin, Task
from feedhunt.subject.decisions import is_within_domains
from feedhunt.times import DAY, day_of

PING_RANK = 0
LOOK_AGAIN_AFTER = 7 * DAY
CLOCK_SLACK = 2


def mark_of(ping: Ping) -> int:
    return xxh3_64_intdigest(f"{ping.site} {ping.feed}".encode())


def fresh_pings(pings: Sequence[Ping], known: set[int], newest_before: int) -> list[Ping]:
    """A list repeats each ping for hours; only those that the last poll did not show count."""
    return [ping for ping in pings if mark_of(ping) not in known or (ping.at or 0) > newest_before + CLOCK_SLACK]


def record_pings(
    connection: Connection,
    settings: Settings,
    pings: Sequence[Ping],
    referrer: frontier.Referrer,
    reach: int,
    trust: str,
    now: float,
) -> None:
    leads = []
    for ping in pings:
        url = ping.feed or ping.site
        if hints.hint_of(url) is hints.Hint.SKIP or not is_within_domains(settings, ping.site or url):
            continue
        level = None
        if ping.is_post and (known := blog_around(connection, url)):
            url, level = known.url, Privacy.PRIVATE
        memo = Hints(is_post=True) if ping.is_post else with_fallback(url, ping.site)
        leads.append(Lead(url, Origin.PING, reach, trust, PING_RANK, memo=memo, privacy=level))
    referrer = referrer._replace(privacy=privacy.of_posts(referrer.privacy))
    for task in frontier.add(connection, leads, referrer, now).values():
        _ping_known(connection, task, now)


def _ping_known(connection: Connection, task: Task, now: float) -> None:
    feed = feeds.of_task(connection, (tasks.destination(connection, task) or task).id)
    if feed and not feed.is_dead:
        bring_forward(connection, feed, now)
    elif task.due is None and task.rank is None and (task.fetched_at or 0) < now - LOOK_AGAIN_AFTER:
        tasks.change(connection, task, rank=PING_RANK, failures=0, **tasks.FORGET_CONTENT)


def bring_forward(connection: Connection, feed: Feed, now: float) -> None:
    pings = feed.pings + 1 if feed.pinged_at and day_of(feed.pinged_at) == day_of(now) else 1
    feeds.change(connection, feed, pings=pings, pinged_at=int(now))
    task = tasks.get(connection, feed.task_id)
    if feed.status == "active" and task and task.due is not None and task.failures <= 1:
        soon = schedule.after_ping(pings, task.fetched_at or 0, now)
        # One that is due already may be under way; a new time tells the visit that it has to come again.
        tasks.change(connection, task, due=soon if task.due <= now else min(task.due, soon))
    elif feed.state is FeedState.OFF_SUBJECT and task and task.due is not None:  # It may have come to the subject.
        tasks.change(connection, task, due=min(task.due, max(now, (task.fetched_at or 0) + LOOK_AGAIN_AFTER)))
