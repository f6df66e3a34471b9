"""Turns a form's or a command's filters into the query language."""

import re

_LEADING_JOINERS = re.compile(r"^(?:(?:OR|\|)\s+)+")


def narrowed(query: str, **filters: str | None) -> str:
    """The filters come first, where no open quote or bracket of the query can swallow them."""
    clauses = [f'{name}:"{value.replace(chr(34), " ")}"' for name, value in filters.items() if value]
    query = query.strip()
    return " ".join([*clauses, _LEADING_JOINERS.sub("", query)]).strip() if clauses else query
