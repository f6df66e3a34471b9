"""Adding, listing and removing sources."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import Connection

import seeds
from feedhunt import files, privacy
from feedhunt.crawl import leads, schedule
from feedhunt.crawl.feed_matching import reactivate
from feedhunt.discovery import kinds
from feedhunt.discovery.findings import UrlList
from feedhunt.discovery.lists import address_from
from feedhunt.errors import NotFoundError, ParseError, UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.privacy import Privacy
from feedhunt.store import clock, feeds, frontier, meta, sources, tasks, visibility
from feedhunt.store.database import Store
from feedhunt.store.records import FeedState, Lead, Origin, Role, Task, digest_of, task_id
from feedhunt.urls import endpoint_of, redact

DEFAULT_DEPTH = 1
MAX_DEPTH = 100
HAS_RUN = "has run"


@dataclass
class Added:
    """`urls` are those taken: each source that is a URL, and the members of each local list."""

    urls: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SourceInfo:
    id: int
    url: str
    kind: str
    depth: int
    feeds: int
    rejected: int
    posts: int
    polled: float | None
    next_poll: float | None
    error: str


@dataclass(frozen=True)
class _Source:
    url: str
    location: str
    members: UrlList | None = None
    digest: int | None = None


class Sources:
    def __init__(self, store: Store, index: StoreIndex) -> None:
        self._store, self._index = store, index

    def add(
        self, *locations: str | Path, depth: int | None = None, aggregator: bool = False, personal: bool = False
    ) -> Added:
        """Record URLs or local files, all or none. Nothing is fetched, and nothing deleted.

        `personal` takes feeds as the operator's own subscriptions: robots.txt is not asked, and they are private.
        """
        named = [_locate(location) for location in locations]
        if personal and (aggregator or any(source.url.startswith("file:") for source in named)):
            raise UsageError("a personal subscription is one feed, named by its URL")
        return self._add(named, depth, aggregator, personal=personal)

    def add_urls(self, *urls: str, depth: int | None = None, aggregator: bool = False) -> Added:
        """As `add`, for text that must never name a local file."""
        return self._add([_url_source(url) for url in urls], depth, aggregator)

    def add_pack(self, name: str, depth: int | None = None) -> Added:
        packs = seeds.packs()
        if (pack := packs.get(name.lower())) is None:
            raise NotFoundError(f"there is no pack {name!r}; the packs are {', '.join(packs)}")
        aggregators = self.add_urls(*pack.aggregators, depth=depth, aggregator=True)
        return Added(self.add_urls(*pack.sources, depth=depth).urls + aggregators.urls)

    def start_off(self) -> bool:
        """Add the starter pack if the service has never run, and has nothing to work on. Returns whether it did."""
        with self._store.read() as connection:
            is_new = not (meta.read(connection, HAS_RUN) or feeds.any_exist(connection))
        if is_needed := is_new and not self.any():
            self.add_pack(seeds.STARTER)
        with self._store.write() as connection:
            meta.write(connection, HAS_RUN, "yes")
        return is_needed

    def any(self) -> bool:
        with self._store.read() as connection:
            return sources.any_exist(connection)

    def all(self) -> list[SourceInfo]:
        with self._store.read() as connection:
            rows = sources.listing(connection)
        return [
            SourceInfo(
                row.id, redact(row.location), str(row.role or Role.UNKNOWN), row.depth, row.feeds or 0,
                row.rejected or 0, int(row.posts or 0), row.fetched_at, row.due, row.error or "",
            )
            for row in rows
        ]  # fmt: skip

    def remove(self, name: str | int, *, purge: bool = False) -> int:
        """Stop polling a source. `purge` deletes all that only it led to, and returns how many feeds that was."""
        name, erased = str(name), 0
        keys = {task_id(address_from(name)), task_id(files.path_from(name).as_uri())}
        with self._store.write() as connection:
            rows = sources.listing(connection)
            source = next(
                (row for row in rows if row.task_id in keys or name in (str(row.id), redact(row.location))), None
            )
            if source is None:
                raise NotFoundError(f"{redact(name)} is not a source; `feedhunt sources` lists them")
            sources.remove(connection, source.task_id)
            orphans = sources.only_through(connection, source.task_id)
            if purge:
                erased = sources.erase_tasks(connection, orphans)
            else:
                sources.abandon_tasks(connection, orphans, source.task_id)
        self._index.catch_up(wait=False)
        return erased

    def _add(self, named: Iterable[_Source], depth: int | None, aggregator: bool, *, personal: bool = False) -> Added:
        if depth is not None and not 0 <= depth <= MAX_DEPTH:
            raise UsageError(f"the depth must be from 0 to {MAX_DEPTH}")
        added = Added()
        clock.check(self._store)
        with self._store.write() as connection:
            for source in named:
                task = _record(connection, source, depth, Role.AGGREGATOR if aggregator else Role.UNKNOWN)
                if personal:
                    tasks.change(connection, task, is_personal=True, due=time.time(), **tasks.FORGET_CONTENT)
                    visibility.change(connection, task, Privacy.SECRET)
                added.urls += dict.fromkeys(source.members.urls) if source.members else [source.url]
                added.skipped += (
                    [f"{source.location}: {entry}" for entry in source.members.skipped] if source.members else []
                )
        return added


def _url_source(text: str) -> _Source:
    if not (url := address_from(text)):
        raise UsageError(f"{redact(text)!r} is not an http(s) URL")
    return _Source(url, url)


def _locate(location: str | Path) -> _Source:
    if isinstance(location, str) and "://" in location and not location.startswith("file:"):
        return _url_source(location)
    path = files.path_from(str(location))
    if not files.exists(path):
        if isinstance(location, Path) or not address_from(location):
            raise UsageError(f"{location} is neither a file nor an http(s) URL")
        return _url_source(location)
    body = files.read_bytes(path)
    kind = kinds.kind_of(body)
    try:
        found = None if kind in ("feed", "page") else kinds.read_list(kind, body)
    except ParseError as error:
        raise UsageError(f"{path}: {error}") from None
    if isinstance(found, UrlList) and found.urls:
        return _Source(path.as_uri(), str(path), found, digest_of(body))
    if isinstance(found, UrlList) or (kind == "page" and not _may_hold_links(body)):
        raise UsageError(f"{path} holds no URLs; a source is a page, a feed, OPML, a list of URLs or a ping list")
    return _Source(path.as_uri(), str(path))


def _may_hold_links(body: bytes) -> bool:
    """A program, an archive or a word processor's file may have addresses in it, but is no page."""
    text = files.decode(body)
    return "://" in text and "\0" not in text and not text.startswith("%PDF")


def _record(connection: Connection, source: _Source, depth: int | None, role: Role) -> Task:
    now, key = time.time(), task_id(source.url)
    is_new = not sources.exists(connection, key)
    source_id, depth = sources.add(connection, key, source.location, depth, DEFAULT_DEPTH, now)
    lead = Lead(
        source.url, Origin.OPERATOR, depth, endpoint_of(source.url), role=role, privacy=privacy.of_supplied(source.url)
    )
    frontier.add(connection, [lead], frontier.Referrer(None, "", source_id), now)
    task = tasks.get(connection, key)
    assert task
    if task.url != source.url and (task.failures or source.url.startswith("https:")):
        tasks.change(connection, task, url=source.url, trust=lead.trust, due=now if task.failures else task.due)
    if task.reach > depth:
        sources.lower_reach(connection, key, depth)
    if members := source.members:
        frontier.add(
            connection, leads.members(replace(task, reach=depth), members, role), frontier.Referrer.of(task), now
        )
        kind = Role.OPML if members.is_opml else Role.LIST
        due = now + schedule.FILE_INTERVAL
        tasks.change(
            connection, task, role=kind, digest=source.digest, fetched_at=now, due=due, error="", failing_since=None
        )
        return task
    own_feed = feeds.of_task(connection, key)
    if role is Role.AGGREGATOR and task.role is not role:
        if own_feed and own_feed.state is not FeedState.REMOVED:
            feeds.change(connection, own_feed, state=FeedState.AGGREGATOR)
        tasks.change(connection, task, role=role, due=now, **tasks.FORGET_CONTENT)
    elif own_feed and (own_feed.is_dead or own_feed.state is FeedState.NOINDEX):
        if own_feed.state is FeedState.NOINDEX:
            visibility.change_feed(connection, own_feed, Privacy.SECRET)
        reactivate(connection, own_feed)
        tasks.change(connection, task, due=now, leads_to=None, failures=0, failing_since=None, **tasks.FORGET_CONTENT)
    # Naming a URL outright takes back its removal, and tries it again if it has failed, redirected or was dropped.
    destination = tasks.destination(connection, task) or task
    candidates = [feeds.of_task(connection, destination.id), *feeds.of_site(connection, source.url)]
    removed = [feed.id for feed in candidates if feed and feed.state is FeedState.REMOVED]
    if removed:
        feeds.erase(connection, removed)
    if is_new and (feed := candidates[0]) and feed.state is FeedState.PAUSED:
        feeds.change(connection, feed, state=FeedState.ACTIVE)
    is_dropped = task.due is None and (is_new or task.leads_to is None or task.role is Role.FEED)
    if removed or is_dropped or (task.failures and not feeds.of_task(connection, key)):
        tasks.change(connection, task, due=now, rank=None, **tasks.FORGET_CONTENT)
    return task
