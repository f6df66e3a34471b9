"""A WebSub subscriber (https://www.w3.org/TR/websub/).

A push is taken as word that the feed has changed, and the feed itself is then polled. Its schedule goes on
regardless, so nothing depends on a hub.
"""

import hmac
import secrets
import time
from typing import Any
from urllib.parse import urlencode

from feedhunt.crawl.pings import bring_forward
from feedhunt.errors import FeedhuntError, NotFoundError
from feedhunt.fetch import calls
from feedhunt.fetch.guard import PUBLIC_ONLY
from feedhunt.settings import Settings
from feedhunt.store import feeds, subscriptions
from feedhunt.store.database import LockMode, Store
from feedhunt.store.subscriptions import Subscription
from feedhunt.times import DAY, MINUTE
from feedhunt.urls import clean_url

CALLBACK_PATH = "/websub/"
LEASE_ASKED = 10 * DAY
LONGEST_LEASE = 365 * DAY
RENEW_AT = 0.8  # of the lease
SOONEST_RENEWAL = 10
FIRST_RETRY, LONGEST_RETRY = 10 * MINUTE, 7 * DAY
REQUESTS_A_ROUND = 100
SIGNATURE_METHODS = ("sha1", "sha256", "sha384", "sha512")


class WebSub:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store

    def reconcile(self) -> None:
        """Match the subscriptions to the hubs that feeds name. A dropped one is left to run out at its hub."""
        prefix = self._settings.public_url.rstrip("/") + CALLBACK_PATH
        with self._store.read() as connection:
            named, rows = subscriptions.hubs_named(connection), subscriptions.get_all(connection)
        # The topic must be spelt as the publisher spells it to the hub.
        wanted = {(key, hub, own if own and clean_url(own) else url, True) for key, url, hub, own in named}
        held = {(row.feed_id, row.hub, row.topic, row.callback.startswith(prefix)) for row in rows}
        if wanted != held:
            with self._store.write() as connection:
                for key, *_ in held - wanted:
                    subscriptions.remove(connection, key)
                for key, hub, topic, _ in wanted - held:
                    token, secret = secrets.token_urlsafe(24), secrets.token_urlsafe(32)
                    subscriptions.add(connection, Subscription(key, token, prefix + token, hub, topic, secret))

    def subscribe(self) -> None:
        """Ask the hubs for the subscriptions that are new, unconfirmed or near their end."""
        with self._store.read() as connection:
            rows = subscriptions.due(connection, time.time(), REQUESTS_A_ROUND)
        for row in rows:
            retry_at = time.time() + calls.backoff(row.attempts + 1, FIRST_RETRY, LONGEST_RETRY)
            # Written first, as a hub may call back before it answers.
            with self._store.write(LockMode.NONE) as connection:
                is_ours = subscriptions.claim(connection, row, retry_at)
            if is_ours:
                self._ask_hub(row)
                time.sleep(self._settings.host_delay)

    def confirm(self, token: str, topic: str, lease: int) -> None:
        """Agree to a subscription that we asked for. A hub may also check on one that is running."""
        row, now, lease = self._find(token, topic), time.time(), min(lease or LEASE_ASKED, LONGEST_LEASE)
        if not row.attempts and row.expires < now:
            raise NotFoundError("no such subscription was asked for")
        self._change(row, attempts=0, error="", expires=now + lease, due=now + max(RENEW_AT * lease, SOONEST_RENEWAL))

    def denied(self, token: str, topic: str) -> None:
        row = self._find(token, topic)
        self._change(row, expires=0, due=time.time() + LONGEST_RETRY, error="the hub denied the subscription")

    def pushed(self, token: str, signature: str, body: bytes) -> None:
        """Count a push as a ping, at the rate that pings are allowed. One that is wrongly signed is ignored."""
        row = self._find(token)
        if signature and _has_secret(row) and not _is_signed(body, signature, row.secret):
            return
        with self._store.write() as connection:
            for feed in feeds.get_many(connection, [row.feed_id]).values():
                bring_forward(connection, feed, time.time())

    def _ask_hub(self, row: Subscription) -> None:
        form = {
            "hub.mode": "subscribe",
            "hub.topic": row.topic,
            "hub.callback": row.callback,
            "hub.lease_seconds": LEASE_ASKED,
            "hub.verify": "async",  # from PubSubHubbub 0.3; WordPress.com's hub still demands it
            **({"hub.secret": row.secret} if _has_secret(row) else {}),
        }
        headers = {"Content-Type": "application/x-www-form-urlencoded; charset=utf-8"}
        if not (hub := clean_url(row.hub)):
            self._change(row, error="the hub has no http(s) address")
            return
        try:
            calls.post(self._settings, PUBLIC_ONLY, hub, headers, urlencode(form).encode())
        except FeedhuntError as error:
            self._change(row, error=str(error))

    def _find(self, token: str, topic: str | None = None) -> Subscription:
        with self._store.read() as connection:
            row = subscriptions.get(connection, token)
        if row is None or topic not in (None, row.topic):
            raise NotFoundError("there is no such subscription")
        return row

    def _change(self, row: Subscription, **values: Any) -> None:
        with self._store.write(LockMode.NONE) as connection:
            subscriptions.change(connection, row, **values)


def _has_secret(row: Subscription) -> bool:
    """Whether the hub is told the secret, which is done only over TLS."""
    return clean_url(row.hub).startswith("https:")


def _is_signed(body: bytes, signature: str, secret: str) -> bool:
    method, _, digest = signature.lower().partition("=")
    if method not in SIGNATURE_METHODS:
        return False
    return hmac.compare_digest(hmac.new(secret.encode(), body, method).hexdigest().encode(), digest.strip().encode())
