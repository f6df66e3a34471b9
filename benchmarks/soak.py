"""The service at scale: memory while it works through many feeds beside a large frontier, and CPU once it is idle.

python benchmarks/soak.py [--feeds 50000] [--frontier 1000000]
"""

import argparse
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import feed_server
import psutil
from contenders import PATIENCE, Feedhunt

import feedhunt
from feedhunt.store import frontier
from feedhunt.store.records import Lead, Origin
from feedhunt.store.sql import chunked

DAILY_PAGES = 5000
IDLE_SECONDS = 60


def usage(service: psutil.Process) -> tuple[float, float]:
    """Megabytes and CPU seconds of the service with all its processes; shared pages count once."""
    megabytes = seconds = 0.0
    for process in (service, *service.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            megabytes += getattr(memory, "pss", memory.rss) / 1e6
            seconds += sum(process.cpu_times()[:2])
    return megabytes, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=50_000)
    parser.add_argument("--frontier", type=int, default=1_000_000)
    args = parser.parse_args()
    with (
        feed_server.serving([feed_server.small_feed()], args.feeds, editions=1) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        ours = Feedhunt(server, Path(folder), port=0, daily_pages=DAILY_PAGES)
        with feedhunt.Feedhunt.open(ours.env["FEEDHUNT_DATA"]) as app:
            ours.call("add", Path(folder, "feeds.txt"), "--depth", 0)
            leads = (Lead(f"http://lead{n}.test/", Origin.POST, rank=1 + n % 4) for n in range(args.frontier))
            for some in chunked(leads, 100_000):
                with app.store.write() as connection:
                    frontier.add(connection, some, frontier.Referrer(None, "", None), time.time())
            with psutil.Popen(ours.command("run"), env=ours.env, stdout=subprocess.DEVNULL) as service:
                try:
                    watch(app, service)
                finally:
                    service.terminate()


def watch(app: feedhunt.Feedhunt, service: psutil.Process) -> None:
    started = time.monotonic()
    while time.monotonic() < started + PATIENCE:
        time.sleep(30)
        status = app.status()
        feeds, minutes = sum(status.feeds.values()), (time.monotonic() - started) / 60
        print(
            f"{minutes:5.1f} min: {feeds:7,} feeds, {status.frontier:9,} waiting, {usage(service)[0]:5.0f} MB",
            flush=True,
        )
        if not status.due and not status.unindexed and status.today.get("admitted") == DAILY_PAGES:
            break
    time.sleep(20)
    before = usage(service)[1]
    time.sleep(IDLE_SECONDS)
    megabytes, after = usage(service)
    print(f"idle: {(after - before) / IDLE_SECONDS:.1%} of a core, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
