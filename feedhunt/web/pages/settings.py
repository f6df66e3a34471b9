"""The settings page, and the page that opens the site to others."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import urlsplit

from starlette.responses import Response

from feedhunt import config
from feedhunt.admin import configuration
from feedhunt.config import FIELDS
from feedhunt.errors import UsageError
from feedhunt.settings import Settings
from feedhunt.store import retention
from feedhunt.web.addresses import is_loopback
from feedhunt.web.call import Call
from feedhunt.web.forms import attempt
from feedhunt.web.routing import Routes
from feedhunt.web.site import goes_by

routes = Routes()

SETTINGS, PUBLISH = "/admin/settings", "/admin/publish"
# A form sends each value as it was shown, after this prefix, so that only what was edited is saved.
SHOWN = "shown_"
# A setting that is in no group is listed under the last.
GROUPS = {
    "Name and contact": ("name", "tagline", "about", "contact"),
    "Which blogs are taken": ("subject", "languages", "domains", "hold_for_approval", "fetch_articles"),
    "How much is crawled": ("site_pages", "daily_pages", "max_feeds"),
    "Pace": ("host_delay", "connections", "bandwidth", "timeout", "workers"),
    "Spam": tuple(name for name in FIELDS if name.startswith("spam_")),
    "Visitors": ("suggestions", "rate_limit", "api_origins"),
    "Disk": ("keep_days", "keep_megabytes", "disk_reserve"),
    "Other": (),
}  # fmt: skip
# Whoever steals a session must not get at the machine's files or network by these, nor take the site down for good.
FOR_THE_TERMINAL = (
    frozenset({"data", "proxy", "allow_networks", "ca_bundle", "meaning_model"}) | configuration.NEEDS_RESTART
)
ON_OTHER_PAGES = {"host": PUBLISH, "public_url": PUBLISH, "subject": "/admin/subject"}
HOSTS = {"machine": "127.0.0.1", "network": "0.0.0.0"}


@dataclass(frozen=True)
class Row:
    name: str
    meaning: str
    value: str
    default: str
    kind: Literal["line", "text", "switch"]
    fixed_by: str  # why it cannot be changed here, if it cannot
    page: str


@dataclass(frozen=True)
class Publishing:
    reach: Literal["", "machine", "network"] = ""
    public_url: str = ""


@routes.get(SETTINGS, admin=True)
def show(call: Call) -> Response:
    return _page(call)


@routes.post(SETTINGS, max_bytes=2**19)
def save(call: Call, form: dict[str, str]) -> Response:
    """An emptied field returns its setting to the default."""
    settings, _ = _saved(call)
    rows = [_row(settings, name) for name in FIELDS if SHOWN + name in form]
    typed = {row.name: form.get(row.name, "false" if row.kind == "switch" else "") for row in rows}
    changes = {name: text.strip() or None for name, text in typed.items() if _differs(text, form[SHOWN + name][1:])}
    try:
        for row in rows:
            if row.name in changes and (row.fixed_by or row.page):
                raise UsageError(f"`{row.name}` cannot be changed on this page")
        lost = _posts_lost(call, settings, changes)
        if lost and "confirmed" not in form:
            kept = {name: value for name, value in form.items() if name not in ("csrf", "once")}
            return call.page("confirm_retention.html", lost=lost, fields=kept)
        saved = configuration.change(settings, changes, call.app.store)
    except UsageError as error:
        return _page(call, typed, str(error))
    notice = f"Saved {', '.join(change.name for change in saved)}." if saved else "Nothing was changed."
    if any(change.name.startswith("spam_") for change in saved):
        notice += " Blogs are judged by this as they post; Maintenance can judge them all now."
    return call.redirect(form.get("to", SETTINGS), notice)


@routes.get(PUBLISH, admin=True)
def publishing(call: Call) -> Response:
    settings, _ = _saved(call)
    blogs, posts, private = call.app.feeds.count_by_privacy()
    return call.page(
        "publish.html",
        settings=settings,
        public_url=config.shown("public_url", settings.public_url),
        fixed={name: _fixed_by(settings, name) for name in ("host", "public_url")},
        is_on_network=not is_loopback(settings.host),
        port=call.request.scope["server"][1],
        counts={"blogs": blogs, "posts": posts, "private": private},
    )


@routes.post(PUBLISH)
def publish(call: Call, form: Publishing) -> Response:
    return attempt(call, PUBLISH, lambda: _publish(call, form))


def _publish(call: Call, form: Publishing) -> str:
    settings, _ = _saved(call)
    changes: dict[str, Any] = {}
    if form.reach and (form.reach == "machine") != is_loopback(settings.host) and not _fixed_by(settings, "host"):
        changes["host"] = HOSTS[form.reach]
    url = form.public_url.strip()
    if url != config.shown("public_url", settings.public_url) and not _fixed_by(settings, "public_url"):
        changes["public_url"] = url and config.convert("public_url", url)
    after = replace(settings, **changes)
    loses_address = changes.get("host") == HOSTS["machine"] and not is_loopback(call.request.scope["server"][0])
    if loses_address or not goes_by(after, urlsplit(f"//{call.host}").hostname or ""):
        raise UsageError(
            "that would shut you out of these pages; do it at the machine itself, or with `feedhunt config set`"
        )
    configuration.change(settings, {name: value or None for name, value in changes.items()}, call.app.store)
    if not changes:
        return "Nothing was changed."
    return "It is published." if after.public_url or not is_loopback(after.host) else "It is no longer published."


def _posts_lost(call: Call, settings: Settings, changes: Mapping[str, str | None]) -> int:
    limits = {
        name: config.convert(name, changes[name] or 0) for name in ("keep_days", "keep_megabytes") if name in changes
    }
    return retention.count_unkept(replace(settings, **limits), call.app.store, time.time()) if limits else 0


def _differs(typed: str, shown: str) -> bool:
    return typed.strip().splitlines() != shown.strip().splitlines()


def _saved(call: Call) -> tuple[Settings, str]:
    """The saved settings; or, if they have a mistake, those in use and the mistake."""
    try:
        return configuration.current(call.app.settings, call.app.store), ""
    except UsageError as error:
        return call.app.settings, str(error)


def _page(call: Call, typed: Mapping[str, str] | None = None, error: str = "") -> Response:
    settings, mistake = _saved(call)
    apart = [name for name in FIELDS if _is_for_the_terminal(name)]
    groups = {title: [name for name in names if name in FIELDS] for title, names in GROUPS.items()}
    groups["Other"] = [
        name for name in FIELDS if name not in apart and not any(name in some for some in groups.values())
    ]
    return call.page(
        "settings.html",
        HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK,
        groups={title: [_row(settings, name) for name in names] for title, names in groups.items()},
        apart=[_row(settings, name) for name in apart],
        awaiting_restart=sorted(configuration.differing(settings, call.app.settings, configuration.NEEDS_RESTART)),
        typed=typed or {},
        error=error,
        mistake=mistake,
    )


def _row(settings: Settings, name: str) -> Row:
    value, field = getattr(settings, name), FIELDS[name]
    return Row(
        name,
        field.metadata["meaning"],
        config.shown(name, value) if field.repr else "set" * bool(value),
        config.as_typed(config.default_of(name)),
        "switch" if isinstance(value, bool) else "text" if name in config.SEVERAL_LINES else "line",
        _fixed_by(settings, name),
        ON_OTHER_PAGES.get(name, ""),
    )


def _is_for_the_terminal(name: str) -> bool:
    return name in FOR_THE_TERMINAL or not FIELDS[name].repr


def _fixed_by(settings: Settings, name: str) -> str:
    if overrider := config.overridden_by(settings, name):
        return "A flag sets it." if overrider == "flag" else f"The variable `{overrider}` sets it."
    if _is_for_the_terminal(name):
        return "`feedhunt config set` changes it."
    if settings.is_cluster and name in configuration.PER_MACHINE:
        return "Each of the cluster's machines has its own; `feedhunt config set` changes it there."
    return ""
