"""The index in a cluster, where any machine may become its writer, and a writer may freeze."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from feedhunt.config import without_secrets
from feedhunt.errors import UsageError
from feedhunt.indexing.follower import StoreIndex
from feedhunt.store import meta
from feedhunt.store.advisory_locks import AdvisoryLocks
from feedhunt.store.database import LockMode
from feedhunt.store.postgres import as_postgres
from index.opensearch.engine import OpenSearchIndex


class ClusterIndex(StoreIndex):
    _claims: AdvisoryLocks

    @cached_property
    def engine(self) -> OpenSearchIndex:
        settings = self._settings
        return OpenSearchIndex(
            settings.search_url.split(","),
            shards=settings.search_shards,
            replicas=settings.search_replicas,
            ca_bundle=settings.ca_bundle,
            fence=lambda: self._claims.next_turn(),
        )

    def check_is_ours(self) -> None:
        """Two installations with one index, or one with two, would rebuild over each other without end."""
        location = without_secrets(self._settings.search_url)
        if self._is_anothers():
            raise UsageError(
                f"the index at {location} belongs to another database; end `search_url` with another name, "
                "such as /blogs, or replace that index with `feedhunt reindex`"
            )
        home = self.engine.home()
        with self._store.read() as connection:
            if meta.read(connection, meta.INDEX_HOME) not in ("", home):
                raise UsageError(f"this database's index is not at {location}; `feedhunt reindex` builds it there")

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """For replacing the store's data, after which the index is of no use."""
        with self._writing(wait=True):
            is_ours = not self._is_anothers()
            yield
            if is_ours:
                self.engine.erase()

    def _is_anothers(self) -> bool:
        found = self.engine.stamp()
        return bool(found and found.split()[0] != self._stored_stamp().partition(" ")[0])

    @contextmanager
    def _writing(self, wait: bool) -> Iterator[bool]:
        with as_postgres(self._store).claims() as claims:
            if got_it := claims.take("index", math.inf if wait else 0):
                self._claims = claims
            yield got_it

    def _rebuild(self, on_progress: Callable[[int], None] = lambda posts: None) -> None:
        home = self.engine.home()
        super()._rebuild(on_progress)
        with self._store.write(LockMode.NONE) as connection:
            meta.write(connection, meta.INDEX_HOME, home)
