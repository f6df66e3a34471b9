"""Search over HTTP with many clients: on an idle service, and during a crawl at full speed.

    python -m benchmarks.web [--posts 100000] [--clients 20] [--seconds 15] [--keep DIR]

All traffic stays on loopback. The blogs are those of `corpus.py`, behind a proxy that serves them from files.
"""

import argparse
import asyncio
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import formatdate
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import Process
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote, urlsplit

from benchmarks import corpus
from feedhunt import Feedhunt

POSTS_A_FEED = 25
SPARE_POSTS = 60_000  # more than a crawl gets through while it is measured
# The spam filter does all its work, but the generator's word salad is not held against it.
SETTINGS = {"host_delay": 0, "bandwidth": 0, "spam_suspect_at": 1, "spam_reject_at": 1}


@dataclass
class Load:
    milliseconds: list[float] = field(default_factory=list)
    outside_search: list[float] = field(default_factory=list)
    errors: int = 0

    @property
    def p95(self) -> float:
        return quantiles(self.milliseconds, n=20)[-1]


def write_feeds(folder: Path, posts: int) -> None:
    folder.mkdir(parents=True)
    for number, batch in enumerate(corpus.batches(posts, POSTS_A_FEED)):
        home = f"http://blog{number}.test/"
        items = "".join(
            f"<item><title>{escape(post.title)}</title><link>{home}{post.id}</link>"
            f"<pubDate>{formatdate(post.published)}</pubDate><description>{escape(post.text)}</description></item>"
            for post in batch
        )
        feed = f'<rss version="2.0"><channel><title>Blog {number}</title><link>{home}</link>{items}</channel></rss>'
        (folder / f"{number}.xml").write_text(feed, "utf-8")


def feed_urls(first_post: int, posts: int) -> list[str]:
    return [
        f"http://blog{n}.test/{n}.xml" for n in range(first_post // POSTS_A_FEED, (first_post + posts) // POSTS_A_FEED)
    ]


class FeedProxy(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return super().translate_path(urlsplit(path).path)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the service is stopped in mid-crawl
            super().handle()

    def log_message(self, *args: object) -> None:
        pass


def serve_feeds(server_socket: socket.socket, folder: Path) -> None:
    os.chdir(folder)
    server = ThreadingHTTPServer(("127.0.0.1", 0), FeedProxy, bind_and_activate=False)
    server.socket = server_socket
    server.serve_forever()


@contextmanager
def feed_proxy(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        process = Process(target=serve_feeds, args=(listener, folder), daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.kill()


@contextmanager
def service(settings: dict[str, object]) -> Iterator[int]:
    environment = os.environ | {f"FEEDHUNT_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "feedhunt", "run", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r":(\d+)/", process.stdout.readline())[1])
        finally:
            process.terminate()


def queries() -> list[str]:
    """Equal shares of a rare word, a common word, two words and a phrase."""
    chance, words = random.Random(0), corpus.vocabulary()
    common, middling, rare = words[20:300], words[300:3000], words[3000:30_000]
    pick = chance.choice
    return [
        query
        for word in chance.sample(middling, 250)
        for query in (pick(rare), pick(common), f"{pick(common)} {pick(middling)}", f'"{word} {corpus.partner(word)}"')
    ]


async def client(port: int, asked: list[str], until: float, load: Load) -> None:
    """Asks again as soon as it has its answer."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        while (started := time.perf_counter()) < until:
            writer.write(
                f"GET /api/search?q={quote(random.choice(asked))} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            load.milliseconds.append(1000 * (time.perf_counter() - started))
            if head.startswith(b"HTTP/1.1 200"):
                load.outside_search.append(load.milliseconds[-1] - json.loads(body)["took_ms"])
            else:
                load.errors += 1
    except (OSError, asyncio.IncompleteReadError):
        load.errors += 1
    writer.close()


async def measure(port: int, asked: list[str], clients: int, seconds: float) -> Load:
    load, until = Load(), time.perf_counter() + seconds
    await asyncio.gather(*(client(port, asked, until, load) for _ in range(clients)))
    return load


def compare(app: Feedhunt, port: int, options: argparse.Namespace) -> None:
    asked = queries()

    def row(name: str, clients: int, seconds: float = options.seconds) -> Load:
        before, load = app.status().posts, asyncio.run(measure(port, asked, clients, seconds))
        rates = (count / seconds for count in (len(load.milliseconds), app.status().posts - before))
        figures = f"{median(load.milliseconds):.1f} | {load.p95:.1f} | {load.errors} | {next(rates):,.0f}"
        print(f"| {name} | {clients} | {figures} | {next(rates):,.0f} |", flush=True)
        return load

    asyncio.run(measure(port, asked, 1, 5))  # warms the caches
    print(
        "| Service | Clients | p50 ms | p95 ms | Errors | Searches/s | Posts crawled/s |\n|---|---|---|---|---|---|---|"
    )
    alone, idle = row("idle", 1, 5), row("idle", options.clients)
    app.sources.add_urls(*feed_urls(options.posts, SPARE_POSTS), depth=0)
    time.sleep(5)  # the crawl gets up to speed
    busy = row("crawling", options.clients)
    row("crawling", 1, 5)
    if not app.status().due:
        sys.exit("the crawl ended before the measurement did; use fewer --seconds")
    print(f"\np95 while crawling is {busy.p95 / idle.p95:.2f} times that when idle.")
    print(f"HTTP, JSON and the client add {median(alone.outside_search):.2f} ms to a search.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--keep", type=Path, help="keep the feeds and the first crawl here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = (options.keep or Path(scratch)).absolute() / str(options.posts)
        if not kept.exists():
            write_feeds(kept / "feeds", options.posts + SPARE_POSTS)
        with feed_proxy(kept / "feeds") as proxy:
            settings = SETTINGS | {"proxy": proxy, "contact": "benchmark"}
            with Feedhunt.open(kept / "data", **settings) as app:
                if not app.sources.any():
                    app.sources.add_urls(*feed_urls(0, options.posts), depth=0)
                app.crawl()
                print(f"{app.status().posts:,} posts\n")
            settings["data"] = shutil.copytree(kept / "data", Path(scratch, "data"))
            with Feedhunt.open(**settings) as app, service(settings) as port:
                compare(app, port, options)


if __name__ == "__main__":
    main()
