"""Polite fetching: robots.txt, pacing, Retry-After and redirects, each hop under the address guard."""

import time
from collections.abc import Callable
from dataclasses import replace
from http import HTTPStatus
from typing import Self
from urllib.parse import quote

from feedhunt import files
from feedhunt.domains import owner_of
from feedhunt.errors import FetchError, PostponedError, RefusedError, RobotsError
from feedhunt.fetch import robots
from feedhunt.fetch.guard import Guard
from feedhunt.fetch.host_state import TURN_SECONDS, HostState
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Memory, Request, Transport
from feedhunt.settings import Settings
from feedhunt.times import DAY, HOUR, iso
from feedhunt.urls import clean_url, host_of, origin_of, with_credentials_of, without_credentials

MAX_REDIRECTS = 8
PERMANENT_REDIRECTS = {301, 308}
REDIRECTS = {302, 303, 307} | PERMANENT_REDIRECTS
BARE_429_PAUSE = HOUR


class Client:
    """Fetches for one piece of work, on one thread. Use it as a context manager."""

    def __init__(self, transport: Transport, hosts: HostState, settings: Settings, trust: str) -> None:
        self.requests = 0
        self.delay = settings.host_delay
        self.veto: Callable[[str], bool] = lambda url: False  # asked before each request, redirects included
        self._transport, self._hosts = transport, hosts
        self._guard = Guard(trust, settings.allow_networks, resolves_names=not settings.proxy)
        self._memory = Memory()
        self._robots: dict[str, tuple[str, float]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._memory.close()

    def fetch(self, request: Request) -> Response:
        """A 2xx or 304 answer, after redirects. Anything else raises a FetchError."""
        response = self._follow(request, obey_robots=True)
        if 200 <= response.status < 300 or response.status == HTTPStatus.NOT_MODIFIED:
            return response
        raise _status_error(response.status)

    def robots(self, url: str) -> robots.Robots:
        origin, now = origin_of(url), time.time()
        kept = self._robots.get(origin) or self._hosts.robots(origin)
        if kept and kept[1] > now:
            self._robots[origin] = kept
            return robots.robots_from(kept[0])
        self._robots.pop(origin, None)
        try:
            rules, lifetime = self._fetch_robots(origin), DAY
        except FetchError:
            # Out of reach means that nothing is allowed, unless an older copy says otherwise (RFC 9309, 2.3.1.4).
            if not kept:
                raise
            rules, lifetime = kept[0], HOUR
        self._hosts.keep_robots(origin, rules, now + lifetime)
        parsed = robots.robots_from(rules)
        if parsed.delay > self.delay:
            self._hosts.end_turn(host_of(url), time.time() + parsed.delay)
        return parsed

    def _fetch_robots(self, origin: str) -> str:
        request = Request(f"{origin}/robots.txt", max_bytes=robots.MAX_BYTES, truncate=True)
        if trouble := self._transport.outages.get(origin):
            raise FetchError(trouble)
        try:
            response = self._follow(request, obey_robots=False)
            if response.status >= 500:
                raise FetchError(f"robots.txt: {_status_error(response.status)}")
        except _LostInRedirectsError:
            return ""
        except FetchError as error:
            if type(error) is FetchError:
                self._transport.outages.note(origin, str(error))
            raise
        return robots.our_part(files.decode(response.body, "text/plain; charset=utf-8"))

    def _follow(self, request: Request, *, obey_robots: bool) -> Response:
        lasting_url, all_permanent, private = request.url, True, False
        for _ in range(MAX_REDIRECTS + 1):
            response = self._exchange(request, obey_robots)
            private |= response.private
            if response.status not in REDIRECTS:
                return replace(response, lasting_url=lasting_url, private=private)
            target = _redirect_target(response)
            leaves_site = owner_of(host_of(target)) != owner_of(host_of(request.url))
            request = replace(request, url=target, obey_robots=request.obey_robots or leaves_site)
            all_permanent &= response.status in PERMANENT_REDIRECTS
            if all_permanent:
                lasting_url = request.url
        raise _LostInRedirectsError(f"more than {MAX_REDIRECTS} redirects", lasting=True)

    def _exchange(self, request: Request, obey_robots: bool) -> Response:
        host, delay = host_of(request.url), self.delay
        self._guard.check(request.url)
        if obey_robots and self.veto(request.url):
            raise RefusedError(f"{host} is blocked; see `feedhunt spam rules`")
        if (until := self._hosts.closed_until(host)) > time.time():
            raise _postponed(host, until)
        if obey_robots and request.obey_robots:
            rules = self.robots(request.url)
            if not rules.allows(without_credentials(request.url)):
                raise RobotsError("robots.txt forbids it")
            delay = max(delay, rules.delay)
        response = self._send_in_turn(request, host, delay)
        if response.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            now = time.time()
            bare_pause = now + BARE_429_PAUSE if response.status == HTTPStatus.TOO_MANY_REQUESTS else 0
            if until := response.retry_after(now) or bare_pause:
                self._hosts.close(host, until)
                raise _postponed(host, until, response.status)
        return response

    def _send_in_turn(self, request: Request, host: str, delay: float) -> Response:
        while True:
            with self._transport.connection():
                now = time.time()
                wait = self._hosts.take_turn(host, now, now + delay + TURN_SECONDS) if delay else 0
                # A process that was frozen after claiming its turn has lost it.
                if not wait and time.time() < now + TURN_SECONDS:
                    self.requests += 1
                    try:
                        return self._transport.send(request, self._guard, self._memory)
                    finally:
                        if delay:
                            self._hosts.end_turn(host, time.time() + delay)
            self._transport.sleep(min(wait, delay))


class _LostInRedirectsError(FetchError):
    pass


def _redirect_target(response: Response) -> str:
    # Headers arrive decoded as Latin-1; escaping their bytes keeps a raw UTF-8 address intact.
    location = quote(response.headers.get("location", ""), "%/:?@!$&'()*+,;=[]#", encoding="latin-1")
    if not (target := location and clean_url(location, response.url)):
        raise _LostInRedirectsError("a redirect to no usable address", lasting=True)
    return with_credentials_of(response.url, target)


def _postponed(host: str, until: float, status: int | None = None) -> PostponedError:
    error = PostponedError(f"{host} asked us to wait until {iso(until)}", until)
    error.status = status
    return error


def _status_error(status: int) -> FetchError:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    return FetchError(f"HTTP {status} {phrase}".strip(), status=status, lasting=status < 500 and status != 408)
