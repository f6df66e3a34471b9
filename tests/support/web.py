"""A real HTTP server on loopback that plays any number of sites, directly or as a proxy. It forwards nothing."""

import socket
import ssl
import sys
import threading
import time
import zlib
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import trustme


@dataclass
class Reply:
    body: str | bytes = b""
    type: str = "text/html"
    status: int = 200
    headers: dict = field(default_factory=dict)
    head_status: int | None = None
    etag: bool = True


def redirect(to, status=301):
    return Reply(status=status, headers={"Location": to})


@dataclass
class Seen:
    method: str
    url: str
    headers: object
    at: float
    body: bytes = b""
    status: int = 0
    connection: int = 0  # the number of the connection that it came on


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.scheme, self.number = self.server.scheme, next(self.server.connections)

    def do_CONNECT(self):
        """Play the far end of the tunnel too."""
        self.server.tunnels.append(Seen("CONNECT", self.path, self.headers, time.monotonic()))
        self.send_response(200 if self.server.tunnel_tls else 501)
        self.end_headers()
        if self.server.tunnel_tls:
            with self.server.tunnel_tls.wrap_socket(self.connection, server_side=True) as self.request:
                super().setup()
                self.scheme = "https"
                self.handle()
        self.close_connection = True

    def do_GET(self):
        self.url = url = self.path if "://" in self.path else f"{self.scheme}://{self.headers['Host']}{self.path}"
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = Seen(self.command, url, self.headers, time.monotonic(), self.body, connection=self.number)
        self.server.log.append(seen)
        reply = self.server.pages.get(url) or self.server.otherwise
        if callable(reply) and (reply := reply(self)) is None:  # the function has answered by itself
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        etag = f'"{zlib.crc32(body):x}"'
        seen.status = reply.head_status if self.command == "HEAD" and reply.head_status else reply.status
        if seen.status == 200 and reply.etag and self.headers["If-None-Match"] == etag:
            seen.status, body = 304, b""
        self.send_response(seen.status)
        standard = {"Content-Type": reply.type, "Content-Length": len(body)} | ({"ETag": etag} if reply.etag else {})
        for name, value in (standard | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *args):
        pass


class Web(ThreadingHTTPServer):
    """`web[url] = Reply(...)`, or a function of the handler. Every request is kept in `log`."""

    request_queue_size = 1024

    def __init__(self, port=0, tls=None, tunnel_tls=None):
        super().__init__(("127.0.0.1", port), Handler)
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{self.scheme}://127.0.0.1:{self.server_port}"
        self.pages, self.log, self.otherwise = {}, [], Reply(status=404)
        self.tunnel_tls, self.tunnels, self.connections = tunnel_tls, [], count(1)

    def __setitem__(self, url, reply):
        self.pages[url] = reply

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def asked(self, method=None):
        """The URLs requested, robots.txt aside."""
        return [seen.url for seen in self.log if method in (None, seen.method) and not seen.url.endswith("/robots.txt")]


def certify(folder, *names):
    """A server's TLS context for these names, and the file of the authority that signed it."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names).configure_cert(context)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    return context, str(folder / "ca.pem")


@contextmanager
def silent_address(host):
    """A loopback address that answers no new connection, as its queue is full."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with (
        socket.create_server((host, 0), family=family, backlog=0) as server,
        socket.create_connection(server.getsockname()[:2]),
    ):
        yield server.getsockname()


def resolve_to(monkeypatch, *addresses, unknown=()):
    """Make every name but the `unknown` ones resolve to these loopback sockets, whatever port is asked for."""
    found = [(socket.AF_INET6 if ":" in at[0] else socket.AF_INET, socket.SOCK_STREAM, 6, "", at) for at in addresses]
    real = socket.getaddrinfo

    def resolve(host, *args, **options):
        if host in unknown:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(host, *args, **options) if host in ("127.0.0.1", "::1") else found

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


class RateLimit:
    """Answers as a platform does that bans an address, across all its blogs, after too many requests."""

    def __init__(self, most, window, ban, headers=None):
        self.pages, self.refused = {}, 0
        self._most, self._window, self._ban, self._headers = most, window, ban, headers or {}
        self._times, self._banned_until, self._lock = [], 0, threading.Lock()

    def __setitem__(self, url, reply):
        self.pages[url] = reply

    def __call__(self, handler):
        now = time.monotonic()
        with self._lock:
            self._times = [at for at in self._times if at > now - self._window]
            if now >= self._banned_until and len(self._times) >= self._most:
                self._banned_until = now + self._ban
            if now < self._banned_until:
                self.refused += 1
                return Reply(status=429, headers=self._headers)
            self._times.append(now)
        return self.pages.get(handler.url) or Reply(status=404)
