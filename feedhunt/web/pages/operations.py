"""Operations: the crawl's progress, the sources, and what is failing."""

import time
from dataclasses import dataclass
from http import HTTPStatus
from itertools import islice

from starlette.responses import Response

import seeds
from feedhunt.admin.status import posts_added_by_day
from feedhunt.errors import UsageError
from feedhunt.sources import uploads
from feedhunt.times import DAY
from feedhunt.urls import redact
from feedhunt.web import charts
from feedhunt.web.call import Call
from feedhunt.web.render import counted
from feedhunt.web.routing import ById, Routes
from feedhunt.web.searching import Page

routes = Routes()

UPLOAD_BYTES = 16 * 2**20
SOURCES_A_PAGE = 25
FEEDS_SHOWN = 25
DAYS_CHARTED = 30


@dataclass(frozen=True)
class Listing:
    page: Page = 1


@dataclass(frozen=True)
class SourcesForm:
    urls: str = ""
    depth: int = 1
    aggregator: bool = False


@dataclass(frozen=True)
class PackName:
    name: str


@routes.get("/admin", admin=True)
def operations(call: Call, listing: Listing) -> Response:
    return _page(call, listing.page, SourcesForm())


@routes.get("/admin/progress", admin=True)
def progress(call: Call) -> Response:
    """The part of the page that its script keeps fresh."""
    return call.page("progress.html", **_progress(call))


@routes.post("/admin/sources", max_bytes=UPLOAD_BYTES)
def add_sources(call: Call, form: SourcesForm) -> Response:
    try:
        added = uploads.add_uploads(
            call.app.sources, form.urls, call.uploads, depth=form.depth, aggregator=form.aggregator
        )
    except UsageError as error:
        return _page(call, 1, form, str(error))
    notice = f"Added {counted(len(added.urls), 'source')}."
    if added.skipped:
        notice += f" Skipped {len(added.skipped):,} with no address: {redact('; '.join(added.skipped[:3]))}"
    return call.redirect("/admin", notice)


@routes.post("/admin/packs")
def add_pack(call: Call, pack: PackName) -> Response:
    return call.redirect("/admin", f"Added {counted(len(call.app.sources.add_pack(pack.name).urls), 'source')}.")


@routes.post("/admin/sources/{id}/remove")
def remove_source(call: Call, source: ById) -> Response:
    call.app.sources.remove(source.id)
    return call.redirect("/admin", "The source is removed. The blogs that it led to stay.")


def _page(call: Call, page: int, form: SourcesForm, error: str = "") -> Response:
    app, state = call.app, _progress(call)
    sources = app.sources.all()[::-1]
    return call.page(
        "operations.html",
        HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK,
        sources=sources[(page - 1) * SOURCES_A_PAGE : page * SOURCES_A_PAGE],
        paging=(page, SOURCES_A_PAGE, len(sources)),
        failing=[*app.feeds.all(failing=True), *app.feeds.unreached()][:FEEDS_SHOWN],
        held=list(islice(app.feeds.all(status="held"), FEEDS_SHOWN)) if app.settings.hold_for_approval else [],
        most_feeds=FEEDS_SHOWN,
        packs=seeds.packs(),
        form=form,
        error=error,
        **state,
    )


def _progress(call: Call) -> dict[str, object]:
    now = time.time()
    added = posts_added_by_day(call.app.store, now - DAYS_CHARTED * DAY)
    return {"state": call.app.status(), "chart": charts.by_day(added, DAYS_CHARTED, now)}
