"""A WebSub subscriber (https://www.w3.org/TR/websub/).

A push is taken as word that the feed has changed, and the feed itself is then polled. Its schedule goes on
regardless, so nothing depends on a hub.
"""

import hmac
import secrets
import time
from typing import Any
from urllib.parse import urlencode

from sqlalchemy import Connection, delete, select, update

from feedhunt.crawl.pings import bring_forward
from feedhunt.errors import FeedhuntError, NotFoundError
from feedhunt.fetch import calls
from feedhunt.fetch.guard import PUBLIC_ONLY
from feedhunt.settings import Settings
from feedhunt.store import feeds, tables
from feedhunt.store.database import LockMode, Store
from feedhunt.store.sql import insert_new
from feedhunt.store.web_tables import subscriptions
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

_ROW = subscriptions.c
_IS_WANTED = feeds.IS_ACTIVE & ~feeds.IS_REJECTED & ~tables.feeds.c.private
_add = insert_new(subscriptions)


class WebSub:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store

    def reconcile(self) -> None:
        """Match the subscriptions to the hubs that feeds name. A dropped one is left to run out at its hub."""
        task, prefix = tables.tasks.c, self._settings.public_url.rstrip("/") + CALLBACK_PATH
        hub, own_url = task.memo[("hubs", 0)].as_string(), task.memo["self"].as_string()
        naming = (
            select(tables.feeds.c.id, tables.feeds.c.url, hub, own_url)
            .join(tables.tasks, task.id == tables.feeds.c.task_id)
            .where(_IS_WANTED, hub.is_not(None))
        )
        with self._store.read() as connection:
            named = connection.execute(naming).all()
            rows = connection.execute(select(_ROW.feed_id, _ROW.hub, _ROW.topic, _ROW.callback)).all()
        # The topic must be spelt as the publisher spells it to the hub.
        wanted = {(key, hub, own if own and clean_url(own) else url, True) for key, url, hub, own in named}
        held = {(key, hub, topic, callback.startswith(prefix)) for key, hub, topic, callback in rows}
        if wanted != held:
            with self._store.write() as connection:
                for key, *_ in held - wanted:
                    connection.execute(delete(subscriptions).where(_ROW.feed_id == key))
                for key, hub, topic, _ in wanted - held:
                    token = secrets.token_urlsafe(24)
                    keys = {"token": token, "callback": prefix + token, "secret": secrets.token_urlsafe(32)}
                    connection.execute(_add(connection), {"feed_id": key, "hub": hub, "topic": topic, "due": 0, **keys})

    def subscribe(self) -> None:
        """Ask the hubs for the subscriptions that are new, unconfirmed or near their end."""
        with self._store.read() as connection:
            due = select(subscriptions).where(_ROW.due <= time.time()).order_by(_ROW.due).limit(REQUESTS_A_ROUND)
            rows = connection.execute(due).all()
        for row in rows:
            retry = time.time() + calls.backoff(row.attempts + 1, FIRST_RETRY, LONGEST_RETRY)
            # Written first, as a hub may call back before it answers.
            if self._change(row, _ROW.due == row.due, due=retry, attempts=row.attempts + 1):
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
        """A push without the right signature is ignored."""
        row = self._find(token)
        method, _, digest = signature.lower().partition("=")
        if method in SIGNATURE_METHODS:
            expected = hmac.new(row.secret.encode(), body, method).hexdigest()
            if hmac.compare_digest(expected.encode(), digest.strip().encode()):
                with self._store.write() as connection:
                    _poll_soon(connection, row.feed_id)

    def _ask_hub(self, row: Any) -> None:
        form = {
            "hub.mode": "subscribe",
            "hub.topic": row.topic,
            "hub.callback": row.callback,
            "hub.secret": row.secret,
            "hub.lease_seconds": LEASE_ASKED,
        }
        headers = {"Content-Type": "application/x-www-form-urlencoded; charset=utf-8"}
        if not (hub := clean_url(row.hub)):
            self._change(row, error="the hub has no http(s) address")
            return
        try:
            calls.post(self._settings, PUBLIC_ONLY, hub, headers, urlencode(form).encode())
        except FeedhuntError as error:
            self._change(row, error=str(error))

    def _find(self, token: str, topic: str | None = None) -> Any:
        with self._store.read() as connection:
            row = connection.execute(select(subscriptions).where(_ROW.token == token)).first()
        if row is None or topic not in (None, row.topic):
            raise NotFoundError("there is no such subscription")
        return row

    def _change(self, row: Any, *conditions: Any, **values: Any) -> bool:
        with self._store.write(LockMode.NONE) as connection:
            statement = update(subscriptions).where(_ROW.token == row.token, *conditions).values(values)
            return bool(connection.execute(statement).rowcount)


def _poll_soon(connection: Connection, feed_id: int) -> None:
    feed = feeds.get_many(connection, [feed_id]).get(feed_id)
    if feed:
        bring_forward(connection, feed, time.time())
