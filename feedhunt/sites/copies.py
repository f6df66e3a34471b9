"""Pages that show the same. They may be a gallery, which ends, or a calendar or a session's copies, which never do."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice

from feedhunt.sites.addresses import may_be_calendar
from feedhunt.store.records import digest_of

EMPTY_MONTHS = 4
# What cannot be told from a gallery is followed a little way: this bounds the cost of being wrong.
MOST_COPIES = 200
LINKS_A_COPY = 4

_WORD = re.compile(r"[^\W\d]+")
_TOKEN = re.compile(r"(?<![a-z\d])(?=(?:[a-z]*\d){2})[a-z\d]{8,}", re.IGNORECASE)


def likeness_of(url: str, title: str, text: str, labels: Iterable[str], pictures: Iterable[str]) -> int:
    """An archive's pages differ only in their links' words, a gallery's in their pictures. A pager is no difference."""
    shown = "\n".join([title, text, *filter(_WORD.search, labels), *pictures])
    if may_be_calendar(url):
        # One empty month differs from another in its numbers alone.
        return digest_of(" ".join(sorted(set(_WORD.findall(shown)))).encode())
    return digest_of(shown.encode(errors="replace")) if text else 0


class Copies:
    """Counts the pages of one crawl by their likeness."""

    def __init__(self, likenesses: Iterable[int]) -> None:
        self._alike = Counter(filter(None, likenesses))
        self._copies = self._alike.total() - len(self._alike)

    def has_seen(self, likeness: int) -> bool:
        return likeness in self._alike

    def note(self, url: str, likeness: int) -> bool:
        """Count a page. Returns whether it is an original, all of whose links are followed."""
        if likeness:
            self._copies += self.has_seen(likeness)
            self._alike[likeness] += 1
        return self._alike[likeness] <= (EMPTY_MONTHS if may_be_calendar(url) else 1)

    def onward(self, url: str, links: Iterable[str], is_new: Callable[[str], bool]) -> list[str]:
        """The links to follow from a copy: not those that add to its address, or that may hold a session id."""
        if may_be_calendar(url) or self._copies > MOST_COPIES:
            return []
        plain = (
            link for link in links if link.count("/") <= url.count("/") and not _TOKEN.search(link, link.find("/", 8))
        )
        return list(islice(filter(is_new, plain), LINKS_A_COPY))
