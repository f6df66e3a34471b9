import pytest

from feedhunt.config import load_settings
from feedhunt.fetch.client import Client
from feedhunt.fetch.host_state import MemoryHostState
from feedhunt.fetch.transport import Request, Transport
from feedhunt.fetch.uplink import Uplink
from feedhunt.urls import endpoint_of


@pytest.fixture
def fetcher(tmp_path, web):
    """Makes a function that fetches URLs, trusting the test web unless told otherwise."""

    def make(trust=None, **given):
        settings = load_settings(**{"data": tmp_path, "host_delay": 0} | given)
        transport, hosts = Transport(settings, Uplink()), MemoryHostState()

        def fetch(url, **request):
            with Client(transport, hosts, settings, endpoint_of(web.url) if trust is None else trust) as client:
                return client.fetch(Request(url, **request))

        return fetch

    return make
