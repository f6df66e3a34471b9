"""Answers a form that is sent twice, as by a double click, with its first answer, so that it acts once."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping
from copy import copy
from hashlib import sha256
from http import HTTPStatus
from typing import Any

from starlette.responses import Response

from feedhunt.web.call import Call

FIELD = "once"  # differs each time that a form is shown
MOST_KEPT = 200


class Repeats:
    """Only the event loop uses it, so it needs no lock."""

    def __init__(self) -> None:
        self._answers = OrderedDict[bytes, asyncio.Future[Response]]()

    async def answer(self, call: Call, fields: Mapping[str, Any], act: Callable[[], Awaitable[Response]]) -> Response:
        """Only a redirect is remembered, which is how a form succeeds. After a refusal it can be sent again."""
        if call.request.method != "POST" or FIELD not in fields:
            return await act()
        key = _digest(call, fields)
        is_first = key not in self._answers
        if is_first:
            self._answers[key] = asyncio.ensure_future(act())
            if len(self._answers) > MOST_KEPT:
                self._answers.popitem(last=False)
        answer, is_done = self._answers[key], False
        try:
            response = copy(await answer)
            is_done = response.status_code == HTTPStatus.SEE_OTHER
        finally:
            if not is_done and self._answers.get(key) is answer:
                del self._answers[key]
        if not is_done:
            return response if is_first else await act()  # Two cannot read one download.
        # Each sending adds headers of its own.
        vars(response).pop("_headers", None)
        response.raw_headers = list(response.raw_headers)
        return response


def _digest(call: Call, fields: Mapping[str, Any]) -> bytes:
    digest = sha256(ascii((call.here, sorted(fields.items()))).encode())
    for _, body in call.uploads:
        digest.update(body)
    return digest.digest()
