"""Watches one call into Apprise, which itself says only whether it worked.

Its plugins call `requests` and one logger directly. During an attempt both are ours, so that requests use our proxy
and authorities, Retry-After is seen and not slept through, and addresses stay out of the log. Any other use of
Apprise in the process is left as it was.
"""

import json
import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

import requests
from requests.adapters import HTTPAdapter

from feedhunt.alerts.markup import plain
from feedhunt.errors import FetchError
from feedhunt.fetch import calls, tls
from feedhunt.fetch.guard import is_private
from feedhunt.fetch.proxies import Proxies
from feedhunt.fetch.response import Response
from feedhunt.settings import Settings
from feedhunt.urls import host_of

REASON_LENGTH = 160
_METHODS = frozenset({"request", "get", "post", "put", "patch", "delete", "head"})
_SMTP_REPLY = re.compile(r"(?:\(|refused: )([45]\d\d),? b['\"](.*?)['\"](?:[,)]|$)")
_SOCKET_ERROR = "Socket Exception: "

_current: ContextVar["Attempt | None"] = ContextVar("attempt", default=None)
_logger = logging.getLogger("apprise")
_level_before = _logger.level


class Attempt(requests.Session):
    """`amend` may change each JSON body before it is sent."""

    def __init__(self, settings: Settings, url: str, amend: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self.trust_env = False  # or .netrc would replace a service's Authorization
        self.mount("https://", _Adapter(settings.ca_bundle))
        self._url, self._amend, self._proxies = url, amend, Proxies(settings.proxy)
        self._last: requests.Response | None = None
        self._refused: requests.Response | None = None
        self._unreachable = ""
        self._retry_at: float | None = None
        self.logged: list[logging.LogRecord] = []

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        if self._retry_at:
            raise requests.ConnectionError("the service has asked us to wait")
        proxy = "" if is_private(host_of(url)) else self._proxies.for_url(url)
        options["proxies"] = {"all": proxy} if proxy else {}
        if method.upper() != "GET":
            options["allow_redirects"] = False  # A redirected POST becomes a GET, whose success would lose the match.
        if isinstance(options.get("data"), str) and (payload := _json_object(options["data"])):
            self._amend(payload)
            options["data"] = json.dumps(payload) if payload != json.loads(options["data"]) else options["data"]
        try:
            self._last = response = super().request(method, url, *args, **options)
        except requests.RequestException as error:
            self._unreachable = _cause_of(error)
            raise
        if response.status_code >= HTTPStatus.MULTIPLE_CHOICES:
            self._refused, self._retry_at = response, _retry_time(response)
            if self._retry_at or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                raise requests.ConnectionError("the service has asked us to wait")
        return response

    def failure(self) -> FetchError:
        """Why it failed, without any part of the address."""
        if self._unreachable:
            return FetchError(f"it cannot be reached: {self._without_secrets(self._unreachable)}")
        if (response := self._last if self._refused is None else self._refused) is not None:
            status, reason = response.status_code, self._without_secrets(_reason_in(response))
            # Some services refuse with a 200, as Slack's API does.
            lasting = calls.is_refusal(status) or status < HTTPStatus.BAD_REQUEST
            text = f"HTTP {status}" + f": {reason}" * bool(reason)
            return FetchError(text, status=status, lasting=lasting, retry_at=self._retry_at)
        lines = [record.getMessage() for record in self.logged]
        if reply := next(filter(None, map(_SMTP_REPLY.search, lines)), None):
            return FetchError(f"SMTP {reply[1]}: {self._without_secrets(reply[2])}", lasting=reply[1][0] == "5")
        causes = [line.removeprefix(_SOCKET_ERROR) for line in lines if line.startswith(_SOCKET_ERROR)]
        return FetchError(self._without_secrets(causes[0]) if causes else self.complaint())

    def complaint(self) -> str:
        """Apprise's first warning."""
        warnings = (record.getMessage() for record in self.logged if record.levelno >= logging.WARNING)
        return self._without_secrets(next(warnings, "no answer came in time")).removesuffix(".")

    def _without_secrets(self, text: str) -> str:
        address = re.sub(r"(?<=[?&])[^=&]*=", "", self._url.partition("://")[2])
        parts = {one for part in re.split("[/:@?&#]", address) for one in (part, unquote(part)) if one}
        for part in sorted(parts, key=len, reverse=True):
            word = re.escape(part) if len(part) > 5 else rf"(?<!\w){re.escape(part)}(?!\w)"
            text = re.sub(word, "***", text, flags=re.IGNORECASE)
        return plain(re.sub(r"\w+://\S+", "***", text))[:REASON_LENGTH]


@contextmanager
def watching(attempt: Attempt) -> Iterator[Attempt]:
    for name, module in list(sys.modules.items()):
        if name.startswith("apprise.plugins.") and vars(module).get("requests") is requests:
            vars(module)["requests"] = _Requests()
    _logger.addFilter(_keep_from_the_log)
    _logger.setLevel(logging.DEBUG)  # A mail server's reply is told at no other level.
    token = _current.set(attempt)
    try:
        with closing(attempt):
            yield attempt
    finally:
        _current.reset(token)


class _Requests:
    """Stands for the `requests` module in Apprise's plugins."""

    def __getattr__(self, name: str) -> Any:
        return getattr((name in _METHODS and _current.get()) or requests, name)


class _Adapter(HTTPAdapter):
    def __init__(self, ca_bundle: str) -> None:
        super().__init__()
        self._ca_bundle = ca_bundle

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**pool, "ssl_context": tls.context_for(self._ca_bundle)} if verify is True else pool

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        if verify is not True:  # The shared context has its authorities already.
            super().cert_verify(conn, url, verify, cert)  # type: ignore[no-untyped-call]


def _keep_from_the_log(record: logging.LogRecord) -> bool:
    if attempt := _current.get():
        attempt.logged.append(record)
        return False
    return record.levelno >= (_level_before or logging.getLogger().level)


def _json_object(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}


def _retry_time(response: requests.Response) -> float | None:
    """Discord, Telegram and Matrix say it in the body, and not always in the header."""
    body, now = _json_object(response.text), time.time()
    body |= body["parameters"] if isinstance(body.get("parameters"), dict) else {}
    given = [response.headers.get("retry-after", ""), str(body.get("retry_after", ""))]
    if isinstance(body.get("retry_after_ms"), int):
        given.append(str(body["retry_after_ms"] // 1000 + 1))
    times = (Response("", response.status_code, {"retry-after": text}).retry_after(now) for text in given)
    return next(filter(None, times), None)


def _reason_in(response: requests.Response) -> str:
    if body := _json_object(response.text):
        return next((str(body[name]) for name in ("error", "message", "description") if body.get(name)), "")
    return "" if "<" in response.text else response.text[: 10 * REASON_LENGTH]


def _cause_of(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error) or type(error).__name__
