"""Puts the routes together, and serves them."""

import asyncio
import gc
import logging
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from feedhunt.admin.configuration import Watcher
from feedhunt.app import Feedhunt
from feedhunt.errors import FeedhuntError, StoreError
from feedhunt.settings import Settings
from feedhunt.web import cors, json_api, monitoring, openapi, pings, syndication, warm_up, websub
from feedhunt.web.addresses import address_of, listen
from feedhunt.web.gate import Gate
from feedhunt.web.pages import (
    about,
    alerts,
    assets,
    blog,
    blogs,
    links,
    login,
    maintenance,
    operations,
    search,
    sites,
    sources,
    spam,
    stories,
    subject,
)
from feedhunt.web.pages import settings as settings_page
from feedhunt.web.protocol import BoundedProtocol
from feedhunt.web.site import Site

log = logging.getLogger(__name__)

# The router tries them in this order, so the busiest come first.
MODULES = (
    json_api,
    search,
    links,
    blog,
    stories,
    assets,
    syndication,
    pings,
    websub,
    monitoring,
    openapi,
    login,
    spam,
    subject,
    about,
    operations,
    sources,
    blogs,
    sites,
    settings_page,
    maintenance,
    alerts,
)
LAST_REQUESTS_SECONDS = 2
MOST_CONNECTIONS = 1000
GC_THRESHOLD = 50_000


def application(site: Site) -> Starlette:
    gate = Gate(site)
    endpoints = [endpoint for module in MODULES for endpoint in module.routes]
    routes = [
        Route(prefix + endpoint.path, gate.guarding(endpoint), methods=cors.methods_of(endpoint))
        for prefix in sorted({"", site.root})  # a proxy may or may not strip public_url's path
        for endpoint in endpoints
    ]
    return Starlette(routes=routes, exception_handlers={404: gate.no_such_page, 405: gate.no_such_page})


class WebServer:
    """It listens from the moment that it is made, and follows the saved settings."""

    def __init__(self, settings: Settings) -> None:
        self._socket = listen(settings.host, settings.port)
        self._host, self._port = settings.host, self._socket.getsockname()[1]
        app = Feedhunt(settings)
        self._watcher = Watcher(app.settings, app.store)
        self._following = asyncio.Lock()
        self._is_stopped, self._last_tried = False, settings.host
        self._prepare(app)

    def _prepare(self, app: Feedhunt) -> None:
        self._bound_to = self._socket.getsockname()[0]
        self.address = address_of(self._bound_to, self._port)
        self._use(app)
        with suppress(StoreError):  # A full or read-only disk can still be searched.
            self._site.access.secret()
            self._site.access.announce(self.address)
        config = uvicorn.Config(
            self._answer,
            interface="asgi3",
            http=BoundedProtocol,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=LAST_REQUESTS_SECONDS,
            callback_notify=self._follow_settings,
            timeout_notify=0,  # each second
        )
        self._server = uvicorn.Server(config)

    def _use(self, app: Feedhunt) -> None:
        site = Site(app, self._bound_to)
        self._site, self._application = site, application(site)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._watcher.has_news():
            await self._follow_settings()
        await self._application(scope, receive, send)

    async def _follow_settings(self) -> None:
        async with self._following:
            await asyncio.to_thread(self._watcher.follow, lambda new: self._use(self._site.app.with_settings(new)))
            host = self._watcher.settings.host
            if host != self._last_tried and not self._server.should_exit:
                self._move_to(host)

    def _move_to(self, host: str) -> None:
        """Listen at another address. Newcomers wait there until the old connections are closed."""
        for listener in self._server.servers:
            listener.close()
        self._socket.close()
        self._server.should_exit = True
        self._last_tried = host
        try:
            self._socket, self._host = listen(host, self._port), host
        except FeedhuntError as error:
            log.error("%s", error)
            self._socket = listen(self._host, self._port)

    def run(self) -> None:
        gc.freeze()  # Collections need not walk through all that was imported.
        gc.set_threshold(GC_THRESHOLD)
        warm_up.start(self._site)
        while not self._is_stopped:
            served = self._socket
            self._server.run([served])
            if self._socket is served:
                break
            self._following = asyncio.Lock()  # for the next event loop
            self._prepare(self._site.app)
        self._socket.close()
        self._site.ping_writer.shutdown()  # The pings that were answered are written first.

    def stop(self) -> None:
        self._is_stopped = self._server.should_exit = True
