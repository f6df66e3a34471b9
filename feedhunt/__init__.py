"""A feed-discovery crawler and blog search engine. docs/library.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

from feedhunt.errors import FeedhuntError, FetchError, NotFoundError, UsageError
from feedhunt.version import __version__

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt
    from feedhunt.config import load_settings
    from feedhunt.search.results import Answer, Hit
    from feedhunt.sites.link_check import check_links
    from feedhunt.sites.spider import Action, Link
    from feedhunt.sources.discover import discover
    from feedhunt.store.site_rules import SiteRules

__all__ = [
    "Action",
    "Answer",
    "Feedhunt",
    "FeedhuntError",
    "FetchError",
    "Hit",
    "Link",
    "NotFoundError",
    "SiteRules",
    "UsageError",
    "__version__",
    "check_links",
    "discover",
    "load_settings",
]

# Imported on first use, so that each command and each worker process loads only what it needs.
_LAZY = {
    "Action": "sites.spider",
    "Answer": "search.results",
    "Feedhunt": "app",
    "Hit": "search.results",
    "Link": "sites.spider",
    "SiteRules": "store.site_rules",
    "check_links": "sites.link_check",
    "discover": "sources.discover",
    "load_settings": "config",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'feedhunt' has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
