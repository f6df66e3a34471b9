"""The tables of search by meaning."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text

from feedhunt.store.tables import Key, metadata, required

# One row, or two while a model is being replaced: the first is searched, and the last is being given its vectors.
vector_models = Table(
    "vector_models",
    metadata,
    Column("id", Key, primary_key=True),
    required("name", Text),
    required("fingerprint", Text),
    required("dimensions", Integer),
    required("backlog", BigInteger),  # the posts up to this id have yet to be queued
    sqlite_autoincrement=True,
)

# At 384 dimensions, ten rows just fit in a page of SQLite. One more column would cost a tenth more disk.
vectors = Table(
    "vectors",
    metadata,
    Column("id", Key, primary_key=True),
    required("post_id", BigInteger),
    required("model_id", BigInteger),
    required("digest", Integer),  # of the text that was embedded
    required("code", LargeBinary),
    Index("vectors_post", "post_id", "model_id", unique=True),
    sqlite_autoincrement=True,
)

# The searchable posts whose vectors may be missing or out of date.
vector_queue = Table(
    "vector_queue",
    metadata,
    Column("post_id", Key, primary_key=True, autoincrement=False),
    required("date", BigInteger),
    required("leased_until", Double),
    Index("vector_queue_date", "date"),
)

# What an embedded search scans, packed so that it loads quickly. All vectors up to `last_id` are in some block.
vector_blocks = Table(
    "vector_blocks",
    metadata,
    Column("id", Key, primary_key=True),
    required("model_id", BigInteger),
    required("last_id", BigInteger),
    required("size", Integer),
    required("block", LargeBinary),
    Index("vector_blocks_contents", "model_id", "last_id", "size"),
    sqlite_autoincrement=True,
)
