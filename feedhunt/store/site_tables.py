"""The tables of whole-site crawls. A site also has a row in `feeds`, and its pages are in `posts`."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Table, Text

from feedhunt.store.site_records import PageStatus, Purpose
from feedhunt.store.tables import Key, metadata, required, word

sites = Table(
    "sites",
    metadata,
    Column("feed_id", Key, primary_key=True, autoincrement=False),
    required("rules", JSON),
    required("by_spider", Boolean),  # a program's callback chooses its pages, so no crawler can
    required("crawl_number", Integer),  # the number of the crawl that is under way, or of the next
    required("is_full", Boolean),
    Column("crawled_at", Double),
)

# Each address of a site. Those of the current crawl that are still waiting are its queue.
site_entries = Table(
    "site_entries",
    metadata,
    Column("feed_id", BigInteger, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    required("url", Text),
    required("crawl_number", Integer),
    required("position", Integer),
    required("depth", Integer),
    required("away", Integer),
    required("purpose", word(Purpose)),
    required("status", word(PageStatus)),
    required("tries", Integer),
    required("error", Text),
    required("stands_for", BigInteger),
    required("etag", Text),
    required("modified", Text),
    required("digest", BigInteger),
    required("indexed", BigInteger),
    required("likeness", BigInteger),
    Column("doubted_since", Double),
    sqlite_with_rowid=False,
)

# What was read at an address, which a later crawl uses if the page has not changed.
site_readings = Table(
    "site_readings",
    metadata,
    Column("feed_id", BigInteger, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    required("reading", LargeBinary),
)
