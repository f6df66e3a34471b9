"""One request: who sent it, what they may see, and the ways to answer."""

import hmac
import re
import zlib
from collections.abc import Mapping
from functools import cached_property
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from xxhash import xxh3_64_hexdigest

from feedhunt.web import render
from feedhunt.web.addresses import is_loopback
from feedhunt.web.site import Site

_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9._-]{1,253})(?::[0-9]{1,5})?")
_PROXY_HEADERS = frozenset({"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"})
NOTICE_COOKIE = "feedhunt_notice"
NOTICE_BYTES = 3500


class Call:
    def __init__(self, site: Site, request: Request) -> None:
        self.site, self.app, self.request = site, site.app, request
        self.headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in request.scope["headers"]}
        self.host = self.headers.get("host", "localhost").lower()
        self.client: str = (request.scope.get("client") or [""])[0]
        self.is_proxied = not _PROXY_HEADERS.isdisjoint(self.headers)
        self.body = b""
        self.uploads: list[tuple[str, bytes]] = []
        name = _HOST.fullmatch(self.host)
        self.has_valid_host = bool(name)
        self.has_our_host = bool(name and site.goes_by(name[1].removesuffix(".")))

    @property
    def is_local(self) -> bool:
        return is_loopback(self.client) and not self.is_proxied

    @property
    def is_from_named_origin(self) -> bool:
        """Whether it is another site's script that may read the answer. It is then a visitor, whoever is browsing."""
        is_reading = self.request.method in ("GET", "HEAD", "OPTIONS")
        return is_reading and self.headers.get("origin") in self.app.settings.api_origins

    @cached_property
    def has_secret(self) -> bool:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self.site.access.is_secret(token)

    @cached_property
    def session(self) -> str:
        token = self.request.cookies.get(self.session_cookie, "") if "cookie" in self.headers else ""
        return token if token and self.has_our_host and self.site.access.is_session(token) else ""

    @property
    def session_cookie(self) -> str:
        """Browsers share cookies among a host's ports, where several feedhunts may run."""
        return f"feedhunt_{zlib.crc32(self.host.encode()):x}"

    @property
    def has_credentials(self) -> bool:
        """Whether it claims to be the admin's, which takes no look at the store."""
        return "authorization" in self.headers or self.session_cookie in self.headers.get("cookie", "")

    @property
    def is_admin(self) -> bool:
        return not self.is_from_named_origin and (bool(self.session) or (self.has_our_host and self.has_secret))

    @property
    def public(self) -> bool:
        """Whether private feeds must be hidden. A proxy opens the site to others, whatever the settings say."""
        # Left to its defaults, nginx sends no header of its own, but speaks HTTP/1.0, as no browser does.
        is_relayed = self.is_proxied or self.request.scope["http_version"] == "1.0"
        return (self.site.is_open_to_others or is_relayed or self.is_from_named_origin) and not self.is_admin

    @property
    def csrf_token(self) -> str:
        return hmac.new(self.session.encode(), b"csrf", "sha256").hexdigest()

    @property
    def origin(self) -> str:
        return f"{self.request.scope['scheme']}://{self.host}"

    @property
    def base(self) -> str:
        """What absolute addresses begin with."""
        return (self.site.public_origin or self.origin) + self.site.root

    @property
    def here(self) -> str:
        path, query = self.request.scope["path"], self.request.scope["query_string"].decode("latin-1")
        path = path.removeprefix(self.site.root) if f"{path}/".startswith(f"{self.site.root}/") else path
        return f"{path}?{query}" if query else str(path)

    def require_same_origin(self) -> None:
        own_origins = (None, f"http://{self.host}", f"https://{self.host}", self.site.public_origin)
        is_foreign = self.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_foreign or self.headers.get("origin") not in own_origins:
            raise HTTPException(HTTPStatus.FORBIDDEN, "this request came from another site")

    def require_our_host(self) -> None:
        if not self.has_our_host:
            advice = "to use another name, set public_url to it"
            raise HTTPException(HTTPStatus.FORBIDDEN, f"the Host header does not name this server; {advice}")

    def page(self, template: str, status: int = HTTPStatus.OK, /, **values: Any) -> Response:
        notice = dict(parse_qsl(self.request.cookies.get(NOTICE_COOKIE, ""))) if self.session else {}
        response = HTMLResponse(render.page(template, call=self, root=self.site.root, notice=notice, **values), status)
        if notice:
            self.set_cookie(response, NOTICE_COOKIE, "", 0)
        return response

    def redirect(self, path: str, notice: str = "", **more: str) -> Response:
        """`path` may come from a form, and can only lead to this site. The next page shows the notice."""
        is_ours = path.startswith("/") and not path.startswith("//") and path.isprintable() and "\\" not in path
        response = RedirectResponse(self.site.root + (path if is_ours else "/"), HTTPStatus.SEE_OTHER)
        if notice:
            whole, brief = urlencode({"text": notice, **more}), urlencode({"text": notice[:250]})
            self.set_cookie(response, NOTICE_COOKIE, whole if len(whole) < NOTICE_BYTES else brief, 60)
        return response

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        is_https = self.origin.startswith("https:") or self.site.public_origin == f"https://{self.host}"
        response.set_cookie(name, value, seconds, path=self.site.root or "/", secure=is_https, httponly=True)

    def document(self, body: bytes, media_type: str, headers: Mapping[str, str] | None = None) -> Response:
        """Answers a conditional GET."""
        etag = f'"{xxh3_64_hexdigest(body)}"'
        headers = {"ETag": etag, "Cache-Control": "private, no-cache", **(headers or {})}
        known = self.headers.get("if-none-match", "")
        if etag in known or known == "*":
            return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
        return Response(body, headers=headers, media_type=media_type)
