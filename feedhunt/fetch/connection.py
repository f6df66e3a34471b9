"""A requests adapter whose one connection is vetted before it opens and can be cut at any moment."""

import socket
import ssl
from contextvars import ContextVar
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection

from feedhunt.errors import FetchError, NetworkDownError, RefusedError
from feedhunt.fetch.guard import Guard, is_private
from feedhunt.fetch.uplink import Uplink
from feedhunt.urls import host_of

MOST_ADDRESSES_TRIED = 4


class Line(HTTPAdapter):
    """Serves one request. Connections are not kept, so the cap on them is exact and each one meets the guard."""

    def __init__(self, url: str, guard: Guard, uplink: Uplink, tls: ssl.SSLContext | None, proxied: bool) -> None:
        self._url, self._guard, self._uplink, self._tls, self._proxied = url, guard, uplink, tls, proxied
        self._handle: socket.socket | None = None
        self.private = is_private(host_of(url))
        super().__init__(pool_connections=1, pool_maxsize=1)
        _line.set(self)

    def open_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        try:
            connected = self._connect(host, port, timeout)
        except OSError as error:
            if self._uplink.is_to_blame((host, port), error, is_proxy=self._proxied):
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
                if not self._proxied:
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
        super().close()
        if self._handle:
            self._handle.close()

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, **options, ssl_context=self._tls)
        self.poolmanager.pool_classes_by_scheme = _POOLS

    def proxy_manager_for(self, proxy: str, **options: Any) -> PoolManager:
        manager: PoolManager = super().proxy_manager_for(proxy, **options, ssl_context=self._tls)
        manager.pool_classes_by_scheme = _POOLS
        return manager

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared TLS context verifies; requests would load every authority again for each connection."""


_line: ContextVar[Line] = ContextVar("line")


class _Connection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        assert isinstance(self.timeout, float)
        return _line.get().open_socket(self.host, self.port, self.timeout)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


_POOLS: dict[str, Any] = {"http": _Pool, "https": _SecurePool}
