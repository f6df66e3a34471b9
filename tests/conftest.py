import os
import pickle
import threading
from collections import defaultdict
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from feedhunt import Feedhunt
from feedhunt.crawl import indexer
from feedhunt.crawl.worker_main import answer
from feedhunt.crawl.workers import Workers
from tests.support.cluster import BOTH, empty_cluster
from tests.support.command import Command
from tests.support.opensearch import OpenSearch
from tests.support.postgres import Postgres
from tests.support.web import Web

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("FEEDHUNT_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FEEDHUNT_MEANING_MODEL", "none")  # so that no test downloads or runs the real model unasked


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres({"postgresql.auto.conf": b"fsync = off"}) as server:
        yield server


@pytest.fixture(scope="session")
def opensearch():
    with OpenSearch() as server:
        yield server


@pytest.fixture
def cluster(postgres, opensearch):
    """The settings of an empty cluster."""
    with empty_cluster(postgres, opensearch) as urls:
        yield urls | {"search_shards": 2}


@pytest.fixture(params=BOTH)
def place(request, tmp_path):
    """The settings that say where a test's data lives."""
    return {"data": tmp_path / "data"} | (request.getfixturevalue("cluster") if request.param == "cluster" else {})


@pytest.fixture
def workers(request, monkeypatch):
    """Answers workers' calls in this process, as starting two processes would take most of a small crawl's time.

    The commands' tests, and modules that set `REAL_WORKERS`, use real processes.
    """
    locks = defaultdict(threading.Lock)

    def ask(workers, function, *args, **options):
        with locks[function.__module__ == indexer.__name__]:
            error, result = pickle.loads(answer(pickle.dumps((function, args, options))))
        if error:
            raise error
        return result

    def close():
        with locks[True]:
            while indexer._open:
                _, index = indexer._open.popitem()
                index.close()
                index._store.close()

    if not getattr(request.module, "REAL_WORKERS", False):
        monkeypatch.setattr(Workers, "call", ask)
    yield close
    close()


@pytest.fixture
def open_app(place, web, workers):
    """Opens the test's data, with all traffic sent to the test web."""
    with ExitStack() as stack:
        yield lambda **given: stack.enter_context(
            Feedhunt.open(**place | {"proxy": web.url, "host_delay": 0, "workers": 1} | given)
        )


@pytest.fixture
def app(open_app):
    return open_app()


@pytest.fixture
def cli(place, web):
    return Command(**place, proxy=web.url, host_delay=0, workers=1)
