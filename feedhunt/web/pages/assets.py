"""The style sheet, the script, the icon and robots.txt."""

from dataclasses import dataclass

from starlette.responses import Response

from feedhunt.errors import NotFoundError
from feedhunt.web import render
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes

routes = Routes()


@dataclass(frozen=True)
class Asset:
    name: str


@routes.get("/static/{name}", budget="none")
async def static(call: Call, asset: Asset) -> Response:
    if asset.name not in render.ASSETS:
        raise NotFoundError("there is no such file")
    lasting = {"Cache-Control": "max-age=31536000, immutable"}  # pages name each file with its hash
    return call.document(render.asset(asset.name), render.ASSETS[asset.name], lasting)


@routes.get("/robots.txt", budget="none")
async def robots(call: Call) -> Response:
    """Search pages are endless, but the lists and feeds are there to be fetched."""
    allowed = ("$", "about", "blogs.opml$", "changes.xml", "shortChanges.xml", "search.atom")
    rules = [f"Allow: {call.site.root}/{path}" for path in allowed]
    return Response("\n".join(["User-agent: *", *rules, "Disallow: /", ""]), media_type="text/plain")
