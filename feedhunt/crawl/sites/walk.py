"""One crawl of a site, nearest pages first: what to fetch next, and what each answer means. Nothing here does I/O."""

import heapq
from collections import Counter
from collections.abc import Iterable

from feedhunt.crawl.sites import formats
from feedhunt.crawl.sites.addresses import may_be_calendar, page_key
from feedhunt.crawl.sites.scope import Scope, top_of
from feedhunt.crawl.sites.sitemaps import MOST_SITEMAPS
from feedhunt.errors import FetchError, ParseError, RefusedError
from feedhunt.plain import one_line
from feedhunt.store.site_records import Entry, Fate, Purpose, Reading
from feedhunt.times import DAY
from feedhunt.urls import redact

GONE_STATUSES = (404, 410)
TRIES = 2
MOST_POSTPONEMENTS = 3
DOUBT_LASTS = 3 * DAY
# A calendar is left once this many of its pages have said the same.
MOST_ALIKE = 4
MOST_HOPS = 5


class Walk:
    """`known` is what earlier crawls, and the earlier part of this one, have left. `changed` is what to save."""

    def __init__(self, scope: Scope, known: Iterable[Entry] = (), lap: int = 1, is_full: bool = False) -> None:
        self.scope, self.lap = scope, lap
        self.entries = {entry.key: entry for entry in known}
        self.changed: dict[int, Entry] = {}
        reached = [entry for entry in self.entries.values() if entry.lap == lap]
        self.is_full = is_full and bool(reached)  # the page limit has turned an address away
        self._places = len(reached)
        self._sitemaps = sum(entry.purpose is Purpose.SITEMAP for entry in reached)
        self._queue = sorted((entry.depth, entry.place, entry.key) for entry in reached if entry.fate is Fate.WAITING)
        self._waiting = {key for *_, key in self._queue}
        self._originals = {entry.indexed for entry in reached if entry.fate is Fate.INDEXED}
        self._alike = Counter(entry.likeness for entry in reached)
        self._offered: set[str] = set()
        if not reached:
            self.reach(scope.start, 0, 0, Purpose.PAGE)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def has_more(self) -> bool:
        """To be asked when all that was taken is settled. At the end, loose ends join the queue."""
        if not self._waiting:
            self._queue_loose_ends()
        return bool(self._waiting)

    def take(self) -> Entry | None:
        while self._queue:
            if (key := heapq.heappop(self._queue)[2]) in self._waiting:
                self._waiting.remove(key)
                return self.entries[key]
        return None

    def retake(self) -> None:
        """After an interruption, queue again what was taken and never settled."""
        for entry in self.entries.values():
            if entry.lap == self.lap and entry.fate is Fate.WAITING and entry.key not in self._waiting:
                self._enqueue(entry)

    def purpose_of(self, url: str, parent: Entry, away: int) -> Purpose | None:
        """What to do with a link that the rules let in; None passes it over."""
        return Purpose.PAGE if formats.may_be_readable(url) else None

    def offer(self, urls: Iterable[str], parent: Entry, steps: int = 1) -> None:
        rules, depth = self.scope.rules, parent.depth + steps
        if depth > rules.depth:
            return
        for url in urls:
            if url in self._offered:
                continue
            away = 0 if self.scope.is_on_site(url) else max(parent.away + steps, 1)
            if away > (0 if parent.purpose is Purpose.SITEMAP else rules.beyond):
                continue
            self._offered.add(url)
            is_wanted = not self.has_reached(url) and self.scope.allows(url)
            if is_wanted and (purpose := self.purpose_of(url, parent, away)):
                self.reach(url, depth, away, purpose)

    def offer_sitemaps(self, urls: Iterable[str]) -> None:
        for url in urls:
            if self.scope.rules.depth and self._sitemaps < MOST_SITEMAPS and not self.has_reached(url):
                self._sitemaps += 1
                self.reach(url, 0, not self.scope.is_on_site(url), Purpose.SITEMAP)

    def has_reached(self, url: str) -> bool:
        entry = self.entries.get(page_key(url))
        return entry is not None and entry.lap == self.lap

    def follow_start(self, url: str, *, is_lasting: bool) -> None:
        """The site is wherever its start page leads, unless that is a passing detour, as to a status page."""
        if self.scope.is_on_site(url):
            return
        if not is_lasting and any(entry.indexed for entry in self.entries.values()):
            self.entries[page_key(self.scope.start)].forget_content()
            raise FetchError(f"the start page leads off the site, to {redact(url)}")
        self.scope.home = top_of(url)

    def redirect(self, entry: Entry, url: str, is_lasting: bool) -> Entry | None:
        """Note a redirect. Returns the entry for its target, if that is yet to be read."""
        entry.forget_content()
        entry.stands_for = page_key(url)
        entry.fate = Fate.ALIAS if is_lasting else Fate.DOUBTED
        away = 0 if self.scope.is_on_site(url) else max(entry.away, 1)
        if (
            not self.has_reached(url)
            and away <= self.scope.rules.beyond
            and (self.scope.allows(url) or not entry.place)
        ):
            self.reach(url, entry.depth, away, Purpose.PAGE, is_free=True)
        target = self.entries.get(entry.stands_for)
        if not target or target.key not in self._waiting or target.purpose is not Purpose.PAGE:
            return None
        self._waiting.remove(target.key)
        return target

    def pass_over(self, entry: Entry) -> None:
        entry.forget_content()
        was_a_page = entry.indexed and entry.purpose in (Purpose.PAGE, Purpose.ORIGINAL)
        fate = Fate.DOUBTED if was_a_page else Fate.PASSED
        self._decide(entry, fate if entry.fate is Fate.WAITING else entry.fate)

    def fail(self, entry: Entry, error: FetchError | ParseError) -> None:
        entry.error = one_line(redact(str(error)))[:300]
        is_passing = isinstance(error, FetchError) and not error.lasting
        entry.tries = entry.tries + 1 if is_passing else TRIES
        status = error.status if isinstance(error, FetchError) else None
        if status in GONE_STATUSES or isinstance(error, RefusedError):
            self._decide(entry, Fate.GONE)
        else:
            self._decide(entry, Fate.DOUBTED if status and not is_passing else Fate.FAILED)

    def postpone(self, entry: Entry, error: FetchError) -> None:
        """The page is tried first after the wait it asked for. One that only ever asks must not hold up the rest."""
        entry.tries += 1
        self.changed[entry.key] = entry
        if entry.tries >= MOST_POSTPONEMENTS:
            self.fail(entry, error)

    def settle(self, entry: Entry, reading: Reading) -> None:
        if entry.purpose is Purpose.SITEMAP:
            self.offer_sitemaps(reading.sitemaps)
            self.offer(reading.links, entry)
            self._decide(entry, Fate.PASSED)
            return
        is_refresh = reading.refresh and page_key(reading.refresh) != entry.key
        if is_refresh and entry.place == 0:
            self.follow_start(reading.refresh, is_lasting=False)
        elif entry.url.partition("?")[0] + "/" == self.scope.home:
            self.scope.widen_if_a_page(entry.url, reading.links)
        alias = reading.refresh if is_refresh else self._canonical(entry, reading)
        fate = Fate.ALIAS if alias else self._fate_of_text(entry, reading)
        if fate is Fate.INDEXED and reading.post is None and entry.indexed != reading.fingerprint:
            entry.forget_content()  # it has not changed, but its text was not kept
            self._enqueue(entry)
            return
        if alias:
            entry.stands_for, entry.tries = page_key(alias), TRIES if is_refresh else 0
            self.offer([alias], entry, steps=0)
        elif fate is Fate.INDEXED:
            entry.indexed = reading.fingerprint
            self._originals.add(reading.fingerprint)
        if entry.purpose is Purpose.PAGE and self._leads_somewhere_new(entry, reading):
            self.follow(entry, reading)
        self._decide(entry, fate)

    def follow(self, entry: Entry, reading: Reading) -> None:
        self.offer(reading.links, entry)

    def revisit(self, entry: Entry) -> None:
        """A page that nothing links to any more leaves the index only on its own word."""
        if entry.indexed and self._is_within_rules(entry):
            self.reach(entry.url, self.scope.rules.depth, entry.away, Purpose.PAGE)

    def dropped(self, now: float) -> list[Entry]:
        """At the end: the pages that should leave the index. One that was not reached, or that failed, stays."""
        # A site that shows one notice at every address is down, however long that lasts.
        is_up, is_believed = len(self._originals) > 1, self._shows_its_own_pages()
        doomed = []
        for entry in (entry for entry in self.entries.values() if entry.indexed):
            if entry.lap != self.lap:
                is_doomed = not self._is_within_rules(entry)
            elif entry.fate is Fate.DOUBTED:
                entry.doubted_since = entry.doubted_since or now
                self.changed[entry.key] = entry
                is_doomed = entry.indexed in self._originals or (is_up and now > entry.doubted_since + DOUBT_LASTS)
            elif entry.fate in (Fate.PASSED, Fate.ALIAS):
                is_doomed = is_believed or entry.indexed in self._originals or not self._is_within_rules(entry)
            else:
                is_doomed = entry.fate is Fate.GONE
            if is_doomed:
                doomed.append(entry)
        for entry in doomed:
            entry.indexed = 0
            self.changed[entry.key] = entry
        return doomed

    def _shows_its_own_pages(self) -> bool:
        """False if all addresses, the start page's too, are blank or lead to one notice."""
        read = [entry for entry in self.entries.values() if entry.lap == self.lap and entry.likeness]
        has_start = any(not entry.place and entry.fate in (Fate.INDEXED, Fate.PASSED) for entry in read)
        texts = {entry.likeness for entry in read if entry.fate is not Fate.ALIAS}
        return has_start or len(texts) > 1 or len(self._originals) > 1

    def _canonical(self, entry: Entry, reading: Reading) -> str:
        """The page's other address, if it can be believed. Careless templates give every page the home page's."""
        url = reading.canonical
        if not url or entry.purpose is Purpose.ORIGINAL or page_key(url) == entry.key:
            return ""
        is_careless = self.scope.is_start(url) and not self.scope.is_start(entry.url.partition("?")[0])
        return url if self.scope.is_on_site(url) and not is_careless else ""

    def _fate_of_text(self, entry: Entry, reading: Reading) -> Fate:
        # A maintenance notice, too, says noindex; but it replaces the start page's text, and then every other's.
        is_notice = self._alike[reading.likeness] if entry.place else reading.fingerprint != entry.indexed
        if reading.fingerprint in self._originals or (reading.noindex and reading.likeness and is_notice):
            return Fate.DOUBTED
        if entry.indexed and not reading.fingerprint and not reading.noindex:
            return Fate.DOUBTED
        is_wanted = reading.fingerprint and not reading.noindex and self.scope.allows(entry.url)
        return Fate.INDEXED if is_wanted else Fate.PASSED

    def _leads_somewhere_new(self, entry: Entry, reading: Reading) -> bool:
        entry.likeness = reading.likeness
        self._alike[reading.likeness] += 1
        return not reading.likeness or self._alike[reading.likeness] <= (
            MOST_ALIKE if may_be_calendar(entry.url) else 1
        )

    def _decide(self, entry: Entry, fate: Fate) -> None:
        entry.fate = fate
        if fate is Fate.INDEXED:
            entry.doubted_since = None
        self.changed[entry.key] = entry

    def reach(self, url: str, depth: int, away: int, purpose: Purpose, *, is_free: bool = False) -> None:
        is_counted = purpose is not Purpose.SITEMAP and not is_free
        if is_counted and self._places - self._sitemaps >= self.scope.rules.max_pages:
            self.is_full = True
            return
        entry = self.entries.setdefault(key := page_key(url), Entry(key, url))
        entry.lap, entry.place, entry.depth, entry.away, entry.purpose = (
            self.lap,
            self._places,
            depth,
            int(away),
            purpose,
        )
        entry.tries = entry.likeness = 0
        if not entry.digest or not entry.place:  # otherwise the spelling that it has answered at spares a redirect
            entry.url = url
        self._places += 1
        self._enqueue(entry)

    def _enqueue(self, entry: Entry) -> None:
        entry.error, entry.stands_for = "", 0
        self._decide(entry, Fate.WAITING)
        self._waiting.add(entry.key)
        heapq.heappush(self._queue, (entry.depth, entry.place, entry.key))

    def _queue_loose_ends(self) -> None:
        """Pages that failed, pages whose canonical link led nowhere, and pages that nothing links to any more."""
        for entry in list(self.entries.values()):
            if entry.lap != self.lap:
                self.revisit(entry)
            elif entry.fate is Fate.FAILED and entry.tries < TRIES:
                self._enqueue(entry)
            elif entry.fate is Fate.ALIAS and entry.digest and not entry.tries and not self._leads_to_a_page(entry):
                entry.purpose = Purpose.ORIGINAL
                self._enqueue(entry)

    def _leads_to_a_page(self, alias: Entry) -> bool:
        entry: Entry | None = alias
        for _ in range(MOST_HOPS):
            if not entry or entry.lap != self.lap or not entry.stands_for:
                break
            entry = self.entries.get(entry.stands_for)
        return entry is not None and entry.lap == self.lap and entry.fate in (Fate.INDEXED, Fate.WAITING)

    def _is_within_rules(self, entry: Entry) -> bool:
        is_near = self.scope.is_on_site(entry.url) or 0 < entry.away <= self.scope.rules.beyond
        return is_near and self.scope.allows(entry.url)
