"""Who is the admin: whoever holds the secret, or a session that began with it or with a sign-in link."""

import hashlib
import hmac
import secrets
import time

from sqlalchemy import ColumnElement, delete, insert, select

from feedhunt.store import meta, tables
from feedhunt.store.database import LockMode, Store
from feedhunt.store.sql import insert_new
from feedhunt.store.web_tables import tokens
from feedhunt.times import DAY, HOUR

SECRET = "admin secret"
ADDRESS = "web address"
LINK_SECONDS = HOUR
SESSION_SECONDS = 30 * DAY

_add_fact = insert_new(tables.meta)


class Access:
    def __init__(self, store: Store) -> None:
        self._store = store

    def secret(self) -> str:
        """Made on first use."""
        with self._store.read() as connection:
            if secret := meta.read(connection, SECRET):
                return secret
        with self._store.write(LockMode.NONE) as connection:
            connection.execute(_add_fact(connection), {"name": SECRET, "value": secrets.token_urlsafe(32)})
            return meta.read(connection, SECRET)

    def is_secret(self, text: str) -> bool:
        return hmac.compare_digest(_digest(text.strip()), _digest(self.secret()))

    def reset(self) -> None:
        """Replace the secret, and end every session and link."""
        with self._store.write(LockMode.NONE) as connection:
            meta.write(connection, SECRET, secrets.token_urlsafe(32))
            connection.execute(delete(tokens))

    def announce(self, address: str) -> None:
        """Record where the server listens, which flags may have decided."""
        with self._store.write(LockMode.NONE) as connection:
            meta.write(connection, ADDRESS, address)

    def address(self) -> str:
        with self._store.read() as connection:
            return meta.read(connection, ADDRESS)

    def link(self, address: str) -> str:
        """A sign-in link. It works once and not for long, as links end up in histories and logs."""
        return f"{address.rstrip('/')}/login?token={self._issue('link', LINK_SECONDS)}"

    def sign_in(self, token: str) -> str | None:
        """A new session, for the secret or a link's token."""
        if not self.is_secret(token):
            if not self._holds(token, "link"):
                return None
            with self._store.write(LockMode.NONE) as connection:
                if not connection.execute(delete(tokens).where(_is_valid(token, "link"))).rowcount:
                    return None
        return self._issue("session", SESSION_SECONDS)

    def is_session(self, token: str) -> bool:
        return self._holds(token, "session")

    def sign_out(self, token: str) -> None:
        with self._store.write(LockMode.NONE) as connection:
            connection.execute(delete(tokens).where(tokens.c.digest == _digest(token)))

    def _holds(self, token: str, kind: str) -> bool:
        with self._store.read() as connection:
            return connection.scalar(select(tokens.c.kind).where(_is_valid(token, kind))) is not None

    def _issue(self, kind: str, seconds: float) -> str:
        token, now = secrets.token_urlsafe(32), time.time()
        with self._store.write(LockMode.NONE) as connection:
            connection.execute(delete(tokens).where(tokens.c.expires < now))
            connection.execute(insert(tokens), {"digest": _digest(token), "kind": kind, "expires": now + seconds})
        return token


def _is_valid(token: str, kind: str) -> ColumnElement[bool]:
    return (tokens.c.digest == _digest(token)) & (tokens.c.kind == kind) & (tokens.c.expires > time.time())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
