"""Runs the web server in a worker process, where no crawling thread holds the interpreter's lock."""

import logging
import os
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from feedhunt.crawl.workers import Workers
from feedhunt.errors import FeedhuntError, ParseError
from feedhunt.logs import log_to_terminal
from feedhunt.settings import Settings

if TYPE_CHECKING:
    from feedhunt.web.server import WebServer

STOP_SECONDS = 3.0

_running: list[tuple["WebServer", threading.Thread]] = []  # in the worker


class WebProcess:
    """The process begins at once, at its parent's present priority, and listens once it is started."""

    def __init__(self) -> None:
        self._worker = Workers(1, niceness=0)
        self._worker.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop(STOP_SECONDS)
        self._worker.close()

    def start(self, settings: Settings) -> str:
        """Returns the site's address."""
        try:
            return self._worker.call(_serve, settings)
        except ParseError:
            raise FeedhuntError("the web server could not start") from None

    def is_alive(self) -> bool:
        return self._worker.is_running

    def tell_to_stop(self) -> None:
        self._stop(0)

    def _stop(self, patience: float) -> None:
        if self.is_alive():
            with suppress(ParseError):
                self._worker.call(_stop, patience)


def _serve(settings: Settings) -> str:
    from feedhunt.web.server import WebServer

    def run() -> None:
        try:
            server.run()
        except Exception:
            logging.getLogger(__name__).exception("the web server failed")
        finally:
            os._exit(0)  # so that the parent notices, and a thread that still waits for the store holds nothing up

    log_to_terminal(verbose=False)
    server, thread = WebServer(settings), threading.Thread(target=run, name="web server")
    _running.append((server, thread))
    thread.start()
    return server.address


def _stop(patience: float) -> None:
    for server, thread in _running:
        server.stop()
        thread.join(patience)
