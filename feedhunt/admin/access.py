"""Who is the admin: whoever holds the secret, or a session that began with it or with a sign-in link."""

import hashlib
import hmac
import secrets
import time

from feedhunt.store import meta, tokens
from feedhunt.store.database import LockMode, Store
from feedhunt.times import DAY, HOUR

SECRET = "admin secret"
ADDRESS = "web address"
LINK_SECONDS = HOUR
SESSION_SECONDS = 30 * DAY


class Access:
    def __init__(self, store: Store) -> None:
        self._store = store

    def secret(self) -> str:
        """Made on first use."""
        with self._store.read() as connection:
            if secret := meta.read(connection, SECRET):
                return secret
        with self._store.write(LockMode.NONE) as connection:
            return meta.setdefault(connection, SECRET, secrets.token_urlsafe(32))

    def is_secret(self, text: str) -> bool:
        return hmac.compare_digest(_digest(text.strip()), _digest(self.secret()))

    def reset(self) -> None:
        """Replace the secret, and end every session and link."""
        with self._store.write(LockMode.NONE) as connection:
            meta.write(connection, SECRET, secrets.token_urlsafe(32))
            tokens.revoke_all(connection)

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
        return self._issue("session", SESSION_SECONDS) if self.is_secret(token) or self.spend_link(token) else None

    def spend_link(self, token: str) -> bool:
        """Make a link's token invalid. Returns whether it was valid."""
        return self._holds(token, "link") and self._revoke(token, "link")

    def is_session(self, token: str) -> bool:
        return self._holds(token, "session")

    def sign_out(self, token: str) -> None:
        self._revoke(token, "session")

    def _holds(self, token: str, kind: str) -> bool:
        with self._store.read() as connection:
            return tokens.is_valid(connection, _digest(token), kind, time.time())

    def _revoke(self, token: str, kind: str) -> bool:
        with self._store.write(LockMode.NONE) as connection:
            return tokens.revoke(connection, _digest(token), kind, time.time())

    def _issue(self, kind: str, seconds: float) -> str:
        token = secrets.token_urlsafe(32)
        with self._store.write(LockMode.NONE) as connection:
            tokens.add(connection, _digest(token), kind, time.time(), seconds)
        return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
