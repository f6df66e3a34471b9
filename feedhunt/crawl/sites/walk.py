"""One crawl of a site: which links to follow, and what each answer means. Nothing here does I/O."""

from collections.abc import Iterable
from dataclasses import replace

from feedhunt.crawl.sites import formats
from feedhunt.crawl.sites.addresses import page_key
from feedhunt.crawl.sites.agenda import Agenda
from feedhunt.crawl.sites.copies import Copies
from feedhunt.crawl.sites.scope import Scope, top_of
from feedhunt.errors import FetchError, ParseError, RefusedError
from feedhunt.plain import one_line
from feedhunt.store.site_records import Entry, Fate, Purpose, Reading
from feedhunt.urls import redact

GONE_STATUSES = (404, 410)
TRIES = 2
MOST_POSTPONEMENTS = 3
MOST_HOPS = 5


class Walk(Agenda):
    def __init__(self, scope: Scope, known: Iterable[Entry] = (), lap: int = 1, is_full: bool = False) -> None:
        super().__init__(scope, known, lap, is_full)
        reached = self.reached()
        self._texts = {entry.indexed for entry in reached if entry.fate is Fate.INDEXED}
        self._copies = Copies(entry.likeness for entry in reached)
        self._offered: set[str] = set()

    def has_more(self) -> bool:
        """To be asked when all that was taken is settled. At the end, loose ends join the queue."""
        if not self.waiting:
            self._queue_loose_ends()
        return bool(self.waiting)

    def purpose_of(self, url: str, parent: Entry, away: int) -> Purpose | None:
        """What to do with a link that the rules let in; None passes it over."""
        return Purpose.PAGE if formats.may_be_page(url) else None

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
        is_allowed = away <= self.scope.rules.beyond and (self.scope.allows(url) or not entry.place)
        if is_allowed and not self.has_reached(url):
            self.reach(url, entry.depth, away, Purpose.PAGE, is_free=True)
        return self.take_page(entry.stands_for)

    def pass_over(self, entry: Entry) -> None:
        entry.forget_content()
        was_a_page = entry.indexed and entry.purpose.is_page
        fate = Fate.DOUBTED if was_a_page else Fate.PASSED
        self.decide(entry, fate if entry.fate is Fate.WAITING else entry.fate)

    def fail(self, entry: Entry, error: FetchError | ParseError) -> None:
        entry.error = one_line(redact(str(error)))[:300]
        is_passing = isinstance(error, FetchError) and not error.lasting
        entry.tries = entry.tries + 1 if is_passing else TRIES
        status = error.status if isinstance(error, FetchError) else None
        if status in GONE_STATUSES or isinstance(error, RefusedError):
            self.decide(entry, Fate.GONE)
        else:
            self.decide(entry, Fate.DOUBTED if status and not is_passing else Fate.FAILED)

    def postpone(self, entry: Entry, error: FetchError) -> None:
        """The page is tried first after the wait it asked for. One that only ever asks must not hold up the rest."""
        entry.tries += 1
        self.changed[entry.key] = entry
        if entry.tries >= MOST_POSTPONEMENTS:
            self.fail(entry, error)

    def settle(self, entry: Entry, reading: Reading) -> None:
        if entry.purpose is Purpose.SITEMAP:
            self.reach_sitemaps(reading.sitemaps)
            self.offer(reading.links, entry)
            self.decide(entry, Fate.PASSED)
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
            self.enqueue(entry)
            return
        if alias:
            entry.stands_for, entry.tries = page_key(alias), TRIES if is_refresh else 0
            self.offer([alias], entry, steps=0)
        elif fate is Fate.INDEXED:
            entry.indexed = reading.fingerprint
            self._texts.add(reading.fingerprint)
        if entry.purpose is Purpose.PAGE:
            self._go_on_from(entry, reading)
        self.decide(entry, fate)

    def follow(self, entry: Entry, reading: Reading) -> None:
        self.offer(reading.links, entry)

    def revisit(self, entry: Entry) -> None:
        """A page that nothing links to any more leaves the index only on its own word."""
        if entry.indexed and self.scope.covers(entry):
            self.reach(entry.url, self.scope.rules.depth, entry.away, Purpose.PAGE)

    def _canonical(self, entry: Entry, reading: Reading) -> str:
        """The page's other address, if it can be believed. Careless templates give every page the home page's."""
        url = reading.canonical
        if not url or entry.purpose is Purpose.ORIGINAL or page_key(url) == entry.key:
            return ""
        is_careless = self.scope.is_start(url) and not self.scope.is_start(entry.url.partition("?")[0])
        return url if self.scope.is_on_site(url) and not is_careless else ""

    def _fate_of_text(self, entry: Entry, reading: Reading) -> Fate:
        # A maintenance notice, too, says noindex; but it replaces the start page's text, and then every other's.
        is_notice = self._copies.has_seen(reading.likeness) if entry.place else reading.fingerprint != entry.indexed
        if reading.fingerprint in self._texts or (reading.noindex and reading.likeness and is_notice):
            return Fate.DOUBTED
        if entry.indexed and not reading.fingerprint and not reading.noindex:
            return Fate.DOUBTED
        is_wanted = reading.fingerprint and not reading.noindex and self.scope.allows(entry.url)
        return Fate.INDEXED if is_wanted else Fate.PASSED

    def _go_on_from(self, entry: Entry, reading: Reading) -> None:
        for href in reading.malformed:
            if not self.has_reached(href):
                self.reach(href, entry.depth, 0, Purpose.CHECK)
        entry.likeness = reading.likeness
        if not self._copies.note(entry.url, reading.likeness):
            reading = replace(reading, links=self._copies.onward(entry.url, reading.links, self._is_new_page), files=[])
        self.follow(entry, reading)

    def _is_new_page(self, url: str) -> bool:
        return self.scope.is_on_site(url) and formats.may_be_page(url) and not self.has_reached(url)

    def _queue_loose_ends(self) -> None:
        """Pages that failed, pages whose canonical link led nowhere, and pages that nothing links to any more."""
        for entry in list(self.entries.values()):
            if entry.lap != self.lap:
                self.revisit(entry)
            elif entry.fate is Fate.FAILED and entry.tries < TRIES:
                self.enqueue(entry)
            elif entry.fate is Fate.ALIAS and entry.digest and not entry.tries and not self._leads_to_a_page(entry):
                entry.purpose = Purpose.ORIGINAL
                self.enqueue(entry)

    def _leads_to_a_page(self, alias: Entry) -> bool:
        entry: Entry | None = alias
        for _ in range(MOST_HOPS):
            if not entry or entry.lap != self.lap or not entry.stands_for:
                break
            entry = self.entries.get(entry.stands_for)
        return entry is not None and entry.lap == self.lap and entry.fate in (Fate.INDEXED, Fate.WAITING)
