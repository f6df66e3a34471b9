import pytest

from feedhunt.config import load_settings
from feedhunt.fetch.client import Client
from feedhunt.fetch.host_state import MemoryHostState
from feedhunt.fetch.transport import Request, Transport
from feedhunt.urls import endpoint_of


@pytest.fixture
def clients(tmp_path, web):
    """Makes a function that opens clients of one transport, which trust the test web unless told otherwise."""

    def make(trust=None, hosts=None, **given):
        settings = load_settings(**{"data": tmp_path, "host_delay": 0} | given)
        transport, hosts = Transport(settings), hosts or MemoryHostState()
        return lambda: Client(transport, hosts, settings, endpoint_of(web.url) if trust is None else trust)

    return make


@pytest.fixture
def client(clients):
    return lambda **given: clients(**given)()


@pytest.fixture
def fetcher(clients):
    """Makes a function that fetches URLs, each in a visit of its own."""

    def make(**given):
        open_client = clients(**given)

        def fetch(url, **request):
            with open_client() as client:
                return client.fetch(Request(url, **request))

        return fetch

    return make
