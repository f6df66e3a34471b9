"""The rows that the rest of feedhunt handles, and the words that their columns hold."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any

from xxhash import xxh3_64_intdigest

from feedhunt.privacy import Privacy
from feedhunt.store.memos import NO_HASHES, Backfill, Hashes, Hints, Memo, PollState
from feedhunt.urls import origin_of, redact, site_key


class Role(StrEnum):
    """What a task's URL has turned out to be."""

    UNKNOWN = "unknown"
    PAGE = "page"
    FEED = "feed"
    OPML = "opml"
    LIST = "list"
    PINGS = "pings"
    AGGREGATOR = "aggregator"
    ARTICLE = "article"
    SITE = "site"  # any step of a whole-site crawl
    ARCHIVE = "archive"  # any step of a backfill


class Origin(StrEnum):
    """Who named a URL, from the most trusted down."""

    OPERATOR = "operator"
    LIST = "list"
    PING = "ping"
    BLOGROLL = "blogroll"
    PAGE = "page"
    POST = "post"

    @property
    def is_named(self) -> bool:
        """By the operator, or by a list that the operator chose."""
        return self in (Origin.OPERATOR, Origin.LIST)

    def outranks(self, other: "Origin") -> bool:
        return list(Origin).index(self) < list(Origin).index(other)


class FeedState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    HELD = "held"
    OFF_SUBJECT = "off-subject"
    NOINDEX = "noindex"
    GONE = "gone"
    RETIRED = "retired"
    MERGED = "merged"
    AGGREGATOR = "aggregator"  # its links now count as pings; the posts that it had stay
    REMOVED = "removed"  # its row remains, so that it does not return


class Reason(StrEnum):
    """Why a blog is taken whole, in part or not at all."""

    ADDED = "added"  # by the operator, as is the next
    REFUSED = "refused"
    NAMED = "named"
    NO_SUBJECT = "no subject"
    EARLIER = "earlier"  # 1.0.0 took it whole, and the operator has not applied the subject since
    LARGELY = "largely"
    DESCRIBED = "described"
    OFTEN = "often"
    SOMETIMES = "sometimes"
    NOTHING = "nothing"


class PostState(IntEnum):
    SEARCHABLE = 0
    REJECTED = 1
    DELETED = 2  # only its hashes remain, so that it does not return as new
    WITHDRAWN = 3  # its feed has deleted or blocked it
    OFF_SUBJECT = 4  # hidden until the subject, or what was decided of its blog, changes


STATUSES = [
    "active",
    "rejected",
    "blocked",
    *(state.value for state in FeedState if state not in ("active", "removed")),
]
RULED = {"allow": "accepted", "block": "rejected"}


def status_of_feed(state: FeedState, ruling: str, verdict: str) -> str:
    """`active` if it is being polled, else why not."""
    if state is not FeedState.ACTIVE:
        return state.value
    if ruling == "block":
        return "blocked"
    return "rejected" if RULED.get(ruling, verdict) == "rejected" else "active"


def digest_of(data: bytes) -> int:
    """A hash that fits a signed 64-bit column."""
    return xxh3_64_intdigest(data) - 2**63


def task_id(url: str, scope: str = "") -> int:
    """A URL's key, the same for http and https. A scope keeps apart different work on one URL."""
    return digest_of(f"{scope} {url.partition('://')[2]}".encode())


@dataclass(frozen=True, slots=True)
class Lead:
    """A URL to visit, as it is handed to the frontier."""

    url: str
    origin: Origin
    reach: int = 0  # links that may still be followed from it
    trust: str = ""  # see fetch.guard.Guard
    rank: int | None = None  # its place in the frontier; None is due at once
    role: Role = Role.UNKNOWN
    key: int | None = None  # its task's id, where that is not the URL's
    memo: Memo | None = None
    privacy: Privacy | None = None  # where it is not that of a link on the referrer's page
    via: str = ""  # the page that held it, where that is not the referrer itself

    @property
    def id(self) -> int:
        return task_id(self.url) if self.key is None else self.key


@dataclass(slots=True)
class Task:
    id: int
    url: str
    lane: str
    role: Role
    origin: Origin
    reach: int
    trust: str
    source_id: int | None
    via: str
    due: float | None = None
    rank: int | None = None
    leads_to: int | None = None
    etag: str = ""
    modified: str = ""
    digest: int | None = None
    items: Hashes = NO_HASHES
    memo: Memo | None = None
    fetched_at: float | None = None
    failures: int = 0
    failing_since: float | None = None
    error: str = ""
    privacy: Privacy = Privacy.OPEN
    is_personal: bool = False  # the operator's own subscription, for which robots.txt is not asked

    @property
    def hints(self) -> Hints:
        return self.memo if isinstance(self.memo, Hints) else Hints()

    @property
    def poll_state(self) -> PollState:
        return self.memo if isinstance(self.memo, PollState) else PollState()

    @property
    def is_seed(self) -> bool:
        """It was named, and so is visited again and again, rather than once."""
        return self.origin.is_named and not self.hints.once and not isinstance(self.memo, Backfill)

    @property
    def is_own(self) -> bool:
        """A source or a followed feed, rather than a link met on the way."""
        return self.is_seed or self.role is Role.FEED

    @property
    def is_file(self) -> bool:
        return self.url.startswith("file:")


@dataclass(slots=True)
class Feed:
    """A blog, known by the feed that is followed for it."""

    id: int
    task_id: int
    url: str
    home: str  # as the feed declares it
    site: str  # the home if the feed is known to belong to it, else the feed's own URL
    host: str
    folder: str
    found_at: int
    found_by: str
    found_via: str
    source_id: int | None
    is_site: bool = False  # a whole site that is crawled page by page, and has no feed
    advertised: bool = False
    listed: bool = False
    private: bool = False
    withheld: bool = False  # visitors are not told its address; this and `private` follow its task's privacy
    title: str = ""
    original_title: str | None = None  # what it calls itself, while `title` is a name that the operator gave it
    description: str = ""
    language: str = "und"
    state: FeedState = FeedState.ACTIVE
    fetch_articles: bool | None = None
    muted: bool = False
    ruling: str = ""  # allow or block, from the operator's rules
    verdict: str = "accepted"
    score: float = 0.0
    reasons: list[dict[str, Any]] = field(default_factory=list)
    judged_at: int | None = None
    rejected_since: int | None = None
    needs_judging: bool = False
    inlinks: int = 0
    pings: int = 0
    pinged_at: int | None = None
    posts: int = 0
    rejected_posts: int = 0
    updated_at: int | None = None  # when its last new post arrived
    added_today: int = 0  # posts on the day of `updated_at`, its first batch aside
    gaps: int = 0
    gap_at: int | None = None

    def titled(self, own_title: str) -> dict[str, Any]:
        """The change for a title that the blog gives itself."""
        return {"title" if self.original_title is None else "original_title": own_title}

    def renamed(self, name: str) -> dict[str, Any]:
        """The changes for a name that the operator gives it. An empty one brings its own back."""
        own = self.title if self.original_title is None else self.original_title
        return {"title": name or own, "original_title": own if name else None}

    @property
    def effective_verdict(self) -> str:
        return RULED.get(self.ruling, self.verdict)

    @property
    def status(self) -> str:
        return status_of_feed(self.state, self.ruling, self.verdict)

    @property
    def is_polled(self) -> bool:
        """A rejected blog still is, though rarely."""
        return self.state is FeedState.ACTIVE and self.ruling != "block"

    @property
    def is_screened_out(self) -> bool:
        """It was discovered, and its posts were not taken."""
        return self.state in (FeedState.HELD, FeedState.OFF_SUBJECT, FeedState.NOINDEX)

    @property
    def was_named(self) -> bool:
        """This very feed, rather than a page that led to it."""
        return self.found_by in (Origin.OPERATOR, Origin.LIST)

    @property
    def shown_url(self) -> str:
        return redact(self.url) if self.private else self.url

    @property
    def shown_home(self) -> str:
        if self.withheld and not self.is_site and site_key(self.home) == site_key(self.url):
            return f"{origin_of(self.home)}/"
        return redact(self.home, in_path=self.private)

    @property
    def is_dead(self) -> bool:
        return self.state in (FeedState.GONE, FeedState.RETIRED, FeedState.MERGED)

    @property
    def speaks_for_home(self) -> bool:
        return self.site == self.home
