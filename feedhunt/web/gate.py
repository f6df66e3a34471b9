"""Checks each request's Host, rate, sign-in and CSRF token, and then runs its handler on a thread."""

import asyncio
import hmac
import inspect
import logging
import math
import time
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from feedhunt.errors import FeedhuntError, NotFoundError, UsageError
from feedhunt.indexing.follower import RebuildingError
from feedhunt.plain import json_line
from feedhunt.urls import redact
from feedhunt.web import bodies, cors
from feedhunt.web.addresses import network_of
from feedhunt.web.call import Call
from feedhunt.web.limits import RateLimit
from feedhunt.web.parameters import ParameterError
from feedhunt.web.repeats import Repeats
from feedhunt.web.routing import NO_SUCH_PAGE, Endpoint
from feedhunt.web.site import Site

log = logging.getLogger(__name__)

BURST = 200
READING = ("search", "completion")
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
SAFETY_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
TITLES = {
    403: "That is not allowed",
    404: "There is no such page",
    405: "That address cannot be opened",
    413: "That is too large",
    500: "Something went wrong",
    503: "That cannot be done just now",
}
# In place of the router's own words.
DETAILS = {"Not Found": NO_SUCH_PAGE, "Method Not Allowed": "this address does not take that kind of request"}


class Gate:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._repeats = Repeats()
        self._limits = {
            "search": RateLimit(site.app.settings.rate_limit, BURST),
            "completion": RateLimit(5 * site.app.settings.rate_limit, BURST),
            "ping": RateLimit(1, 30),
            "sign-in": RateLimit(0.2, 20),
            "suggestion": RateLimit(1 / 600, 10),
        }

    def guarding(self, endpoint: Endpoint) -> Callable[[Request], Awaitable[Response]]:
        is_async = inspect.iscoroutinefunction(endpoint.handler)
        is_search = (
            endpoint.method == "GET" and not endpoint.admin and endpoint.budget in READING and endpoint.cost == 1
        )
        is_shared = cors.is_shared(endpoint)
        threads = self._site.readers if is_search else self._site.others

        async def handle(call: Call, arguments: tuple[object, ...]) -> Response:
            if is_async:
                return _response_for(await endpoint.handler(call, *arguments))
            return await asyncio.get_running_loop().run_in_executor(
                threads, lambda: _response_for(endpoint.handler(call, *arguments))
            )

        async def answer(request: Request) -> Response:
            started, call = time.perf_counter(), Call(self._site, request)
            if request.method == "OPTIONS":
                return cors.share(call, _secured(call, cors.preflight(call)))
            try:
                self._admit(call, endpoint)
                given = await self._read(call, endpoint)
                act = partial(handle, call, endpoint.bind(given))
                response = await (self._repeats.answer(call, given, act) if endpoint.admin else act())
            except Exception as error:
                response = await self._refusal(call, error)
            self._site.latency.labels(endpoint.path, int(response.status_code)).observe(time.perf_counter() - started)
            return _secured(call, cors.share(call, response) if is_shared else response)

        return answer

    async def no_such_page(self, request: Request, error: Exception) -> Response:
        call = Call(self._site, request)
        return _secured(call, await self._refusal(call, error))

    def _admit(self, call: Call, endpoint: Endpoint) -> None:
        if not call.has_valid_host:
            raise HTTPException(HTTPStatus.BAD_REQUEST, "the Host header is malformed")
        if endpoint.admin or not self._site.is_open_to_others:
            call.require_our_host()
        if endpoint.budget == "none" or (endpoint.budget in READING and call.is_local):
            return
        if wait := self._limits[endpoint.budget].wait(network_of(call.client), time.monotonic(), endpoint.cost):
            seconds = str(math.ceil(wait))
            detail = f"too many requests; try again in {seconds} s"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, detail, {"Retry-After": seconds})

    async def _read(self, call: Call, endpoint: Endpoint) -> dict[str, Any]:
        """The request's parameters. A stranger is turned away before any of the body is read."""
        request = call.request
        given: dict[str, Any] = dict(parse_qsl(request.scope["query_string"].decode(errors="replace")))
        if endpoint.admin and not await self._on_thread(lambda: call.is_admin):
            detail = "sign in first; `feedhunt login` prints a link, and with --secret a bearer token"
            raise HTTPException(HTTPStatus.UNAUTHORIZED, detail, {"WWW-Authenticate": "Bearer"})
        if endpoint.method != "GET":
            call.body = await bodies.read(call, endpoint.max_bytes)
            given |= {} if endpoint.raw else await bodies.fields(call)
            if endpoint.admin and not await self._on_thread(lambda: call.has_secret):
                call.require_same_origin()
                if not hmac.compare_digest(str(given.get("csrf")).encode(errors="replace"), call.csrf_token.encode()):
                    raise HTTPException(HTTPStatus.FORBIDDEN, "this form is out of date; reload its page and try again")
        return given | request.path_params

    async def _refusal(self, call: Call, error: Exception) -> Response:
        status, detail, headers = _explained(error)
        if call.here.startswith("/api/"):
            response = _json({"error": detail}, status)
        elif "text/html" not in call.headers.get("accept", "") or status == HTTPStatus.TOO_MANY_REQUESTS:
            response = _plain(detail, status)
        elif status == HTTPStatus.UNAUTHORIZED:
            wanted = call.here if call.request.method == "GET" else "/admin"
            response = await self._on_thread(lambda: call.page("login.html", status, to=wanted))
        else:
            response = await self._on_thread(lambda: _error_page(call, status, detail, error))
        response.headers.update(headers)
        return response

    def _on_thread(self, work: Callable[[], Any]) -> Awaitable[Any]:
        return asyncio.get_running_loop().run_in_executor(self._site.others, work)


def _error_page(call: Call, status: int, detail: str, error: Exception) -> Response:
    title = TITLES.get(status, "That cannot be done" if call.request.method == "POST" else "That cannot be shown")
    without = _without(call, error.name) if isinstance(error, ParameterError) else ""
    try:
        return call.page("error.html", status, title=title, error=detail, without=without)
    except FeedhuntError:  # A page needs the store, which may be what failed.
        return _plain(detail, status)


def _without(call: Call, name: str) -> str:
    """The address that was asked for, without one of its parameters. Empty if it had no such parameter."""
    path, _, query = call.here.partition("?")
    given = dict(parse_qsl(query))
    if call.request.method != "GET" or given.pop(name, None) is None:
        return ""
    return f"{path}?{urlencode(given)}".removesuffix("?")


def _plain(detail: str, status: int) -> Response:
    return Response(f"{detail}\n", status, media_type="text/plain")


def _explained(error: Exception) -> tuple[int, str, dict[str, str]]:
    if isinstance(error, HTTPException):
        return error.status_code, DETAILS.get(error.detail, error.detail), dict(error.headers or {})
    if isinstance(error, UsageError):
        return (
            HTTPStatus.NOT_FOUND if isinstance(error, NotFoundError) else HTTPStatus.BAD_REQUEST,
            redact(str(error)),
            {},
        )
    if isinstance(error, RebuildingError):
        return HTTPStatus.SERVICE_UNAVAILABLE, str(error), {"Retry-After": "10"}
    # Anything else may name files and addresses, which are for the log alone.
    is_foreseen = isinstance(error, FeedhuntError)
    log.error("a request failed: %s", error, exc_info=None if is_foreseen else error)
    status = HTTPStatus.SERVICE_UNAVAILABLE if is_foreseen else HTTPStatus.INTERNAL_SERVER_ERROR
    return status, "the request failed; the server's log says why", {}


def _response_for(result: object) -> Response:
    return result if isinstance(result, Response) else _json(result)


def _json(value: object, status: int = HTTPStatus.OK) -> Response:
    return Response(json_line(value), status, media_type="application/json")


def _secured(call: Call, response: Response) -> Response:
    caching = response.headers.get("cache-control", "private, no-cache")  # What one sees depends on who one is.
    if call.has_credentials and "immutable" not in caching:
        caching = "no-store"  # The Back button must not show it after signing out.
    response.headers["cache-control"] = caching
    response.raw_headers += SAFETY_HEADERS
    return response
