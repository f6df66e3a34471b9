"""Saved searches."""

from dataclasses import dataclass
from http import HTTPStatus

from starlette.responses import Response

from feedhunt.errors import UsageError
from feedhunt.web.call import Call
from feedhunt.web.routing import ById, Routes
from feedhunt.web.searching import Search

routes = Routes()


@dataclass(frozen=True)
class AlertForm(Search):
    webhook: str = ""


@routes.get("/admin/alerts", admin=True)
def alerts(call: Call, form: AlertForm) -> Response:
    return _page(call, form)


@routes.post("/admin/alerts")
def save(call: Call, form: AlertForm) -> Response:
    try:
        call.app.alerts.save(form.query, form.webhook, any_word=form.any, blog=form.blog)
    except UsageError as error:
        return _page(call, form, str(error))
    return call.redirect("/admin/alerts", "Saved. New matches will go to the webhook.")


@routes.post("/admin/alerts/retry")
def retry(call: Call) -> Response:
    call.app.alerts.retry()
    return call.redirect("/admin/alerts", "What is waiting will be sent again shortly.")


@routes.post("/admin/alerts/{id}/remove")
def remove(call: Call, saved: ById) -> Response:
    call.app.alerts.remove(saved.id)
    return call.redirect("/admin/alerts", "The saved search is removed.")


def _page(call: Call, form: AlertForm, error: str = "") -> Response:
    saved = [(one, Search(one.query, one.any_word, blog=one.blog)) for one in call.app.alerts.all()]
    status = HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK
    return call.page("alerts.html", status, saved=saved, form=form, error=error)
