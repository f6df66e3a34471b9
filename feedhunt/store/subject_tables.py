"""The tables of the subject: what was decided of each blog, and what visitors have suggested."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from feedhunt.store.records import Reason
from feedhunt.store.tables import Key, metadata, required, word

subject_decisions = Table(
    "subject_decisions",
    metadata,
    Column("feed_id", Key, primary_key=True, autoincrement=False),
    required("subject", BigInteger),  # the key of the subject by which the blog's posts are graded
    required("reason", word(Reason)),
    required("posts", Integer),
    required("about", Integer),
    required("mentions", Integer),
    required("was_followed", Boolean),  # so it need not be approved again
    Index("subject_decisions_reason", "reason"),
)

suggestions = Table(
    "suggestions",
    metadata,
    Column("id", Key, primary_key=True),
    Column("site", BigInteger, nullable=False, unique=True),  # a hash of the address, however it is spelt
    required("url", Text),
    required("note", Text),
    required("made_at", BigInteger),
    required("is_open", Boolean),  # A closed one stays, so that it does not come back.
    Index("suggestions_open", "is_open"),
    sqlite_autoincrement=True,
)
