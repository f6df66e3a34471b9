"""A POST to a webhook or a hub, under the crawler's limits and its address guard."""

from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus

from feedhunt.errors import FetchError
from feedhunt.fetch.guard import Guard, is_private
from feedhunt.fetch.transport import Memory, Request, Transport
from feedhunt.fetch.uplink import Uplink
from feedhunt.settings import Settings
from feedhunt.urls import clean_url, host_of

CALL_SECONDS = 10.0
MOST_REDIRECTS = 2
# These alone promise that the request may be sent again as it is.
RESENDING_REDIRECTS = (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)


def post(settings: Settings, trust: str, url: str, headers: Mapping[str, str], body: bytes) -> None:
    """Raises a FeedhuntError unless the answer is a success."""
    guard = Guard(trust, settings.allow_networks)
    for _ in range(MOST_REDIRECTS + 1):
        guard.check(url)
        # A proxy for crawling the web cannot be expected to reach the operator's own network.
        proxy = "" if is_private(host_of(url)) else settings.proxy
        transport = Transport(replace(settings, proxy=proxy, timeout=min(settings.timeout, CALL_SECONDS)), Uplink())
        with Memory() as memory:
            response = transport.send(Request(url, "POST", headers, body, wants=lambda _: False), guard, memory)
        # 303 says that the request was carried out, and where to see the outcome.
        if 200 <= response.status < 300 or response.status == HTTPStatus.SEE_OTHER:
            return
        onward = response.status in RESENDING_REDIRECTS and response.headers.get("location")
        if not (url := clean_url(onward, url) if onward else ""):
            break
    raise FetchError(f"HTTP {response.status}", status=response.status)


def backoff(failures: int, first: float, longest: float) -> float:
    return float(min(first * 2 ** min(failures - 1, 30), longest))
