"""The settings that all of a cluster's machines share."""

import json
from collections.abc import Mapping

from sqlalchemy import Connection

from feedhunt.store import meta

KEY = "shared settings"


def read(connection: Connection) -> dict[str, object]:
    return dict(json.loads(meta.read(connection, KEY) or "{}"))


def write(connection: Connection, values: Mapping[str, object]) -> None:
    """Set these values, and delete those that are None."""
    merged = {name: value for name, value in (read(connection) | dict(values)).items() if value is not None}
    meta.write(connection, KEY, json.dumps(merged))
