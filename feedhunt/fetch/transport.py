"""One HTTP exchange, within limits on connections, bandwidth, time, size and memory."""

import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPException

import requests
import urllib3

from feedhunt.errors import FetchError, StoppedError, TooLargeError, UsageError
from feedhunt.fetch.connection import Line
from feedhunt.fetch.guard import Guard
from feedhunt.fetch.outages import Outages
from feedhunt.fetch.response import Response
from feedhunt.fetch.uplink import Uplink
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


class Memory(ExitStack):
    """Room for one large body at a time, held until the work on it is done."""

    reserved = False


class Transport:
    def __init__(self, settings: Settings, uplink: Uplink) -> None:
        self.uplink = uplink
        self.outages = Outages()
        self.stopping = threading.Event()
        self._settings = settings
        self._connections = threading.Semaphore(settings.connections)
        self._large_bodies = threading.Semaphore(LARGE_BODIES_AT_ONCE)
        self._watchdog = Watchdog()
        self._lock = threading.Lock()
        self._paid_until = 0.0
        contact = settings.contact.encode("ascii", "backslashreplace").decode()
        self._headers = {
            "User-Agent": f"feedhunt/{__version__}" + (f" (+{contact})" if contact else ""),
            "Accept": "application/atom+xml, application/rss+xml, text/html, application/xml, */*;q=0.8",
            "Accept-Encoding": requests.utils.DEFAULT_ACCEPT_ENCODING,
            "Connection": "close",
        }
        if settings.ca_bundle:
            _tls_context(settings.ca_bundle)

    def stop(self) -> None:
        self.stopping.set()
        self._watchdog.interrupt_all()

    def sleep(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise StoppedError("shutting down")

    @contextmanager
    def connection(self) -> Iterator[None]:
        """Wait for one of the allowed connections; `send` is called inside."""
        with self._connections:
            yield

    def send(self, request: Request, guard: Guard, memory: Memory) -> Response:
        self.sleep(0)
        settings, url = self._settings, request.url
        with self._lock:
            tls = _tls_context(settings.ca_bundle) if url.startswith("https:") else None
        line = Line(url, guard, self.uplink, tls, settings.proxy)
        with closing(line), self._watchdog.limit(settings.timeout, line.cut) as deadline:
            try:
                with line.send(self._prepare(request), float(min(SILENCE_SECONDS, settings.timeout))) as answer:
                    headers = {name.lower(): value for name, value in answer.headers.items()}
                    response = Response(url, answer.status_code, headers, private=line.private)
                    if 200 <= response.status < 300 and request.wants(response.content_type):
                        response.body = self._read(answer.raw, request, deadline, memory)
            except (OSError, ValueError, HTTPException, urllib3.exceptions.HTTPError) as error:
                if not deadline.passed:
                    raise FetchError(f"{host_of(url)}: {_root_cause(error)}") from None
        self.sleep(0)
        if deadline.passed:
            raise FetchError(f"no whole answer within {settings.timeout:g} s (the setting timeout)")
        return response

    def _prepare(self, request: Request) -> requests.PreparedRequest:
        prepared = requests.PreparedRequest()
        prepared.prepare_method(request.method)
        prepared.url = without_credentials(request.url)
        prepared.prepare_headers({**self._headers, **request.headers})
        prepared.prepare_body(request.body, None)
        if prepared.url != request.url:
            user, password = requests.utils.get_auth_from_url(request.url.replace("@", ":@", 1))
            prepared.prepare_auth((user.encode(), password.removesuffix(":").encode()))
        return prepared

    def _read(self, raw: urllib3.HTTPResponse, request: Request, deadline: Deadline, memory: Memory) -> bytes:
        chunks, size, on_wire = [], 0, 0
        while chunk := raw.read(CHUNK, decode_content=True):
            chunks.append(chunk)
            size += len(chunk)
            if size > request.max_bytes:
                if request.truncate:
                    return b"".join(chunks)[: request.max_bytes]
                raise TooLargeError(f"the body is larger than the limit of {request.max_bytes >> 20} MB", lasting=True)
            with deadline.paused():
                # A chunked body leaves `tell` at zero, so it is charged at its unpacked size.
                on_wire, before = raw.tell() or size, on_wire
                self._pay_for(on_wire - before)
                if size > LARGE_BODY and not memory.reserved:
                    memory.enter_context(self._large_bodies)
                    memory.reserved = True
        return b"".join(chunks)

    def _pay_for(self, size: int) -> None:
        if not self._settings.bandwidth:
            return
        now = time.monotonic()
        with self._lock:
            self._paid_until = max(self._paid_until, now - BURST_SECONDS) + size / (self._settings.bandwidth * 1e6)
            debt = self._paid_until - now
        if debt > 0:
            self.sleep(debt)


@cache
def _tls_context(ca_bundle: str) -> ssl.SSLContext:
    context = urllib3.util.create_urllib3_context()
    context.load_verify_locations(requests.utils.DEFAULT_CA_BUNDLE_PATH)
    try:
        if ca_bundle:
            context.load_verify_locations(ca_bundle)
    except OSError as error:
        raise UsageError(f"the setting ca_bundle: cannot load {ca_bundle}: {error.strerror}") from None
    return context


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"bad TLS certificate: {error.verify_message}"
    return str(error)[:200].replace("Tunnel connection failed:", "the proxy answered") or type(error).__name__
