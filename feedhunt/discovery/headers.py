"""Reads Link headers, and the target of a Refresh header or meta tag."""

import re

from feedhunt.urls import clean_url

LONGEST_REFRESH = 30

_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_PARAMETER = re.compile(r';\s*(\w+)\s*=\s*(?:"([^"]*)"|([^;,\s]*))')


def refresh_target(content: str, base: str) -> str:
    """Where a Refresh header or meta tag sends its reader soon; '' if nowhere."""
    found = _REFRESH.match(content)
    return clean_url(found[2], base) if found and int(found[1]) <= LONGEST_REFRESH else ""


def header_links(header: str) -> list[tuple[str, dict[str, str]]]:
    """Each address in a Link header, with its parameters."""
    return [
        (href, {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(rest)})
        for href, rest in _LINK.findall(header)
    ]
