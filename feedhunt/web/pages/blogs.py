"""The admin's list of blogs, and the page on which one is renamed, backfilled or removed."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from starlette.responses import Response

from feedhunt.errors import NotFoundError
from feedhunt.sources.feeds import FILTERS
from feedhunt.web.call import Call
from feedhunt.web.forms import Target, attempt
from feedhunt.web.pages.operations import ROWS_A_PAGE, Listing
from feedhunt.web.render import counted
from feedhunt.web.routing import ById, Routes

routes = Routes()


@dataclass(frozen=True)
class Selection(Listing):
    words: str = ""
    status: str = ""


@dataclass(frozen=True)
class NewName(Target):
    name: str = ""


@dataclass(frozen=True)
class Articles(Target):
    choice: Literal["on", "off", "default"] = "default"


@routes.get("/admin/blogs", admin=True)
def list_blogs(call: Call, wanted: Selection) -> Response:
    offset = (wanted.page - 1) * ROWS_A_PAGE
    rows, total = call.app.feeds.page(offset, ROWS_A_PAGE, words=wanted.words, status=wanted.status)
    return call.page(
        "admin_blogs.html", feeds=rows, wanted=wanted, filters=FILTERS, paging=(wanted.page, ROWS_A_PAGE, total)
    )


@routes.get("/admin/blogs/{id}", admin=True)
def manage(call: Call, blog: ById) -> Response:
    feed, backfill = call.app.feeds.get(blog.id), None
    with suppress(NotFoundError):
        backfill = call.app.sites.backfill_info(blog.id)
    return call.page("admin_blog.html", feed=feed, backfill=backfill)


@routes.post("/admin/blogs/{id}/name")
def rename(call: Call, given: NewName) -> Response:
    return attempt(call, given.to, lambda: f"It is now called “{call.app.feeds.rename(given.id, given.name).name}”.")


@routes.post("/admin/blogs/{id}/retry")
def retry(call: Call, blog: Target) -> Response:
    def act() -> str:
        call.app.feeds.retry(blog.id)
        return "It will be tried shortly."

    return attempt(call, blog.to, act)


@routes.post("/admin/blogs/{id}/backfill")
def backfill(call: Call, blog: Target) -> Response:
    def act() -> str:
        call.app.sites.backfill(blog.id)
        return "Its older posts will be brought in."

    return attempt(call, blog.to, act)


@routes.post("/admin/blogs/{id}/articles")
def articles(call: Call, given: Articles) -> Response:
    call.app.feeds.fetch_articles(given.id, {"on": True, "off": False}.get(given.choice))
    return call.redirect(given.to, "Saved.")


@routes.post("/admin/blogs/{id}/address")
def show_address(call: Call, blog: Target) -> Response:
    def act() -> str:
        call.app.feeds.make_public(blog.id, address=True)
        return "Visitors see the blog and its feed's address."

    return attempt(call, blog.to, act)


@routes.get("/admin/blogs/{id}/remove", admin=True)
def confirm(call: Call, blog: ById) -> Response:
    return call.page("remove_blog.html", feed=call.app.feeds.get(blog.id))


@routes.post("/admin/blogs/{id}/remove")
def remove(call: Call, blog: ById) -> Response:
    feed = call.app.feeds.get(blog.id)
    (call.app.sites if feed.is_site else call.app.feeds).remove(blog.id)
    notice = f"Removed “{feed.name}” and its {counted(feed.posts, 'page' if feed.is_site else 'post')}."
    return call.redirect("/admin/sites" if feed.is_site else "/admin/blogs", notice)
