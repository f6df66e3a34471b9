"""Hands the frontier what pages, posts and lists point to."""

import time
from collections.abc import Iterable

from sqlalchemy import Connection

from feedhunt.crawl.adoption import is_within_domains
from feedhunt.crawl.reading import FeedReading
from feedhunt.crawl.visit import Visit
from feedhunt.discovery import hints
from feedhunt.discovery.findings import UrlList
from feedhunt.discovery.links import rank_of
from feedhunt.feeds.identity import identity_of
from feedhunt.fetch import robots
from feedhunt.settings import Settings
from feedhunt.store import evidence, feeds, frontier
from feedhunt.store.records import Feed, Lead, Origin, Role, Task, task_id
from feedhunt.urls import clean_url, endpoint_of

BLOGROLL_RANK = 1


def follow_posts(connection: Connection, visit: Visit, task: Task, feed: Feed, reading: FeedReading) -> None:
    """Act on what an accepted blog's posts link to."""
    if visit.settings.fetch_articles if feed.fetch_articles is None else feed.fetch_articles:
        frontier.add(connection, _article_leads(task, feed, reading), frontier.Referrer.of(task), time.time())
    if "nofollow" in robots.directives(reading.response.headers.get("x-robots-tag", "")):
        return
    places = {(place["host"], place["folder"]) for place in map(feeds.place_of, reading.links.values())}
    evidence.add_links(connection, feed.id, sorted(places), reading.cited)
    links = dict(reading.links)
    if blogroll := reading.feed.blogroll and clean_url(reading.feed.blogroll):
        links[blogroll] = blogroll
    follow(connection, visit.settings, task, links, Origin.POST)


def follow(connection: Connection, settings: Settings, task: Task, links: dict[str, str], origin: Origin) -> None:
    """`links` maps the address of each blog to the link that leads to it, which may be to any of its pages."""
    if task.reach < 1 or not links:
        return
    leads = [
        Lead(link, origin, task.reach - 1, task.trust, rank_of(link), key=task_id(blog), memo=fallback(link, blog))
        for blog, link in links.items()
        if is_within_domains(settings, link) or hints.is_on_feed_host(link) or hints.is_blogroll(link)
    ]
    frontier.add(connection, leads, frontier.Referrer.of(task), time.time(), settings.site_pages)


def fallback(url: str, other: str) -> dict[str, str] | None:
    """The memo of a task that has a second address to try, should its own be dead."""
    return {"fallback": other} if other and other != url else None


def members(task: Task, found: UrlList) -> Iterable[Lead]:
    """A list's members have its depth. They have the operator's authority only if the operator wrote the list."""
    if task.is_file:
        return (Lead(url, Origin.OPERATOR, task.reach, endpoint_of(url)) for url in found.urls)
    if task.origin is Origin.OPERATOR:
        return (Lead(url, Origin.LIST, task.reach, task.trust) for url in found.urls)
    # Lists within lists could go on for ever at one depth, and to a stranger any text is a list.
    if task.origin in (Origin.BLOGROLL, Origin.PING) or not (found.is_opml or task.origin is Origin.LIST):
        return ()
    return (Lead(url, Origin.BLOGROLL, task.reach, task.trust, BLOGROLL_RANK) for url in found.urls)


def _article_leads(task: Task, feed: Feed, reading: FeedReading) -> Iterable[Lead]:
    for post in reading.feed.posts:
        identity, url = identity_of(post), clean_url(post.url)
        if post.is_teaser and identity.link and url and url != feed.home and hints.hint_of(url) is not hints.Hint.SKIP:
            key = task_id(url, f"article {feed.id} {identity.text}")
            memo = {"feed": feed.id, "link": identity.link}
            yield Lead(url, Origin.POST, 0, task.trust, role=Role.ARTICLE, key=key, memo=memo)
