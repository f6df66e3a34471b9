"""Connections for requests, each vetted before it opens, used once, and open to being cut at any moment."""

import socket
import ssl
from contextvars import ContextVar
from functools import cache
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection

from feedhunt.errors import FetchError, NetworkDownError, RefusedError
from feedhunt.fetch.guard import Guard, is_private
from feedhunt.fetch.uplink import Uplink
from feedhunt.urls import host_of

MOST_ADDRESSES_TRIED = 4


class Line:
    """Serves one request. Connections are not kept, so the cap on them is exact and each one meets the guard."""

    def __init__(self, url: str, guard: Guard, uplink: Uplink, tls: ssl.SSLContext | None, proxy: str) -> None:
        self._url, self._guard, self._uplink, self._tls, self._proxy = url, guard, uplink, tls, proxy
        self._handle: socket.socket | None = None
        self.private = is_private(host_of(url))

    def send(self, request: requests.PreparedRequest, timeout: float) -> requests.Response:
        """The body is left unread."""
        _line.set(self)
        proxies = {"all": self._proxy} if self._proxy else None
        return _adapter(self._tls).send(request, stream=True, timeout=timeout, proxies=proxies)

    def open_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        try:
            connected = self._connect(host, port, timeout)
        except OSError as error:
            if self._uplink.is_to_blame((host, port), error, is_proxy=bool(self._proxy)):
                raise NetworkDownError("our network is down") from None
            why = "its name does not resolve" if isinstance(error, socket.gaierror) else error.strerror or error
            raise FetchError(f"cannot connect to {host}: {why}") from None
        self._uplink.connected((host, port))
        # TLS takes the socket over, so cutting the line needs a handle of its own.
        self._handle = connected.dup()
        return connected

    def _connect(self, host: str, port: int, timeout: float) -> socket.socket:
        failure: Exception = OSError("it has no address")
        for *_, (address, *_) in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[:MOST_ADDRESSES_TRIED]:
            try:
                if not self._proxy:
                    self._guard.check(self._url, str(address))
                    self.private = is_private(str(address))
                return socket.create_connection((str(address), port), timeout)
            except (OSError, RefusedError) as error:
                failure = error
        raise failure

    def cut(self) -> None:
        if self._handle:
            self._handle.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._handle:
            self._handle.close()


class _Adapter(HTTPAdapter):
    def __init__(self, tls: ssl.SSLContext | None) -> None:
        self._tls = tls
        super().__init__()

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, **options, ssl_context=self._tls)
        self.poolmanager.pool_classes_by_scheme = _POOLS

    def proxy_manager_for(self, proxy: str, **options: Any) -> PoolManager:
        manager: PoolManager = super().proxy_manager_for(proxy, **options, ssl_context=self._tls)
        manager.pool_classes_by_scheme = _POOLS
        return manager

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared TLS context verifies; requests would load every authority again for each connection."""


_adapter = cache(_Adapter)
_line: ContextVar[Line] = ContextVar("line")


class _Connection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        assert isinstance(self.timeout, float)
        return _line.get().open_socket(self.host, self.port, self.timeout)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    """Keeps no connection, even to a server that ignores `Connection: close`."""

    ConnectionCls: Any = _Connection

    def _get_conn(self, timeout: float | None = None) -> Any:
        return self._new_conn()

    def _put_conn(self, conn: Any) -> None:
        if conn:
            conn.close()


class _SecurePool(_Pool, HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


_POOLS: dict[str, Any] = {"http": _Pool, "https": _SecurePool}
