"""An empty database and an unused index name, on servers that are running."""

import secrets
from contextlib import contextmanager

import pytest

BOTH = ["embedded", pytest.param("cluster", marks=pytest.mark.cluster)]
"""The parameters of a fixture whose tests run on both stores, or both engines."""
embedded_only = pytest.mark.parametrize("place", ["embedded"], indirect=True)
cluster_only = pytest.mark.parametrize("place", BOTH[1:], indirect=True)


@contextmanager
def index_url(opensearch):
    name = f"test{secrets.token_hex(4)}"
    try:
        yield opensearch.url(name)
    finally:
        opensearch.ask("DELETE", f"/{name}*")


@contextmanager
def empty_cluster(postgres, opensearch):
    """Yields the two settings."""
    name = f"test{secrets.token_hex(4)}"
    postgres.sql(f"CREATE DATABASE {name}")
    try:
        with index_url(opensearch) as search_url:
            yield {"database_url": postgres.url(name), "search_url": search_url}
    finally:
        postgres.sql(f"DROP DATABASE {name} WITH (FORCE)")
