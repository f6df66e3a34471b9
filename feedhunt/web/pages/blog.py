"""A blog's page, and the admin's actions on the blog."""

from dataclasses import dataclass
from typing import Literal

from starlette.responses import Response

from feedhunt.web import charts
from feedhunt.web.call import Call
from feedhunt.web.neighbour_map import map_of
from feedhunt.web.routing import ById, Routes
from feedhunt.web.searching import Page, Search

routes = Routes()


@dataclass(frozen=True)
class BlogPage(ById):
    page: Page = 1


@dataclass(frozen=True)
class Order(ById):
    action: Literal["poll", "pause", "resume", "mute", "unmute", "private", "public"]
    to: str = "/admin"


@routes.get("/blog/{id}")
def blog(call: Call, wanted: BlogPage) -> Response:
    profile = call.site.overview.profile(wanted.id, public=call.public)
    search = Search(blog=wanted.id, page=wanted.page, facets=True)
    answer = search.answer(call)
    case, samples = call.app.spam.reports.why(wanted.id) if call.session else (None, [])
    return call.page(
        "blog.html",
        blog=profile,
        posts=search,
        answer=answer,
        chart=charts.by_month(answer.months),
        neighbours=map_of(profile.linked_from, profile.links_to),
        alike=call.app.meaning.blogs_like(wanted.id, public=call.public),
        case=case,
        rule=call.app.spam.decisions.deciding(wanted.id) if case and case.ruling else None,
        samples=samples,
        taken=call.app.subject.why(wanted.id, 0).blog if call.session else None,
        feed=call.app.feeds.get(wanted.id) if call.session else None,
    )


@routes.post("/admin/blogs/{id}")
def change(call: Call, order: Order) -> Response:
    feeds = call.app.feeds
    act, outcome = {
        "poll": (feeds.poll_now, "The feed will be polled shortly."),
        "pause": (feeds.pause, "The feed is paused. Its posts stay searchable."),
        "resume": (feeds.resume, "The feed is polled from now on."),
        "mute": (feeds.mute, "The blog is hidden from search."),
        "unmute": (lambda key: feeds.mute(key, False), "The blog is back in search."),
        "private": (feeds.make_private, "The blog is hidden from visitors."),
        "public": (feeds.make_public, "Visitors see the blog."),
    }[order.action]
    act(order.id)
    return call.redirect(order.to, outcome)
