"""Crawls a folder of HTML, served on loopback, beside Scrapy; then crawls it again unchanged.

    python benchmarks/site_crawl.py /usr/share/doc/python3/html [--rounds 3]

Every contender is a whole process, timed from its start to its exit, with all pages indexed. They take turns.
"""

import argparse
import asyncio
import json
import mimetypes
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import unquote

FIRST, AGAIN, IDLE = "feedhunt", "feedhunt, unchanged site", "feedhunt, nothing due"
SCRAPY_LINKS = {"Scrapy": "scrapy", "Scrapy, with feedhunt's link reader": "feedhunt"}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: str


class Files(asyncio.Protocol):
    """Serves files from memory, with ETags and kept connections, so that the server takes little of the CPU."""

    def __init__(self, files: dict[str, tuple[str, bytes]]) -> None:
        self._files, self._received = files, b""

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        if not self._received.endswith(b"\r\n\r\n"):
            return
        request, self._received = self._received.decode("latin-1"), b""
        path = unquote(request.split()[1].partition("?")[0])
        kind, body = self._files.get(path.removesuffix("index.html"), ("", b""))
        status = "404 Not Found" if not kind else "304 Not Modified" if '"unchanged"' in request else "200 OK"
        head = f'HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\nETag: "unchanged"\r\n\r\n'
        self._transport.write(head.encode() + (body if status == "200 OK" else b""))


def serve(folder: Path) -> str:
    files = {
        f"/{path.relative_to(folder).as_posix()}".removesuffix("index.html"): (
            mimetypes.guess_type(path)[0] or "application/octet-stream",
            path.read_bytes(),
        )
        for path in folder.rglob("*")
        if path.is_file()
    }
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(loop.create_server(partial(Files, files), "127.0.0.1", 0))
    Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"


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
    yield IDLE, 0, feedhunt("crawl")
    for name, links in SCRAPY_LINKS.items():
        run = timed(str(Path(__file__).with_name("site_scrapy.py")), url, f"{scratch}/{links}", links)
        yield name, int(run.output), run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    runs, pages = defaultdict[str, list[Run]](list), {}
    url = serve(options.folder)
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as scratch:
            for name, count, run in one_round(url, scratch):
                pages[name] = count
                runs[name].append(run)
    wall = {name: median(run.seconds for run in runs[name]) for name in runs}
    cpu = {name: median(run.cpu_seconds for run in runs[name]) for name in runs}
    print("| | pages | seconds | CPU seconds | pages/s |\n|---|---|---|---|---|")
    for name in runs:
        print(f"| {name} | {pages[name]} | {wall[name]:.2f} | {cpu[name]:.2f} | {pages[name] / wall[name]:.0f} |")
    for name in SCRAPY_LINKS:
        print(f"pages/s against {name}: {pages[FIRST] / wall[FIRST] / (pages[name] / wall[name]):.1f}x")
    net = (wall[FIRST] - wall[IDLE]) / (wall[AGAIN] - wall[IDLE])
    print(f"unchanged against first: {wall[FIRST] / wall[AGAIN]:.1f}x; without start-up, as in the service: {net:.1f}x")


if __name__ == "__main__":
    main()
