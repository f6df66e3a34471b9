"""Decides whether an incoming post is one that is already stored.

No field is trusted alone: guids change or repeat, links are shared, titles and texts are edited. When in doubt
a post is new, since a duplicate does less harm than an overwritten post.

`parse_feed` sets each post's `identity`, leaving out a guid or link that other items of the document share, and
drops an item that appears twice. Store `identity_of(post)`, all five fields, and store it again after a match.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from feedhunt import urls
from feedhunt.feeds.document import FeedDocument, KeyFields
from feedhunt.feeds.model import Identity, Post

_KEYS = ("guid", "link", "text")
_PLAIN_RUN = re.compile("[A-Za-z0-9]+")
_FEW = 3
_MAX_CANDIDATES = 50
# A post's link and its blog's home are each asked for several times.
_comparable = lru_cache(maxsize=256)(urls.comparable)


def hash_text(text: str) -> int:
    """An unsigned 64-bit hash that is the same in every process."""
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass"))


class SharedFields:
    """Knows which fields belong to several different items of one document."""

    def __init__(self, document: FeedDocument, asked_about: Sequence[int]) -> None:
        def key_fields(index: int) -> KeyFields:
            item = document.key_fields(index)
            return item._replace(link=_comparable(item.link))

        self._items = {index: key_fields(index) for index in asked_about}
        # Where only a few items are new, most others can be ruled out without being read.
        substrings = (
            [_substrings(value) for item in self._items.values() for value in item if value]
            if len(self._items) <= _FEW
            else [[]]
        )
        for index, raw in enumerate(document.items):
            if index not in self._items and any(all(substring in raw for substring in some) for some in substrings):
                self._items[index] = key_fields(index)
        self.repeats = self._find_repeats(document, set(asked_about))
        """The items that repeat another in all but their guid."""
        # Items that differ only in their text are versions of one post, if they have a guid, title and date.
        distinct = {
            item._replace(text="") if item.guid and item.title and item.date else item: item
            for index, item in self._items.items()
            if index not in self.repeats
        }
        self._counts = [Counter(column) for column in zip(*distinct.values(), strict=True)]

    def _find_repeats(self, document: FeedDocument, new: set[int]) -> set[int]:
        alike = defaultdict(list)
        # The one that counts is an item known from an earlier poll, else the first.
        for index in sorted(self._items, key=lambda index: (index in new, index)):
            if self._items[index].link:
                alike[self._items[index][1:]].append(index)
        repeats = set()
        for indexes in alike.values():
            if len(indexes) > 1:
                first = {tuple(document.extras(index)): index for index in reversed(indexes)}
                repeats |= set(indexes).difference(first.values())
        return repeats

    def of(self, index: int) -> set[str]:
        """The names of the fields that this item has in common with another."""
        fields = zip(KeyFields._fields, self._items[index], self._counts, strict=True)
        return {name for name, value, counts in fields if value and counts[value] > 1}


def _substrings(value: str) -> list[str]:
    """Pieces that any item with this value must hold, however it is escaped. A link's host may differ in case."""
    return sorted(_PLAIN_RUN.findall(value.partition("/")[2][:200] or value[:200]), key=len, reverse=True)


def identity_of(post: Post) -> Identity:
    return post.identity or identify(post.guid, post.url, post.title, post.text, post.published)


def identify(
    guid: str, url: str, title: str, text: str, published: int | None, home: str = "", shared: Collection[str] = ()
) -> Identity:
    """The identity of a post of the blog at `home`. The fields named in `shared` are not the post's own."""
    # The blog's own host is left out of addresses, so that they survive its move to another.
    own_host = _comparable(home).partition("/")[0] + "/"
    link = _comparable(url).removeprefix(own_host)
    if guid[:8].lower().startswith(("http://", "https://")):
        guid = _comparable(guid).removeprefix(own_host)
    title = title.casefold()
    own_date = None if "title" in shared and "date" in shared else published
    may_have_lookalike = "title" in shared and not own_date and link and "link" not in shared
    if not text or "text" in shared or may_have_lookalike:
        # Boilerplate, or no text at all, tells posts apart only together with something else.
        text = f"{text}\n{title}\n{own_date or link or guid}"
    if "link" in shared:
        link = ""
    if "guid" in shared:
        guid = ""
    if not guid and not link and title and own_date:
        guid = f"{title}\n{own_date}"
    return Identity(*map(_signed_hash, (guid, link, title, text, str(published or ""))))


def guid_hash(guid: str, home: str) -> int:
    """The `Identity.guid` of the post with this guid."""
    return identify(guid, "", "", "", None, home).guid


def is_same_page(url: str, other: str) -> bool:
    return _comparable(url) == _comparable(other)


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
            if similarity := _similarity(new, stored[post_id]):
                pairs.append((-similarity, position, -post_id, new))

    matches: dict[Identity, int] = {}
    taken = set()
    for _, _, negated_id, new in sorted(pairs):
        if new not in matches and negated_id not in taken:
            matches[new] = -negated_id
            taken.add(negated_id)
    return [matches.get(new) for new in incoming]


def _similarity(new: Identity, old: Identity) -> int:
    """How many fields agree if the two are one post, else 0."""
    known = [(name, a == b) for name, a, b in zip(Identity._fields, new, old, strict=True) if a and b]
    same = {name for name, is_equal in known if is_equal}
    changed = {name for name, is_equal in known if not is_equal}
    return len(same) if _is_one_post(same, changed) else 0


def _is_one_post(same: set[str], changed: set[str]) -> bool:
    """Whether two posts are one, given the fields that agree and those that differ. An absent field is in neither."""
    keys = same & {"guid", "link"}
    if len(keys) == 2:
        # Unless all else is new, as in a feed that shows only its latest post under a fixed address.
        return len(same) > 2 or "date" not in changed
    if "text" in same:
        if "title" not in changed:
            # The same words at another address on another day are a recurring notice.
            return bool(keys) or not {"link", "date"} <= changed
        if keys == {"guid"} and "link" not in changed:
            return True
        return "date" not in changed if keys else "date" in same and "link" not in changed
    if not keys:
        return False
    # The text differs, and one key agrees. That key may be a reused one, so another field must agree too.
    if "link" in changed:
        return {"title", "date"} <= same
    if "date" in changed:
        return keys == {"guid"} and "title" in same
    if "title" in same:
        return True
    if "title" in changed:
        return "date" in same and "guid" not in changed
    return "date" in same or keys == {"guid"}


def _keys(identity: Identity) -> list[tuple[str, int]]:
    return [(key, value) for key in _KEYS if (value := getattr(identity, key))]


def _signed_hash(text: str) -> int:
    return hash_text(text) - 2**63 if text else 0
