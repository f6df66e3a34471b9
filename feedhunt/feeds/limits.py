"""The bounds on what a feed may hold, all well above real use."""

# Past these, the feed is refused.
MAX_FEED_BYTES = 64 * 2**20
MAX_ITEMS = 50_000
MAX_TAGS = 2_000_000

# Past these, the rest is left out.
MAX_JUNK_CHARS = 65_536
MAX_BODY_CHARS = 4_000_000
MAX_FIELD_CHARS = 4_096
MAX_TITLE_CHARS = 1_000
MAX_NAME_CHARS = 200
MAX_HTML_DEPTH = 256
MAX_PREFIXES = 100
MAX_ITEM_TAGS = 100_000
MAX_ENTITY_USES = 10_000
MAX_CATEGORIES = 30
MAX_LINKS = 200
MAX_URL_CHARS = 2_048
