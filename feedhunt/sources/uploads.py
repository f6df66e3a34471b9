"""Lists that arrive as bytes. Only their http(s) addresses are taken, so none can name a local file."""

from collections.abc import Sequence

from feedhunt.discovery import kinds
from feedhunt.discovery.findings import PingList, UrlList
from feedhunt.errors import ParseError, UsageError
from feedhunt.plain import one_line
from feedhunt.sources.service import CUT_OFF, Added, Sources

MOST_URLS = 50_000
LONGEST_NAME = 100


def read_upload(name: str, body: bytes) -> UrlList:
    kind = kinds.kind_of(body)
    try:
        found = None if kind in ("feed", "page") else kinds.read_list(kind, body)
    except ParseError as error:
        raise UsageError(f"{name}: {error}") from None
    if isinstance(found, PingList):
        homes = {ping.feed or ping.site: ping.site for ping in found.pings}
        found = UrlList(list(homes), is_opml=False, homes=homes)
    if not found or not found.urls:
        raise UsageError(f"{name} holds no addresses; expected OPML, a ping list, or one http(s) URL a line")
    return found


def add_uploads(
    sources: Sources,
    text: str,
    files: Sequence[tuple[str, bytes]],
    *,
    depth: int | None,
    aggregator: bool,
    personal: bool = False,
) -> Added:
    """Each address becomes a source, and each list a batch. Nothing is added unless all can be read."""
    lists = [("Pasted addresses", read_upload("the text", text.encode()))] if text.strip() else []
    lists += [(one_line(name)[:LONGEST_NAME], read_upload(name, body)) for name, body in files]
    added = Added(list(dict.fromkeys(url for _, found in lists for url in found.urls)))
    if not added.urls:
        raise UsageError("type an address, or choose a file")
    if len(added.urls) > MOST_URLS:
        raise UsageError(f"give {MOST_URLS:,} addresses at most; `feedhunt add FILE` takes longer lists")
    if personal:
        if files:
            raise UsageError("a personal subscription is one feed; type its address, and choose no file")
        return sources.add_urls(*added.urls, depth=depth, aggregator=aggregator, personal=True)
    for name, found in lists:
        sources.add_batch(
            name, {url: found.homes.get(url, "") for url in found.urls}, depth=depth, aggregator=aggregator
        )
        added.skipped += found.skipped
        added.warnings += [f"{name} {CUT_OFF}"] * found.is_cut_off
    return added
