"""Spam review."""

import time
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta
from starlette.responses import Response

from feedhunt.web import charts, json_api
from feedhunt.web.call import Call
from feedhunt.web.render import counted
from feedhunt.web.routing import Routes
from feedhunt.web.searching import Page

routes = Routes()

GROUPS_A_PAGE = 10
RULES_SHOWN = 10
DAYS_CHARTED = 30


@dataclass(frozen=True)
class Review:
    signal: str = ""
    page: Page = 1
    accepted: bool = False  # show the accepted blogs that score highest
    like: Annotated[int, Meta(ge=0, lt=2**62)] = 0  # show the accepted blogs that are like this one
    preview: bool = False  # show what learning would change


@dataclass(frozen=True)
class Ruling:
    action: Literal["allow", "block", "undo"]
    blogs: Annotated[str, Meta(pattern=r"^[0-9]{1,18}( [0-9]{1,18})*$")]
    to: str = "/admin/spam"


@dataclass(frozen=True)
class RuleName:
    target: str


@dataclass(frozen=True)
class Learn:
    action: Literal["learn", "undo"]


@routes.get("/admin/spam", admin=True)
def review(call: Call, wanted: Review) -> Response:
    moderation = call.app.spam
    report, groups = moderation.reports.report(), moderation.reports.queue()
    if wanted.accepted:
        groups = [[case] for case in moderation.reports.top_accepted()]
    if wanted.signal:
        groups = [kept for group in groups if (kept := [case for case in group if wanted.signal in case.signals])]
    page = min(wanted.page, max(1, -(-len(groups) // GROUPS_A_PAGE)))  # a decision may have emptied the last
    shown = groups[(page - 1) * GROUPS_A_PAGE : page * GROUPS_A_PAGE]
    alike = moderation.reports.most_like(wanted.like) if wanted.like else []
    doubted = {day: sum(verdicts.values()) for day, verdicts in report.by_day.items()}
    return call.page(
        "spam.html",
        report=report,
        signal=wanted.signal,
        accepted=wanted.accepted,
        alike=[(case, moderation.reports.why(case.id)[1][:3]) for case in alike],
        learning=moderation.tuning.learn(dry_run=True) if wanted.preview else None,
        has_learned=moderation.tuning.has_learned(),
        queue=[(group, moderation.reports.why(group[0].id)[1][:3]) for group in shown],
        waiting=sum(map(len, groups)),
        paging=(page, GROUPS_A_PAGE, len(groups)),
        chart=charts.by_day(doubted, DAYS_CHARTED, time.time()),
        rules=moderation.decisions.rules(RULES_SHOWN),
    )


@routes.post("/admin/spam", max_bytes=2**20)
def decide(call: Call, ruling: Ruling) -> Response:
    blogs = list(map(int, ruling.blogs.split()))
    json_api.decide(call, json_api.Decision(ruling.action, blogs))
    name = counted(len(blogs), "blog") if blogs[1:] else call.site.overview.name(blogs[0], public=False).title[:100]
    if ruling.action == "undo":
        return call.redirect(ruling.to, f"The decision on {name} is undone.")
    notice, to = f"{ruling.action.capitalize()}ed {name}.", ruling.to
    if ruling.action == "block" and call.app.spam.reports.most_like(blogs[0]):
        to = f"/admin/spam?like={blogs[0]}"
    return call.redirect(to, notice, undo=ruling.blogs)


@routes.post("/admin/spam/learn")
def learn(call: Call, wanted: Learn) -> Response:
    tuning = call.app.spam.tuning
    done, changes = ("Learned", tuning.learn().changes) if wanted.action == "learn" else ("Undone", tuning.unlearn())
    return call.redirect("/admin/spam", f"{done}: {counted(len(changes), 'verdict')} changed.")


@routes.post("/admin/spam/undo")
def undo_rule(call: Call, rule: RuleName) -> Response:
    call.app.spam.decisions.undo(rule.target)
    return call.redirect("/admin/spam", f"The decision on {rule.target} is undone.")
