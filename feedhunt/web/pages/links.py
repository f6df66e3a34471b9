"""A post's page, the most cited links, and their part of the API."""

from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Annotated, Literal
from urllib.parse import urlencode

from msgspec import Meta
from starlette.responses import Response

from feedhunt.errors import UsageError
from feedhunt.search.links import Backlinks, Cited, usual_period
from feedhunt.search.queries import narrowed
from feedhunt.search.results import Hit, opening_of
from feedhunt.web.call import Call
from feedhunt.web.routing import ById, Routes
from feedhunt.web.searching import DATE, Limit, Search, post_of, similar_to

routes = Routes()

LINKS_LISTED = 30
SUMMARY_CHARACTERS = 600
PERIOD = "How far back to look without `after`. By default a week, or all if there is a query or a date."


@dataclass(frozen=True)
class PostPage(ById):
    q: str = ""


@dataclass(frozen=True)
class Citing:
    q: Annotated[str, Meta(description="Count only the posts that match this query.")] = ""
    period: Annotated[Literal["", "today", "week", "month", "year", "all"], Meta(description=PERIOD)] = ""
    after: Annotated[str, Meta(description=f"Only from this date on: {DATE}")] = ""
    before: Annotated[str, Meta(description=f"Only before this date: {DATE}")] = ""
    limit: Limit = 10

    @property
    def chosen(self) -> str:
        """The period that ends now, if that is what is asked for."""
        return "" if self.after or self.before else self.period or usual_period(self.q, "", "")

    def links(self, call: Call) -> list[Cited]:
        return call.app.links.most_cited(
            self.q, period=self.period, after=self.after, before=self.before, limit=self.limit, public=call.public
        )

    def address_for(self, period: str) -> str:
        return f"/cited?{urlencode({'period': period} | ({'q': self.q} if self.q else {}))}"


@dataclass(frozen=True)
class Target:
    url: Annotated[str, Meta(description="A page's address, however it is spelt.")]
    limit: Limit = 20


@routes.get("/api/cited")
def cited_links(call: Call, wanted: Citing) -> list[Cited]:
    """The links that the most blogs cite: this week, in another period, or in the posts that match a query."""
    return wanted.links(call)


@routes.get("/api/backlinks")
def backlinks(call: Call, target: Target) -> Backlinks:
    """How many other blogs link to a page, and their posts that do."""
    return call.app.links.linking_to(target.url, limit=target.limit, public=call.public)


@routes.get("/cited")
def cited(call: Call, wanted: Citing) -> Response:
    try:
        links, error = replace(wanted, limit=LINKS_LISTED).links(call), ""
    except UsageError as refusal:
        links, error = [], str(refusal)
    status = HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK
    return call.page("cited.html", status, wanted=wanted, links=links, error=error, search_for=_search_for)


@routes.get("/post/{id}")
@routes.get("/similar/{id}")
def post_page(call: Call, wanted: PostPage) -> Response:
    post, links = post_of(call, wanted.id), call.app.links
    return call.page(
        "post.html",
        post=post,
        summary=opening_of(post.text, SUMMARY_CHARACTERS),
        passage=_passage(call, wanted),
        responses=links.responses_to(post, public=call.public),
        links=links.in_post(post.id, public=call.public),
        similar=similar_to(call, post.id).hits,
        search_for=_search_for,
    )


def _passage(call: Call, wanted: PostPage) -> Hit | None:
    """Where the post meets the query that led to it."""
    if not wanted.q.strip():
        return None
    try:
        hits = call.app.posts.search(wanted.q, among=[wanted.id], limit=1, public=call.public).hits
    except UsageError:
        return None
    return next((hit for hit in hits if hit.highlights or hit.snippet.startswith("…")), None)


def _search_for(url: str) -> str:
    """The address of the search for the posts that link to a page."""
    return Search(narrowed("", link=url.replace('"', "%22"))).link()
