"""How long one visit may keep a lane, in which feeds are waiting too."""

import itertools
import time
from collections.abc import Callable

from feedhunt.crawl.visit import Visit

SECONDS = 10.0
# Each visit loads what is known of the site, so a very large one gets longer visits to keep that cost in proportion.
ADDRESSES_A_SECOND = 5000


def time_slice(visit: Visit, addresses: int) -> Callable[[], bool]:
    """To be asked before each fetch. The crawler has already allowed the first."""
    until = time.monotonic() + max(SECONDS, addresses / ADDRESSES_A_SECOND)
    fetches = itertools.count()
    return lambda: not next(fetches) or (time.monotonic() < until and visit.shared.may_fetch())
