"""Polite fetching: robots.txt, pacing, Retry-After and redirects, each hop under the address guard."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import Self
from urllib.parse import quote

from requests.cookies import RequestsCookieJar

from feedhunt import files
from feedhunt.domains import owner_of
from feedhunt.errors import CertificateError, FetchError, RefusedError, RobotsError
from feedhunt.fetch import robots
from feedhunt.fetch.host_state import HostState
from feedhunt.fetch.pacing import Pacer
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request, Session, Transport
from feedhunt.settings import Settings
from feedhunt.times import DAY, HOUR, MINUTE
from feedhunt.urls import clean_url, host_of, origin_of, with_credentials_of

MAX_REDIRECTS = 8
PERMANENT_REDIRECTS = {301, 308}
REDIRECTS = {302, 303, 307} | PERMANENT_REDIRECTS
ROBOTS_LIFETIME = DAY


class Client:
    """Fetches for one piece of work, on one thread. Use it as a context manager."""

    def __init__(self, transport: Transport, hosts: HostState, settings: Settings, trust: str) -> None:
        self.requests = 0
        self.delay = settings.host_delay
        self.veto: Callable[[str], bool] = lambda url: False  # asked before each request, redirects included
        self._transport, self._hosts = transport, hosts
        self._session = Session(transport, trust)
        self._pacer = Pacer(self._session, hosts)
        self._robots: dict[str, tuple[str, float]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._session.close()

    def fetch(self, request: Request) -> Response:
        """A 2xx or 304 answer, after redirects. Anything else raises a FetchError."""
        response = self._follow(request)
        if 200 <= response.status < 300 or response.status == HTTPStatus.NOT_MODIFIED:
            return response
        raise _status_error(response)

    def robots(self, url: str) -> robots.Robots:
        origin, now = origin_of(url), time.time()
        kept = self._robots.get(origin) or self._hosts.robots(origin)
        # A later expiry was set by a clock that was fast.
        if kept and now < kept[1] < now + ROBOTS_LIFETIME + MINUTE:
            self._robots[origin] = kept
            return robots.robots_from(kept[0])
        self._robots.pop(origin, None)
        try:
            rules, lifetime = self._fetch_robots(origin), ROBOTS_LIFETIME
        except FetchError:
            # An unreachable robots.txt forbids everything, unless we have an older copy (RFC 9309, 2.3.1.4).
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
            response = self._follow(request, is_for_robots=True)
            if response.status >= 500 or response.status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
                raise FetchError(f"robots.txt: {_status_error(response)}")
        except _RedirectError:
            return ""
        except FetchError as error:
            if type(error) in (FetchError, CertificateError):
                self._transport.outages.note(origin, str(error))
            raise
        return robots.our_part(files.decode(response.body, "text/plain; charset=utf-8"))

    def _follow(self, request: Request, *, is_for_robots: bool = False) -> Response:
        lasting_url, all_permanent, private = request.url, True, False
        cookies = RequestsCookieJar()  # some sites redirect until their cookie comes back
        for _ in range(MAX_REDIRECTS + 1):
            self._session.check(request.url)
            crawl_delay = 0 if is_for_robots else self._check_rules(request)
            send = partial(self._send, request, cookies)
            response = self._pacer.in_turn(host_of(request.url), self.delay, crawl_delay, send)
            private |= response.private
            if response.status not in REDIRECTS:
                return replace(response, lasting_url=lasting_url, private=private)
            target = _redirect_target(response)
            leaves_site = owner_of(host_of(target)) != owner_of(host_of(request.url))
            request = replace(request, url=target, obey_robots=request.obey_robots or leaves_site)
            all_permanent &= response.status in PERMANENT_REDIRECTS
            if all_permanent:
                lasting_url = request.url
        raise _RedirectError(f"more than {MAX_REDIRECTS} redirects", lasting=True)

    def _check_rules(self, request: Request) -> float:
        """Refuse a URL that is blocked, or that robots.txt forbids. Returns the Crawl-delay."""
        if self.veto(request.url):
            raise RefusedError(f"{host_of(request.url)} is blocked; see `feedhunt spam rules`")
        if not request.obey_robots:
            return 0
        rules = self.robots(request.url)
        if not rules.allows(request.url):
            raise RobotsError("robots.txt forbids it")
        return rules.delay

    def _send(self, request: Request, cookies: RequestsCookieJar) -> Response:
        self.requests += 1
        return self._session.send(request, cookies)


class _RedirectError(FetchError):
    pass


def _redirect_target(response: Response) -> str:
    # Headers arrive decoded as Latin-1; escaping their bytes keeps a raw UTF-8 address intact.
    location = quote(response.headers.get("location", ""), "%/:?@!$&'()*+,;=[]#", encoding="latin-1")
    if not (target := location and clean_url(location, response.url)):
        raise _RedirectError("a redirect to no usable address", lasting=True)
    return with_credentials_of(response.url, target)


def _status_error(response: Response) -> FetchError:
    status = response.status
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    message = f"HTTP {status} {phrase}".strip()
    if response.challenger:
        message = (
            f"a {response.challenger} challenge lets only browsers in; the site's owner can exempt feeds ({message})"
        )
    return FetchError(message, status=status, lasting=status < 500 and status not in (407, 408))
