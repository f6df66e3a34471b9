"""The templates, and the filters that keep crawled text and links inert in them."""

import re
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from email.utils import formatdate
from functools import cache, partial
from importlib.resources import files
from secrets import token_hex
from typing import Any
from urllib.parse import unquote, urlsplit

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape
from xxhash import xxh3_64_hexdigest

from feedhunt import times
from feedhunt.plain import for_terminal, percent
from feedhunt.urls import clean_url, without_credentials
from feedhunt.web.languages import NAMES

ASSETS = {"site.css": "text/css", "site.js": "text/javascript", "icon.svg": "image/svg+xml"}
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def page(template: str, /, **values: Any) -> str:
    return for_terminal(_templates().get_template(template).render(values))


def prepare(*templates: str) -> None:
    for template in templates:
        _templates().get_template(template)


def xml(template: str, /, **values: Any) -> bytes:
    return _NOT_IN_XML.sub(" ", page(template, **values)).encode()


@cache
def asset(name: str) -> bytes:
    return files("feedhunt.web").joinpath("static", name).read_bytes()


@cache
def _asset_path(name: str) -> str:
    return f"/static/{name}?v={xxh3_64_hexdigest(asset(name))[:8]}"


def web_link(url: str) -> str:
    """An address that is safe to link to: http(s), with no password. Otherwise empty."""
    if not (address := clean_url(url)):
        return ""
    fragment = url.strip().partition("#")[2]
    return without_credentials(address) + (f"#{fragment}" if fragment else "")


def short_url(url: str) -> str:
    """For reading. The host stays in ASCII, where it cannot pass for another."""
    if not (address := clean_url(url)):
        return url
    parts = urlsplit(without_credentials(address))
    path = unquote(parts.path).rstrip("/") + (f"?{parts.query}" if parts.query else "")
    return parts.netloc.removeprefix("www.") + path


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    pieces, done = list[str](), 0
    for start, end in spans:
        pieces += [escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"]
        done = end
    return Markup("".join([*pieces, escape(text[done:])]))


def date(moment: float) -> str:
    day = datetime.fromtimestamp(moment, UTC)
    return f"{day.day} {day:%b %Y}"


def ago(moment: float | None) -> str:
    return "never" if moment is None else f"{times.duration(time.time() - moment)} ago"


def due(moment: float | None) -> str:
    return times.relative(moment, time.time())


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def prose(message: str) -> Markup:
    """A message of ours, with its `commands` set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def sentence(message: str) -> str:
    """An error's message, with a capital and a full stop. A name that it begins with stays as it is."""
    opening = message[0].upper() if message.partition(" ")[0].isalpha() else message[:1]
    return opening + message[1:] + ("" if message.endswith((".", "?")) else ".")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("feedhunt.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    templates.globals |= {"asset": _asset_path, "nonce": partial(token_hex, 8)}
    templates.filters |= {function.__name__: function for function in _FILTERS} | {
        "number": "{:,}".format,
        "language": lambda code: NAMES.get(code, code),
        "rfc822": lambda moment: formatdate(moment, usegmt=True),
    }
    return templates


_FILTERS: list[Any] = [
    web_link,
    short_url,
    highlighted,
    date,
    ago,
    due,
    counted,
    percent,
    prose,
    sentence,
    times.iso,
    times.duration,
]
