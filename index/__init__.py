"""Full-text search for posts: text analysis, a query language, ranking, and two engines."""

from importlib import import_module
from typing import TYPE_CHECKING

from index.model import (
    BlogHit,
    Document,
    Engine,
    Hit,
    IndexDamaged,
    IndexUnavailable,
    Loader,
    Probe,
    QueryError,
    Request,
    Results,
    Standing,
)

if TYPE_CHECKING:
    from index.embedded.engine import WhooshIndex
    from index.matching import matches
    from index.names import BlogNames
    from index.parser import check_query

__all__ = [
    "BlogHit",
    "BlogNames",
    "Document",
    "Engine",
    "Hit",
    "IndexDamaged",
    "IndexUnavailable",
    "Loader",
    "Probe",
    "QueryError",
    "Request",
    "Results",
    "Standing",
    "WhooshIndex",
    "check_query",
    "matches",
]

# Imported on first use, so that a program which only names the types does not wait for numpy and Whoosh.
_LAZY = {
    "BlogNames": "index.names",
    "WhooshIndex": "index.embedded.engine",
    "check_query": "index.parser",
    "matches": "index.matching",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'index' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
