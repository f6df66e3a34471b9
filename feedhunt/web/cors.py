"""Lets pages of the origins in the setting `api_origins` read the public API."""

from http import HTTPStatus

from starlette.responses import Response

from feedhunt.web.call import Call
from feedhunt.web.routing import Endpoint

PREFLIGHT_SECONDS = 3600


def is_shared(endpoint: Endpoint) -> bool:
    is_api = endpoint.path.startswith("/api/") or endpoint.path in ("/openapi.json", "/search.atom")
    return is_api and endpoint.method == "GET" and not endpoint.admin


def methods_of(endpoint: Endpoint) -> list[str]:
    return ["GET", "OPTIONS"] if is_shared(endpoint) else [endpoint.method]


def share(call: Call, response: Response) -> Response:
    """Credentials are never allowed, and `Call.is_admin` ignores any that come."""
    response.headers.add_vary_header("Origin")
    if call.is_from_named_origin:
        response.headers["access-control-allow-origin"] = call.headers["origin"]
        response.headers["access-control-expose-headers"] = "Retry-After"
    return response


def preflight(call: Call) -> Response:
    if not call.is_from_named_origin:
        return Response(
            "this origin is not in the setting api_origins\n", HTTPStatus.FORBIDDEN, media_type="text/plain"
        )
    allowed = {
        "access-control-allow-methods": "GET",
        "access-control-allow-headers": "Content-Type",
        "access-control-allow-private-network": "true",  # Chromium asks before a public page may call a local server.
        "access-control-max-age": str(PREFLIGHT_SECONDS),
    }
    return Response(status_code=HTTPStatus.NO_CONTENT, headers=allowed)
