"""Makes requests and urllib3 use our own socket, which the address guard has checked and a deadline can cut."""

import http.client
import socket
import ssl
import time
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection

from feedhunt.errors import FetchError, NetworkDownError, RefusedError
from feedhunt.fetch import sockets
from feedhunt.fetch.guard import Guard, is_private
from feedhunt.fetch.network import NetworkMonitor
from feedhunt.urls import host_of, origin_of

MAX_IDLE_SECONDS = 15.0
MAX_INTERIM_ANSWERS = 10
DRAIN_BYTES = 2**17
DRAIN_SECONDS = 0.5
UNGUARDED = "the address guard did not run; install an earlier version of urllib3"


class Connection:
    """One thread's connection. It stays open for as long as its requests go to one origin."""

    def __init__(self, guard: Guard, network: NetworkMonitor, *, resolves_proxied: bool) -> None:
        self.http: HTTPConnection | None = None
        self.private = False
        self._guard, self._network, self._resolves_proxied = guard, network, resolves_proxied
        self._origin = self._proxy = ""
        self._handle: socket.socket | None = None
        self._used_at = 0.0
        self._is_cut = False

    def send(
        self, request: requests.PreparedRequest, proxy: str, tls: ssl.SSLContext | None, timeout: float
    ) -> requests.Response:
        """Send a request and read the answer's headers. The body is left unread."""
        origin, is_fresh = origin_of(str(request.url)), time.monotonic() < self._used_at + MAX_IDLE_SECONDS
        self._is_cut = False
        if self.http and origin == self._origin and is_fresh and self.http.is_connected:
            try:
                return self._send(request, tls, timeout)
            except requests.ConnectionError:  # the server may have closed it just as we asked
                if self._is_cut:
                    raise
        self.close()
        self._origin, self._proxy, self.private = origin, proxy, is_private(host_of(origin))
        return self._send(request, tls, timeout)

    def _send(self, request: requests.PreparedRequest, tls: ssl.SSLContext | None, timeout: float) -> requests.Response:
        token = _current.set(self)
        try:
            proxies = {"all": self._proxy} if self._proxy else None
            answer = _adapter(tls).send(request, stream=True, timeout=timeout, proxies=proxies)
        finally:
            _current.reset(token)
        if not self.is_guarded:
            answer.close()
            raise RefusedError(UNGUARDED)
        self._used_at = time.monotonic()
        return answer

    @property
    def is_guarded(self) -> bool:
        """Whether `open_socket` made the socket. urllib3 calls it through private methods, which may change."""
        return self._handle is not None

    def open_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        if self._proxy and self._resolves_proxied:
            self._check_proxied_name()
        try:
            addresses = sockets.resolve(host, port)
            connected, address = sockets.connect(addresses if self._proxy else self._allowed(addresses), timeout)
        except OSError as error:
            if self._network.is_to_blame((host, port), error, is_proxy=bool(self._proxy)):
                raise NetworkDownError("our network is down") from error
            why = "its name does not resolve" if isinstance(error, socket.gaierror) else error.strerror or error
            raise FetchError(f"cannot connect to {host}: {why}") from None
        self._network.connected((host, port))
        if not self._proxy:
            self.private = is_private(address.sockaddr[0])
        # TLS takes the socket over, so cutting it needs a handle of its own.
        self._handle = connected.dup()
        return connected

    def _check_proxied_name(self) -> None:
        """Refuse a name with any private address, as the proxy may take any. One that only the proxy knows passes."""
        try:
            addresses = sockets.resolve(host_of(self._origin), 0)
        except OSError:
            return
        for address in addresses:
            self._guard.check(self._origin, address.sockaddr[0])

    def _allowed(self, addresses: list[sockets.Address]) -> list[sockets.Address]:
        allowed, refusals = [], []
        for address in addresses:
            try:
                self._guard.check(self._origin, address.sockaddr[0])
                allowed.append(address)
            except RefusedError as refusal:
                refusals.append(refusal)
        if not allowed:
            raise refusals[0]
        return allowed

    def drain(self, raw: urllib3.HTTPResponse) -> None:
        """Skip a body of no interest, if that is quick, so that the connection can be used again."""
        if self.http and self.http.sock:
            self.http.sock.settimeout(DRAIN_SECONDS)
            until, left = time.monotonic() + DRAIN_SECONDS, DRAIN_BYTES
            with suppress(OSError, ValueError, urllib3.exceptions.HTTPError):
                while left > 0 and time.monotonic() < until and (chunk := raw.read1(left, decode_content=False)):
                    left -= len(chunk)

    def cut(self) -> None:
        """Make a read or write that another thread is blocked in fail."""
        self._is_cut = True
        if handle := self._handle:
            handle.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for part in (self.http, self._handle):
            if part:
                part.close()
        self.http = self._handle = None


_current: ContextVar[Connection] = ContextVar("connection")


class _Adapter(HTTPAdapter):
    def __init__(self, tls: ssl.SSLContext | None) -> None:
        self._tls = tls
        super().__init__()

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, **options, ssl_context=self._tls)
        self.poolmanager.pool_classes_by_scheme = _POOLS

    def proxy_manager_for(self, proxy: str, **options: Any) -> urllib3.PoolManager:
        options |= {"ssl_context": self._tls, "proxy_ssl_context": self._tls}
        manager: urllib3.PoolManager = super().proxy_manager_for(proxy, **options)
        manager.pool_classes_by_scheme = _POOLS
        return manager

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """Does nothing. The shared TLS context verifies; requests would load every authority for each connection."""


_adapter = cache(_Adapter)


class _FinalResponse(http.client.HTTPResponse):
    """Skips interim answers such as 103 Early Hints. http.client skips only 100."""

    def begin(self) -> None:
        for _ in range(MAX_INTERIM_ANSWERS):
            super().begin()
            if not 102 <= self.status < 200:
                return
            vars(self)["headers"] = None  # or `begin` would return at once
        raise http.client.HTTPException("it sends interim answers without end")


class _GuardedConnection(HTTPConnection):
    response_class = _FinalResponse

    def _new_conn(self) -> socket.socket:
        assert isinstance(self.timeout, float)
        return _current.get().open_socket(self.host, self.port, self.timeout)

    def send(self, data: Any) -> None:
        if not self.sock:
            self.connect()
        if not _current.get().is_guarded:
            self.close()
            raise RefusedError(UNGUARDED)
        super().send(data)


class _GuardedTLSConnection(_GuardedConnection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    """Hands each thread its own connection and keeps none, as each was checked under one guard only."""

    ConnectionCls: Any = _GuardedConnection

    def _get_conn(self, timeout: float | None = None) -> Any:
        current: Any = _current.get()
        current.http = current.http or self._new_conn()
        return current.http

    def _put_conn(self, conn: Any) -> None:
        pass


class _TLSPool(_Pool, urllib3.HTTPSConnectionPool):
    ConnectionCls = _GuardedTLSConnection


_POOLS: dict[str, Any] = {"http": _Pool, "https": _TLSPool}
