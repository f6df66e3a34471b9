"""HTTP exchanges, within limits on connections, bandwidth, time, size and memory."""

import ssl
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException

import requests
import urllib3
from requests.cookies import RequestsCookieJar

from feedhunt.errors import CertificateError, FetchError, StoppedError, TooLargeError
from feedhunt.fetch import tls
from feedhunt.fetch.connection import Connection
from feedhunt.fetch.guard import Guard
from feedhunt.fetch.network import Endpoint, NetworkMonitor
from feedhunt.fetch.outages import Outages
from feedhunt.fetch.proxies import Proxies
from feedhunt.fetch.response import Response
from feedhunt.fetch.slots import Slots
from feedhunt.fetch.watchdog import Deadline, Watchdog
from feedhunt.settings import Settings
from feedhunt.urls import host_of, without_credentials
from feedhunt.version import __version__

MAX_BODY = 40 * 2**20
LARGE_BODY = 2**20
LARGE_BODIES_AT_ONCE = 4
CHUNK = 2**17
SILENCE_SECONDS = 20.0
BURST_SECONDS = 1.0


@dataclass(frozen=True)
class Request:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    max_bytes: int = MAX_BODY
    truncate: bool = False  # keep the first max_bytes of a longer body, rather than fail
    wants: Callable[[str], bool] = lambda content_type: True  # an unwanted body is left unread
    obey_robots: bool = True  # false for a personal subscription; other sites that it redirects to are still obeyed


class Transport:
    """The limits that all of a process's requests share. `last_reached` are hosts that are known to have answered."""

    def __init__(self, settings: Settings, last_reached: Iterable[Endpoint] = ()) -> None:
        self.settings = settings
        self.network = NetworkMonitor(last_reached)
        self.proxies = Proxies(settings.proxy)
        self.outages = Outages()
        self.stopping = threading.Event()
        self.slots = Slots(settings.connections)
        self.large_bodies = threading.Semaphore(LARGE_BODIES_AT_ONCE)
        self.watchdog = Watchdog()
        self._lock = threading.Lock()
        self._throttled_until = 0.0
        contact = settings.contact.encode("ascii", "backslashreplace").decode()
        self.headers = {
            "User-Agent": f"feedhunt/{__version__}" + (f" (+{contact})" if contact else ""),
            "Accept": "application/atom+xml, application/rss+xml, text/html, application/xml, */*;q=0.8",
            "Accept-Encoding": requests.utils.DEFAULT_ACCEPT_ENCODING,
        }
        if settings.ca_bundle:
            tls.context_for(settings.ca_bundle)

    def stop(self) -> None:
        self.stopping.set()
        self.watchdog.interrupt_all()

    def sleep(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise StoppedError("shutting down")

    def throttle(self, size: int) -> None:
        """Count downloaded bytes, and sleep if they pass the cap on bandwidth."""
        if not self.settings.bandwidth:
            return
        now, seconds = time.monotonic(), size / (self.settings.bandwidth * 1e6)
        with self._lock:
            self._throttled_until = until = max(self._throttled_until, now - BURST_SECONDS) + seconds
        if until > now:
            self.sleep(until - now)


class Session:
    """One thread's requests. They share a connection, and the room for one large body, until `close`."""

    def __init__(self, transport: Transport, trust: str) -> None:
        self._transport, self._settings = transport, transport.settings
        self._guard = Guard(trust, self._settings.allow_networks)
        self._connection = Connection(self._guard, transport.network, resolves_proxied=not self._settings.proxy)
        self._has_large_body = False

    def close(self) -> None:
        self._transport.slots.release(self._connection)
        if self._has_large_body:
            self._has_large_body = False
            self._transport.large_bodies.release()

    def check(self, url: str) -> None:
        """Refuse a private IP address or a local name. Other names are checked when they are resolved."""
        self._guard.check(url, is_proxied=bool(self._transport.proxies.for_url(url)))

    def acquire(self) -> None:
        """Wait until a connection is allowed, so that `send` can start at once."""
        self._transport.slots.acquire(self._connection)

    def sleep(self, seconds: float) -> None:
        self._mark_idle()
        self._transport.sleep(seconds)

    def _mark_idle(self) -> None:
        # With a large body we keep our slot, or all slots could go to threads that wait for that body's room.
        if not self._has_large_body:
            self._transport.slots.mark_idle(self._connection)

    def send(self, request: Request, cookies: RequestsCookieJar | None = None) -> Response:
        """One exchange, with no redirect followed. `cookies` are sent, and gain those that a redirect sets."""
        self.acquire()
        self._transport.sleep(0)
        timeout, response = self._settings.timeout, None
        with self._transport.watchdog.limit(timeout, self._connection.cut) as deadline:
            try:
                response = self._exchange(request, cookies, deadline)
            except (OSError, ValueError, HTTPException, urllib3.exceptions.HTTPError) as error:
                if not deadline.passed:
                    raise _fetch_error(host_of(request.url), error) from None
            finally:
                if not response:
                    self._connection.close()
                if not (response and _leads_on(response)):
                    self._mark_idle()
        self._transport.sleep(0)
        if deadline.passed or not response:
            raise FetchError(f"no whole answer within {timeout:g} s (the setting timeout)")
        return response

    def _exchange(self, request: Request, cookies: RequestsCookieJar | None, deadline: Deadline) -> Response:
        url, proxy = request.url, self._transport.proxies.for_url(request.url)
        context = tls.context_for(self._settings.ca_bundle) if "https" in (url[:5], proxy[:5]) else None
        silence = float(min(SILENCE_SECONDS, self._settings.timeout))
        with self._connection.send(self._prepare(request, cookies), proxy, context, silence) as answer:
            headers = {name.lower(): value for name, value in answer.headers.items()}
            response = Response(url, answer.status_code, headers, private=self._connection.private)
            if cookies is not None and answer.is_redirect:
                cookies.update(answer.cookies)
            if response.status >= 300 or request.method == "HEAD":
                self._connection.drain(answer.raw)
            elif request.wants(response.content_type):
                response.body = self._read(answer.raw, request, deadline)
        return response

    def _prepare(self, request: Request, cookies: RequestsCookieJar | None) -> requests.PreparedRequest:
        prepared = requests.PreparedRequest()
        prepared.prepare_method(request.method)
        prepared.url = without_credentials(request.url)
        prepared.prepare_headers({**self._transport.headers, **request.headers})
        if cookies:
            prepared.prepare_cookies(cookies)
        prepared.prepare_body(request.body, None)
        if prepared.url != request.url:
            user, password = requests.utils.get_auth_from_url(request.url.replace("@", ":@", 1))
            prepared.prepare_auth((user.encode(), password.removesuffix(":").encode()))
        return prepared

    def _read(self, raw: urllib3.HTTPResponse, request: Request, deadline: Deadline) -> bytes:
        chunks, size, on_wire = [], 0, 0
        while chunk := raw.read(CHUNK, decode_content=True):
            chunks.append(chunk)
            size += len(chunk)
            if size > request.max_bytes:
                if request.truncate:
                    return b"".join(chunks)[: request.max_bytes]
                raise TooLargeError(f"the body is larger than the limit of {request.max_bytes >> 20} MB", lasting=True)
            with deadline.paused():
                # A chunked body leaves `tell` at zero, so it is counted at its unpacked size.
                on_wire, before = raw.tell() or size, on_wire
                self._transport.throttle(on_wire - before)
                if size > LARGE_BODY and not self._has_large_body:
                    self._has_large_body = self._transport.large_bodies.acquire()
        return b"".join(chunks)


def _leads_on(response: Response) -> bool:
    """Whether another request is likely to follow, as it does not after a feed."""
    if response.status == HTTPStatus.NOT_MODIFIED:
        return False
    return response.status >= 300 or "html" in response.content_type or response.url.endswith("/robots.txt")


def _fetch_error(host: str, error: BaseException) -> FetchError:
    # urllib3 wraps some errors as an argument only.
    while cause := error.__cause__ or error.__context__ or next(filter(_is_error, error.args), None):
        error = cause
    if isinstance(error, ssl.SSLCertVerificationError):
        return CertificateError(f"{host}: {tls.explain(error)}")
    message = str(error)[:200].replace("Tunnel connection failed:", "the proxy answered")
    return FetchError(f"{host}: {message or type(error).__name__}")


def _is_error(value: object) -> bool:
    return isinstance(value, BaseException)
