"""Maintenance: downloads, long jobs, deleting a post, and signing everyone out."""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from starlette.responses import Response, StreamingResponse

from feedhunt import config
from feedhunt.admin.access import SESSION_SECONDS
from feedhunt.admin.backup import back_up
from feedhunt.app import Feedhunt
from feedhunt.errors import UsageError
from feedhunt.plain import json_line
from feedhunt.settings import Settings
from feedhunt.store.sql import chunked
from feedhunt.times import day_of
from feedhunt.web import background
from feedhunt.web.call import Call
from feedhunt.web.forms import attachment, attempt
from feedhunt.web.render import counted, sentence
from feedhunt.web.routing import Routes

routes = Routes()

MAINTENANCE = "/admin/maintenance"
CHUNK_BYTES = 2**20
POSTS_A_CHUNK = 200


@dataclass(frozen=True)
class JobForm:
    job: Literal["reindex", "rescore", "doctor", "discover", "links"]
    url: str = ""


@dataclass(frozen=True)
class PostName:
    post: str = ""


def _reindex(settings: Settings, _: str) -> int:
    with Feedhunt(settings) as app:
        app.index.rebuild()
        return app.index.engine.count()


def _rescore(settings: Settings, _: str) -> object:
    with Feedhunt(settings) as app:
        return app.spam.tuning.rescore()


def _doctor(settings: Settings, _: str) -> object:
    from feedhunt.admin.doctor import check_all

    with Feedhunt(settings) as app:
        return list(check_all(settings, (), lambda: (app.status(), app.store)))


def _discover(settings: Settings, url: str) -> object:
    from feedhunt.sources.discover import discover

    return discover(url, settings)


def _check_links(settings: Settings, url: str) -> object:
    from feedhunt.sites.link_check import check_links

    return check_links(url, settings=settings)


JOBS: dict[str, Callable[[Settings, str], object]] = {
    "reindex": _reindex,
    "rescore": _rescore,
    "doctor": _doctor,
    "discover": _discover,
    "links": _check_links,
}


@routes.get(MAINTENANCE, admin=True)
def maintenance(call: Call) -> Response:
    return call.page("maintenance.html", jobs=background.jobs_of(call.app.settings))


@routes.post("/admin/jobs")
def start_job(call: Call, form: JobForm) -> Response:
    def act() -> str:
        background.start(form.job, JOBS[form.job], call.app.settings, form.url)
        return "It has begun. The outcome will show on this page."

    return attempt(call, MAINTENANCE, act)


@routes.post("/admin/backup")
def download_backup(call: Call) -> Response:
    """Settings that hold a password are left out, as no page shows those."""
    settings, name = call.app.settings, f"feedhunt-{day_of(time.time())}.zip"
    scratch = tempfile.TemporaryDirectory(prefix=".download-", dir=settings.data)  # also goes if nobody reads it
    back_up(settings, call.app.store, path := Path(scratch.name, name), with_settings=not _saves_secrets(settings))

    def chunks() -> Iterator[bytes]:
        with scratch, path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    headers = attachment(name) | {"Content-Length": str(path.stat().st_size)}
    return StreamingResponse(chunks(), headers=headers, media_type="application/zip")


def _saves_secrets(settings: Settings) -> bool:
    saved = config.read_file(settings.data / config.CONFIG_FILE)
    return any(
        name not in config.FIELDS or not config.FIELDS[name].repr or config.masked(name, value) != value
        for name, value in saved.items()
    )


@routes.get("/admin/posts.jsonl", admin=True)
def export_posts(call: Call) -> Response:
    some = chunked(call.app.posts.export(), POSTS_A_CHUNK)
    lines = ("".join(f"{json_line(post)}\n" for post in posts) for posts in some)
    return StreamingResponse(lines, headers=attachment("posts.jsonl"), media_type="application/jsonl")


@routes.get("/admin/feeds.opml", admin=True)
def export_feeds(call: Call) -> Response:
    opml = call.app.feeds.opml(title=call.app.settings.name)
    return Response(opml, headers=attachment("feeds.opml"), media_type="text/x-opml")


@routes.get("/admin/forget", admin=True)
def confirm_forgetting(call: Call, given: PostName) -> Response:
    try:
        return call.page("forget_post.html", post=call.app.posts.get_stored(given.post.strip().lstrip("#")))
    except UsageError as error:
        return call.redirect(MAINTENANCE, sentence(str(error)), bad="1")


@routes.post("/admin/forget")
def forget(call: Call, given: PostName) -> Response:
    return attempt(call, MAINTENANCE, lambda: f"Deleted {counted(call.app.posts.forget(given.post), 'post')} for good.")


@routes.post("/admin/sign-out-all")
def sign_out_all(call: Call) -> Response:
    """This browser gets a new session, so that no terminal is needed to come back."""
    access = call.site.access
    access.reset()
    response = call.redirect(MAINTENANCE, "Every other browser is signed out, and the admin secret is replaced.")
    if call.session:
        call.set_cookie(response, call.session_cookie, access.sign_in(access.secret()) or "", SESSION_SECONDS)
    return response
