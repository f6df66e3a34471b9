"""An open data directory. It builds the services, and the list of the background service's jobs."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from feedhunt.config import load_settings
from feedhunt.indexing import StoreIndex, open_index
from feedhunt.settings import Settings
from feedhunt.store.database import Store
from feedhunt.store.opening import open_store

if TYPE_CHECKING:
    from feedhunt.admin.configuration import Change
    from feedhunt.admin.status import Status
    from feedhunt.alerts.service import Alerts
    from feedhunt.crawl.once import CrawlSummary
    from feedhunt.meaning.service import Meaning
    from feedhunt.moderation.service import Moderation
    from feedhunt.search.links import Links
    from feedhunt.search.posts import Posts
    from feedhunt.sites.service import Sites
    from feedhunt.sources.feeds import Feeds
    from feedhunt.sources.service import Sources
    from feedhunt.stories.service import Stories
    from feedhunt.stories.trends import Trends
    from feedhunt.subject.service import Subjects


class Feedhunt:
    """Safe to share between threads. Each part is imported on first use, so that a search starts quickly."""

    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        self.settings = settings
        self.store = store or open_store(settings)
        if settings.is_cluster and not store:
            from feedhunt.admin import configuration

            self.settings = configuration.current(settings, self.store)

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

    def with_settings(self, settings: Settings) -> Self:
        """The same open store and index, with services that go by other settings. Close only one of the two."""
        other = type(self)(settings, self.store)
        other.index = self.index
        return other

    def configure(self, **values: object) -> "list[Change]":
        """Check and save settings; None restores a default. A running service takes them up, but not this object."""
        from feedhunt.admin import configuration

        return configuration.change(self.settings, values, self.store)

    @cached_property
    def index(self) -> StoreIndex:
        return open_index(self.settings, self.store)

    @cached_property
    def sources(self) -> "Sources":
        from feedhunt.sources.service import Sources

        return Sources(self.store, self.index)

    @cached_property
    def feeds(self) -> "Feeds":
        from feedhunt.sources.feeds import Feeds

        return Feeds(self.store, self.index)

    @cached_property
    def posts(self) -> "Posts":
        from feedhunt.search.posts import Posts

        return Posts(self.store, self.index, self.meaning)

    @cached_property
    def links(self) -> "Links":
        from feedhunt.search.links import Links

        return Links(self.store, self.index, self.posts.standings)

    @cached_property
    def stories(self) -> "Stories":
        from feedhunt.stories.service import Stories

        return Stories(self.store, self.index, self.posts.standings, self.links)

    @cached_property
    def trends(self) -> "Trends":
        from feedhunt.stories.trends import Trends

        return Trends(self.store, self.index, self.posts.standings)

    @cached_property
    def spam(self) -> "Moderation":
        from feedhunt.moderation.service import Moderation

        return Moderation(self.settings, self.store, self.index)

    @cached_property
    def subject(self) -> "Subjects":
        from feedhunt.subject.service import Subjects

        return Subjects(self.settings, self.store, self.index, self.configure)

    @cached_property
    def sites(self) -> "Sites":
        from feedhunt.sites.service import Sites

        return Sites(self.settings, self.store, self.index)

    @cached_property
    def alerts(self) -> "Alerts":
        from feedhunt.alerts.service import Alerts

        return Alerts(self.settings, self.store, self.posts)

    @cached_property
    def meaning(self) -> "Meaning":
        from feedhunt.meaning.service import Meaning

        return Meaning(self.settings, self.store, _update_verdicts)

    def crawl(
        self,
        *,
        force: bool = False,
        max_pages: int | None = None,
        on_progress: Callable[["CrawlSummary"], None] = lambda summary: None,
    ) -> "CrawlSummary":
        """Work until nothing is due, and leave it all searchable. `force` polls active feeds now."""
        from feedhunt.crawl.once import crawl_once
        from feedhunt.sites.visits import VISITORS

        return crawl_once(self.settings, self.store, VISITORS, max_pages, on_progress, force=force)

    def service(self) -> AbstractContextManager[Callable[[], None]]:
        """Crawl, index and send alerts in the background, as `running_service` describes."""
        from feedhunt.crawl.service import Job, running_service
        from feedhunt.crawl.websub import WebSub
        from feedhunt.sites.visits import VISITORS

        jobs: list[Job] = [("send alerts", 1, self.alerts.deliver)]
        if self.settings.public_url:
            websub = WebSub(self.settings, self.store)
            jobs += [("find hubs", 10, websub.reconcile), ("subscribe to hubs", 2, websub.subscribe)]
        return running_service(self.settings, self.store, jobs, VISITORS)

    def status(self) -> "Status":
        from feedhunt.admin.status import status_of

        return status_of(self.settings, self.store, self.index, self.posts, self.meaning.status())


def _update_verdicts(settings: Settings, store: Store, embed: Callable[..., Any]) -> bool:
    from feedhunt.crawl.judging_by_vectors import update_verdicts  # a search must not load the crawler

    return update_verdicts(settings, store, embed)
