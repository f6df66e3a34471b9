"""The subject: changing it, why each blog was taken or left, the queue of suggested blogs, and the visitors' form."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from starlette.exceptions import HTTPException
from starlette.responses import Response

from feedhunt.errors import UsageError
from feedhunt.subject.service import LONGEST_ADDRESS, LONGEST_NOTE
from feedhunt.web.call import Call
from feedhunt.web.render import counted
from feedhunt.web.routing import Id, Routes
from feedhunt.web.searching import Page, last_page

routes = Routes()

BLOGS_A_PAGE = 20
EXAMPLES, EXAMPLES_OF_ONE = 3, 30
SECONDS = 10  # that a page works before it answers


@dataclass(frozen=True)
class Listing:
    show: Literal["suggested", "whole", "part", "left", "all"] | None = None
    name: str = ""
    page: Page = 1
    blog: Id = 0  # only this one, with more of its posts


@dataclass(frozen=True)
class Wanted:
    subject: str = ""


@dataclass(frozen=True)
class Choice:
    action: Literal["add", "leave", "undo"]
    blog: str
    to: str = "/admin/subject"


@dataclass(frozen=True)
class Suggested:
    url: str = ""
    note: str = ""


@dataclass(frozen=True)
class Thanks:
    sent: bool = False


@routes.get("/admin/subject", admin=True)
def subject(call: Call, wanted: Listing) -> Response:
    subjects = call.app.subject
    summary = subjects.summary()
    show = wanted.show or ("suggested" if summary.blogs["suggested"] and not (wanted.name or wanted.blog) else "all")
    outcome = "" if show == "all" else show
    total = 1 if wanted.blog else subjects.count(outcome, wanted.name)
    page = min(wanted.page, last_page(total, BLOGS_A_PAGE))  # a decision may have emptied the last
    if wanted.blog:
        cases = [subjects.why(wanted.blog, EXAMPLES_OF_ONE)]
    else:
        cases = subjects.blogs(outcome, wanted.name, (page - 1) * BLOGS_A_PAGE, BLOGS_A_PAGE, EXAMPLES)
    return call.page(
        "subject.html",
        summary=summary,
        text=summary.setting,
        show=show,
        name=wanted.name,
        from_visitors=subjects.suggestions() if show == "suggested" and page == 1 else [],
        cases=cases,
        paging=(page, BLOGS_A_PAGE, total),
    )


@routes.get("/admin/subject/preview", admin=True)
def preview(call: Call, wanted: Wanted) -> Response:
    try:
        result = call.app.subject.preview(wanted.subject, SECONDS)
    except UsageError as error:
        return _refused(call, wanted, error)
    return call.page("subject_preview.html", text=result.text, preview=result)


@routes.post("/admin/subject")
def apply(call: Call, wanted: Wanted) -> Response:
    try:
        summary = call.app.subject.apply(wanted.subject, SECONDS)
    except UsageError as error:
        return _refused(call, wanted, error)
    done = "applied" if summary.text else "cleared"
    counts = f"{counted(summary.posts, 'post')} in search, {summary.hidden:,} hidden"
    return call.redirect("/admin/subject", f"The subject is {'saved' if summary.waiting else f'{done}: {counts}'}.")


def _refused(call: Call, wanted: Wanted, error: UsageError) -> Response:
    return call.page("subject_preview.html", HTTPStatus.BAD_REQUEST, text=wanted.subject, error=str(error))


@routes.post("/admin/subject/blogs")
def choose(call: Call, choice: Choice) -> Response:
    subjects = call.app.subject
    act, notice = {
        "add": (subjects.add, "Added {}."),
        "leave": (subjects.leave, "Left out {}."),
        "undo": (subjects.undo, "The subject decides on {} again."),
    }[choice.action]
    return call.redirect(choice.to, notice.format(act(choice.blog)[:100]))


@routes.get("/suggest")
def suggestion_form(call: Call, thanks: Thanks) -> Response:
    _require_form(call)
    return _form(call, Suggested(), sent=thanks.sent)


@routes.post("/suggest", admin=False, budget="suggestion", max_bytes=16 * 2**10)
def suggest(call: Call, form: Suggested) -> Response:
    _require_form(call)
    call.require_same_origin()
    try:
        call.app.subject.suggest(form.url, form.note)
    except UsageError as error:
        return _form(call, form, HTTPStatus.BAD_REQUEST, error=str(error))
    return call.redirect("/suggest?sent=1")


def _require_form(call: Call) -> None:
    if not call.app.settings.suggestions:
        raise HTTPException(HTTPStatus.NOT_FOUND, "this site takes no suggestions")


def _form(call: Call, form: Suggested, status: int = HTTPStatus.OK, **values: object) -> Response:
    return call.page("suggest.html", status, form=form, longest=(LONGEST_ADDRESS, LONGEST_NOTE), **values)
