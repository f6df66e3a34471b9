"""What all requests share."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from prometheus_client import CollectorRegistry, Histogram

from feedhunt.admin.access import Access
from feedhunt.app import Feedhunt
from feedhunt.crawl.websub import WebSub
from feedhunt.search.overview import Overview
from feedhunt.settings import Settings
from feedhunt.sources.pings import Pings
from feedhunt.urls import clean_url, host_of, origin_of
from feedhunt.web.addresses import ip_address, is_loopback

# The embedded index keeps a thread busy, and a second would only fight it for the interpreter's lock.
SEARCH_THREADS = 1
CLUSTER_SEARCH_THREADS = 4  # there, a search mostly waits for the servers
OTHER_THREADS = 4
MOST_UNWRITTEN_PINGS = 1000
LATENCY_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Site:
    def __init__(self, app: Feedhunt, bound_to: str) -> None:
        settings, public_url = app.settings, clean_url(app.settings.public_url)
        self.app = app
        app.index.in_background = True
        self.access = Access(app.store)
        self.overview = Overview(app.store, app.posts, app.links)
        self.pings = Pings(settings, app.store)
        self.websub = WebSub(settings, app.store)

        self.is_open_to_others = bool(public_url) or not is_loopback(bound_to)
        self.public_origin = origin_of(public_url) if public_url else ""
        self.root = urlsplit(public_url).path.rstrip("/")

        # Work that may wait for the store has threads of its own, so that searches never queue behind it.
        self.readers = ThreadPoolExecutor(CLUSTER_SEARCH_THREADS if settings.is_cluster else SEARCH_THREADS, "search")
        self.others = ThreadPoolExecutor(OTHER_THREADS, "web")
        self.ping_writer = ThreadPoolExecutor(1, "ping")
        self.room_for_pings = threading.Semaphore(MOST_UNWRITTEN_PINGS)

        self.registry = CollectorRegistry()
        self.latency = Histogram(
            "feedhunt_http_request_seconds", "Time to answer a request.", ["route", "status"],
            buckets=LATENCY_BUCKETS, registry=self.registry,
        )  # fmt: skip

    def goes_by(self, host: str) -> bool:
        """Whether a Host header is ours. Any other name may be a stranger's, pointed at our address."""
        return goes_by(self.app.settings, host)


def goes_by(settings: Settings, host: str) -> bool:
    if ip_address(host) is not None or is_loopback(host):
        return True
    return host in (host_of(clean_url(settings.public_url)), settings.host.lower(), socket.gethostname().lower())
