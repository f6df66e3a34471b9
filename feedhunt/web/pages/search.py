"""The front page, results, and blogs on a subject."""

from dataclasses import replace
from http import HTTPStatus

from starlette.responses import Response

from feedhunt.errors import NotFoundError, UsageError
from feedhunt.search.queries import filter_names
from feedhunt.web import charts
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes
from feedhunt.web.searching import Search, last_page, news

routes = Routes()

BLOGS_LISTED = 30


@routes.get("/")
def results(call: Call, search: Search) -> Response:
    overview, public = call.site.overview, call.public
    if search.is_blank:
        latest = call.app.stories.latest(public=public)
        return call.page(
            "home.html", search=search, latest=latest, news=news(call), cited=overview.cited(public=public)
        )
    search = replace(search, limit=search.limit or Search.limit)
    try:
        answer = replace(search, facets=True).answer(call)
        narrowing = search.filters(call)
    except UsageError as error:
        return _refusal(call, search, error)
    if search.page > (last := last_page(answer.results, search.limit)):
        return call.redirect(search.link(page=last))
    chart = charts.by_month(answer.months)
    return call.page(
        "results.html", search=search, answer=answer, narrowing=narrowing, chart=chart, filters=filter_names()
    )


@routes.get("/blogs")
def blogs(call: Call, search: Search) -> Response:
    search = replace(search, blog=None)
    try:
        found = replace(search, limit=BLOGS_LISTED).best_blogs(call)
    except UsageError as error:
        return _refusal(call, search, error)
    return call.page("blogs.html", search=search, blogs=found, narrowing=search.filters(call))


def _refusal(call: Call, search: Search, error: UsageError) -> Response:
    """The box keeps the query, so that it can be put right."""
    status = HTTPStatus.NOT_FOUND if isinstance(error, NotFoundError) else HTTPStatus.BAD_REQUEST
    return call.page("error.html", status, search=Search(search.q), title="That search cannot be run", error=str(error))
