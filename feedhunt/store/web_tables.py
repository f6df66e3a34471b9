"""The tables of the web server and of alerts. A web node keeps nothing of its own."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, Text

from feedhunt.store.tables import Key, metadata, required

# Sign-in links and sessions. Only a hash of each token is kept.
tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    required("kind", Text),
    required("expires", Double),
)

# New posts, in the order in which they first became searchable.
arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Key, primary_key=True),
    Column("post_id", BigInteger, nullable=False, unique=True),
    sqlite_autoincrement=True,
)

saved_searches = Table(
    "saved_searches",
    metadata,
    Column("id", Key, primary_key=True),
    required("query", Text),
    required("any_word", Boolean),
    Column("blog", BigInteger),
    required("webhook", Text),  # the destination's address, of either kind
    required("saved_at", Double),
    required("last_arrival", BigInteger),  # the arrivals up to this one have been matched
    required("next_call", Double, 0),  # a pause after a failure, or the lease of whoever is sending
    required("failures", Integer, 0),
    required("error", Text, ""),
    required("sent", BigInteger, 0),
    Column("delivered_at", Double),
    required("service", Text, ""),  # what the destination is called, if it was given as one of Apprise's
    required("name", Text, ""),
    required("digest", Text, "none"),
    required("digest_at", Text, "08:00"),
    Column("next_digest", Double),
    required("private", Boolean, False),  # private blogs' posts were asked for
    required("retry_at", Double, 0),  # as the destination's Retry-After has it
    required("refused", Boolean, False),  # the error is one that waiting will not mend
    Column("failing_since", Double),
    sqlite_autoincrement=True,
)

# The matches that their destination has yet to accept.
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    required("search_id", BigInteger),
    required("post_id", BigInteger),
    required("body", Text),
    required("due", Double),
    required("attempts", Integer, 0),
    required("held", Boolean, False),  # until the next digest
    Index("deliveries_due", "search_id", "due", "post_id"),
)

# The unknown addresses that pings have named lately, by the site that would be asked for them.
pings = Table(
    "pings",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("task_id", BigInteger, primary_key=True),
    required("at", Double),
    Index("pings_at", "at"),
)

subscriptions = Table(
    "subscriptions",
    metadata,
    Column("feed_id", Key, primary_key=True, autoincrement=False),
    Column("token", Text, nullable=False, unique=True),  # the last part of the callback's address
    required("callback", Text),
    required("hub", Text),
    required("topic", Text),
    required("secret", Text),
    required("due", Double),  # when to ask the hub again
    required("attempts", Integer, 0),  # requests since the hub last confirmed one
    required("expires", Double, 0),
    required("error", Text, ""),
    Index("subscriptions_due", "due"),
)
