"""Keeps the search index in step with the store, and rebuilds it when need be."""

from feedhunt.indexing.follower import StoreIndex
from feedhunt.settings import Settings
from feedhunt.store.database import Store

__all__ = ["StoreIndex", "open_index"]


def open_index(settings: Settings, store: Store) -> StoreIndex:
    if settings.is_cluster:
        from feedhunt.indexing.cluster import ClusterIndex

        return ClusterIndex(settings, store)
    return StoreIndex(settings, store)
