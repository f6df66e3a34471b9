"""Finds a site's broken links, without storing anything."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from feedhunt.config import load_settings
from feedhunt.errors import FetchError, PostponedError, RefusedError, TooLargeError
from feedhunt.fetch.host_state import MemoryHostState
from feedhunt.settings import Settings
from feedhunt.sites.addresses import page_key
from feedhunt.sites.fetcher import Fetcher, Outcome
from feedhunt.sites.scope import Scope, site_address
from feedhunt.sites.standalone import standalone_client
from feedhunt.sites.walk import Walk
from feedhunt.store.site_records import Purpose, Reading, SitePage
from feedhunt.store.site_rules import SiteRules
from feedhunt.urls import redact

# Other sites answer a robot so, though the link works for a person.
SHUT_TO_ROBOTS = (401, 403, 405, 406, 429, 451, 999)
MOST_WAITS = 100
LONGEST_WAIT = 120


@dataclass(frozen=True)
class BadLink:
    url: str
    error: str
    status: int | None
    pages: list[str]
    """The pages and sitemaps that hold it."""


@dataclass
class LinkReport:
    checked: int = 0
    broken: list[BadLink] = field(default_factory=list)
    unchecked: list[BadLink] = field(default_factory=list)
    """robots.txt or the address guard forbids these, or their servers turn robots away."""
    is_complete: bool = True
    """False if the page limit left links untried."""


class _LinkWalk(Walk):
    """Crawls as for the index, and also tries what such a crawl would leave alone."""

    def __init__(self, scope: Scope, outside: bool) -> None:
        super().__init__(scope)
        self.holders = defaultdict[int, list[str]](list)
        self._outside = outside
        self._to_check: dict[str, None] = {}

    def purpose_of(self, url: str, parent: SitePage, away: int) -> Purpose | None:
        return super().purpose_of(url, parent, away) or Purpose.CHECK

    def settle(self, entry: SitePage, reading: Reading) -> None:
        if entry.purpose is not Purpose.ORIGINAL:
            links = dict.fromkeys(filter(None, [*reading.links, *reading.mentions, *reading.sitemaps, reading.refresh]))
            for key in set(map(page_key, links)):
                self.holders[key].append(entry.url)
            self._to_check |= links
        super().settle(entry, reading)

    def has_more(self) -> bool:
        """The rest are tried last, when it is known that the crawl does not come to them as pages."""
        if super().has_more():
            return True
        for url in self._to_check:
            is_on_site = self.scope.is_on_site(url) or self.scope.is_own_host(url)
            if (is_on_site or self._outside) and not self.has_reached(url) and not self.scope.excludes(url):
                self.reach(url, self.scope.rules.depth, int(not is_on_site), Purpose.CHECK)
        self._to_check = {}
        return bool(self.waiting)


def check_links(
    url: str,
    rules: SiteRules | None = None,
    *,
    outside: bool = True,
    settings: Settings | None = None,
    on_progress: Callable[[int, int], None] = lambda done, waiting: None,
) -> LinkReport:
    """Crawl a site and try each link, image, script and style sheet; with `outside`, those on other hosts too.

    Raises a FetchError if the site itself does not answer.
    """
    url = site_address(url)
    walk = _LinkWalk(Scope(url, rules or SiteRules()), outside)
    errors: dict[int, FetchError | None] = {}
    with standalone_client(url, settings or load_settings(), MemoryHostState()) as (client, workers):
        for waits_left in reversed(range(MOST_WAITS + 1)):
            try:
                for outcome in Fetcher(walk, client, workers, with_mentions=True).outcomes():
                    errors[outcome.entry.key] = _fetch_error(outcome)
                    on_progress(len(errors), walk.waiting)
                break
            except PostponedError as pause:
                if not waits_left or pause.until > time.time() + LONGEST_WAIT:
                    raise
                time.sleep(max(pause.until - time.time(), 0))
                walk.retake()
    report = LinkReport(checked=len(errors.keys() & walk.holders.keys()), is_complete=not walk.is_full)
    for key, error in errors.items():
        if error and (pages := walk.holders.get(key)):
            entry = walk.entries[key]
            is_shut = isinstance(error, RefusedError | PostponedError) or (
                entry.away and error.status in SHUT_TO_ROBOTS
            )
            link = BadLink(entry.url, redact(str(error)), error.status, pages)
            (report.unchecked if is_shut else report.broken).append(link)
    return report


def _fetch_error(outcome: Outcome) -> FetchError | None:
    """A file that is too large or too damaged for us to read is there all the same."""
    error = outcome.error
    return error if isinstance(error, FetchError) and not isinstance(error, TooLargeError) else None
