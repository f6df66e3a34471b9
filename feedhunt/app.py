"""An open data directory."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from feedhunt.config import load_settings
from feedhunt.indexing import StoreIndex, open_index
from feedhunt.settings import Settings
from feedhunt.store.database import open_store

if TYPE_CHECKING:
    from feedhunt.admin.status import Status
    from feedhunt.alerts.service import Alerts
    from feedhunt.crawl.once import CrawlSummary
    from feedhunt.moderation.service import Moderation
    from feedhunt.search.posts import Posts
    from feedhunt.sites.service import Sites
    from feedhunt.sources.feeds import Feeds
    from feedhunt.sources.service import Sources


class Feedhunt:
    """Safe to share between threads. Each part is imported on first use, so that a search starts quickly."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings)

    @classmethod
    def open(cls, data: str | Path | None = None, **settings: object) -> Self:
        """Open a data directory, making it if need be. Settings given here come before all others."""
        return cls(load_settings(data=data, **settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if "index" in vars(self):
            self.index.close()
        self.store.close()

    @cached_property
    def index(self) -> StoreIndex:
        return open_index(self.settings, self.store)

    @cached_property
    def sources(self) -> "Sources":
        from feedhunt.sources.service import Sources

        return Sources(self)

    @cached_property
    def feeds(self) -> "Feeds":
        from feedhunt.sources.feeds import Feeds

        return Feeds(self)

    @cached_property
    def posts(self) -> "Posts":
        from feedhunt.search.posts import Posts

        return Posts(self.store, self.index)

    @cached_property
    def spam(self) -> "Moderation":
        from feedhunt.moderation.service import Moderation

        return Moderation(self.settings, self.store, self.index)

    @cached_property
    def sites(self) -> "Sites":
        from feedhunt.sites.service import Sites

        return Sites(self)

    @cached_property
    def alerts(self) -> "Alerts":
        from feedhunt.alerts.service import Alerts

        return Alerts(self)

    def crawl(
        self,
        *,
        force: bool = False,
        max_pages: int | None = None,
        on_progress: Callable[["CrawlSummary"], None] = lambda summary: None,
    ) -> "CrawlSummary":
        """Work until nothing is due, and leave it all searchable. `force` polls active feeds now."""
        from feedhunt.crawl import once

        if force:
            once.force_polls(self.store)
        return once.crawl_once(self.settings, self.store, max_pages, on_progress)

    def status(self) -> "Status":
        from feedhunt.admin.status import status_of

        return status_of(self)
