"""Records a visit that failed: when to try again, and when to give up."""

import random
import time

from sqlalchemy import Connection

from feedhunt.crawl import leads, schedule
from feedhunt.crawl.visit import Visit, after
from feedhunt.discovery.platforms import wider_home
from feedhunt.errors import FetchError, PostponedError, RefusedError, RobotsError
from feedhunt.store import feeds, frontier, tasks
from feedhunt.store.memos import Hints
from feedhunt.store.records import Feed, FeedState, Lead, Origin, Role, Task, task_id
from feedhunt.urls import bare_host, clean_url, redact

LINK_TRIES = 3
GONE = 410
SEARCH_AFTER_FAILURES = (2, 5, 8)


def record_postponement(visit: Visit, until: float) -> None:
    """The host is closed to us, so this task was not even tried."""
    with visit.recording() as connection:
        if visit.task.due is not None:
            tasks.change(connection, visit.task, due=until)


def record_failure(visit: Visit, error: Exception) -> None:
    now = time.time()
    with visit.recording() as connection:
        task = visit.task
        feed = feeds.of_task(connection, task.id)
        failures, since = task.failures + 1, task.failing_since or now
        is_gone = isinstance(error, FetchError) and error.status == GONE
        is_kept = bool(feed) or task.is_seed
        if is_kept:
            gives_up = is_gone or schedule.should_retire(failures, since, now)
        else:
            gives_up = _is_lasting(error) or failures >= LINK_TRIES * (2 if isinstance(error, PostponedError) else 1)
        due = None if gives_up or task.due is None else _retry_at(task, feed, error, failures, now)
        tasks.change(
            connection,
            task,
            due=due,
            failures=failures,
            failing_since=since if is_kept else None,
            error=describe(task, error)[:300],
            fetched_at=task.fetched_at if feed else now,
        )
        if not feed and failures == 1 and (other := _second_address(task, error)):
            leads.look_further(connection, task, other)
        if feed and feed.is_polled:
            if gives_up:
                feeds.change(connection, feed, state=FeedState.GONE if is_gone else FeedState.RETIRED)
            if (
                feed.status != "rejected"
                and not feed.is_site
                and (is_gone or (failures in SEARCH_AFTER_FAILURES and not feed.private))
            ):
                _search_again(connection, task, feed, now)


def describe(task: Task, error: Exception) -> str:
    """The cause of a failure, with the remedy if there is one."""
    if isinstance(error, RobotsError) and task.is_seed:
        return (
            f"{error}; if this is a feed that you subscribe to, `feedhunt add --personal URL` takes it, for you alone"
        )
    return redact(str(error))


def _is_lasting(error: Exception) -> bool:
    return not isinstance(error, FetchError) or error.lasting


def _second_address(task: Task, error: Exception) -> str:
    """The home page given beside a dead feed, or the home of the blog that a post's dead link points into."""
    hints = task.hints
    if isinstance(error, RefusedError | PostponedError) or task.role is not Role.UNKNOWN:
        return ""
    is_lasting = _is_lasting(error)
    if hints.fallback:
        return hints.fallback if is_lasting or bare_host(hints.fallback) != bare_host(task.url) else ""
    return wider_home(task.url) if is_lasting and (task.origin is Origin.POST or hints.is_post) else ""


def _retry_at(task: Task, feed: Feed | None, error: Exception, failures: int, now: float) -> float:
    is_new = task.origin is Origin.OPERATOR and task.role is Role.UNKNOWN and not _is_lasting(error)
    backed_off = schedule.retry_at(failures, now, random.random(), is_new=is_new)
    if feed and feed.effective_verdict == "rejected":
        return after(schedule.REJECTED_INTERVAL)
    if isinstance(error, PostponedError):
        return error.until if failures < LINK_TRIES else max(error.until, backed_off)
    if task.is_file or (task.role is Role.PINGS and failures < LINK_TRIES):
        return after(schedule.PING_LIST_INTERVAL)
    return backed_off


def _search_again(connection: Connection, task: Task, feed: Feed, now: float) -> None:
    """The blog may live on with another feed. A home that the feed merely claims is a link like any other."""
    if (home := clean_url(feed.home)) and task_id(home) != task.id:
        origin = task.origin if feed.speaks_for_home else Origin.POST
        key = task_id(home, f"search again {task.id} {task.failing_since} {task.failures}")
        memo = Hints(once=True, replaces=feed.id if feed.speaks_for_home else None)
        lead = Lead(home, origin, task.reach, task.trust, key=key, memo=memo, via=task.via)
        frontier.add(connection, [lead], frontier.Referrer.of(task), now)
