"""A site crawl in which the caller decides about each link."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from feedhunt.errors import UsageError
from feedhunt.settings import Settings
from feedhunt.sites import downloads
from feedhunt.sites.fetcher import Fetcher
from feedhunt.sites.recorder import Recorder
from feedhunt.sites.scope import Scope
from feedhunt.sites.standalone import standalone_client
from feedhunt.sites.walk import Walk
from feedhunt.store import sites
from feedhunt.store.database import Store
from feedhunt.store.hosts import StoredHostState
from feedhunt.store.records import Feed
from feedhunt.store.site_records import PageStatus, Purpose, Reading, SitePage


class Action(Enum):
    INDEX = "index"
    """Index the page, and ask about its links in turn."""
    DOWNLOAD = "download"
    PASS = "pass"


@dataclass(frozen=True)
class Link:
    url: str
    text: str
    """The link's own words, or an image's alt text."""
    page: str
    """The page or sitemap where it was first seen."""
    depth: int
    on_site: bool


@dataclass
class SpiderReport:
    indexed: list[str] = field(default_factory=list)
    downloaded: dict[str, Path] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """Each address with its error."""
    is_complete: bool = True
    """False if the page limit left links unfetched."""


_PURPOSES = {Action.INDEX: Purpose.PAGE, Action.DOWNLOAD: Purpose.DOWNLOAD, Action.PASS: None}


class _GuidedWalk(Walk):
    def __init__(
        self, scope: Scope, known: list[SitePage], crawl_number: int, decide: Callable[[Link], Action]
    ) -> None:
        super().__init__(scope, known, crawl_number)
        self._ask = decide
        self._labels: dict[str, str] = {}

    def follow(self, entry: SitePage, reading: Reading) -> None:
        self._labels = reading.mentions
        if not reading.nofollow:
            self.offer([*reading.links, *reading.files], entry)

    def purpose_of(self, url: str, parent: SitePage, away: int) -> Purpose | None:
        action = self._ask(Link(url, self._labels.get(url, ""), parent.url, parent.depth + 1, not away))
        if not isinstance(action, Action):
            raise UsageError(f"the callback must return an Action, not {action!r}")
        return _PURPOSES[action]

    def revisit(self, entry: SitePage) -> None:
        """A page of an earlier run is fetched only if the callback asks for it again."""


def run_spider(
    settings: Settings,
    store: Store,
    feed: Feed,
    site: sites.Site,
    decide: Callable[[Link], Action],
    folder: Path | None,
) -> SpiderReport:
    def checked(link: Link) -> Action:
        if (action := decide(link)) is Action.DOWNLOAD and folder is None:
            raise UsageError("the callback asked for a download, but the spider was given no folder")
        return action

    with store.read() as connection:
        known = sites.entries(connection, feed.id)
    walk = _GuidedWalk(Scope(feed.url, site.rules, feed.home), known, site.crawl_number, checked)
    recorder = Recorder(store, store.write, feed, site, walk, Counter())
    report = SpiderReport()
    with standalone_client(feed.url, settings, StoredHostState(store)) as (client, workers):
        # Nothing is recalled from an earlier run: the callback is told each link's text, which is not stored.
        for outcome in recorder.record(Fetcher(walk, client, workers, with_mentions=True)):
            entry = outcome.entry
            if folder and entry.purpose is Purpose.DOWNLOAD and outcome.response:
                report.downloaded[entry.url] = downloads.save(folder, entry.url, outcome.response.body)
    with recorder.ending():
        reached = walk.reached()
    report.indexed = [entry.url for entry in reached if entry.status is PageStatus.INDEXED]
    report.failed = {
        entry.url: entry.error for entry in reached if entry.error and entry.purpose is not Purpose.SITEMAP
    }
    report.is_complete = not walk.is_full
    return report
