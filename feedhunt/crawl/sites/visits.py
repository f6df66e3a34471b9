"""A visit to a site's task: one stretch of its crawl. The task stays due until the crawl is complete."""

import time
from collections import deque

from feedhunt.crawl.sites.fetcher import Fetcher
from feedhunt.crawl.sites.recorder import Recorder
from feedhunt.crawl.sites.scope import Scope
from feedhunt.crawl.sites.stretch import stretch_of
from feedhunt.crawl.sites.walk import Walk
from feedhunt.crawl.visit import Visit, after
from feedhunt.store import feeds, sites
from feedhunt.times import HOUR


def visit_site(visit: Visit) -> None:
    store = visit.shared.store
    with store.read() as connection:
        feed = feeds.of_task(connection, visit.task.id)
        site = sites.get(connection, feed.id) if feed and feed.is_polled else None
        known = sites.entries(connection, site.feed_id) if site else []
    if not feed or not site or site.by_spider:
        with visit.recording() as connection:
            visit.succeed(connection, visit.task, None)
        return
    walk = Walk(Scope(feed.url, site.rules, feed.home), known, site.lap, site.is_full)
    recorder = Recorder(store, visit.recording, feed, site, walk, visit.counts)
    fetcher = Fetcher(walk, visit.client, visit.shared.workers, recorder.recall)
    deque(recorder.record(fetcher, stretch_of(visit, len(known))), maxlen=0)
    with recorder.ending() as (connection, is_complete):
        again = after(site.rules.every * HOUR) if site.rules.every else None
        visit.succeed(connection, visit.task, again if is_complete else time.time())
