"""Adds the links of pages, posts and lists to the frontier."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection

from feedhunt import privacy
from feedhunt.crawl.reading import FeedReading
from feedhunt.crawl.visit import Visit
from feedhunt.discovery import hints
from feedhunt.discovery.findings import UrlList
from feedhunt.discovery.links import rank_of
from feedhunt.discovery.platforms import likely_home
from feedhunt.feeds.identity import identity_of
from feedhunt.fetch import robots
from feedhunt.privacy import Privacy
from feedhunt.settings import Settings
from feedhunt.store import evidence, feeds, frontier
from feedhunt.store.memos import Article, Hints
from feedhunt.store.records import Feed, Lead, Origin, Role, Task, task_id
from feedhunt.subject import promise
from feedhunt.subject.decisions import is_within_domains
from feedhunt.urls import clean_url, endpoint_of

BLOGROLL_RANK = 1


def follow_posts(connection: Connection, visit: Visit, task: Task, feed: Feed, reading: FeedReading) -> None:
    """Act on what an accepted blog's posts link to."""
    if visit.settings.fetch_articles if feed.fetch_articles is None else feed.fetch_articles:
        frontier.add(connection, _article_leads(task, feed, reading), frontier.Referrer.of(task), time.time())
    if "nofollow" in robots.directives(reading.response.headers.get("x-robots-tag", "")):
        return
    targets = {(target["host"], target["folder"]) for target in map(feeds.host_and_folder, reading.links)}
    evidence.add_links(connection, feed.id, sorted(targets))
    blogroll = [url] if reading.feed.blogroll and (url := clean_url(reading.feed.blogroll)) else []
    promises = promise.of_links(connection, visit.shared.subject, feed, dict.fromkeys([*reading.links, *blogroll], ""))
    if promises:
        grades = {post.url: grade for post, grade in zip(reading.feed.posts, reading.relevance, strict=False)}
        promises.update({link: promise.OF_POST[grades.get(holder, 0)] for link, holder in reading.links.items()})
    follow(connection, visit.settings, task, reading.links, blogroll, Origin.POST, promises)


def follow(
    connection: Connection,
    settings: Settings,
    task: Task,
    links: Mapping[str, str],
    blogrolls: Sequence[str],
    origin: Origin,
    promises: Counter[str],
) -> None:
    """Put links in the frontier. Each comes with the address of the post or page that holds it."""
    if task.reach < 1 or not (links or blogrolls):
        return
    reach, leads = task.reach - 1, []
    for link, holder in links.items():
        if is_within_domains(settings, link) or hints.is_on_feed_host(link) or hints.is_blogroll(link):
            known = None if reach and origin is Origin.PAGE else blog_around(connection, link)
            # A link into a blog does not show that its feed's address is known.
            url, level = (known.url, Privacy.PRIVATE) if known else (link, None)
            rank = frontier.promoted(rank_of(link), promises[link])
            leads.append(Lead(url, origin, reach, task.trust, rank, privacy=level, via=holder))
    for url in blogrolls:
        rank = frontier.promoted(BLOGROLL_RANK, promises[url])
        leads.append(Lead(url, origin, reach, task.trust, rank, memo=Hints(is_blogroll=True)))
    referrer = frontier.Referrer.of(task)
    if origin is Origin.POST:
        referrer = referrer._replace(privacy=privacy.of_posts(task.privacy))
    frontier.add(connection, leads, referrer, time.time(), settings.site_pages)


def blog_around(connection: Connection, link: str) -> Feed | None:
    """The known public blog that a link to a page leads into, so that the page need not be fetched."""
    if hints.hint_of(link) is hints.Hint.FEED or hints.is_blogroll(link):
        return None
    known = feeds.of_site(connection, likely_home(link))
    return next((feed for feed in known if not feed.is_dead and not feed.private), None)


def look_further(connection: Connection, task: Task, url: str) -> None:
    """A task's URL gave no feed, so another address of the same blog is tried in its place."""
    lead = Lead(url, task.origin, task.reach, task.trust, memo=Hints(once=True), via=task.via)
    frontier.add(connection, [lead], frontier.Referrer.of(task), time.time())


def members(task: Task, found: UrlList, role: Role = Role.UNKNOWN) -> Iterable[Lead]:
    """A list's members have its depth. They have the operator's authority only if the operator wrote the list."""

    def lead(url: str, origin: Origin, trust: str) -> Lead:
        level = privacy.of_member(url, task.privacy)
        return Lead(
            url, origin, task.reach, trust, role=role, memo=with_fallback(url, found.homes.get(url, "")), privacy=level
        )

    if task.is_file:
        return (lead(url, Origin.OPERATOR, endpoint_of(url)) for url in found.urls)
    if task.origin is Origin.OPERATOR:
        return (lead(url, Origin.LIST, task.trust) for url in found.urls)
    # Lists within lists could go on for ever at one depth, and to a stranger any text is a list.
    if task.origin in (Origin.BLOGROLL, Origin.PING) or not (found.is_opml or task.origin is Origin.LIST):
        return ()
    return (Lead(url, Origin.BLOGROLL, task.reach, task.trust, BLOGROLL_RANK) for url in found.urls)


def with_fallback(url: str, other: str) -> Hints | None:
    """The memo of a task that has a second address to try, should its own be dead."""
    return Hints(fallback=other) if other and other != url else None


def _article_leads(task: Task, feed: Feed, reading: FeedReading) -> Iterable[Lead]:
    for post in reading.feed.posts:
        identity, url = identity_of(post), clean_url(post.url)
        if post.is_teaser and identity.link and url and url != feed.home and hints.hint_of(url) is not hints.Hint.SKIP:
            key = task_id(url, f"article {feed.id} {identity.text}")
            memo = Article(feed.id, identity.link)
            yield Lead(url, Origin.POST, 0, task.trust, role=Role.ARTICLE, key=key, memo=memo)
