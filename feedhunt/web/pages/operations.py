"""Operations: the crawl's progress, the sources, and what is failing. The first start shows the same in steps."""

import time
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from starlette.responses import Response

import seeds
from feedhunt.admin.status import posts_added_by_day
from feedhunt.config import overridden_by
from feedhunt.sites.service import SiteInfo
from feedhunt.sources.service import SourceInfo
from feedhunt.times import DAY
from feedhunt.web import charts
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes
from feedhunt.web.searching import Page

routes = Routes()

START = "/admin/start"
ROWS_A_PAGE = 25
ROWS_PREVIEWED = 10
DAYS_CHARTED = 30


@dataclass(frozen=True)
class Listing:
    page: Page = 1


@dataclass(frozen=True)
class SourcesForm:
    urls: str = ""
    depth: int = 1
    aggregator: bool = False
    personal: bool = False
    to: str = "/admin"


@routes.get("/admin", admin=True)
def operations(call: Call, listing: Listing) -> Response:
    return overview(call, SourcesForm(), page=listing.page)


@routes.get(START, admin=True)
def start(call: Call) -> Response:
    return overview(call, SourcesForm(to=START))


@routes.get("/admin/failing", admin=True)
def failing(call: Call, listing: Listing) -> Response:
    rows = call.app.feeds.failing((listing.page - 1) * ROWS_A_PAGE, ROWS_A_PAGE)
    return call.page("failing.html", failing=rows, paging=(listing.page, ROWS_A_PAGE, call.app.feeds.count_failing()))


def overview(call: Call, form: SourcesForm, *, page: int = 1, error: str = "") -> Response:
    """Whichever of the two pages the form is on."""
    app, status = call.app, HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK
    feedless, feedless_count = app.sources.page(0, ROWS_PREVIEWED, state="no feed")
    values: dict[str, Any] = {
        "state": app.status(),
        "batches": app.sources.batches(),
        "packs": seeds.packs(),
        "starter": seeds.STARTER,
        "feedless": feedless,
        "feedless_count": feedless_count,
        "failing": app.feeds.failing(0, ROWS_PREVIEWED),
        "form": form,
        "error": error,
    }
    if form.to == START:
        values["waiting"] = app.sources.page(0, 0, state="waiting")[1]
        values["fixed"] = [name for name in app.settings.origins if overridden_by(app.settings, name)]
        return call.page("start.html", status, sites=sites_of(call, feedless), **values)
    now = time.time()
    sources, total = app.sources.page((page - 1) * ROWS_A_PAGE, ROWS_A_PAGE, single=True)
    return call.page(
        "operations.html",
        status,
        sources=sources,
        sites=sites_of(call, sources + feedless),
        paging=(page, ROWS_A_PAGE, total),
        chart=charts.by_day(posts_added_by_day(app.store, now - DAYS_CHARTED * DAY), DAYS_CHARTED, now),
        **values,
    )


def sites_of(call: Call, sources: list[SourceInfo]) -> dict[int, SiteInfo]:
    """By source id, the sites under which the pages of feedless sources are indexed."""
    app = call.app
    pages = (source.id for source in sources if source.kind == "page" and source.blog is None)
    return {key: site for key in pages if (site := app.sites.at(app.sources.address(key)))}
