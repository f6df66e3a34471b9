"""Filters, as forms and commands offer them."""

import re
import time
from contextlib import suppress

from feedhunt.times import day_of

_LEADING_JOINERS = re.compile(r"^(?:(?:OR|\|)\s+)+")


def narrowed(query: str, **filters: str | None) -> str:
    """The query with these filters. They come first, where no open quote or bracket can swallow them."""
    clauses = [f'{name}:"{value.replace(chr(34), " ")}"' for name, value in filters.items() if value]
    query = query.strip()
    return " ".join([*clauses, _LEADING_JOINERS.sub("", query)]).strip() if clauses else query


def filter_names() -> list[str]:
    from index.filters import FILTERS  # Not at the top, where every command would wait for it.

    return [f"{name}:" for name in sorted(["title", *FILTERS])]


def day_named(value: str) -> str:
    """The date that a value of `after:` or `before:` comes to, such as 2024-03-01 for 2024-03. Empty if none."""
    from index.filters import FILTERS
    from index.model import QueryError
    from index.query import Period

    with suppress(QueryError, ValueError, OverflowError, OSError):
        if value and isinstance(period := FILTERS["after"](value.strip(), int(time.time())), Period):
            return day_of(period.start)
    return ""
