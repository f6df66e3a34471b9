"""Upgrades a store from format 1 to format 2. The tables that are new in format 2 exist already."""

from typing import Any

from sqlalchemy import JSON, Connection, Table, bindparam, func, literal, select, type_coerce, update
from sqlalchemy.sql.schema import ScalarElementColumnDefault

from feedhunt import privacy
from feedhunt.feeds.identity import identify
from feedhunt.privacy import Privacy
from feedhunt.store import clock, meta, tables, visibility
from feedhunt.store import posts as post_rows
from feedhunt.store.records import Origin
from feedhunt.store.sql import chunked
from feedhunt.store.tables import feeds, posts, tasks
from feedhunt.store.web_tables import deliveries, saved_searches

POSTS_CHECKED = 20
_NEW_TRACKING = ("sessionid", "srsltid", "dclid", "gbraid", "wbraid", "mkt_tok", "_ga", "_gl")
# A feed's next poll is unconditional, and takes the links that format 1 left out.
_READ_AGAIN = {"downloaded_at": 0, "lacks_links": True}
_KINDS = {"rhythm": "poll", "newest": "pings", "link": "article", "way": "backfill"}


def upgrade(connection: Connection) -> None:
    for statement in (
        "INSERT INTO tokens (digest, kind, expires) SELECT digest, kind, expires FROM passes",
        "DROP TABLE passes",
        "DROP TABLE citations",  # The index's rebuild fills the tables that replace it.
        "ALTER TABLE sites RENAME COLUMN lap TO crawl_number",
        "ALTER TABLE site_entries RENAME COLUMN lap TO crawl_number",
        "ALTER TABLE site_entries RENAME COLUMN place TO position",
        "ALTER TABLE site_entries RENAME COLUMN fate TO status",
        "ALTER TABLE feeds RENAME COLUMN declared_public TO withheld",
    ):
        connection.exec_driver_sql(statement)
    _add_columns(connection, tables.samples, "trust", "doubt", "vectors", "embedded")
    _add_columns(connection, tables.fingerprints, "seen")
    _add_columns(connection, tables.hosts, "updated_at", "spacing", "pause", "refused_at", "refusals")
    _add_columns(connection, tables.changes, "consumer")
    _add_columns(connection, posts, "relevance", "edited")
    _add_columns(connection, feeds, "added_today", "original_title")
    _add_columns(connection, deliveries, "held")
    _add_columns(connection, saved_searches, "service", "name", "private", "retry_at", "refused", "failing_since")
    _add_columns(connection, saved_searches, "digest", "digest_at", "next_digest")
    connection.execute(update(deliveries).values(attempts=0))  # What a chat refused one by one can now go as lists.
    _add_columns(connection, tasks, "privacy", "is_personal", "sitemap_queue")
    connection.exec_driver_sql("CREATE INDEX changes_consumer ON changes (consumer, id)")
    connection.exec_driver_sql("CREATE INDEX samples_unembedded ON samples (feed_id) WHERE embedded IS NULL")
    meta.write(connection, clock.LAST_TIME, repr(connection.scalar(select(func.max(tasks.c.fetched_at))) or 0))
    connection.execute(update(tables.samples).values(sample=b""))  # Each is taken again, with today's measures.
    connection.execute(update(feeds).where(feeds.c.judged_at.is_not(None)).values(needs_judging=True))
    meta.write(connection, meta.NEWLY_UPGRADED, "yes")
    _tag_memos(connection)
    _hash_links_again(connection)
    _derive_privacy(connection)


def _add_columns(connection: Connection, table: Table, *names: str) -> None:
    """Add columns as `tables.py` defines them. Rows that exist take the default."""
    dialect = connection.dialect
    for column in (table.c[name] for name in names):
        definition = f"{column.name} {column.type.compile(dialect)}"
        if isinstance(column.default, ScalarElementColumnDefault):
            value = literal(column.default.arg, column.type)
            definition += f" NOT NULL DEFAULT {value.compile(dialect=dialect, compile_kwargs={'literal_binds': True})}"
        connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


def _tag_memos(connection: Connection) -> None:
    """Give each memo its kind, and move a backfill's sitemap queue out of `items`."""
    rewrite = update(tasks).where(tasks.c.id == bindparam("key")).values(memo=bindparam("json", type_=JSON))
    stored = select(tasks.c.id, type_coerce(tasks.c.memo, JSON))
    for ids in chunked(connection.scalars(select(tasks.c.id).where(tasks.c.memo.is_not(None))).all()):
        rows: list[dict[str, Any]] = []
        for key, memo in connection.execute(stored.where(tasks.c.id.in_(ids))).all():
            kind = next((kind for name, kind in _KINDS.items() if name in memo), "hints")
            rows.append({"key": key, "json": memo | {"kind": kind} | (_READ_AGAIN if kind == "poll" else {})})
            if memo.get("way") == "sitemap":
                moved = {"sitemap_queue": tasks.c["items"], "items": b""}
                connection.execute(update(tasks).where(tasks.c.id == key).values(moved))
        connection.execute(rewrite, rows)


def _hash_links_again(connection: Connection) -> None:
    """Leave the tracking parameters that format 1 did not know out of link hashes."""
    tracked = posts.c.url.regexp_match(f"(?i)[?&#]({'|'.join(_NEW_TRACKING)})=")
    query = (
        select(posts.c.id, posts.c.url, posts.c.link_hash, posts.c.guid_hash, feeds.c.home)
        .join_from(posts, feeds, feeds.c.id == posts.c.feed_id)
        .where(posts.c.url.contains("="), tracked, posts.c.link_hash != 0, ~posts.c.is_page)
    )
    for key, url, old_link, guid, home in connection.execute(query).all():
        link = identify("", url, "", "", None, home).link
        hashes = {"link_hash": link, "guid_hash": link if guid == old_link else guid}
        connection.execute(update(posts).where(posts.c.id == key).values(hashes))


def _derive_privacy(connection: Connection) -> None:
    """Format 1 marked only feeds. Nothing that it hid is shown, and what only private sources led to is hidden."""
    named = select(tasks.c.id, tasks.c.url, tasks.c.via).where(tasks.c.origin.in_((Origin.OPERATOR, Origin.LIST)))
    levels = {key: _of_named(url, via) for key, url, via in connection.execute(named)}
    declared_public = {}
    for feed in connection.execute(select(feeds)).all():
        levels[feed.task_id] = _of_feed(connection, feed)
        if feed.withheld and not feed.private:  # The column still holds `declared_public`.
            declared_public[feed.task_id] = Privacy.OPEN
    visibility.write(connection, levels | declared_public)
    visibility.hide_found_through(connection, [key for key, level in levels.items() if level is Privacy.SECRET])
    visibility.write(connection, declared_public)


def _of_named(url: str, via: str) -> Privacy:
    return Privacy.OPEN if via and privacy.is_bundled(via) else privacy.of_supplied(url)


def _of_feed(connection: Connection, feed: Any) -> Privacy:
    if feed.private:
        return Privacy.SECRET
    came_from_a_page = feed.found_by not in (Origin.OPERATOR, Origin.LIST)
    is_advertised = feed.advertised and (not came_from_a_page or privacy.is_plain(feed.found_via, feed.home))
    is_known = is_advertised or privacy.is_bundled(feed.found_via) or privacy.is_plain(feed.url, feed.home)
    if not feed.listed or feed.is_site or is_known or feed.withheld:
        return Privacy.OPEN
    newest = post_rows.newest(connection, feed.id, POSTS_CHECKED)
    about = f"{feed.home} {feed.title} {feed.description}"
    return Privacy.SECRET if privacy.reveals_secret((feed.url, feed.found_via), about, newest) else Privacy.WITHHELD
