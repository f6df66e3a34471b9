"""Puts the routes together, and serves them."""

import gc
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route

from feedhunt.app import Feedhunt
from feedhunt.errors import StoreError
from feedhunt.settings import Settings
from feedhunt.web import json_api, monitoring, openapi, pings, render, syndication, websub
from feedhunt.web.addresses import address_of, listen
from feedhunt.web.gate import Gate
from feedhunt.web.pages import alerts, assets, blog, login, operations, search, spam
from feedhunt.web.protocol import BoundedProtocol
from feedhunt.web.site import Site

# The router tries them in this order, so the busiest come first.
MODULES = (
    json_api,
    search,
    blog,
    assets,
    syndication,
    pings,
    websub,
    monitoring,
    openapi,
    login,
    spam,
    operations,
    alerts,
)
LAST_REQUESTS_SECONDS = 2
MOST_CONNECTIONS = 1000
GC_THRESHOLD = 50_000


def application(site: Site) -> Starlette:
    gate = Gate(site)
    endpoints = [endpoint for module in MODULES for endpoint in module.routes]
    routes = [
        Route(prefix + endpoint.path, gate.guarding(endpoint), methods=[endpoint.method])
        for prefix in sorted({"", site.root})  # a proxy may or may not strip public_url's path
        for endpoint in endpoints
    ]
    return Starlette(routes=routes, exception_handlers={404: gate.no_such_page, 405: gate.no_such_page})


class WebServer:
    """It listens from the moment that it is made."""

    def __init__(self, settings: Settings) -> None:
        self._socket = listen(settings.host, settings.port)
        host, port = self._socket.getsockname()[:2]
        self.address = address_of(host, port)
        self._site = Site(Feedhunt(settings), host)
        with suppress(StoreError):  # A full or read-only disk can still be searched.
            self._site.access.secret()
            self._site.access.announce(self.address)
        config = uvicorn.Config(
            application(self._site),
            http=BoundedProtocol,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=LAST_REQUESTS_SECONDS,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        gc.freeze()  # Collections need not walk through all that was imported.
        gc.set_threshold(GC_THRESHOLD)
        self._site.readers.submit(self._warm_up)
        self._server.run([self._socket])
        self._site.ping_writer.shutdown()  # The pings that were answered are written first.

    def _warm_up(self) -> None:
        """Do the front page's work before anyone asks. An early visitor waits for it, so it does no more."""
        public = self._site.is_open_to_others
        self._site.overview.news(public=public)
        self._site.overview.cited(public=public)
        render.prepare("base.html", "parts.html", "home.html")

    def stop(self) -> None:
        self._server.should_exit = True
