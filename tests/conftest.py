import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from feedhunt import Feedhunt
from feedhunt.crawl.workers import Workers
from tests.support.cluster import BOTH, empty_cluster
from tests.support.command import Command
from tests.support.opensearch import OpenSearch
from tests.support.postgres import Postgres
from tests.support.web import Web
from tests.support.workers import LocalWorkers

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, as many tests wait on servers and clocks."""
    return min((os.cpu_count() or 1) + 1, 8)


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
    """Workers' calls are answered in this process, unless the module sets `REAL_WORKERS`."""
    local = LocalWorkers()
    if not wants_real_workers(request):
        monkeypatch.setattr(Workers, "call", local.call)
    yield local.close
    local.close()


def wants_real_workers(request):
    return getattr(request.module, "REAL_WORKERS", False)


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
def cli(request, place, web):
    return Command(**place, real_workers=wants_real_workers(request), proxy=web.url, host_delay=0, workers=1)
