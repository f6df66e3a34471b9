"""Reads block lists: one domain a line, hosts files, and the `||domain^` lines of ad blockers."""

import re

from feedhunt.fetch.guard import is_private, literal_address
from feedhunt.urls import clean_host

_NAME = re.compile(r"(?:\*://|https?://|\|\|)?\*?\.?([^/^:\s]+)(?:[/^]\*?)?", re.IGNORECASE)


def read_domains(text: str) -> tuple[list[tuple[str, str]], list[str]]:
    """The (scope, name) pairs in a list, and the lines that held none.

    A hosts file names hosts; any other list names domains, with all that is below them.
    """
    targets, skipped = [], []
    for number, line in enumerate(text.splitlines(), 1):
        entry = line.partition("#")[0].strip(' \t,;"')
        if not entry or entry.startswith(("!", "[", "//")):
            continue
        first, *rest = entry.split()
        if rest and literal_address(first.partition("%")[0]):
            hosts = (clean_host(word) for word in rest)
            targets += [("host", host.removeprefix("www.")) for host in hosts if _is_public_name(host)]
            continue
        cells = (_NAME.fullmatch(cell.strip(" \"'")) for cell in re.split("[,;\t]", entry))
        names = [name for cell in cells if cell and _is_public_name(name := clean_host(cell[1]))]
        targets += [("domain", name.removeprefix("www.")) for name in names[:1]]
        if not names:
            skipped.append(f"line {number}: {line.strip()[:100]!r}")
    return targets, skipped


def _is_public_name(host: str) -> bool:
    return bool(host) and not is_private(host) and not literal_address(host) and not host.endswith(".localdomain")
