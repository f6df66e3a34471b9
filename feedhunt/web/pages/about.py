"""The about page, and the public blogs as OPML."""

from dataclasses import replace

from starlette.responses import Response

from feedhunt.web.call import Call
from feedhunt.web.forms import attachment
from feedhunt.web.pages.search import BLOGS_LISTED
from feedhunt.web.routing import Routes
from feedhunt.web.searching import Search

routes = Routes()


@routes.get("/about", cost=2)
def about(call: Call) -> Response:
    blogs, posts, _ = call.app.feeds.count_by_privacy()
    return call.page("about.html", blog_count=blogs, post_count=posts)


@routes.get("/blogs.opml", cost=20)
def opml(call: Call, search: Search) -> Response:
    """All public blogs, or those that /blogs lists for a search. It is made to be passed on, even by the admin."""
    name, ids = call.app.settings.name, None
    if search.query:
        name = f"{name}: blogs on {search.title(call)}"
        ids = [blog.id for blog in replace(search, limit=BLOGS_LISTED).best_blogs(call)]
    body = call.app.feeds.public_opml(name, ids).encode()
    return call.document(body, "text/x-opml; charset=utf-8", attachment("blogs.opml"))
