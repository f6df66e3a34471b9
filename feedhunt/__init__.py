"""A feed-discovery crawler and blog search engine. docs/library.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

from feedhunt.errors import FeedhuntError
from feedhunt.version import __version__

if TYPE_CHECKING:
    from feedhunt.api.app import Feedhunt
    from feedhunt.api.discovery import discover_feed

__all__ = ["Feedhunt", "FeedhuntError", "__version__", "discover_feed"]

# Imported on first use, so that each command and each worker process loads only what it needs.
_LAZY = {"Feedhunt": "feedhunt.api.app", "discover_feed": "feedhunt.api.discovery"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'feedhunt' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
