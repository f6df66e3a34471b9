"""Sends one message to an alert's destination, of either kind."""

import json
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from feedhunt.alerts.destinations import Destination
from feedhunt.errors import FetchError
from feedhunt.fetch import calls
from feedhunt.plain import json_line
from feedhunt.settings import Settings
from feedhunt.urls import endpoint_of

MOST_SENT_SINGLY = 5  # More than this at once would flood a chat or a mailbox, and go as a list.


@dataclass(frozen=True)
class Outgoing:
    count: int  # how many of the matches it holds, from the first on
    send: Callable[[], FetchError | None]  # raises on failure; returns the refusal of some among several recipients


def prepare(settings: Settings, destination: Destination, name: str, digest: str, bodies: Sequence[str]) -> Outgoing:
    """The next message for these matches, each of which is the JSON that a webhook gets for it."""
    digest = "" if digest == "none" else digest
    if destination.apprise_url:
        from feedhunt.alerts.apprise_services import Service

        service = Service(settings, destination.apprise_url)
        taken = bodies if digest or len(bodies) > MOST_SENT_SINGLY else bodies[:1]
        message = service.compose(name, [json.loads(body)["post"] for body in taken], digest)
        return Outgoing(message.count, partial(service.send, message))
    if not digest:
        return Outgoing(1, partial(_post, settings, destination.address, bodies[0]))
    return Outgoing(len(bodies), partial(_post, settings, destination.address, _digest_of(digest, bodies)))


def _digest_of(digest: str, bodies: Sequence[str]) -> str:
    matches: list[dict[str, Any]] = [json.loads(body) for body in bodies]
    key = uuid.uuid5(uuid.NAMESPACE_URL, " ".join(match["id"] for match in matches))
    posts = [match.pop("post") for match in matches]
    return json_line(matches[-1] | {"id": str(key), "digest": digest, "posts": posts})


def _post(settings: Settings, url: str, body: str) -> None:
    headers = {"Content-Type": "application/json", "Idempotency-Key": json.loads(body)["id"]}
    calls.post(settings, endpoint_of(url), url, headers, body.encode())
