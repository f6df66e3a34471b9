"""The means to walk a site outside the crawler, on the caller's own thread."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from feedhunt.crawl.crawler import READING_MEGABYTES, READING_SECONDS
from feedhunt.crawl.workers import Workers
from feedhunt.fetch.client import Client
from feedhunt.fetch.host_state import HostState
from feedhunt.fetch.transport import Transport
from feedhunt.settings import Settings
from feedhunt.urls import endpoint_of

USUAL_WORKERS = 2


@contextmanager
def standalone_client(url: str, settings: Settings, hosts: HostState) -> Iterator[tuple[Client, Workers]]:
    workers = Workers(settings.workers or USUAL_WORKERS, seconds=READING_SECONDS, megabytes=READING_MEGABYTES)
    with closing(workers), Client(Transport(settings), hosts, settings, endpoint_of(url)) as client:
        yield client, workers
