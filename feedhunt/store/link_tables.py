"""The tables of citations: the links from searchable posts to other people's pages.

They follow `posts` together with the index. A `target` is the hash of a link's key.
"""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, Table

from feedhunt.store.tables import Key, metadata, required

# What each post cites. A post that cites nothing has no row.
post_links = Table(
    "post_links",
    metadata,
    Column("post_id", Key, primary_key=True, autoincrement=False),
    required("at", BigInteger),
    required("owner", Integer),  # a hash of who stands behind the post's blog
    required("targets", LargeBinary),  # eight bytes each
    Index("post_links_at", "at"),
)

# The same, by target.
backlinks = Table(
    "backlinks",
    metadata,
    Column("target", BigInteger, primary_key=True),
    Column("post_id", BigInteger, primary_key=True),
    required("feed_id", BigInteger),
    required("owner", Integer),
    required("at", BigInteger),
    Column("url_hash", BigInteger),  # only of a post that is not on its feed's site, and so may be a copy
    sqlite_with_rowid=False,
)

# The targets that several owners cite, hidden ones included. No period or query can give one a higher count.
shared_links = Table(
    "shared_links",
    metadata,
    Column("target", Key, primary_key=True, autoincrement=False),
    required("owners", Integer),
    required("first_at", BigInteger),
    required("last_at", BigInteger),
    Index("shared_links_owners", "owners", "first_at", "last_at"),
)
