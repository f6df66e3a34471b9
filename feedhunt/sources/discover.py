"""Finds a site's feed without storing anything."""

import time
from dataclasses import dataclass

from feedhunt.config import load_settings
from feedhunt.crawl.reading import Context, FeedReading, read_document, read_feed
from feedhunt.discovery.finder import find_feed, follow_refreshes, mean_length
from feedhunt.discovery.findings import Page
from feedhunt.discovery.lists import address_from
from feedhunt.discovery.platforms import named_home
from feedhunt.errors import UsageError
from feedhunt.fetch.client import Client
from feedhunt.fetch.host_state import MemoryHostState
from feedhunt.fetch.transport import Request, Transport
from feedhunt.settings import Settings
from feedhunt.urls import endpoint_of, redact, with_credentials_of


@dataclass(frozen=True)
class Found:
    """An address that was tried. At most one is chosen, and it comes first."""

    url: str
    how: str
    chosen: bool
    why: str
    title: str = ""
    posts: int = 0


def discover(url: str, settings: Settings | None = None) -> list[Found]:
    """The feed that a crawl would follow for a page, and the addresses that it would pass over."""
    if not (address := address_from(url)):
        raise UsageError(f"{redact(url)!r} is not an http(s) URL")
    settings = settings or load_settings()
    context = Context(int(time.time()), take_sample=False)
    with Client(Transport(settings), MemoryHostState(), settings, endpoint_of(address)) as client:
        document, _ = follow_refreshes(client.fetch(Request(address)), client, lambda got: read_document(got, context))
        if isinstance(document, FeedReading):
            return [_chosen(document, "the URL itself")]
        if not isinstance(document, Page):
            raise UsageError(f"{redact(address)} is a list of blogs; `feedhunt add` takes it as a source")
        search = find_feed(
            document,
            named_home(document.url),
            lambda feed_url: read_feed(client.fetch(Request(with_credentials_of(address, feed_url))), context),
        )
    chosen = [_chosen(search.read, search.chosen.how)] if search.read and search.chosen else []
    return chosen + [Found(redact(url), how, False, why) for (url, how), why in search.passed_over.items()]


def _chosen(reading: FeedReading, how: str) -> Found:
    feed = reading.feed
    why = f"{len(feed.posts)} posts of {mean_length(feed):.0f} characters on average"
    return Found(redact(reading.response.lasting_url), how, True, why, feed.title, len(feed.posts))
