"""Sign-in links and sessions, each known by a hash of its token."""

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from feedhunt.store.web_tables import tokens


def add(connection: Connection, digest: str, kind: str, now: float, seconds: float) -> None:
    connection.execute(delete(tokens).where(tokens.c.expires < now))
    connection.execute(insert(tokens), {"digest": digest, "kind": kind, "expires": now + seconds})


def is_valid(connection: Connection, digest: str, kind: str, now: float) -> bool:
    return connection.scalar(select(tokens.c.kind).where(_is_valid(digest, kind, now))) is not None


def revoke(connection: Connection, digest: str, kind: str, now: float) -> bool:
    """Returns whether the token was valid until now."""
    return bool(connection.execute(delete(tokens).where(_is_valid(digest, kind, now))).rowcount)


def revoke_all(connection: Connection) -> None:
    connection.execute(delete(tokens))


def _is_valid(digest: str, kind: str, now: float) -> ColumnElement[bool]:
    return (tokens.c.digest == digest) & (tokens.c.kind == kind) & (tokens.c.expires > now)
