"""The schema. A change to it needs a new format in `migrations.py`."""

from enum import Enum as PythonEnum
from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Enum,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
)

from feedhunt.privacy import Privacy
from feedhunt.store.compression import CompressedBytes, CompressedText
from feedhunt.store.memos import Memo
from feedhunt.store.records import FeedState, Origin, Role

metadata = MetaData()
# SQLite uses a key as the row's own address only if it is declared INTEGER, which there has 64 bits.
Key = BigInteger().with_variant(Integer, "sqlite")


def required(name: str, kind: Any, default: object = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


def word(words: type[PythonEnum]) -> Enum:
    return Enum(words, native_enum=False, length=20, values_callable=lambda _: [member.value for member in words])


class _MemoType(TypeDecorator[Memo]):
    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: Memo | None, dialect: Dialect) -> Any:
        return msgspec.to_builtins(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Memo | None:
        return None if value is None else msgspec.convert(value, Memo)


class _PrivacyType(TypeDecorator[Privacy]):
    impl = SmallInteger
    cache_ok = True

    def process_bind_param(self, value: Privacy | None, dialect: Dialect) -> int | None:
        return None if value is None else int(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Privacy | None:
        return None if value is None else Privacy(value)


def partial_index(name: str, *columns: str, where: str) -> Index:
    """The condition is applied when the store is made: naming a dialect here would import it in every command."""
    return Index(name, *columns, info={"where": where})


# The table keeps its first name, by which every release finds out the format.
meta = Table("facts", metadata, Column("name", Text, primary_key=True), required("value", Text))

counters = Table(
    "counters",
    metadata,
    Column("day", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    required("value", BigInteger),
)

crawlers = Table(
    "crawlers",
    metadata,
    Column("name", Text, primary_key=True),
    required("is_service", Boolean),
    required("started_at", Double),
    required("seen_at", Double),
    required("paused_by", Text, ""),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Key, primary_key=True),
    Column("task_id", BigInteger, nullable=False, unique=True),
    required("location", Text),
    required("depth", BigInteger),
    required("added_at", BigInteger),
    sqlite_autoincrement=True,
)

# One row for each URL that is known. It waits in the frontier (rank), is scheduled (due), or is done (neither).
tasks = Table(
    "tasks",
    metadata,
    Column("id", Key, primary_key=True, autoincrement=False),
    required("url", Text),
    required("lane", Text),
    required("role", word(Role)),
    required("origin", word(Origin)),
    required("reach", BigInteger),
    required("trust", Text),
    Column("source_id", BigInteger),
    required("via", Text),
    Column("due", Double),
    Column("rank", SmallInteger),
    Column("leads_to", BigInteger),
    required("etag", Text, ""),
    required("modified", Text, ""),
    Column("digest", BigInteger),
    Column("fetched_at", Double),
    required("failures", Integer, 0),
    Column("failing_since", Double),
    required("error", Text, ""),
    required("privacy", _PrivacyType, Privacy.OPEN),
    required("is_personal", Boolean, False),
    Column("memo", _MemoType),
    required("items", LargeBinary, b""),
    Column("sitemap_queue", LargeBinary),  # a backfill's sitemaps and pages, as compressed JSON
    partial_index("tasks_due", "lane", "due", where="due IS NOT NULL"),
    partial_index("tasks_waiting", "rank", where="rank IS NOT NULL"),
    partial_index("tasks_failing", "failing_since", where="failing_since IS NOT NULL"),
)

# Which task led to which, so that a source can be removed with all that only it led to.
trails = Table(
    "trails",
    metadata,
    Column("parent", BigInteger, primary_key=True),
    Column("child", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

lanes = Table(
    "lanes",
    metadata,
    Column("name", Text, primary_key=True),
    required("due", Double),
    required("leased_until", Double, 0),
    Column("token", BigInteger),
    Index("lanes_due", "due"),
)

hosts = Table(
    "hosts",
    metadata,
    Column("name", Text, primary_key=True),
    required("next_turn", Double, 0),
    required("closed_until", Double, 0),
    required("updated_at", Double, 0),
    required("spacing", Double, 0),
    required("pause", Double, 0),
    required("refused_at", Double, 0),
    required("refusals", Integer, 0),
)

robots = Table(
    "robots",
    metadata,
    Column("origin", Text, primary_key=True),
    required("expires", Double),
    required("rules", Text),
    Index("robots_expires", "expires"),
)

misses = Table(
    "misses",
    metadata,
    Column("id", Key, primary_key=True, autoincrement=False),
    required("times", Integer),
    required("expires", Double),
)

# How many links have been followed into each site.
quotas = Table(
    "quotas",
    metadata,
    Column("owner", Text, primary_key=True),
    required("links", Integer),
    required("since", Double),
)

feeds = Table(
    "feeds",
    metadata,
    Column("id", Key, primary_key=True),
    Column("task_id", BigInteger, nullable=False, unique=True),
    required("url", Text),
    required("home", Text),
    required("site", Text),
    required("site_hash", BigInteger),
    required("host", Text),
    required("folder", Text),
    required("found_at", BigInteger),
    required("found_by", Text),
    required("found_via", Text),
    Column("source_id", BigInteger),
    required("is_site", Boolean),
    required("advertised", Boolean),
    required("listed", Boolean),
    required("private", Boolean),
    required("withheld", Boolean),
    required("title", Text),
    Column("original_title", Text),
    required("description", Text),
    required("language", Text),
    required("state", word(FeedState)),
    Column("fetch_articles", Boolean),
    required("muted", Boolean),
    required("ruling", Text),
    required("verdict", Text),
    required("score", Double),
    Column("judged_at", BigInteger),
    Column("rejected_since", BigInteger),
    required("needs_judging", Boolean),
    required("inlinks", Integer),
    required("pings", Integer),
    Column("pinged_at", BigInteger),
    required("posts", Integer),
    required("rejected_posts", Integer),
    Column("updated_at", BigInteger),
    required("added_today", Integer, 0),
    required("gaps", Integer),
    Column("gap_at", BigInteger),
    required("reasons", JSON),
    Index("feeds_host", "host", "folder"),
    Index("feeds_site", "site_hash"),
    Index("feeds_needing_judging", "needs_judging"),
    Index("feeds_standing", "verdict", "ruling", "muted", "private", "inlinks", "state"),
    partial_index("feeds_hidden", "id", where="ruling = 'block' OR muted OR private"),
    sqlite_autoincrement=True,
)

posts = Table(
    "posts",
    metadata,
    Column("id", Key, primary_key=True),
    required("feed_id", BigInteger),
    required("state", SmallInteger),
    required("guid_hash", BigInteger),
    required("link_hash", BigInteger),
    required("title_hash", BigInteger),
    required("text_hash", BigInteger),
    required("date_hash", BigInteger),
    required("url_hash", BigInteger),
    Column("published", BigInteger),
    required("seen", BigInteger),
    Column("edited", BigInteger),  # when its text was last replaced
    required("live", Boolean),  # it appeared between two polls, rather than in a first batch or an archive
    required("is_page", Boolean, False),
    Column("relevance", SmallInteger),  # to the subject; null until it is graded
    required("size", Integer),
    required("language", Text),
    required("url", Text),
    required("title", Text),
    required("author", Text),
    required("tags", Text),  # one a line, as are the links
    required("enclosure", Text),
    required("enclosure_type", Text),
    Column("duration", BigInteger),
    required("links", CompressedText),
    required("text", CompressedText),
    Index("posts_identity", "feed_id", "link_hash", "guid_hash", "text_hash", "title_hash", "date_hash", "state"),
    Index("posts_url", "url_hash"),
    partial_index("posts_rejected", "seen", where="state = 1"),
    sqlite_autoincrement=True,
)

# The changed posts that each consumer has yet to catch up with.
changes = Table(
    "changes",
    metadata,
    Column("id", Key, primary_key=True),
    required("post_id", BigInteger),
    required("consumer", Text, "index"),
    Index("changes_consumer", "consumer", "id"),
    sqlite_autoincrement=True,
)

# Who follows the changes, besides the index.
consumers = Table("consumers", metadata, Column("name", Text, primary_key=True))

samples = Table(
    "samples",
    metadata,
    Column("feed_id", Key, primary_key=True, autoincrement=False),
    required("sample", CompressedBytes),
    Column("trust", Double),  # that reaches it along links from the operator's sources
    Column("doubt", Double),  # from the blocked blogs that it links to
    Column("vectors", LargeBinary),  # a summary of the vectors of a few of its posts
    Column("embedded", Boolean),  # null until `vectors` is brought up to date with the sample
    partial_index("samples_unembedded", "feed_id", where="embedded IS NULL"),
)

fingerprints = Table(
    "fingerprints",
    metadata,
    Column("fingerprint", BigInteger, primary_key=True),
    Column("feed_id", BigInteger, primary_key=True),
    Column("published", BigInteger),
    Column("seen", BigInteger),  # when the passage was first seen in this feed
    sqlite_with_rowid=False,
)

# The other sites that a blog's posts link to.
links = Table(
    "links",
    metadata,
    Column("host", Text, primary_key=True),
    Column("folder", Text, primary_key=True),
    Column("feed_id", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

rules = Table(
    "rules",
    metadata,
    Column("id", Key, primary_key=True),
    required("scope", Text),  # feed, host or domain
    required("target", Text),
    required("action", Text),  # allow or block
    required("made_at", Double),
    required("note", Text),
    Index("rules_target", "target"),
    sqlite_autoincrement=True,
)
