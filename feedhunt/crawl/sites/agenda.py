"""The addresses that one crawl of a site has reached, and the queue of those yet to be fetched, nearest first."""

import heapq
from collections.abc import Iterable

from feedhunt.crawl.sites.addresses import page_key
from feedhunt.crawl.sites.scope import Scope
from feedhunt.crawl.sites.sitemaps import MOST_SITEMAPS
from feedhunt.store.site_records import Entry, Fate, Purpose


class Agenda:
    """`known` is what earlier crawls, and the earlier part of this one, have left. `changed` is what to save."""

    def __init__(self, scope: Scope, known: Iterable[Entry], lap: int, is_full: bool) -> None:
        self.scope, self.lap = scope, lap
        self.entries = {entry.key: entry for entry in known}
        self.changed: dict[int, Entry] = {}
        reached = self.reached()
        self.is_full = is_full and bool(reached)  # the page limit has turned an address away
        self._places = len(reached)
        self._sitemaps = sum(entry.purpose is Purpose.SITEMAP for entry in reached)
        self._queue = sorted((entry.depth, entry.place, entry.key) for entry in reached if entry.fate is Fate.WAITING)
        self._waiting = {key for *_, key in self._queue}
        if not reached:
            self.reach(scope.start, 0, 0, Purpose.PAGE)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def reached(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.lap == self.lap]

    def has_reached(self, url: str) -> bool:
        entry = self.entries.get(page_key(url))
        return entry is not None and entry.lap == self.lap

    def reach(self, url: str, depth: int, away: int, purpose: Purpose, *, is_free: bool = False) -> None:
        if not is_free and self._places - self._sitemaps >= self.scope.rules.max_pages:
            self.is_full = True
            return
        entry = self.entries.setdefault(key := page_key(url), Entry(key, url))
        entry.lap, entry.place, entry.purpose = self.lap, self._places, purpose
        entry.depth, entry.away, entry.tries, entry.likeness = depth, away, 0, 0
        if not entry.digest or not entry.place:  # otherwise the spelling that it has answered at spares a redirect
            entry.url = url
        self._places += 1
        self.enqueue(entry)

    def reach_sitemaps(self, urls: Iterable[str]) -> None:
        for url in urls:
            if self.scope.rules.depth and self._sitemaps < MOST_SITEMAPS and not self.has_reached(url):
                self._sitemaps += 1
                self.reach(url, 0, int(not self.scope.is_on_site(url)), Purpose.SITEMAP, is_free=True)

    def enqueue(self, entry: Entry) -> None:
        entry.error, entry.stands_for = "", 0
        self.decide(entry, Fate.WAITING)
        self._waiting.add(entry.key)
        heapq.heappush(self._queue, (entry.depth, entry.place, entry.key))

    def take(self) -> Entry | None:
        while self._queue:
            if (key := heapq.heappop(self._queue)[2]) in self._waiting:
                self._waiting.remove(key)
                return self.entries[key]
        return None

    def take_page(self, key: int) -> Entry | None:
        """Take a page out of turn, if it is waiting."""
        if key not in self._waiting or self.entries[key].purpose is not Purpose.PAGE:
            return None
        self._waiting.remove(key)
        return self.entries[key]

    def retake(self) -> None:
        """After an interruption, queue again what was taken and never settled."""
        for entry in self.reached():
            if entry.fate is Fate.WAITING and entry.key not in self._waiting:
                self.enqueue(entry)

    def decide(self, entry: Entry, fate: Fate) -> None:
        entry.fate = fate
        if fate is Fate.INDEXED:
            entry.doubted_since = None
        self.changed[entry.key] = entry
