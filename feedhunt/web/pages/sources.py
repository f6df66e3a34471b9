"""Adding sources, listing some of them, and retrying, pausing or removing them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta
from starlette.responses import Response

from feedhunt.errors import NotFoundError, UsageError
from feedhunt.sources import uploads
from feedhunt.urls import redact
from feedhunt.web.call import Call
from feedhunt.web.forms import Target, attempt
from feedhunt.web.pages.operations import ROWS_A_PAGE, Listing, SourcesForm, overview, sites_of
from feedhunt.web.render import counted
from feedhunt.web.routing import Id, Routes

routes = Routes()

UPLOAD_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Selection(Listing):
    batch: Id | None = None
    state: Literal["", "waiting", "failing", "no feed", "paused"] = ""


@dataclass(frozen=True)
class PackName:
    name: str
    to: str = "/admin"


@dataclass(frozen=True)
class Removing(Target):
    purge: bool = False


@dataclass(frozen=True)
class Unreached:
    action: Literal["retry", "pause"]
    key: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
    to: str = "/admin"


@routes.get("/admin/sources", admin=True)
def list_sources(call: Call, wanted: Selection) -> Response:
    known = call.app.sources
    batch = next((batch for batch in known.batches() if batch.id == wanted.batch), None)
    if wanted.batch is not None and not batch:
        return call.redirect("/admin", "That upload or pack has been removed.")
    rows, total = known.page((wanted.page - 1) * ROWS_A_PAGE, ROWS_A_PAGE, batch=wanted.batch, state=wanted.state)
    paging = wanted.page, ROWS_A_PAGE, total
    return call.page(
        "sources.html", wanted=wanted, batch=batch, sources=rows, sites=sites_of(call, rows), paging=paging
    )


@routes.post("/admin/sources", max_bytes=UPLOAD_BYTES)
def add_sources(call: Call, form: SourcesForm) -> Response:
    try:
        added = uploads.add_uploads(
            call.app.sources,
            form.urls,
            call.uploads,
            depth=form.depth,
            aggregator=form.aggregator,
            personal=form.personal,
        )
    except UsageError as error:
        return overview(call, form, error=redact(str(error)))
    notice = f"Added {counted(len(added.urls), 'source')}."
    if added.skipped:
        notice += f" Skipped {len(added.skipped):,} with no address: {redact('; '.join(added.skipped[:3]))}."
    return call.redirect(form.to, " ".join([notice, *added.warnings]), bad="1" * bool(added.warnings))


@routes.post("/admin/packs")
def add_pack(call: Call, pack: PackName) -> Response:
    call.app.sources.add_pack(pack.name)
    return call.redirect(pack.to, f"Added the pack {pack.name}.")


@routes.post("/admin/unreached")
def change_unreached(call: Call, given: Unreached) -> Response:
    def act() -> str:
        if given.action == "retry":
            call.app.sources.retry(given.key)
            return "It will be tried shortly."
        call.app.sources.pause(given.key)
        return "It is paused. Adding its address again resumes it."

    return attempt(call, given.to, act)


@routes.post("/admin/sources/{id}/site")
def index_as_site(call: Call, source: Target) -> Response:
    def act() -> str:
        return f"The pages of {call.app.sites.add(call.app.sources.address(source.id)).url} will be indexed."

    return attempt(call, source.to, act)


@routes.get("/admin/sources/{id}/remove", admin=True)
def confirm_source(call: Call, source: Target) -> Response:
    removal, rows = call.app.sources.removal(source.id), call.app.sources.page(key=source.id)[0]
    site = sites_of(call, rows).get(source.id)
    return call.page(
        "remove_source.html", removal=removal, is_feed=rows[0].kind == "feed", site=site, back=_back(source)
    )


@routes.get("/admin/batches/{id}/remove", admin=True)
def confirm_batch(call: Call, batch: Target) -> Response:
    removal = call.app.sources.removal(batch.id, batch=True)
    return call.page("remove_source.html", removal=removal, is_batch=True, back=_back(batch))


@routes.post("/admin/sources/{id}/remove")
def remove_source(call: Call, source: Removing) -> Response:
    return attempt(call, _back(source), lambda: _remove(call, source, batch=False))


@routes.post("/admin/batches/{id}/remove")
def remove_batch(call: Call, batch: Removing) -> Response:
    return attempt(call, _back(batch), lambda: _remove(call, batch, batch=True))


def _remove(call: Call, given: Removing, *, batch: bool) -> str:
    try:
        removal = call.app.sources.removal(given.id, batch=batch)
    except NotFoundError:
        return "It had been removed already."
    erased = call.app.sources.remove(given.id, purge=given.purge, batch=batch)
    if given.purge and erased:
        return f"Removed {removal.name}, with {counted(erased, 'blog')} and {counted(removal.posts, 'post')}."
    return f"Removed {removal.name}." + " What it brought stays searchable." * bool(removal.feeds)


def _back(given: Target) -> str:
    """A link on the confirmation leads there, so it is one of the admin's pages."""
    return given.to if given.to.startswith("/admin") and not given.to.endswith("/remove") else "/admin"
