"""The XML that others subscribe to: a search as Atom, the OpenSearch description, and changes.xml."""

import uuid
from dataclasses import replace
from typing import Any

from starlette.responses import Response

from feedhunt.search.results import Hit
from feedhunt.times import DAY, MINUTE
from feedhunt.urls import host_of
from feedhunt.web import render
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes
from feedhunt.web.searching import Search

routes = Routes()

ENTRIES = 50  # in each order
ORDERS: Any = ("newest", "seen")


@routes.get("/search.atom")
def atom(call: Call, wanted: Search) -> Response:
    """The newest matches, and those found last, whatever their dates.

    It has no Last-Modified: a post may be found, edited or hidden without any date moving on.
    """
    search = replace(wanted.exact, limit=ENTRIES, facets=False)
    hits = {hit.id: hit for order in ORDERS for hit in replace(search, sort=order).answer(call).hits}
    seen = call.site.overview.first_seen(hits)
    found = ((hit, seen[key]) for key, hit in hits.items() if key in seen)
    entries = [(hit, _entry_id(hit), min(hit.published or first, first)) for hit, first in found]
    updated = max(seen.values(), default=0)
    values = {"search": wanted, "title": wanted.title(call), "entries": entries, "updated": updated}
    return _xml(call, "search.atom", "application/atom+xml", **values)


@routes.get("/opensearch.xml")
def opensearch(call: Call) -> Response:
    return _xml(call, "opensearch.xml", "application/opensearchdescription+xml")


@routes.get("/changes.xml", cost=20)
def changes(call: Call) -> Response:
    return _changes(call, DAY)


@routes.get("/shortChanges.xml", cost=10)
def short_changes(call: Call) -> Response:
    return _changes(call, 15 * MINUTE)


def _entry_id(hit: Hit) -> str:
    """It takes nothing from the feed's address, whose token could be guessed from a hash."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{host_of(hit.url)}#{hit.id}").urn


def _changes(call: Call, seconds: float) -> Response:
    """It is dated by its latest change, so that it stays the same, and conditional GET works, until the next."""
    changed = call.site.pings.changes(seconds)
    return _xml(call, "changes.xml", "text/xml", changes=changed, updated=changed[0].at if changed else 0)


def _xml(call: Call, template: str, media_type: str, **values: object) -> Response:
    return call.document(
        render.xml(
            template, base=call.base, site_name=call.app.settings.name, tagline=call.app.settings.tagline, **values
        ),
        f"{media_type}; charset=utf-8",
    )
