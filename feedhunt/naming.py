"""Finds the blog that an operator means."""

from sqlalchemy import Connection

from feedhunt.discovery.lists import address_from
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.store import feeds, tasks
from feedhunt.store.records import Feed, FeedState, Role, task_id
from feedhunt.store.sql import is_id
from feedhunt.urls import bare_host, redact, site_key


def find_blog(connection: Connection, name: str | int) -> Feed:
    """By its id, its feed's URL, its home page or its host."""
    name = str(name).strip()
    found = [feed for feed in _candidates(connection, name) if feed.state is not FeedState.REMOVED]
    if not found:
        raise NotFoundError(f"no blog is known as {redact(name)}; `feedhunt feeds` lists them")
    living = [feed for feed in found if not feed.is_dead] or found[-1:]
    living = [feed for feed in living if not feed.is_site] or living
    if len(living) > 1:
        examples = " or ".join(redact(feed.url) for feed in living[:2])
        raise UsageError(f"{redact(name)} has {len(living)} feeds; name one, such as {examples}")
    return living[0]


def _candidates(connection: Connection, name: str) -> list[Feed]:
    if is_id(name):
        return list(feeds.get_many(connection, [int(name)]).values())
    if not (url := address_from(name)):
        return []
    task = tasks.get(connection, task_id(url))
    # A feed's old address names it still. A post's page, though it led to the feed too, does not.
    task = tasks.destination(connection, task) if task and (task.role is Role.FEED or task.is_seed) else None
    if feed := feeds.of_task(connection, task_id(url)) or (task and feeds.of_task(connection, task.id)):
        return [feed]
    on_host = feeds.on_host(connection, bare_host(url))
    exact = [feed for feed in on_host if site_key(url) in (site_key(feed.site), site_key(redact(feed.url)))]
    return exact or (on_host if site_key(url) == bare_host(url) else [])
