"""Reading a request's body, within limits of size and time."""

import asyncio
from http import HTTPStatus
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from feedhunt.errors import UsageError
from feedhunt.web.call import Call

BODY_SECONDS = 60


async def read(call: Call, most: int) -> bytes:
    too_large = HTTPException(413, f"the request is larger than the limit of {most >> 10:,} KB")
    declared, body = call.headers.get("content-length", ""), bytearray()
    if declared.isdecimal() and int(declared) > most:
        raise too_large
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in call.request.stream():
                body += chunk
                if len(body) > most:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "the request did not arrive whole") from None
    return bytes(body)


async def fields(call: Call) -> dict[str, Any]:
    """Those of a JSON object or a form. A form's files go to `call.uploads`."""
    if call.headers.get("content-type", "").lower().startswith("application/json"):
        try:
            return msgspec.json.decode(call.body or b"{}", type=dict[str, Any])
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise UsageError(f"the body is not a JSON object: {error}") from None

    async def replay() -> Message:
        return {"type": "http.request", "body": call.body}

    try:
        async with Request(call.request.scope, replay).form(max_files=1, max_part_size=len(call.body)) as form:
            files = [value for value in form.values() if not isinstance(value, str) and value.filename]
            call.uploads = [(file.filename or "", await file.read()) for file in files]
            return {name: value for name, value in form.items() if isinstance(value, str)}
    except ValueError as error:
        raise UsageError(f"the form is malformed: {error}") from None
