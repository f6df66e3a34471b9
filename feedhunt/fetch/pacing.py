"""Decides when a request may be sent: delays, Retry-After and rate limits, for a host and for its domain."""

import random
import time
from collections.abc import Callable
from http import HTTPStatus

from feedhunt.domains import LANES_A_DOMAIN, domain_of
from feedhunt.errors import PostponedError
from feedhunt.fetch.host_state import HostState
from feedhunt.fetch.rate_limits import REFUSAL_WINDOW, Limit
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Session
from feedhunt.times import iso

# A claim on a host lasts this much beyond its delay, so that a slow request is not overtaken. The answer shortens it.
CLAIM_SECONDS = 5.0
RETRY_JITTER = 0.1
# Bear bans an address for a minute after 10 requests in 10 seconds.
KNOWN_SPACINGS = {"bearblog.dev": 1.25}


class Pacer:
    """Paces one client's requests. It sleeps through a delay, and raises a PostponedError for a pause."""

    def __init__(self, session: Session, hosts: HostState) -> None:
        self._session, self._hosts = session, hosts
        self._last_host, self._ready_at = "", 0.0

    def in_turn(self, host: str, host_delay: float, crawl_delay: float, send: Callable[[], Response]) -> Response:
        """Call `send` when the host and its domain allow it, and learn from the answer."""
        # Sleeping out our own delay first leaves others' connections alone, and spares the store a write.
        wait = self._ready_at - time.monotonic() if host == self._last_host else 0
        while True:
            if wait > 0:
                self._session.sleep(wait)
            self._session.acquire()
            own, shared = self._hosts.limits(host, _domain_key(host))
            now = time.time()
            if max(own.closed_until, shared.closed_until) > now:
                raise _postponed(host, own, shared)
            delay = max(host_delay, crawl_delay, own.spacing_at(now))
            spacing = max(_usual_spacing(host, host_delay), shared.spacing_at(now))
            wait = self._claim(_domain_key(host), spacing, 0) or self._claim(host, delay, CLAIM_SECONDS)
            # A process that was frozen after claiming its turn has lost it.
            if not wait and time.time() < now + CLAIM_SECONDS:
                break
        try:
            response = send()
        finally:
            self._last_host, self._ready_at = host, time.monotonic() + delay
            if delay:
                self._hosts.end_turn(host, time.time() + delay)
        self._learn(host, host_delay, response, own, shared)
        return response

    def _claim(self, name: str, seconds: float, extra: float) -> float:
        """Take a turn and return 0, or return how long to sleep before trying again."""
        now = time.time()
        return seconds and min(self._hosts.take_turn(name, now, now + seconds + extra), seconds)

    def _learn(self, host: str, host_delay: float, response: Response, own: Limit, shared: Limit) -> None:
        now, change, domain = time.time(), self._hosts.change_limit, _domain_key(host)
        if response.challenger:  # its status may be 429, but asking more slowly would not help
            return
        if response.status == HTTPStatus.TOO_MANY_REQUESTS:
            until, usual = response.retry_after(now), _usual_spacing(host, host_delay)
            if now - own.refused_at >= REFUSAL_WINDOW:  # a host counts once against its domain
                shared = change(domain, lambda limit: limit.refused_by_a_host(now, usual, until))
            error = _postponed(host, change(host, lambda limit: limit.refused(now, host_delay, until)), shared)
            # Refused addresses go behind those that have not been tried, and do not all return at once.
            error.until += (error.until - now) * RETRY_JITTER * random.random()
        elif response.status == HTTPStatus.SERVICE_UNAVAILABLE and (back_at := response.retry_after(now)):
            error = _postponed(host, change(host, lambda limit: limit.closed(back_at)), shared)
        else:
            for name, before in ((host, own), (domain, shared)):
                if before.pause:
                    change(name, Limit.recovered)
            return
        error.status = response.status
        raise error


def _usual_spacing(host: str, host_delay: float) -> float:
    """The seconds between two requests to a domain that has not refused us."""
    domain = domain_of(host)
    if not host_delay or host.removeprefix("www.") == domain:
        return 0
    return KNOWN_SPACINGS.get(domain, host_delay / LANES_A_DOMAIN)


def _domain_key(host: str) -> str:
    return f"*.{domain_of(host)}"


def _postponed(host: str, own: Limit, shared: Limit) -> PostponedError:
    until = max(own.closed_until, shared.closed_until)
    name = host if until == own.closed_until else domain_of(host)
    return PostponedError(f"{name} asked us to wait until {iso(until)}", until)
