"""What the admin's forms share."""

from collections.abc import Callable
from dataclasses import dataclass

from starlette.responses import Response

from feedhunt.errors import UsageError
from feedhunt.urls import redact
from feedhunt.web.call import Call
from feedhunt.web.render import sentence
from feedhunt.web.routing import ById


@dataclass(frozen=True)
class Target(ById):
    to: str = "/admin"  # the page that the form was on


def attempt(call: Call, to: str, act: Callable[[], str]) -> Response:
    """Act, and go to a page that tells what `act` returns, or why it was refused."""
    try:
        return call.redirect(to, act())
    except UsageError as error:
        return call.redirect(to, sentence(redact(str(error))), bad="1")


def attachment(name: str) -> dict[str, str]:
    """The header that has a browser save the answer. The name is ours, never a user's."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}
