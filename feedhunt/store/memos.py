"""What a task remembers between visits. Each kind of task has its own type, stored as JSON in `tasks.memo`."""

from array import array
from collections.abc import Iterable
from typing import NewType, TypeAlias

from msgspec import Struct

Hashes = NewType("Hashes", bytes)
"""A packed set of hashes of what a task has already seen: a feed's items, a list's pings or an archive's pages."""
NO_HASHES = Hashes(b"")


def pack(hashes: Iterable[int]) -> Hashes:
    return Hashes(array("Q", hashes).tobytes())


def unpack(hashes: Hashes) -> set[int]:
    return set(array("Q", hashes))


class _Memo(Struct, tag_field="kind", omit_defaults=True):
    pass


class Hints(_Memo, tag="hints"):
    """What was known of a URL before its first visit."""

    once: bool = False  # it is not visited again, even if it came from a source
    is_post: bool = False
    is_blogroll: bool = False
    fallback: str = ""  # a second address to try, should this one be dead
    replaces: int | None = None  # the dying feed for which a successor is sought here


class Rhythm(Struct, frozen=True, omit_defaults=True):
    """How a feed posts, and what it asks of its readers."""

    times: tuple[int, ...] = ()  # of its latest posts, newest first
    window: int = 0  # the items that it shows at once
    has_validators: bool = True
    rest: int = 0  # seconds that ttl or max-age ask us to stay away
    skip_hours: frozenset[int] = frozenset()
    skip_days: frozenset[int] = frozenset()


class PollState(_Memo, tag="poll", rename={"self_url": "self"}):
    """What a feed's polls have shown."""

    rhythm: Rhythm = Rhythm()
    hubs: tuple[str, ...] = ()
    self_url: str = ""
    downloaded_at: float = 0  # when it last sent its body, rather than a 304
    has_stale_validators: bool = False  # it has changed while its ETag and Last-Modified have not
    noindex: bool = False  # the operator named it, and it asks not to be listed
    moved_to: str = ""  # a new address that it names, and where no feed has been found yet
    lacks_links: bool = False  # its posts were stored by a release that kept fewer of their links


class PingListState(_Memo, tag="pings"):
    newest: int = 0  # the time of the latest ping that the list has shown


class Article(_Memo, tag="article"):
    """The teaser that a page's text is to replace."""

    feed: int
    link: int  # the post's link hash


class Backfill(_Memo, tag="backfill"):
    """How far a backfill has come."""

    feed: int
    way: str = ""
    next: str = ""
    pages: int = 0  # of the feed, read so far
    items: int = 0  # on those pages
    found: int = 0  # posts beyond the first page, known or not
    added: int = 0
    position: int = 0  # in the list of sitemaps and pages
    is_done: bool = False


Memo: TypeAlias = Hints | PollState | PingListState | Article | Backfill
