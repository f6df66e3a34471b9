"""One crawl of a site: which links to follow, and what each answer means. Nothing here does I/O."""

from collections.abc import Iterable
from dataclasses import replace

from feedhunt.errors import FetchError, ParseError, RefusedError
from feedhunt.plain import one_line
from feedhunt.sites import formats
from feedhunt.sites.addresses import page_key
from feedhunt.sites.copies import Copies
from feedhunt.sites.queue import PageQueue
from feedhunt.sites.scope import Scope, top_of
from feedhunt.store.site_records import PageStatus, Purpose, Reading, SitePage
from feedhunt.urls import redact

GONE_STATUSES = (404, 410)
TRIES = 2
MOST_POSTPONEMENTS = 3
MOST_HOPS = 5


class Walk(PageQueue):
    def __init__(
        self, scope: Scope, known: Iterable[SitePage] = (), crawl_number: int = 1, is_full: bool = False
    ) -> None:
        super().__init__(scope, known, crawl_number, is_full)
        reached = self.reached()
        self._texts = {entry.indexed for entry in reached if entry.status is PageStatus.INDEXED}
        self._copies = Copies(entry.likeness for entry in reached)
        self._offered: set[str] = set()

    def has_more(self) -> bool:
        """To be asked when all that was taken is settled. At the end, loose ends join the queue."""
        if not self.waiting:
            self._queue_loose_ends()
        return bool(self.waiting)

    def purpose_of(self, url: str, parent: SitePage, away: int) -> Purpose | None:
        """What to do with a link that the rules let in; None passes it over."""
        return Purpose.PAGE if formats.may_be_page(url) else None

    def offer(self, urls: Iterable[str], parent: SitePage, steps: int = 1) -> None:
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

    def redirect(self, entry: SitePage, url: str, is_lasting: bool) -> SitePage | None:
        """Note a redirect. Returns the entry for its target, if that is yet to be read."""
        entry.forget_content()
        entry.stands_for = page_key(url)
        entry.status = PageStatus.ALIAS if is_lasting else PageStatus.DOUBTED
        away = 0 if self.scope.is_on_site(url) else max(entry.away, 1)
        is_allowed = away <= self.scope.rules.beyond and (self.scope.allows(url) or not entry.position)
        if is_allowed and not self.has_reached(url):
            self.reach(url, entry.depth, away, Purpose.PAGE, is_free=True)
        return self.take_page(entry.stands_for)

    def pass_over(self, entry: SitePage) -> None:
        entry.forget_content()
        was_a_page = entry.indexed and entry.purpose.is_page
        status = PageStatus.DOUBTED if was_a_page else PageStatus.PASSED
        self.decide(entry, status if entry.status is PageStatus.WAITING else entry.status)

    def fail(self, entry: SitePage, error: FetchError | ParseError) -> None:
        entry.error = one_line(redact(str(error)))[:300]
        is_passing = isinstance(error, FetchError) and not error.lasting
        entry.tries = entry.tries + 1 if is_passing else TRIES
        status = error.status if isinstance(error, FetchError) else None
        if status in GONE_STATUSES or isinstance(error, RefusedError):
            self.decide(entry, PageStatus.GONE)
        else:
            self.decide(entry, PageStatus.DOUBTED if status and not is_passing else PageStatus.FAILED)

    def postpone(self, entry: SitePage, error: FetchError) -> None:
        """The page is tried first after the wait it asked for. One that only ever asks must not hold up the rest."""
        entry.tries += 1
        self.changed[entry.key] = entry
        if entry.tries >= MOST_POSTPONEMENTS:
            self.fail(entry, error)

    def settle(self, entry: SitePage, reading: Reading) -> None:
        if entry.purpose is Purpose.SITEMAP:
            self.reach_sitemaps(reading.sitemaps)
            self.offer(reading.links, entry)
            self.decide(entry, PageStatus.PASSED)
            return
        is_refresh = reading.refresh and page_key(reading.refresh) != entry.key
        if is_refresh and entry.position == 0:
            self.follow_start(reading.refresh, is_lasting=False)
        elif entry.url.partition("?")[0] + "/" == self.scope.home:
            self.scope.widen_if_a_page(entry.url, reading.links)
        alias = reading.refresh if is_refresh else self._canonical(entry, reading)
        status = PageStatus.ALIAS if alias else self._status_of_text(entry, reading)
        if status is PageStatus.INDEXED and reading.post is None and entry.indexed != reading.fingerprint:
            entry.forget_content()  # it has not changed, but its text was not kept
            self.enqueue(entry)
            return
        if alias:
            entry.stands_for, entry.tries = page_key(alias), TRIES if is_refresh else 0
            self.offer([alias], entry, steps=0)
        elif status is PageStatus.INDEXED:
            entry.indexed = reading.fingerprint
            self._texts.add(reading.fingerprint)
        if entry.purpose is Purpose.PAGE:
            self._go_on_from(entry, reading)
        self.decide(entry, status)

    def follow(self, entry: SitePage, reading: Reading) -> None:
        self.offer(reading.links, entry)

    def revisit(self, entry: SitePage) -> None:
        """A page that nothing links to any more leaves the index only on its own word."""
        if entry.indexed and self.scope.covers(entry):
            self.reach(entry.url, self.scope.rules.depth, entry.away, Purpose.PAGE)

    def _canonical(self, entry: SitePage, reading: Reading) -> str:
        """The page's other address, if it can be believed. Careless templates give every page the home page's."""
        url = reading.canonical
        if not url or entry.purpose is Purpose.ORIGINAL or page_key(url) == entry.key:
            return ""
        is_careless = self.scope.is_start(url) and not self.scope.is_start(entry.url.partition("?")[0])
        return url if self.scope.is_on_site(url) and not is_careless else ""

    def _status_of_text(self, entry: SitePage, reading: Reading) -> PageStatus:
        # A maintenance notice, too, says noindex; but it replaces the start page's text, and then every other's.
        is_notice = self._copies.has_seen(reading.likeness) if entry.position else reading.fingerprint != entry.indexed
        if reading.fingerprint in self._texts or (reading.noindex and reading.likeness and is_notice):
            return PageStatus.DOUBTED
        if entry.indexed and not reading.fingerprint and not reading.noindex:
            return PageStatus.DOUBTED
        is_wanted = reading.fingerprint and not reading.noindex and self.scope.allows(entry.url)
        return PageStatus.INDEXED if is_wanted else PageStatus.PASSED

    def _go_on_from(self, entry: SitePage, reading: Reading) -> None:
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
            if entry.crawl_number != self.crawl_number:
                self.revisit(entry)
            elif entry.status is PageStatus.FAILED and entry.tries < TRIES:
                self.enqueue(entry)
            elif (
                entry.status is PageStatus.ALIAS
                and entry.digest
                and not entry.tries
                and not self._leads_to_a_page(entry)
            ):
                entry.purpose = Purpose.ORIGINAL
                self.enqueue(entry)

    def _leads_to_a_page(self, alias: SitePage) -> bool:
        entry: SitePage | None = alias
        for _ in range(MOST_HOPS):
            if not entry or entry.crawl_number != self.crawl_number or not entry.stands_for:
                break
            entry = self.entries.get(entry.stands_for)
        return (
            entry is not None
            and entry.crawl_number == self.crawl_number
            and entry.status in (PageStatus.INDEXED, PageStatus.WAITING)
        )
