"""Keeps text from the web inert on its way to a terminal, a spreadsheet or another program."""

import json
import re
from dataclasses import asdict, is_dataclass
from typing import Any

from feedhunt.times import iso

# Control characters, and the marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Where the comma is the decimal mark, a spreadsheet starts a new cell at each semicolon.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?="*[=+@-][^)\s])')
TIME_FIELDS = frozenset(
    {
        "published",
        "polled",
        "next_poll",
        "found",
        "judged",
        "made",
        "started",
        "since",
        "until",
        "crawled",
        "next_crawl",
        "saved",
        "delivered",
        "next_try",
        "next_digest",
    }
)


def for_terminal(text: str) -> str:
    """Each character is replaced by one, so that offsets into the text hold."""
    return _UNSAFE.sub(" ", text)


def one_line(text: str) -> str:
    return for_terminal(text).replace("\n", " ").replace("\t", " ")


def for_spreadsheet(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _FORMULA_AFTER_SEMICOLON.sub(";'", one_line(value))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def percent(share: float) -> str:
    """With two figures at least, so that a rare thing does not show as nothing."""
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%" if share >= 0.00001 else "0%"


def json_line(value: object) -> str:
    """Dataclasses become objects, and their times UTC text."""
    text = _ENCODER.encode(value)
    return text if text.isprintable() else _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", text)


def _as_object(value: Any) -> object:
    if not is_dataclass(value):
        return str(value)
    fields = vars(value) if hasattr(value, "__dict__") else asdict(value)  # type: ignore[arg-type]
    return fields | {name: iso(fields[name]) for name in TIME_FIELDS.intersection(fields)}


_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=_as_object)
