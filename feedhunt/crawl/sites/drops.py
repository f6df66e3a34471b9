"""Which pages leave the index at the end of a crawl. One that was not reached, or that failed, stays."""

from feedhunt.crawl.sites.agenda import Agenda
from feedhunt.store.site_records import Entry, Fate
from feedhunt.times import DAY

DOUBT_LASTS = 3 * DAY


def mark_drops(agenda: Agenda, now: float) -> list[int]:
    """Returns the keys of the pages to drop. Their entries, and those newly in doubt, join `agenda.changed`."""
    reached, scope = agenda.reached(), agenda.scope
    texts = {entry.indexed for entry in reached if entry.fate is Fate.INDEXED}
    # A site that shows one notice at every address is down, however long that lasts.
    is_up = len(texts) > 1
    is_believed = is_up or _shows_its_own_pages(reached)
    dropped = []
    for entry in (entry for entry in agenda.entries.values() if entry.indexed):
        if entry.lap != agenda.lap:
            is_dropped = not scope.covers(entry)
        elif entry.fate is Fate.DOUBTED:
            entry.doubted_since = entry.doubted_since or now
            agenda.changed[entry.key] = entry
            is_dropped = entry.indexed in texts or (is_up and now > entry.doubted_since + DOUBT_LASTS)
        elif entry.fate in (Fate.PASSED, Fate.ALIAS):
            is_dropped = is_believed or entry.indexed in texts or not scope.covers(entry)
        else:
            is_dropped = entry.fate is Fate.GONE
        if is_dropped:
            entry.indexed = 0
            agenda.changed[entry.key] = entry
            dropped.append(entry.key)
    return dropped


def _shows_its_own_pages(reached: list[Entry]) -> bool:
    """False if all addresses, the start page's too, are blank or lead to one notice."""
    read = [entry for entry in reached if entry.likeness]
    has_start = any(not entry.place and entry.fate in (Fate.INDEXED, Fate.PASSED) for entry in read)
    return has_start or len({entry.likeness for entry in read if entry.fate is not Fate.ALIAS}) > 1
