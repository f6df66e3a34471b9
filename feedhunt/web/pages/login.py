"""Signing in and out."""

from dataclasses import dataclass
from http import HTTPStatus

from starlette.responses import Response

from feedhunt.admin.access import SESSION_SECONDS
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes

routes = Routes()


@dataclass(frozen=True)
class SignIn:
    token: str = ""
    to: str = "/admin"


@routes.get("/login", budget="sign-in")
@routes.post("/login", admin=False, budget="sign-in")
def sign_in(call: Call, given: SignIn) -> Response:
    call.require_our_host()
    if call.request.method == "POST":
        call.require_same_origin()
    if call.session:
        call.site.access.spend_link(given.token)
        return call.redirect(given.to)
    if not given.token or call.request.method == "HEAD":
        return call.page("login.html", to=given.to)
    if not (session := call.site.access.sign_in(given.token)):
        error = "That is not the secret, or the link has been used or has run out."
        return call.page("login.html", HTTPStatus.FORBIDDEN, to=given.to, error=error)
    response = call.redirect(given.to)
    call.set_cookie(response, call.session_cookie, session, SESSION_SECONDS)
    return response


@routes.post("/logout")
def sign_out(call: Call) -> Response:
    call.site.access.sign_out(call.session)
    response = call.redirect("/")
    call.set_cookie(response, call.session_cookie, "", 0)
    response.headers["Clear-Site-Data"] = '"cache"'
    return response
