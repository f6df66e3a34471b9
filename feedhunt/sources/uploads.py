"""Lists that arrive as bytes. Only their http(s) addresses are taken, so none can name a local file."""

from feedhunt.discovery import kinds
from feedhunt.discovery.findings import PingList, UrlList
from feedhunt.errors import ParseError, UsageError
from feedhunt.sources.service import Added, Sources
from feedhunt.store.sql import chunked

MOST_URLS = 50_000
URLS_A_TRANSACTION = 200


def read_upload(name: str, body: bytes) -> UrlList:
    kind = kinds.kind_of(body)
    try:
        found = None if kind in ("feed", "page") else kinds.read_list(kind, body)
    except ParseError as error:
        raise UsageError(f"{name}: {error}") from None
    if isinstance(found, PingList):
        found = UrlList([ping.feed or ping.site for ping in found.pings], is_opml=False)
    if not found or not found.urls:
        raise UsageError(f"{name} holds no addresses; expected OPML, a ping list, or one http(s) URL a line")
    return found


def add_lists(sources: Sources, lists: list[UrlList], *, depth: int | None, aggregator: bool) -> Added:
    """Each address becomes a source. The crawler gets its turn at the store while a long list goes in."""
    urls = list(dict.fromkeys(url for found in lists for url in found.urls))
    if not 0 < len(urls) <= MOST_URLS:
        raise UsageError(f"give from 1 to {MOST_URLS:,} addresses; `feedhunt add FILE` takes longer lists")
    for chunk in chunked(urls, URLS_A_TRANSACTION):
        sources.add_urls(*chunk, depth=depth, aggregator=aggregator)
    return Added(urls, [entry for found in lists for entry in found.skipped])
