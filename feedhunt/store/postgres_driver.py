"""Connecting to PostgreSQL, and saying what went wrong there."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import psycopg
from psycopg.abc import Buffer
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import exc

from feedhunt.config import without_secrets
from feedhunt.errors import StoreError, UsageError
from feedhunt.store.database import BUSY_SECONDS, ConflictError

OLDEST_VERSION = 14
# A process that is frozen or cut off loses its transaction and its locks after this long.
STALLED_SECONDS = 30
LONG_LIST = 300

# These notice a server that has vanished without closing the connection. The URL may set others.
_DEFAULTS: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": STALLED_SECONDS * 1000,
}
_SESSION = f"""
    SET idle_in_transaction_session_timeout = '{STALLED_SECONDS}s';
    SET lock_timeout = '{BUSY_SECONDS}s';
    SET default_transaction_isolation = 'read committed';
    SET jit = off
"""
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class _Text(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL or half a surrogate pair."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj if obj.isascii() and "\0" not in obj else _UNSTORABLE.sub("\ufffd", obj))


class _Cursor(psycopg.Cursor[Any]):
    """A statement with a long list is planned afresh.

    A prepared one keeps the plan that suited its table when that was small: to compare each row with each value.
    """

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        values = params.values() if isinstance(params, dict) else ()
        if any(isinstance(value, list) and len(value) > LONG_LIST for value in values):
            options["prepare"] = False
        return super().execute(query, params, **options)


def connect(url: str, role: str) -> psycopg.Connection[Any]:
    """A session in which each statement commits by itself, until one says BEGIN."""
    try:
        given: dict[str, Any] = conninfo_to_dict(url, application_name=f"feedhunt {role}", client_encoding="UTF8")
    except psycopg.ProgrammingError:
        # Its message may quote the password.
        raise UsageError("`database_url` is not a PostgreSQL URL, or has a parameter that libpq lacks") from None
    connection = psycopg.connect(autocommit=True, cursor_factory=_Cursor, **_DEFAULTS | given)
    connection.adapters.register_dumper(str, _Text)
    if problem := _unfitness(connection.info):
        connection.close()
        raise UsageError(f"the database {without_secrets(url)} {problem}")
    connection.execute(_SESSION)
    return connection


def _unfitness(server: psycopg.ConnectionInfo) -> str:
    if server.server_version < OLDEST_VERSION * 10_000:
        return f"runs PostgreSQL {server.server_version // 10_000}; feedhunt needs {OLDEST_VERSION} or later"
    if (encoding := server.parameter_status("server_encoding")) != "UTF8":
        return f"has the encoding {encoding}, which cannot hold every language; create it with ENCODING 'UTF8'"
    return ""


@contextmanager
def explained(location: str) -> Iterator[None]:
    try:
        yield
    except exc.IntegrityError:
        raise
    except exc.TimeoutError as error:
        raise StoreError(f"the database {location}: no connection came free in {BUSY_SECONDS} s") from error
    except (exc.DBAPIError, psycopg.Error) as error:
        cause = error.orig if isinstance(error, exc.DBAPIError) else error
        message = f"the database {location}: {' '.join(str(cause).partition(chr(10))[0].split())}"
        if isinstance(cause, psycopg.errors.DeadlockDetected):
            raise ConflictError(message) from error
        # The fault of one value, which trying again would not mend.
        if isinstance(cause, psycopg.DataError | psycopg.errors.ProgramLimitExceeded):
            raise UsageError(message) from error
        raise StoreError(message) from error
