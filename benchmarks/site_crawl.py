"""Crawls a folder of HTML, served on loopback, beside Scrapy; then crawls it again unchanged.

    python benchmarks/site_crawl.py /usr/share/doc/python3/html [--rounds 3]

Every contender is a whole process, timed from its start to its exit, with all pages indexed. They take turns.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread
from typing import NamedTuple

FIRST, AGAIN = "feedhunt", "feedhunt, unchanged site"
SCRAPY_LINKS = {"Scrapy": "scrapy", "Scrapy, with feedhunt's link reader": "feedhunt"}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: str


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # Scrapy keeps its connections open
    disable_nagle_algorithm = True

    def log_message(self, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *args: object) -> None:
        """A crawler hangs up on a file that it does not want."""


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with Server(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def timed(*args: str) -> Run:
    before, started = os.times(), time.perf_counter()
    env = {name: value for name, value in os.environ.items() if not name.startswith("FEEDHUNT_")}
    output = subprocess.run([sys.executable, *args], check=True, stdout=subprocess.PIPE, text=True, env=env).stdout
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(time.perf_counter() - started, cpu_seconds, output)


def one_round(url: str, scratch: str) -> Iterator[tuple[str, int, Run]]:
    feedhunt = partial(timed, "-m", "feedhunt", "--data", f"{scratch}/data")
    feedhunt("site", "add", url, "--delay", "0", "--no-sitemaps")
    first = feedhunt("crawl", "--json")
    yield FIRST, json.loads(first.output)["pages_added"], first
    again = feedhunt("crawl", "--force", "--json")
    yield AGAIN, json.loads(again.output)["pages_unchanged"], again
    for name, links in SCRAPY_LINKS.items():
        run = timed(str(Path(__file__).with_name("site_scrapy.py")), url, f"{scratch}/{links}", links)
        yield name, int(run.output), run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    runs, pages = defaultdict[str, list[Run]](list), {}
    with serving(options.folder) as url:
        for _ in range(options.rounds):
            with tempfile.TemporaryDirectory() as scratch:
                for name, pages[name], run in one_round(url, scratch):
                    runs[name].append(run)
    rates = {name: pages[name] / median(run.seconds for run in runs[name]) for name in runs}
    print("| | pages | seconds | CPU seconds | pages/s | against feedhunt |\n|---|---|---|---|---|---|")
    for name, rate in rates.items():
        cpu_seconds = median(run.cpu_seconds for run in runs[name])
        figures = f"{pages[name] / rate:.2f} | {cpu_seconds:.1f} | {rate:.0f} | {rate / rates[FIRST]:.2f}"
        print(f"| {name} | {pages[name]} | {figures} |")


if __name__ == "__main__":
    main()
