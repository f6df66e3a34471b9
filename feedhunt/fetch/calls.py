"""A POST to a webhook or a hub, under the crawler's limits and its address guard."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from http import HTTPStatus

from feedhunt.errors import FetchError
from feedhunt.fetch.guard import is_private
from feedhunt.fetch.transport import Request, Session, Transport
from feedhunt.settings import Settings
from feedhunt.urls import clean_url, host_of

CALL_SECONDS = 10.0
MOST_REDIRECTS = 2
# Only these redirects keep the method and the body.
RESENDING_REDIRECTS = (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)
TRY_AGAIN = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS)


def post(settings: Settings, trust: str, url: str, headers: Mapping[str, str], body: bytes) -> None:
    """Send a body. Raises a FeedhuntError unless the answer is a success."""
    for _ in range(MOST_REDIRECTS + 1):
        # A proxy for crawling the web cannot be expected to reach the operator's own network.
        proxy = "" if is_private(host_of(url)) else settings.proxy
        transport = Transport(replace(settings, proxy=proxy, timeout=min(settings.timeout, CALL_SECONDS)))
        with closing(Session(transport, trust)) as session:
            session.check(url)
            response = session.send(Request(url, "POST", headers, body, wants=lambda _: False))
        # 303 says that the request was carried out, and where to see the outcome.
        if 200 <= response.status < 300 or response.status == HTTPStatus.SEE_OTHER:
            return
        onward = response.status in RESENDING_REDIRECTS and response.headers.get("location")
        target = clean_url(onward, url) if onward else ""
        # What was meant for TLS, such as a secret, is never sent again in the clear.
        if not target or (url.startswith("https:") and not target.startswith("https:")):
            break
        url = target
    status, retry_at = response.status, response.retry_after(time.time())
    raise FetchError(f"HTTP {status}", status=status, lasting=is_refusal(status), retry_at=retry_at)


def is_refusal(status: int) -> bool:
    """Whether a failure's status says that the same request would fail again."""
    return status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in TRY_AGAIN


def backoff(failures: int, first: float, longest: float) -> float:
    return float(min(first * 2 ** min(failures - 1, 30), longest))
