"""Sites that are indexed page by page."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from starlette.responses import Response

from feedhunt.errors import UsageError
from feedhunt.store.site_rules import SiteRules
from feedhunt.urls import redact
from feedhunt.web.call import Call
from feedhunt.web.forms import Target, attempt
from feedhunt.web.routing import Id, Routes

routes = Routes()

SITES = "/admin/sites"


@dataclass(frozen=True)
class Editing:
    edit: Id | None = None


@dataclass(frozen=True)
class SiteForm(Editing):
    url: str = ""
    depth: int = SiteRules.depth
    max_pages: int = SiteRules.max_pages
    beyond: int = SiteRules.beyond
    delay: float | None = None
    every: float | None = None
    include: str = ""
    exclude: str = ""
    sitemaps: bool = False

    @classmethod
    def showing(cls, rules: SiteRules, url: str = "", edit: int | None = None) -> "SiteForm":
        patterns: dict[str, Any] = {"include": "\n".join(rules.include), "exclude": "\n".join(rules.exclude)}
        return cls(edit, url, **vars(rules) | patterns)

    def rules(self) -> SiteRules:
        numbers = {name: getattr(self, name) for name in ("depth", "max_pages", "beyond", "delay", "every", "sitemaps")}
        return SiteRules(**numbers, include=self.include.splitlines(), exclude=self.exclude.splitlines())


@routes.get(SITES, admin=True)
def list_sites(call: Call, wanted: Editing) -> Response:
    site = None if wanted.edit is None else call.app.sites.get(wanted.edit)
    form = SiteForm.showing(site.rules, site.url, site.id) if site else SiteForm.showing(SiteRules())
    return call.page("sites.html", sites=call.app.sites.all(), form=form)


@routes.post(SITES)
def add_site(call: Call, form: SiteForm) -> Response:
    sites = call.app.sites
    try:
        site = sites.add(form.url, form.rules()) if form.edit is None else sites.crawl_now(form.edit, form.rules())
    except UsageError as error:
        return call.page("sites.html", HTTPStatus.BAD_REQUEST, sites=sites.all(), form=form, error=redact(str(error)))
    return call.redirect(SITES, f"{site.url} will be crawled shortly.")


@routes.post(SITES + "/{id}/crawl")
def crawl_site(call: Call, site: Target) -> Response:
    return attempt(call, site.to, lambda: f"{call.app.sites.crawl_now(site.id).url} will be crawled shortly.")
