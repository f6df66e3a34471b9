"""Tells a host that is down from our own network being down."""

import errno
import logging
import socket
import threading
import time
from collections.abc import Iterable

from feedhunt.fetch import sockets

log = logging.getLogger(__name__)

Endpoint = tuple[str, int]
HOSTS_PROBED = 3
PROBE_SECONDS = 3.0
LOCAL_ERRORS = {errno.ENETDOWN, errno.ENETUNREACH, socket.EAI_AGAIN}


class NetworkMonitor:
    """After a failure to connect, it probes the hosts that last answered. If none does now, our network is down."""

    def __init__(self, last_reached: Iterable[Endpoint] = ()) -> None:
        self.is_down = False
        self._last_reached = list(last_reached)[:HOSTS_PROBED]
        self._connected_at = self._probed_at = 0.0
        self._probing = threading.Lock()

    def connected(self, endpoint: Endpoint) -> None:
        self._connected_at = time.monotonic()
        self._last_reached = [endpoint, *(other for other in self._last_reached if other != endpoint)][:HOSTS_PROBED]
        if self.is_down:
            self.is_down = False
            log.warning("the network is back; crawling resumes")

    def is_to_blame(self, endpoint: Endpoint, error: OSError, *, is_proxy: bool) -> bool:
        failed_at = time.monotonic()
        with self._probing:
            if is_proxy:
                return self._declare_down("the proxy cannot be reached")
            if self._probed_at > failed_at or self._connected_at > failed_at:
                return self.is_down
            others = [other for other in self._last_reached if other != endpoint]
            reached = any(map(self._probe, others))
            self._probed_at = time.monotonic()
            if reached or (len(others) < 2 and error.errno not in LOCAL_ERRORS):
                return False
            return self._declare_down("no host can be reached")

    def _probe(self, endpoint: Endpoint) -> bool:
        try:
            sockets.connect(sockets.resolve(*endpoint), PROBE_SECONDS)[0].close()
        except OSError:
            return False
        self.connected(endpoint)
        return True

    def _declare_down(self, why: str) -> bool:
        if not self.is_down:
            self.is_down = True
            log.warning("our network is down (%s); crawling pauses until it is back", why)
        return True
