"""Turns a request's parameters into a dataclass, or says in plain words which one is wrong."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import inspect

from feedhunt.errors import UsageError

_NO_LIMIT = 2**53


class ParameterError(UsageError):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


def convert(given: Mapping[str, Any], kind: type) -> object:
    """A field left empty takes its default."""
    values = {name.replace(".", "_"): value for name, value in given.items() if value != ""}
    for name, value in values.items():
        if isinstance(value, str) and "\0" in value:
            raise ParameterError(name, "a parameter holds a NUL character")
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise _explained(str(error), values, kind) from None


def _explained(error: str, values: Mapping[str, Any], kind: type) -> ParameterError:
    named = re.search(r"(?:at `\$\.|required field `)(\w+)[^`]*`$", error)
    name = named[1] if named else ""
    fields = {field.encode_name: field.type for field in getattr(inspect.type_info(kind), "fields", ())}
    if name not in fields:
        return ParameterError(name, error)
    if name not in values:
        return ParameterError(name, f"`{name}` is missing")
    shown = str(values[name]).replace("`", "'")
    shown = f"{shown[:60]}…" if shown[60:] else shown
    return ParameterError(name, f"`{name}` takes {_expected(fields[name])}, not {shown!r}")


def _expected(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata(type=inner):
            return _expected(inner)
        case inspect.UnionType(types=kinds):
            return " or ".join(_expected(one) for one in kinds if not isinstance(one, inspect.NoneType))
        case inspect.LiteralType(values=choices):
            *others, last = (str(choice) for choice in choices if choice != "")
            return f"{', '.join(others)} or {last}" if others else last
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType():
            return f"a whole number{_range(kind)}"
        case inspect.FloatType():
            return f"a number{_range(kind)}"
        case inspect.StrType(max_length=int(most)):
            return f"text of at most {most:,} characters"
        case inspect.StrType(pattern=None):
            return "text"
        case inspect.ListType(item_type=item, min_length=least):
            return f"a list{f' of at least {least}' if least else ''}, each {_expected(item)}"
    return "a value of another form"


def _range(kind: inspect.IntType | inspect.FloatType) -> str:
    lower = f" from {kind.ge:,}" if kind.ge is not None else f" above {kind.gt:,}" if kind.gt is not None else ""
    if kind.le is not None and kind.le < _NO_LIMIT:
        return f"{lower} {'to' if lower else 'up to'} {kind.le:,}"
    if kind.lt is not None and kind.lt < _NO_LIMIT:
        return f"{lower} below {kind.lt:,}"
    return f"{lower} up" if kind.ge is not None else lower
