"""A simulated month of polling, on the posting times of real feeds: our schedule beside fixed intervals.

    python benchmarks/polling.py FOLDER

A capture shows only a feed's last posts, so its gaps between posts are replayed, in order, for as long as needed.
Each feed shows as many items at once as its capture does, and is taken to have validators.
"""

import random
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle, pairwise
from pathlib import Path
from statistics import median

from feedhunt.crawl import schedule
from feedhunt.errors import ParseError
from feedhunt.feeds import parse_feed
from feedhunt.store.memos import Rhythm
from feedhunt.times import DAY, HOUR

START, MONTH = 4_000_000_000, 30 * DAY
LEAST_DATES = 5
LEAST_SPAN = 15 * 60  # dates closer than this, all together, are a build's and not a rhythm


@dataclass
class Outcome:
    requests: int = 0
    missed: int = 0
    delays: list[float] = field(default_factory=list)


def histories(folder: Path) -> Iterator[tuple[list[int], int]]:
    """Each feed's posting times, before and through the month, and its window."""
    chance = random.Random(0)
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with suppress(ParseError):
            feed = parse_feed(path.read_bytes(), "http://feed.test/", "", START)
            dates = sorted(post.published for post in feed.posts if post.published)
            if len(set(dates)) >= LEAST_DATES and dates[-1] - dates[0] >= LEAST_SPAN:
                # News feeds pin a few old items; the newer three quarters give the rhythm.
                gaps = [later - earlier for earlier, later in pairwise(dates[len(dates) // 4 :])]
                if sum(gaps) >= LEAST_SPAN:
                    times = [int(START - sum(gaps) * (2 + chance.random()))]
                    for gap in cycle(gaps):
                        if times[-1] > START + MONTH + 10 * DAY:
                            break
                        times.append(times[-1] + gap)
                    yield times, len(feed.posts)


def follow(times: list[int], window: int, next_poll: Callable[[Rhythm, float], float], outcome: Outcome) -> None:
    now, last, end = float(START), None, bisect_right(times, START + MONTH)
    seen = bisect_right(times, now)
    known = schedule.with_new_posts([], times[max(seen - window, 0) : seen], None, now)
    while now < START + MONTH:
        last, now = now, next_poll(Rhythm(known, window), now)
        latest = bisect_right(times, now)
        oldest = max(seen, latest - window)
        outcome.requests += 1
        outcome.missed += max(min(oldest, end) - seen, 0)
        outcome.delays += [now - moment for moment in times[oldest : min(latest, end)]]
        known, seen = schedule.with_new_posts(known, times[oldest:latest], last, now), latest


def main() -> None:
    feeds, chance = list(histories(Path(sys.argv[1]))), random.Random(0)

    def run(name: str, next_poll: Callable[[Rhythm, float], float]) -> Outcome:
        outcome = Outcome()
        for times, window in feeds:
            follow(times, window, next_poll, outcome)
        print(f"{name:22} {outcome.requests:9,} {outcome.missed:8,} {median(outcome.delays) / 60:8.0f} min")
        return outcome

    print(f"{len(feeds)} feeds{'requests':>23} {'missed':>8} median delay")
    hourly = run("hourly", lambda _, now: now + HOUR)
    ours = run("feedhunt", lambda rhythm, now: schedule.next_poll(rhythm, now, chance.random()))
    interval = MONTH * len(feeds) / ours.requests
    run(f"every {interval / HOUR:.1f} hours", lambda _, now: now + interval)
    print(f"feedhunt makes {hourly.requests / ours.requests:.1f}x fewer requests than hourly polling")


if __name__ == "__main__":
    main()
