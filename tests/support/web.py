"""A real HTTP server on loopback that plays any number of sites, directly or as a proxy. It forwards nothing."""

import sys
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = self.path if "://" in self.path else f"{self.server.scheme}://{self.headers['Host']}{self.path}"
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = Seen(self.command, url, self.headers, time.monotonic(), self.body)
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

    def __init__(self, port=0, tls=None):
        super().__init__(("127.0.0.1", port), Handler)
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{self.scheme}://127.0.0.1:{self.server_port}"
        self.pages, self.log, self.otherwise = {}, [], Reply(status=404)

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
