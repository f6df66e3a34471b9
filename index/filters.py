"""The operators that filter results. Each is a function from the typed value and the time to a query."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from index.labels import MAX_FOLDERS, MAX_LINK_FOLDERS, author_labels, host_and_path, link_label, site_label, tag_label
from index.links import link_key
from index.model import QueryError
from index.query import NOTHING, And, Label, Or, Period, Query

_DAY = 86_400
_UNITS = {"h": 3600, "d": _DAY, "w": 7 * _DAY, "m": 30 * _DAY, "y": 365 * _DAY}

Filter = Callable[[str, int], Query]
FILTERS: dict[str, Filter] = {}


def _operator(name: str) -> Callable[[Filter], Filter]:
    """Registers a function for the parser to call on `name:value`."""
    return lambda function: FILTERS.setdefault(name, function)


@_operator("author")
def _author(value: str, now: int) -> Query:
    labels = author_labels(value)
    return And(tuple(map(Label, labels))) if labels else NOTHING


@_operator("tag")
def _tag(value: str, now: int) -> Query:
    return Label(tag_label(value))


@_operator("site")
def _site(value: str, now: int) -> Query:
    host, path = host_and_path(value if "://" in value else "//" + value.removeprefix("*."))
    folders = [name for name in path.split("/") if name]
    if not host or len(folders) > MAX_FOLDERS:
        raise _refusal("site:", f"a host such as example.com, with a path of at most {MAX_FOLDERS} parts", value)
    return Label(site_label(host, folders))


@_operator("link")
def _link(value: str, now: int) -> Query:
    key = link_key(value.removeprefix("*.").removesuffix("/*"))
    if not key:
        raise _refusal("link:", "a web address or a host, such as example.com/post or example.com", value)
    if not value.endswith("/*") or "/" not in key:
        return Label(link_label(key))
    if key.count("/") > MAX_LINK_FOLDERS or "?" in key:
        raise _refusal("link:", f"a path of at most {MAX_LINK_FOLDERS} parts before /*", value)
    return Or((Label(link_label(key)), Label(link_label(f"{key}/*"))))


@_operator("lang")
def _lang(value: str, now: int) -> Query:
    return Label(f"lang:{language_code(value)}")


def language_code(value: str) -> str:
    """`de` for `de-AT`."""
    if not (code := re.fullmatch(r"([a-z]{2,3})([-_][a-z0-9-]+)?", value.lower())):
        raise _refusal("lang:", "a language code such as en or de", value)
    return code[1]


@_operator("after")
def _after(value: str, now: int) -> Query:
    return Period(start=moment("after:", value, now))


@_operator("before")
def _before(value: str, now: int) -> Query:
    return Period(end=moment("before:", value, now))


@_operator("has")
def _has(value: str, now: int) -> Query:
    if value.lower() != "audio":
        raise _refusal("has:", "audio", value)
    return Label("has:audio")


@_operator("is")
def _is(value: str, now: int) -> Query:
    if value.lower() not in ("post", "page"):
        raise _refusal("is:", "post or page", value)
    return Label(f"is:{value.lower()}")


def moment(operator: str, value: str, now: int) -> int:
    """The time that a date or an age names. `operator` is for the error."""
    if age := re.fullmatch(r"([0-9]{1,6})([hdwmy])", value.lower()):
        return now - int(age[1]) * _UNITS[age[2]]
    with suppress(ValueError, OverflowError):
        if day := re.fullmatch(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?", value):
            return int(datetime(int(day[1]), int(day[2] or 1), int(day[3] or 1), tzinfo=UTC).timestamp())
        moment = datetime.fromisoformat(value.upper())
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    raise _refusal(operator, "a date such as 2024-03-05, or an age such as 7d", value)


def _refusal(operator: str, expected: str, value: str) -> QueryError:
    return QueryError(f"{operator} takes {expected}, not {value[:60]!r}")
