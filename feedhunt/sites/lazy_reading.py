"""Lets the main process name `reading.read_page` for a worker to run, without loading the parsers itself."""

from feedhunt.fetch.response import Response
from feedhunt.store.site_records import Reading


def read_page(response: Response, now: int, with_mentions: bool = False) -> Reading:
    from feedhunt.sites import reading

    return reading.read_page(response, now, with_mentions)
