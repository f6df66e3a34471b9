"""The ping server: weblogUpdates over XML-RPC, and its REST form."""

import asyncio
import xmlrpc.client
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

import defusedxml.xmlrpc
from starlette.responses import Response

from feedhunt.errors import UsageError
from feedhunt.sources.pings import ping_from
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes

defusedxml.xmlrpc.monkey_patch()
routes = Routes()

PING_BYTES = 16 * 2**10
# WordPress waits three seconds. If the store is busy for longer than this, the ping is answered and written later.
ANSWER_SECONDS = 0.3
THANKS = "Thanks for the ping."
METHODS = ("weblogUpdates.ping", "weblogUpdates.extendedPing")
# The fault codes that XML-RPC servers have agreed on.
MALFORMED, UNKNOWN_METHOD = -32700, -32601


@dataclass(frozen=True)
class RestPing:
    url: str = ""
    changesURL: str = ""
    rssUrl: str = ""


@routes.post("/RPC2", admin=False, raw=True, budget="ping", max_bytes=PING_BYTES)
async def xml_rpc(call: Call) -> Response:
    try:
        arguments, method = xmlrpc.client.loads(call.body)
    except Exception:  # The parser raises whatever each value's conversion does.
        return _reply(xmlrpc.client.Fault(MALFORMED, "The request is not XML-RPC."))
    if method not in METHODS:
        return _reply(xmlrpc.client.Fault(UNKNOWN_METHOD, f"The methods are {' and '.join(METHODS)}."))
    _name, site, third, fourth, *_ = [value.strip() if isinstance(value, str) else "" for value in arguments] + [""] * 4
    # As documented, the third is the page that changed and the fourth the feed. WordPress sends the feed third.
    feed = (fourth if len(arguments) > 3 else third) if method == METHODS[1] else ""
    refusal = await _receive(call, site, feed)
    return _reply(({"flerror": bool(refusal), "message": refusal or THANKS},))


@routes.get("/RPC2", budget="ping")
@routes.get("/ping", budget="ping")
@routes.post("/ping", admin=False, budget="ping", max_bytes=PING_BYTES)
@routes.get("/pingSiteForm", budget="ping")
async def rest(call: Call, ping: RestPing) -> Response:
    refusal = await _receive(call, ping.url, ping.rssUrl or ping.changesURL)
    response = _reply(({"flerror": bool(refusal), "message": refusal or THANKS},))
    response.status_code = HTTPStatus.BAD_REQUEST if refusal else HTTPStatus.OK
    return response


async def _receive(call: Call, site: str, feed: str) -> str:
    """Returns why the ping is refused, if it is."""
    try:
        ping = ping_from(site, feed)
        if not call.site.room_for_pings.acquire(blocking=False):
            raise UsageError("the server is busy")
        writing = call.site.ping_writer.submit(call.site.pings.receive, ping)
        writing.add_done_callback(lambda _: call.site.room_for_pings.release())
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(writing)), ANSWER_SECONDS)
    except UsageError as error:
        return f"Refused: {error}."
    return ""


def _reply(value: xmlrpc.client.Fault | tuple[dict[str, bool | str]]) -> Response:
    return Response(xmlrpc.client.dumps(value, methodresponse=True), media_type="text/xml")
