"""The callback that WebSub hubs verify, and push to."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from msgspec import Meta
from starlette.exceptions import HTTPException
from starlette.responses import Response

from feedhunt.crawl.websub import CALLBACK_PATH
from feedhunt.errors import NotFoundError
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes

routes = Routes()

PUSH_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Push:
    token: str


@dataclass(frozen=True)
class Intent(Push):
    hub_mode: str = ""
    hub_topic: str = ""
    hub_challenge: Annotated[str, Meta(max_length=1024)] = ""
    hub_lease_seconds: Annotated[int, Meta(ge=0)] = 0


@routes.get(CALLBACK_PATH + "{token}", cost=2)
def verify(call: Call, intent: Intent) -> Response:
    if intent.hub_mode == "denied":
        call.site.websub.denied(intent.token, intent.hub_topic)
        return Response()
    if intent.hub_mode != "subscribe":
        raise NotFoundError("we did not ask for that")
    call.site.websub.confirm(intent.token, intent.hub_topic, intent.hub_lease_seconds)
    return Response(intent.hub_challenge, media_type="text/plain")


@routes.post(CALLBACK_PATH + "{token}", admin=False, raw=True, max_bytes=PUSH_BYTES)
def push(call: Call, push: Push) -> Response:
    """Take a push. A bad signature gets the same answer as a good one, so that a forger learns nothing."""
    try:
        call.site.websub.pushed(push.token, call.headers.get("x-hub-signature", ""), call.body)
    except NotFoundError as error:
        raise HTTPException(HTTPStatus.GONE, str(error)) from None  # which tells the hub to stop
    return Response(status_code=HTTPStatus.ACCEPTED)
