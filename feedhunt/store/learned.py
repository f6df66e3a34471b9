"""Stores what the spam filter has learned from the operator's decisions, and what it knew before that."""

from secrets import token_hex

from msgspec import Struct, json
from sqlalchemy import Connection

from feedhunt.store import meta
from spamfilter import ContentModel

_PRESENT, _FORMER, _VERSION = "spam learned", "spam learned before", "spam learned version"
_cache: dict[str, tuple[dict[str, float], ContentModel]] = {}


class _Stored(Struct):
    weights: dict[str, float]
    content: bytes


def read(connection: Connection) -> tuple[dict[str, float], ContentModel] | None:
    """The signals' weights and the content model, if any have been learned."""
    if not (version := meta.read(connection, _VERSION)):
        return None
    if not (known := _cache.get(version)) and (text := meta.read(connection, _PRESENT)):
        stored = json.decode(text, type=_Stored)
        _cache.clear()
        known = _cache[version] = stored.weights, ContentModel.from_bytes(stored.content)
    return known


def write(connection: Connection, weights: dict[str, float], content: ContentModel) -> None:
    meta.write(connection, _FORMER, meta.read(connection, _PRESENT))
    _set(connection, json.encode(_Stored(weights, content.to_bytes())).decode())


def undo(connection: Connection) -> None:
    """Go back to what was learned the time before, and from there to the default model."""
    _set(connection, meta.read(connection, _FORMER))
    meta.write(connection, _FORMER, "")


def _set(connection: Connection, text: str) -> None:
    meta.write(connection, _PRESENT, text)
    meta.write(connection, _VERSION, text and token_hex(8))
