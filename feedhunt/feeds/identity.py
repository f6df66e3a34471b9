"""Whether an incoming post is one that is already stored.

No field is trusted alone: guids change or repeat, links are shared, titles and texts are edited. When in doubt
a post is new, since a duplicate does less harm than an overwritten post.

`parse_feed` sets each post's `identity`, leaving out a guid or link that other items of the document share, and
drops an item that appears twice. Store `identity_of(post)`, all five fields, and store it again after a match.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from xxhash import xxh3_64_intdigest

from feedhunt.feeds.document import Marks
from feedhunt.feeds.model import Identity, Post

__all__ = ["Identity", "SharedMarks", "hash_text", "identify", "identity_of", "match_posts"]

_SCHEME = re.compile(r"https?://(?:www\.)?", re.IGNORECASE)
_TRACKING = re.compile(
    r"(?:utm_\w*|mtm_\w*|pk_\w*|mc_[ce]id|at_(?:medium|campaign)|fbclid|gclid|msclkid|igshid|yclid|_hs\w+|xtor|ncid"
    r"|cmpid|ocid|wt[._]mc\w*|phpsessid|jsessionid|ref|ref_src)=|(?:source|from|src)=(?:rss|feed|atom)",
    re.IGNORECASE,
)
_KEYS = ("guid", "link", "text")
_MAX_CANDIDATES = 50


def hash_text(text: str) -> int:
    """An unsigned 64-bit hash that is the same in every process."""
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass"))


class SharedMarks:
    """Knows which guids, links and texts belong to several different items of one document."""

    def __init__(self, items: Iterable[Marks]) -> None:
        # Two items that differ only in their text are versions of one post, if a guid and a title vouch for it.
        distinct = {item[:4] if item.guid and item.title else item: item for item in items}.values()
        self._counts = {key: Counter(getattr(item, key) for item in distinct) for key in _KEYS}

    def of(self, item: Marks) -> list[str]:
        return [key for key in _KEYS if (mark := getattr(item, key)) and self._counts[key][mark] > 1]


def identity_of(post: Post) -> Identity:
    return post.identity or identify(post.guid, post.url, post.title, post.text, post.published)


def identify(
    guid: str, url: str, title: str, text: str, published: int | None, shared: Collection[str] = ()
) -> Identity:
    """The identity of a post with these fields, of which those named in `shared` are not its own."""
    address = _address(url)
    title = title.casefold()
    if not text or "text" in shared:
        # Boilerplate, or no text at all, tells posts apart only together with something else.
        text = f"{text}\n{title}\n{published or address.partition('/')[2] or guid}"
    own_guid = "" if "guid" in shared else _address(guid) if _SCHEME.match(guid) else guid
    own_link = "" if "link" in shared else address
    if not own_guid and not own_link and title and published:
        own_guid = f"{title}\n{published}"
    return Identity(*map(_signed_hash, (own_guid, own_link, title, text, str(published or ""))))


def match_posts(incoming: Sequence[Identity], stored: Mapping[int, Identity]) -> list[int | None]:
    """For each incoming post, the id of the stored post that it is, or None if it is new.

    `stored` must hold the feed's posts that share a guid, link or text hash with an incoming one.
    No stored post is given to two different incoming posts.
    """
    holders = defaultdict(list)
    for post_id in sorted(stored, reverse=True):
        for key in _keys(stored[post_id]):
            holders[key].append(post_id)
    pairs = []
    for position, new in enumerate(dict.fromkeys(incoming)):
        for post_id in {post_id for key in _keys(new) for post_id in holders.get(key, [])[:_MAX_CANDIDATES]}:
            if likeness := _likeness(new, stored[post_id]):
                pairs.append((-likeness, position, -post_id, new))

    matches: dict[Identity, int] = {}
    taken = set()
    for _, _, negated_id, new in sorted(pairs):
        if new not in matches and negated_id not in taken:
            matches[new] = -negated_id
            taken.add(negated_id)
    return [matches.get(new) for new in incoming]


def _likeness(new: Identity, old: Identity) -> int:
    """How many fields agree if the two are one post, else 0."""
    known = [(name, a == b) for name, a, b in zip(Identity._fields, new, old, strict=True) if a and b]
    same = {name for name, is_equal in known if is_equal}
    changed = {name for name, is_equal in known if not is_equal}
    return len(same) if _is_one_post(same, changed) else 0


def _is_one_post(same: set[str], changed: set[str]) -> bool:
    if {"guid", "link"} <= same:
        # Unless all else is new, as in a feed that shows only its latest post under a fixed address.
        return len(same) > 2 or "date" not in changed
    if "guid" in same or "link" in same:
        if {"title", "text"} <= same:
            return "guid" in same or not {"guid", "date"} <= changed
        if "date" in changed:
            return "guid" in same and "link" not in changed and bool(same & {"title", "text"})
        if same & {"title", "text"}:
            return True
        # Rewritten throughout: the other key must not object, and the date or the lack of a title must vouch.
        return not changed & {"guid", "link"} and ("date" in same or ("guid" in same and "title" not in changed))
    if "text" not in same or "date" in changed:
        return False
    # The text alone: the site moved, or the feed has neither guids nor links.
    return "title" not in changed or ("date" in same and "link" not in changed)


def _keys(identity: Identity) -> list[tuple[str, int]]:
    return [(key, value) for key in _KEYS if (value := getattr(identity, key))]


def _address(url: str) -> str:
    """`url` without what varies while the page stays the same: scheme, "www.", last slash, tracking."""
    rest, _, fragment = _SCHEME.sub("", url, count=1).partition("#")
    page, _, query = rest.partition("?")
    host, _, path = page.partition("/")
    kept = [part for part in (*query.split("&"), fragment) if part and not _TRACKING.match(part)]
    return "&".join([f"{host.lower()}/{path}".rstrip("/"), *kept])


def _signed_hash(text: str) -> int:
    return hash_text(text) - 2**63 if text else 0
