"""Spam review."""

import time
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import parse_qsl, urlencode

from msgspec import Meta
from starlette.responses import Response

from feedhunt.moderation.decisions import Outcome
from feedhunt.web import charts, json_api
from feedhunt.web.call import Call
from feedhunt.web.render import counted
from feedhunt.web.routing import ById, Routes
from feedhunt.web.searching import Page, last_page

routes = Routes()

GROUPS_A_PAGE = 10
RULES_SHOWN = 10
RULES_A_PAGE = 50
DAYS_CHARTED = 30
REVIEW, DECISIONS = "/admin/spam", "/admin/spam/decisions"

Place = Annotated[int, Meta(ge=0, le=1000)]


@dataclass(frozen=True)
class Review:
    signal: str = ""
    page: Page = 1
    accepted: bool = False  # show the accepted blogs that score highest
    like: Annotated[int, Meta(ge=0, lt=2**62)] = 0  # show the accepted blogs that are like this one
    place: Place = 1  # among the cards, where those stand
    preview: bool = False  # show what learning would change


@dataclass(frozen=True)
class Ruling:
    action: Literal["allow", "block", "undo"]
    blogs: Annotated[str, Meta(pattern=r"^[0-9]{1,18}( [0-9]{1,18})*$")]
    to: str = REVIEW
    place: Place = 0  # of its card in the queue


@dataclass(frozen=True)
class Undo(ById):
    whole_list: bool = False
    to: str = REVIEW


@dataclass(frozen=True)
class Listing:
    text: str = ""
    action: Literal["", "allow", "block"] = ""
    page: Page = 1

    def link(self, action: str) -> str:
        return _address(DECISIONS, text=self.text, action=action)


@dataclass(frozen=True)
class OneDecision(ById):
    page: Page = 1


@dataclass(frozen=True)
class Learn:
    action: Literal["learn", "undo"]


@routes.get("/admin/spam", admin=True)
def review(call: Call, wanted: Review) -> Response:
    moderation = call.app.spam
    report = moderation.reports.report(closest_first=True)
    if wanted.accepted:
        groups = [[case] for case in moderation.reports.top_accepted()]
    else:
        groups = moderation.reports.queue(report)
    if wanted.signal:
        groups = [kept for group in groups if (kept := [case for case in group if wanted.signal in case.signals])]
    page = min(wanted.page, last_page(len(groups), GROUPS_A_PAGE))  # a decision may have emptied the last
    shown = groups[(page - 1) * GROUPS_A_PAGE : page * GROUPS_A_PAGE]
    alike = moderation.reports.most_like(wanted.like) if wanted.like else []
    doubted = {day: sum(verdicts.values()) for day, verdicts in report.by_day.items()}
    return call.page(
        "spam.html",
        report=report,
        signal=wanted.signal,
        accepted=wanted.accepted,
        place=max(1, min(wanted.place, len(shown) + 1)),
        alike=[(case, moderation.reports.why(case.id)[1][:3]) for case in alike],
        learning=moderation.tuning.learn(dry_run=True) if wanted.preview else None,
        has_learned=moderation.tuning.has_learned(),
        queue=[(group, moderation.reports.why(group[0].id)[1][:3]) for group in shown],
        waiting=sum(map(len, groups)),
        paging=(page, GROUPS_A_PAGE, len(groups)),
        chart=charts.by_day(doubted, DAYS_CHARTED, time.time()),
        rules=moderation.decisions.rules(RULES_SHOWN),
        decided=moderation.decisions.count(),
    )


@routes.get(DECISIONS, admin=True)
def list_decisions(call: Call, wanted: Listing) -> Response:
    decisions = call.app.spam.decisions
    total = decisions.count(text=wanted.text, action=wanted.action)
    page = min(wanted.page, last_page(total, RULES_A_PAGE))
    rules = decisions.rules(RULES_A_PAGE, offset=(page - 1) * RULES_A_PAGE, text=wanted.text, action=wanted.action)
    return call.page("decisions.html", wanted=wanted, rules=rules, paging=(page, RULES_A_PAGE, total))


@routes.get(DECISIONS + "/{id}", admin=True)
def show_decision(call: Call, wanted: OneDecision) -> Response:
    rule = call.app.spam.decisions.rule(wanted.id)
    page = min(wanted.page, last_page(len(rule.blogs), GROUPS_A_PAGE))
    cases = [call.app.spam.reports.why(blog.id) for blog in rule.blogs[(page - 1) * GROUPS_A_PAGE :][:GROUPS_A_PAGE]]
    return call.page("decision.html", rule=rule, cases=cases, paging=(page, GROUPS_A_PAGE, len(rule.blogs)))


@routes.post("/admin/spam", max_bytes=2**20)
def decide(call: Call, ruling: Ruling) -> Response:
    blogs = list(map(int, ruling.blogs.split()))
    outcome = json_api.decide(call, json_api.Decision(ruling.action, blogs))
    if ruling.action == "undo":
        return _undone(call, outcome, ruling.to)
    name = counted(len(blogs), "blog") if blogs[1:] else call.site.overview.name(blogs[0], public=False).title[:100]
    path, _, query = ruling.to.partition("?")
    to = ruling.to
    if ruling.action == "block" and not path.startswith(DECISIONS) and call.app.spam.reports.most_like(blogs[0]):
        kept = dict(parse_qsl(query)) if path == REVIEW else {}
        to = _address(REVIEW, **kept | {"like": blogs[0], "place": ruling.place})
    anchor = f"#place-{ruling.place}" if ruling.place else ""
    return call.redirect(to + anchor, f"{ruling.action.capitalize()}ed {name}.", undo=ruling.blogs)


@routes.post("/admin/spam/learn")
def learn(call: Call, wanted: Learn) -> Response:
    tuning = call.app.spam.tuning
    done, changes = ("Learned", tuning.learn().changes) if wanted.action == "learn" else ("Undone", tuning.unlearn())
    return call.redirect("/admin/spam", f"{done}: {counted(len(changes), 'verdict')} changed.")


@routes.post("/admin/spam/undo")
def undo_rule(call: Call, wanted: Undo) -> Response:
    decisions = call.app.spam.decisions
    listed = wanted.whole_list and decisions.rule(wanted.id).note
    return _undone(call, decisions.undo(listed) if listed else decisions.undo_rule(wanted.id), wanted.to)


def _undone(call: Call, outcome: Outcome, to: str) -> Response:
    notice = f"Undone: {', '.join(outcome.undone) or counted(outcome.rules, 'decision')}."
    if outcome.blogs > outcome.rules:
        notice += f" That changed {counted(outcome.blogs, 'blog')}."
    if outcome.restored:
        notice += f" What holds now: {', '.join(outcome.restored)}."
    path, _, query = to.partition("?")
    if path.startswith(f"{DECISIONS}/"):  # That page may be gone with its decision.
        to = DECISIONS
    elif path == REVIEW:
        to = _address(REVIEW, **dict(parse_qsl(query)) | {"like": "", "place": ""})
    return call.redirect(to, notice)


def _address(path: str, /, **parameters: object) -> str:
    return f"{path}?{urlencode({name: value for name, value in parameters.items() if value})}".removesuffix("?")
