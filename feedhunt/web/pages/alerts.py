"""Saved searches."""

from dataclasses import dataclass
from http import HTTPStatus

from starlette.responses import Response

from feedhunt.alerts.digests import Digest
from feedhunt.errors import FetchError, UsageError
from feedhunt.web.call import Call
from feedhunt.web.routing import ById, Routes
from feedhunt.web.searching import Search

routes = Routes()
PATH = "/admin/alerts"


@dataclass(frozen=True)
class Options:
    destination: str = ""
    name: str = ""
    digest: Digest = "none"
    at: str = "08:00"
    private: bool = False

    @property
    def digest_time(self) -> str | None:
        return None if self.digest == "none" else self.at


@dataclass(frozen=True)
class AlertForm(Options, Search):
    webhook: str = ""


@dataclass(frozen=True)
class Changes(Options, ById):
    pass


@routes.get(PATH, admin=True)
def alerts(call: Call, form: AlertForm) -> Response:
    return _page(call, form)


@routes.post(PATH)
def save(call: Call, form: AlertForm) -> Response:
    try:
        saved = call.app.alerts.save(
            form.query, form.webhook, to=form.destination, name=form.name, digest=form.digest, at=form.digest_time,
            private=form.private, any_word=form.exact.any, blog=form.blog,
        )  # fmt: skip
    except UsageError as error:
        return _page(call, form, str(error))
    return call.redirect(PATH, f"Saved. New matches will go to: {saved.to}")


@routes.post(f"{PATH}/retry")
def retry(call: Call) -> Response:
    call.app.alerts.retry()
    return call.redirect(PATH, "What is waiting will be sent again shortly.")


@routes.post(f"{PATH}/{{id}}")
def edit(call: Call, form: Changes) -> Response:
    try:
        call.app.alerts.edit(
            form.id, to=form.destination, name=form.name, digest=form.digest, at=form.digest_time, private=form.private
        )
    except UsageError as error:
        return _page(call, AlertForm(), str(error))
    return call.redirect(PATH, "The alert is changed.")


@routes.post(f"{PATH}/{{id}}/test")
def test(call: Call, saved: ById) -> Response:
    try:
        return call.redirect(PATH, f"The test message was accepted: {call.app.alerts.test(saved.id)}")
    except FetchError as error:
        return _page(call, AlertForm(), str(error))


@routes.post(f"{PATH}/{{id}}/digest")
def send_digest(call: Call, saved: ById) -> Response:
    call.app.alerts.hasten_digest(saved.id)
    return call.redirect(PATH, "The digest will be sent shortly.")


@routes.post(f"{PATH}/{{id}}/remove")
def remove(call: Call, saved: ById) -> Response:
    call.app.alerts.remove(saved.id)
    return call.redirect(PATH, "The saved search is removed.")


def _page(call: Call, form: AlertForm, error: str = "") -> Response:
    saved = [(one, Search(one.query, one.any_word, blog=one.blog).exact) for one in call.app.alerts.all()]
    status = HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK
    return call.page("alerts.html", status, saved=saved, form=form, error=error)
