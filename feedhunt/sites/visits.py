"""A visit to a site's task: one time slice of its crawl. The task stays due until the crawl is complete."""

import time
from collections import deque

from feedhunt.crawl.visit import Visit, Visitors, after
from feedhunt.sites.archive import visit_archive
from feedhunt.sites.fetcher import Fetcher
from feedhunt.sites.recorder import Recorder
from feedhunt.sites.scope import Scope
from feedhunt.sites.time_slice import time_slice
from feedhunt.sites.walk import Walk
from feedhunt.store import feeds, sites
from feedhunt.store.records import Role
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
    walk = Walk(Scope(feed.url, site.rules, feed.home), known, site.crawl_number, site.is_full)
    recorder = Recorder(store, visit.recording, feed, site, walk, visit.counts)
    fetcher = Fetcher(walk, visit.client, visit.shared.workers, recorder.recall)
    deque(recorder.record(fetcher, time_slice(visit, len(known))), maxlen=0)
    with recorder.ending() as (connection, is_complete):
        again = after(site.rules.every * HOUR) if site.rules.every else None
        visit.succeed(connection, visit.task, again if is_complete else time.time())


VISITORS: Visitors = {Role.SITE: visit_site, Role.ARCHIVE: visit_archive}
