"""Reading and changing feeds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, true, update

from feedhunt.store import direct, meta, posts, tables, tasks
from feedhunt.store.records import Feed, FeedState, digest_of, status_of_feed
from feedhunt.store.sql import chunked, for_change, lock_names
from feedhunt.store.subject_tables import subject_decisions
from feedhunt.store.tables import feeds
from feedhunt.store.web_tables import subscriptions
from feedhunt.urls import bare_host, site_key

IS_ACTIVE = feeds.c.state == FeedState.ACTIVE
IS_HIDDEN = (feeds.c.ruling == "block") | feeds.c.muted
IS_PUBLIC = ~IS_HIDDEN & ~feeds.c.private
IS_ACCEPTED = (feeds.c.ruling == "allow") | ((feeds.c.ruling == "") & (feeds.c.verdict == "accepted"))
IS_SUSPECT = (feeds.c.ruling == "") & (feeds.c.verdict == "suspect")
IS_REJECTED = (feeds.c.ruling == "block") | ((feeds.c.ruling == "") & (feeds.c.verdict == "rejected"))
IS_LEFT_OUT = feeds.c.state == FeedState.OFF_SUBJECT  # Whether it is spam changes nothing, so nobody is asked.
IS_TO_REVIEW = IS_SUSPECT & ~IS_LEFT_OUT
IS_FOLLOWED = IS_ACTIVE & ~IS_REJECTED

_STANDING_COLUMNS = {"verdict", "ruling", "muted", "private", "inlinks", "title", "host"}
_NAMES = [field.name for field in fields(Feed)]
ALL = select(*(feeds.c[name] for name in _NAMES))
_by_task = for_change(ALL.where(feeds.c.task_id == bindparam("key")))
_BY_IDS = ALL.where(direct.among(feeds.c.id, "ids"))
_WITHHELD = select(feeds.c.id).where(direct.among(feeds.c.id, "ids"), feeds.c.withheld)
_BY_SITE = ALL.where(feeds.c.site_hash == bindparam("site"), ~feeds.c.is_site).order_by(feeds.c.id.desc()).limit(20)
_by_site = for_change(_BY_SITE)
_INSERT = insert(feeds).returning(feeds.c.id)
_UPDATE = update(feeds).where(feeds.c.id == bindparam("key"))


class Poll(NamedTuple):
    last: float | None
    next: float | None
    failures: int
    error: str


def is_shown(public: bool) -> ColumnElement[bool]:
    """Selects the blogs that visitors may see, or else those that the operator may."""
    return IS_PUBLIC if public else ~IS_HIDDEN


def host_and_folder(url: str) -> dict[str, str]:
    """The `host` and `folder` columns for a URL: enough to tell the blogs of one host apart."""
    folder = urlsplit(url).path[1:].partition("/")[0]
    return {"host": bare_host(url), "folder": "" if folder.startswith("index.") else folder[:200]}


def reserve(connection: Connection, *urls: str) -> None:
    """Keep other visits from adding a feed at these addresses until this transaction ends."""
    lock_names(connection, ("/".join(host_and_folder(url).values()) for url in urls if url))


def of_task(connection: Connection, task_id: int) -> Feed | None:
    rows = direct.run(connection, _by_task(connection), {"key": task_id})
    return Feed(*rows[0]) if rows else None


def get_many(connection: Connection, ids: Iterable[int]) -> dict[int, Feed]:
    return {row[0]: Feed(*row) for row in direct.run(connection, _BY_IDS, {"ids": ids})}


def of_site(connection: Connection, site: str, *, to_change: bool = False) -> list[Feed]:
    """The latest few feeds that speak for a site."""
    query = _by_site(connection) if to_change else _BY_SITE
    return [Feed(*row) for row in direct.run(connection, query, {"site": _site_hash(site)})]


def _site_hash(site: str) -> int:
    return digest_of(site_key(site).encode())


def successors(connection: Connection) -> dict[int, Feed]:
    """By the id of each merged feed, the feed that its blog has now."""
    merged = connection.execute(select(feeds.c.id, feeds.c.task_id).where(feeds.c.state == FeedState.MERGED)).all()
    ends = {key: tasks.destination(connection, tasks.get(connection, task_id)) for key, task_id in merged}
    return {key: feed for key, end in ends.items() if end and (feed := of_task(connection, end.id)) and feed.id != key}


def merged_into(connection: Connection, feed: Feed) -> list[Feed]:
    """The feeds that a blog had before it moved."""
    former = [key for key, successor in successors(connection).items() if successor.id == feed.id]
    return list(get_many(connection, former).values())


def where(
    connection: Connection, which: ColumnElement[bool] | None = None, *order: Any, limit: int | None = None
) -> Iterator[Feed]:
    query = ALL.where(true() if which is None else which).order_by(*order, feeds.c.id).limit(limit)
    return (Feed(*row) for row in connection.execute(query))


def withheld_among(connection: Connection, ids: Iterable[int]) -> set[int]:
    return {key for (key,) in direct.run(connection, _WITHHELD, {"ids": ids})}


def is_pushed(connection: Connection, key: int, now: float) -> bool:
    """Whether a WebSub subscription is running for a feed."""
    return bool((connection.scalar(select(subscriptions.c.expires).where(subscriptions.c.feed_id == key)) or 0) > now)


def on_host(connection: Connection, host: str) -> list[Feed]:
    return list(where(connection, feeds.c.host == host))


def followed(connection: Connection) -> Iterator[Feed]:
    """The blogs that are being polled and are not rejected."""
    return where(connection, IS_FOLLOWED & ~feeds.c.is_site)


def lately_changed(connection: Connection, since: float, most: int) -> list[Feed]:
    """The accepted public blogs that have had a new post since a time, the latest first."""
    shown = IS_ACTIVE & IS_ACCEPTED & IS_PUBLIC & ~feeds.c.is_site & (feeds.c.posts > 0)
    return list(where(connection, shown & (feeds.c.updated_at >= int(since)), feeds.c.updated_at.desc(), limit=most))


def on_hosts(connection: Connection, hosts: Iterable[str], most: int, *, public: bool) -> list[Feed]:
    """The blogs on these hosts that are shown and have posts, oldest first."""
    shown = is_shown(public) & (feeds.c.posts > 0) & ~feeds.c.is_site
    query = ALL.where(direct.among(feeds.c.host, "hosts"), shown).order_by(feeds.c.id + 0).limit(most)
    return [Feed(*row) for row in connection.execute(query, {"hosts": hosts})]


def with_polls(connection: Connection, *, key: int | None = None, failing: bool = False) -> list[tuple[Feed, Poll]]:
    """One feed, all the blogs' feeds, or the failing feeds and sites, each with the state of its polling."""
    task = tables.tasks.c
    which = (feeds.c.state != FeedState.REMOVED) & (tasks.IS_FAILING if failing else ~feeds.c.is_site)
    query = (
        ALL.add_columns(task.fetched_at, task.due, func.coalesce(task.failures, 0), func.coalesce(task.error, ""))
        .outerjoin(tables.tasks, task.id == feeds.c.task_id)
        .where(which if key is None else feeds.c.id == key)
        .order_by(feeds.c.id)
    )
    return [(Feed(*row[: len(_NAMES)]), Poll(*row[len(_NAMES) :])) for row in connection.execute(query)]


def totals(connection: Connection) -> tuple[dict[str, int], int, int]:
    """The number of feeds with each status, of searchable posts, and of rejected posts."""
    groups = feeds.c.state, feeds.c.ruling, feeds.c.verdict, feeds.c.muted
    query = select(*groups, func.count(), func.sum(feeds.c.posts), func.sum(feeds.c.rejected_posts)).group_by(*groups)
    by_status, searchable, rejected = Counter[str](), 0, 0
    for state, ruling, verdict, muted, number, accepted_posts, rejected_posts in connection.execute(query):
        if state is not FeedState.REMOVED:
            by_status[status_of_feed(state, ruling, verdict)] += number
        searchable += 0 if muted or ruling == "block" else int(accepted_posts)
        rejected += int(rejected_posts)
    return dict(by_status.most_common()), searchable, rejected


def any_exist(connection: Connection) -> bool:
    return connection.scalar(select(feeds.c.id).limit(1)) is not None


def to_judge(connection: Connection, most: int) -> list[Feed]:
    """Blogs whose evidence has changed, save those that a visit is recording."""
    query = ALL.where(feeds.c.needs_judging).order_by(feeds.c.id).limit(most).with_for_update(skip_locked=True)
    return [Feed(*row) for row in connection.execute(query)]


def count(connection: Connection, which: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(feeds).where(which)) or 0


def add(connection: Connection, feed: Feed) -> None:
    """Store a new feed, and give it its id."""
    row = {name: getattr(feed, name) for name in _NAMES[1:]}
    feed.id = direct.scalar(connection, _INSERT, row | {"site_hash": _site_hash(feed.site)})
    if feed.private or feed.ruling:
        meta.standing_changed(connection)


def change(connection: Connection, feed: Feed, **values: Any) -> None:
    """Set columns, in the store and on `feed`."""
    changed = {name: value for name, value in values.items() if getattr(feed, name) != value}
    if not changed:
        return
    derived = {"site_hash": _site_hash(changed["site"])} if "site" in changed else {}
    direct.run(connection, _UPDATE, {"key": feed.id, **changed, **derived})
    for name, value in changed.items():
        setattr(feed, name, value)
    if _STANDING_COLUMNS & changed.keys():
        meta.standing_changed(connection)


def erase(connection: Connection, ids: Iterable[int], *, keep_row: bool = False) -> None:
    """Delete feeds with their posts and everything drawn from those."""
    doomed = set(ids)
    for chunk in chunked(doomed, 20_000):
        posts.erase(connection, tables.posts.c.feed_id.in_(chunk))
        for table in (tables.samples, tables.fingerprints, tables.links):
            connection.execute(delete(table).where(table.c.feed_id.in_(chunk)))
        connection.execute(delete(subject_decisions).where(subject_decisions.c.feed_id.in_(chunk)))
        if not keep_row:
            connection.execute(delete(feeds).where(feeds.c.id.in_(chunk)))
    meta.standing_changed(connection)
