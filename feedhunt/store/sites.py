"""Reading and changing sites, their addresses and their pages."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from feedhunt.feeds.model import Identity, Post
from feedhunt.store import direct, feeds, posts, tables
from feedhunt.store.records import Feed, FeedState, PostState, digest_of
from feedhunt.store.site_records import PageStatus, Purpose, Reading, SitePage
from feedhunt.store.site_rules import SiteRules
from feedhunt.store.site_tables import site_entries, site_readings, sites
from feedhunt.store.sql import chunked, insert_or_set

IS_SITE = tables.feeds.c.is_site & (tables.feeds.c.state != FeedState.REMOVED)

_NAMES = [field.name for field in fields(SitePage)]
_keep_entries = insert_or_set(site_entries, *_NAMES[1:])
_keep_readings = insert_or_set(site_readings, "reading")
_READING = select(site_readings.c.reading).where(
    site_readings.c.feed_id == bindparam("site"), site_readings.c.key == bindparam("page")
)


@dataclass
class Site:
    feed_id: int
    rules: SiteRules
    by_spider: bool = False
    crawl_number: int = 1
    is_full: bool = False
    crawled_at: float | None = None


def all_feeds(connection: Connection) -> list[Feed]:
    """The row in `feeds` of each site."""
    return list(feeds.where(connection, IS_SITE))


def get(connection: Connection, feed_id: int, *, lock: bool = False) -> Site | None:
    """Whoever writes a site's rows takes the lock first."""
    query = select(sites).where(sites.c.feed_id == feed_id)
    row = connection.execute(query.with_for_update() if lock else query).first()
    return Site(**{**row._mapping, "rules": SiteRules(**row.rules)}) if row else None


def add(connection: Connection, site: Site) -> None:
    connection.execute(insert(sites).values(asdict(site)))


def change(connection: Connection, site: Site, **values: Any) -> None:
    """Set columns, in the store and on `site`."""
    for name, value in values.items():
        setattr(site, name, value)
    connection.execute(update(sites).where(sites.c.feed_id == site.feed_id).values(asdict(site)))


def erase(connection: Connection, feed: Feed) -> None:
    get(connection, feed.id, lock=True)
    for table in (sites, site_entries, site_readings):
        connection.execute(delete(table).where(table.c.feed_id == feed.id))
    connection.execute(delete(tables.tasks).where(tables.tasks.c.id == feed.task_id))
    feeds.erase(connection, [feed.id])


def entries(connection: Connection, feed_id: int) -> list[SitePage]:
    query = select(*(site_entries.c[name] for name in _NAMES)).where(site_entries.c.feed_id == feed_id)
    return [SitePage(*row) for row in connection.execute(query)]


def progress(connection: Connection, feed_id: int) -> tuple[int, int]:
    """How many addresses of the latest crawl are waiting, and how many have failed."""
    column = site_entries.c
    own = (column.feed_id == feed_id) & (column.purpose != Purpose.SITEMAP)
    latest = select(func.max(column.crawl_number)).where(own).correlate(None).scalar_subquery()
    counts = func.count().filter(column.status == PageStatus.WAITING), func.count().filter(column.error != "")
    waiting, failed = connection.execute(select(*counts).where(own, column.crawl_number == latest)).one()
    return waiting, failed


def keep_entries(connection: Connection, feed_id: int, changed: Collection[SitePage]) -> None:
    for chunk in chunked(changed, 10_000):
        rows = [{"feed_id": feed_id} | {name: getattr(entry, name) for name in _NAMES} for entry in chunk]
        direct.run_many(connection, _keep_entries(connection), rows)


def forget_unreached(connection: Connection, site: Site) -> None:
    """Delete the addresses that the crawl just ended did not reach, unless their pages are in the index."""
    column = site_entries.c
    stale = (column.feed_id == site.feed_id) & (column.crawl_number != site.crawl_number) & (column.indexed == 0)
    theirs = site_readings.c.key.in_(select(column.key).where(stale))
    connection.execute(delete(site_readings).where(site_readings.c.feed_id == site.feed_id, theirs))
    connection.execute(delete(site_entries).where(stale))


def reading(connection: Connection, feed_id: int, key: int) -> Reading:
    return Reading.unpacked(direct.scalar(connection, _READING, {"site": feed_id, "page": key}))


def keep_readings(connection: Connection, feed_id: int, packed: Mapping[int, bytes]) -> None:
    rows = [{"feed_id": feed_id, "key": key, "reading": reading} for key, reading in packed.items()]
    direct.run_many(connection, _keep_readings(connection), rows)


def keep_pages(connection: Connection, feed: Feed, pages: Mapping[int, Post], now: int) -> tuple[int, int]:
    """Store pages by their entries' keys. Returns how many were new, and how many edited."""
    rows = {
        key: posts.row_of(page, Identity(link=key, text=digest_of(f"{page.language} {page.text}".encode())))
        for key, page in pages.items()
    }
    column = tables.posts.c
    known: dict[int, dict[str, Any]] = {}
    for keys in chunked(rows):
        stored = select(column.id, column.link_hash).where(column.feed_id == feed.id, column.link_hash.in_(keys))
        known |= {post_id: rows.pop(key) for post_id, key in connection.execute(stored).all()}
    stored_pages = posts.stored_rows(connection, known)
    posts.edit(
        connection, edits := {key: known[key] for key, row in stored_pages.items() if posts.differs(row, known[key])}
    )
    new = list(rows.values())
    posts.add(connection, feed.id, new, state=PostState.SEARCHABLE.value, seen=now, live=False, is_page=True)
    if new:
        feeds.change(connection, feed, posts=feed.posts + len(new), updated_at=now)
    return len(new), len(edits)


def drop_pages(connection: Connection, feed_id: int, keys: Iterable[int]) -> int:
    """The mark that a forgotten page leaves behind stays."""
    own = (tables.posts.c.feed_id == feed_id) & posts.IS_KEPT
    return sum(posts.erase(connection, own & tables.posts.c.link_hash.in_(chunk)) for chunk in chunked(keys))
