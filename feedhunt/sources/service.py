"""Adding, listing and removing sources."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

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
from feedhunt.store import batches, clock, feeds, frontier, listings, meta, sources, subject, tasks, visibility
from feedhunt.store.database import Store
from feedhunt.store.records import FeedState, Lead, Origin, Role, Task, digest_of, task_id
from feedhunt.store.sql import chunked, is_id
from feedhunt.urls import endpoint_of, redact

DEFAULT_DEPTH = 1
MAX_DEPTH = 100
URLS_A_TRANSACTION = 200
HAS_RUN = "has run"
CUT_OFF = "is cut off before its end, so it may lack entries. Those that are whole were taken."


@dataclass
class Added:
    """`urls` are those taken: each source that is a URL, and the members of each local list."""

    urls: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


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
    state: str  # waiting, ok, no feed, failing, paused, blocked, or removed if its blog has been
    blog: int | None  # the id of the blog that it is, or whose page it is
    key: int  # its task's id, as `Unreached.key`


@dataclass(frozen=True)
class Batch:
    """Sources that were added together: an upload, pasted addresses or a pack."""

    id: int
    name: str
    made: float
    sources: int
    waiting: int
    failing: int
    feedless: int
    feeds: int
    rejected: int
    posts: int


@dataclass(frozen=True)
class Removal:
    """What a removal covers. The feeds and posts are those that no other source leads to, which a purge deletes."""

    name: str
    sources: int
    feeds: int
    posts: int


@dataclass(frozen=True)
class _Source:
    url: str
    location: str
    members: UrlList | None = None
    digest: int | None = None
    home: str = ""  # searched for a feed if the URL is dead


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

    def add_urls(self, *urls: str, depth: int | None = None, aggregator: bool = False, personal: bool = False) -> Added:
        """As `add`, for text that must never name a local file."""
        if personal and aggregator:
            raise UsageError("a personal subscription is one feed, not an aggregator")
        return self._add([_url_source(url) for url in urls], depth, aggregator, personal=personal)

    def add_batch(
        self, name: str, homes: Mapping[str, str], *, depth: int | None = None, aggregator: bool = False
    ) -> Added:
        """Add URLs that can be taken back together, each with its blog's home page if that is known.

        The crawler gets its turn at the store while a long list goes in. A lone URL makes no batch.
        """
        named = [replace(_url_source(url), home=home) for url, home in homes.items()]
        batch = (name, _digest(homes)) if len(named) > 1 else None
        for chunk in chunked(named, URLS_A_TRANSACTION):
            self._add(chunk, depth, aggregator, batch=batch)
        return Added([source.url for source in named])

    def add_pack(self, name: str, depth: int | None = None) -> Added:
        """A pack becomes a batch of its name."""
        packs, name = seeds.packs(), name.lower()
        if (pack := packs.get(name)) is None:
            raise NotFoundError(f"there is no pack {name!r}; the packs are {', '.join(packs)}")
        batch = name, _digest([name])
        aggregators = self._add(map(_url_source, pack.aggregators), depth, aggregator=True, batch=batch)
        return Added(self._add(map(_url_source, pack.sources), depth, False, batch=batch).urls + aggregators.urls)

    def is_first_run(self) -> bool:
        with self._store.read() as connection:
            return not (meta.read(connection, HAS_RUN) or feeds.any_exist(connection))

    def start_off(self) -> bool:
        """Add the starter pack if the service has never run, and has nothing to work on. Returns whether it did."""
        if is_needed := self.is_first_run() and not self.any():
            self.add_pack(seeds.STARTER)
        with self._store.write() as connection:
            meta.write(connection, HAS_RUN, "yes")
        return is_needed

    def any(self) -> bool:
        with self._store.read() as connection:
            return sources.any_exist(connection)

    def all(self) -> list[SourceInfo]:
        return self.page(limit=None)[0][::-1]

    def page(self, offset: int = 0, limit: int | None = 25, **wanted: Any) -> tuple[list[SourceInfo], int]:
        """The latest sources, and how many there are. `batch`, `single` or `state` keeps only some."""
        which = listings.source_filter(**wanted)
        with self._store.read() as connection:
            total = listings.count_sources(connection, which)
            rows = listings.of_sources(connection, which, offset, limit) if total else []
        return [
            SourceInfo(
                row.id, redact(row.location), str(row.role or Role.UNKNOWN), row.depth, row.feeds or 0,
                row.rejected or 0, int(row.posts or 0), row.fetched_at, row.due, row.error or "", row.state,
                None if row.state == "removed" else row.blog, row.task_id,
            )
            for row in rows
        ], total  # fmt: skip

    def batches(self) -> list[Batch]:
        with self._store.read() as connection:
            return [Batch(key, name, *map(int, counts)) for key, name, *counts in listings.of_batches(connection)]

    def address(self, name: str | int) -> str:
        """A source's whole URL, with any password in it."""
        with self._store.read() as connection:
            return str(_find(connection, name).location)

    def removal(self, name: str | int, *, batch: bool = False) -> Removal:
        """What `remove` would cover."""
        with self._store.read() as connection:
            shown, task_ids, _ = _removable(connection, name, batch)
            return Removal(
                shown, len(task_ids), *sources.count_held(connection, sources.only_through(connection, *task_ids))
            )

    def remove(self, name: str | int, *, purge: bool = False, batch: bool = False) -> int:
        """Stop polling a source. `purge` deletes all that only it led to, and returns how many feeds that was.

        With `batch` the name is a batch's. Those of its sources that were also added otherwise stay.
        """
        erased = 0
        with self._store.write() as connection:
            _, task_ids, batch_id = _removable(connection, name, batch)
            if batch_id:
                batches.remove(connection, batch_id)
            sources.remove(connection, *task_ids)
            orphans = sources.only_through(connection, *task_ids)
            if purge:
                erased = sources.erase_tasks(connection, orphans)
            else:
                sources.abandon_tasks(connection, orphans, task_ids)
        self._index.catch_up(wait=False)
        return erased

    def retry(self, name: str | int) -> None:
        """Try now a source or a list's member that is failing or paused, and has never given a feed."""
        with self._store.write() as connection:
            task = _feedless_task(connection, name)
            tasks.reschedule(connection, task.id, time.time(), failing_since=None, **tasks.FORGET_CONTENT)

    def pause(self, name: str | int) -> None:
        """Stop trying a source or a list's member that is failing, and has never given a feed."""
        with self._store.write() as connection:
            task = _feedless_task(connection, name)
            if not task.failures:
                raise UsageError(f"{redact(task.url)} is not failing; to stop it, remove the source")
            tasks.reschedule(connection, task.id, None, failing_since=None)

    def _add(
        self,
        named: Iterable[_Source],
        depth: int | None,
        aggregator: bool,
        *,
        personal: bool = False,
        batch: tuple[str, int] | None = None,
    ) -> Added:
        if depth is not None and not 0 <= depth <= MAX_DEPTH:
            raise UsageError(f"the depth must be from 0 to {MAX_DEPTH}")
        added = Added()
        clock.check(self._store)
        with self._store.write() as connection:
            batch_id = batches.add(connection, *batch, time.time()) if batch else None
            for source in named:
                key = task_id(source.url)
                if batch_id is None:
                    batches.leave(connection, [key])
                elif not sources.exists(connection, key) or batches.holds(connection, key):
                    batches.join(connection, batch_id, key)
                task = _record(connection, source, depth, Role.AGGREGATOR if aggregator else Role.UNKNOWN)
                if personal:
                    tasks.change(connection, task, is_personal=True, due=time.time(), **tasks.FORGET_CONTENT)
                    visibility.change(connection, task, Privacy.SECRET)
                added.urls += dict.fromkeys(source.members.urls) if source.members else [source.url]
                if source.members:
                    added.skipped += [f"{source.location}: {entry}" for entry in source.members.skipped]
                    added.warnings += [f"{source.location} {CUT_OFF}"] * source.members.is_cut_off
            batches.remove_empty(connection)
        return added


def _digest(urls: Iterable[str]) -> int:
    return digest_of("\n".join(sorted(urls)).encode())


def _find(connection: Connection, name: str | int) -> Any:
    name = str(name)
    keys = {task_id(address_from(name)), task_id(files.path_from(name).as_uri())}
    found = sources.find(connection, int(name) if is_id(name) else None, keys)
    if found := found or next((row for row in sources.listing(connection) if name == redact(row.location)), None):
        return found
    raise NotFoundError(f"{redact(name)} is not a source; `feedhunt sources` lists them")


def _removable(connection: Connection, name: str | int, is_batch: bool) -> tuple[str, Sequence[int], int | None]:
    """The name to show, the tasks of the sources that would go, and the batch's id."""
    if not is_batch:
        source = _find(connection, name)
        return redact(source.location), [source.task_id], None
    if not (batch := batches.find(connection, int(name) if is_id(str(name)) else None, str(name))):
        raise NotFoundError(f"there is no upload or pack {name}; `feedhunt sources batches` lists them")
    return batch.name, batches.only_in(connection, batch.id), batch.id


def _feedless_task(connection: Connection, name: str | int) -> Task:
    """By its URL, its source's id, or its task's id, which `Unreached.key` gives."""
    task = tasks.get(connection, name if isinstance(name, int) else task_id(address_from(name)))
    task = task if task and task.origin.is_named else tasks.get(connection, _find(connection, name).task_id)
    if task is None or feeds.of_task(connection, task.id):
        raise UsageError(f"{redact(task.url if task else str(name))} has a feed; see `feedhunt feeds`")
    return task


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
    memo, level = leads.with_fallback(source.url, source.home), privacy.of_supplied(source.url)
    lead = Lead(source.url, Origin.OPERATOR, depth, endpoint_of(source.url), role=role, memo=memo, privacy=level)
    frontier.add(connection, [lead], frontier.Referrer(None, "", source_id), now)
    task = tasks.get(connection, key)
    assert task
    if task.url != source.url and (task.failures or source.url.startswith("https:")):
        tasks.change(connection, task, url=source.url, trust=lead.trust, due=now if task.failures else task.due)
    if memo and task.role is Role.UNKNOWN and task.memo != memo:
        tasks.change(connection, task, memo=memo, failures=0)  # The home page is searched on a first failure.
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
    for feed in filter(None, candidates):
        if feed.state is FeedState.OFF_SUBJECT:
            subject.take_named(connection, feed.task_id)
        elif is_new and feed.state is FeedState.PAUSED:
            feeds.change(connection, feed, state=FeedState.ACTIVE)
            tasks.reschedule(connection, feed.task_id, now)
    is_dropped = task.due is None and (is_new or task.leads_to is None or task.role is Role.FEED)
    if removed or is_dropped or (task.failures and not feeds.of_task(connection, key)):
        tasks.change(connection, task, due=now, rank=None, **tasks.FORGET_CONTENT)
    return task
