"""Which pages leave the index at the end of a crawl. One that was not reached, or that failed, stays."""

from feedhunt.sites.queue import PageQueue
from feedhunt.store.site_records import PageStatus, SitePage
from feedhunt.times import DAY

DOUBT_LASTS = 3 * DAY


def mark_drops(queue: PageQueue, now: float) -> list[int]:
    """Returns the keys of the pages to drop. Their entries, and those newly in doubt, join `queue.changed`."""
    reached, scope = queue.reached(), queue.scope
    texts = {entry.indexed for entry in reached if entry.status is PageStatus.INDEXED}
    # A site that shows one notice at every address is down, however long that lasts.
    is_up = len(texts) > 1
    is_believed = is_up or _shows_its_own_pages(reached)
    dropped = []
    for entry in (entry for entry in queue.entries.values() if entry.indexed):
        if entry.crawl_number != queue.crawl_number:
            is_dropped = not scope.covers(entry)
        elif entry.status is PageStatus.DOUBTED:
            entry.doubted_since = entry.doubted_since or now
            queue.changed[entry.key] = entry
            is_dropped = entry.indexed in texts or (is_up and now > entry.doubted_since + DOUBT_LASTS)
        elif entry.status in (PageStatus.PASSED, PageStatus.ALIAS):
            is_dropped = is_believed or entry.indexed in texts or not scope.covers(entry)
        else:
            is_dropped = entry.status is PageStatus.GONE
        if is_dropped:
            entry.indexed = 0
            queue.changed[entry.key] = entry
            dropped.append(entry.key)
    return dropped


def _shows_its_own_pages(reached: list[SitePage]) -> bool:
    """False if all addresses, the start page's too, are blank or lead to one notice."""
    read = [entry for entry in reached if entry.likeness]
    has_start = any(not entry.position and entry.status in (PageStatus.INDEXED, PageStatus.PASSED) for entry in read)
    return has_start or len({entry.likeness for entry in read if entry.status is not PageStatus.ALIAS}) > 1
