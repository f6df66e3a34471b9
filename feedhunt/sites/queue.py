"""The addresses that one crawl of a site has reached, and the queue of those yet to be fetched, nearest first."""

import heapq
from collections.abc import Iterable

from feedhunt.sites.addresses import page_key
from feedhunt.sites.scope import Scope
from feedhunt.sites.sitemaps import MOST_SITEMAPS
from feedhunt.store.site_records import PageStatus, Purpose, SitePage


class PageQueue:
    """`known` is what earlier crawls, and the earlier part of this one, have left. `changed` is what to save."""

    def __init__(self, scope: Scope, known: Iterable[SitePage], crawl_number: int, is_full: bool) -> None:
        self.scope, self.crawl_number = scope, crawl_number
        self.entries = {entry.key: entry for entry in known}
        self.changed: dict[int, SitePage] = {}
        reached = self.reached()
        self.is_full = is_full and bool(reached)  # the page limit has turned an address away
        self._positions = len(reached)
        self._sitemaps = sum(entry.purpose is Purpose.SITEMAP for entry in reached)
        self._queue = sorted(
            (entry.depth, entry.position, entry.key) for entry in reached if entry.status is PageStatus.WAITING
        )
        self._waiting = {key for *_, key in self._queue}
        if not reached:
            self.reach(scope.start, 0, 0, Purpose.PAGE)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def reached(self) -> list[SitePage]:
        return [entry for entry in self.entries.values() if entry.crawl_number == self.crawl_number]

    def has_reached(self, url: str) -> bool:
        entry = self.entries.get(page_key(url))
        return entry is not None and entry.crawl_number == self.crawl_number

    def reach(self, url: str, depth: int, away: int, purpose: Purpose, *, is_free: bool = False) -> None:
        if not is_free and self._positions - self._sitemaps >= self.scope.rules.max_pages:
            self.is_full = True
            return
        entry = self.entries.setdefault(key := page_key(url), SitePage(key, url))
        entry.crawl_number, entry.position, entry.purpose = self.crawl_number, self._positions, purpose
        entry.depth, entry.away, entry.tries, entry.likeness = depth, away, 0, 0
        if not entry.digest or not entry.position:  # otherwise the spelling that it has answered at spares a redirect
            entry.url = url
        self._positions += 1
        self.enqueue(entry)

    def reach_sitemaps(self, urls: Iterable[str]) -> None:
        for url in urls:
            if self.scope.rules.depth and self._sitemaps < MOST_SITEMAPS and not self.has_reached(url):
                self._sitemaps += 1
                self.reach(url, 0, int(not self.scope.is_on_site(url)), Purpose.SITEMAP, is_free=True)

    def enqueue(self, entry: SitePage) -> None:
        entry.error, entry.stands_for = "", 0
        self.decide(entry, PageStatus.WAITING)
        self._waiting.add(entry.key)
        heapq.heappush(self._queue, (entry.depth, entry.position, entry.key))

    def take(self) -> SitePage | None:
        while self._queue:
            if (key := heapq.heappop(self._queue)[2]) in self._waiting:
                self._waiting.remove(key)
                return self.entries[key]
        return None

    def take_page(self, key: int) -> SitePage | None:
        """Take a page out of turn, if it is waiting."""
        if key not in self._waiting or self.entries[key].purpose is not Purpose.PAGE:
            return None
        self._waiting.remove(key)
        return self.entries[key]

    def retake(self) -> None:
        """After an interruption, queue again what was taken and never settled."""
        for entry in self.reached():
            if entry.status is PageStatus.WAITING and entry.key not in self._waiting:
                self.enqueue(entry)

    def decide(self, entry: SitePage, status: PageStatus) -> None:
        entry.status = status
        if status is PageStatus.INDEXED:
            entry.doubted_since = None
        self.changed[entry.key] = entry
