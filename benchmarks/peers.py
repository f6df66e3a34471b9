"""feedhunt beside reader and Miniflux, on loopback, in one run.

    python benchmarks/peers.py [FOLDER] [--feeds 700] [--alone] [--hosts 5000] [--https-only]

FOLDER holds feed files; without it, feeds are generated. Real feeds name real hosts, so run those without a network,
as root: `unshare -n sh -c 'ip link set lo up; make bench FEEDS=FOLDER'`.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import feed_server
from contenders import Feedhunt, Miniflux, Reader

from feedhunt.feeds.formats import looks_like_feed
from feedhunt.settings import Settings

QUERIES, QUERIES_FOR_PEERS = 2000, 200
LATENCY, HTTPS_LATENCY = 0.2, 0.05


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def queries_from(exported: str) -> list[str]:
    """One or two words out of a random post, so that each word is asked for as often as it is written."""
    chance, lines, queries = random.Random(0), exported.split("\n")[:-1], []
    while len(queries) < QUERIES:
        if words := re.findall(r"\b[a-z]{4,}\b", json.loads(chance.choice(lines))["text"]):
            queries.append(" ".join(chance.choices(words, k=chance.choice((1, 2)))))
    return queries


def show(work: str, costs: dict[str, float], unit: str) -> None:
    ours = costs["feedhunt"]
    cells = (
        f"{name} {cost:.2f} {unit}" + f" ({cost / ours:.1f}x)" * (name != "feedhunt") for name, cost in costs.items()
    )
    print(f"{work:28}", " | ".join(cells), flush=True)


def compare(feeds: list[bytes], alone: bool) -> None:
    with ExitStack() as stack:
        server = stack.enter_context(feed_server.serving(feeds))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ours = Feedhunt(server, folder)
        peers = [peer(server, folder, stack) for peer in (Reader, Miniflux) if peer.program.exists() and not alone]
        seconds = {each.name: timed(each.ingest) for each in (ours, *peers)}
        posts = {each.name: each.posts() for each in (ours, *peers)}
        print(
            f"{len(feeds)} feeds:", ", ".join(f"{name} {posts[name]} posts in {seconds[name]:.1f} s" for name in posts)
        )
        show("first ingest, a post", {name: 1000 * seconds[name] / posts[name] for name in posts}, "ms")

        queries = queries_from(ours.call("export", "posts"))
        theirs = {peer.name: 1000 * peer.search(queries[:QUERIES_FOR_PEERS]) for peer in peers}
        show("search, batch mode", {"feedhunt": 1000 * ours.search_in_batch(queries), **theirs}, "ms")
        show("search, HTTP", {"feedhunt": 1000 * ours.search(queries), **theirs}, "ms")

        pollers = [each for each in (ours, *peers) if hasattr(each, "poll")]
        for work, edition in (("bytes changed", feed_server.BYTES_CHANGED), ("one new post", feed_server.ONE_NEW_POST)):
            server.publish(edition)
            show(f"re-poll, {work}", {each.name: timed(each.poll) for each in pollers}, "s")
        print("posts gained:", ", ".join(f"{each.name} {each.posts() - posts[each.name]}" for each in pollers))


def compare_over_https(feeds: list[bytes], alone: bool) -> None:
    """Each host has its own certificate. A connection costs two round trips, and each request one."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        serving = feed_server.serving(feeds, latency=HTTPS_LATENCY, editions=1, ca_bundle=folder / "ca.pem")
        server = stack.enter_context(serving)
        peers = [Miniflux(server, folder, stack)] if Miniflux.program.exists() and not alone else []
        contenders = [Feedhunt(server, folder), *peers]
        seconds = {each.name: timed(each.ingest) for each in contenders}
        posts = {each.name: each.posts() for each in contenders}
    print("over HTTPS:", ", ".join(f"{name} {posts[name]} posts in {seconds[name]:.1f} s" for name in posts))
    show(
        f"HTTPS at {1000 * HTTPS_LATENCY:g} ms, a post",
        {name: 1000 * seconds[name] / posts[name] for name in posts},
        "ms",
    )


def slow_hosts(hosts: int) -> None:
    """Each host costs two requests, robots.txt and the feed, which the default delay keeps a second apart."""
    with (
        feed_server.serving([feed_server.small_feed()], hosts, LATENCY, editions=1) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        defaults = Settings(Path(folder))
        seconds = timed(Feedhunt(server, Path(folder), host_delay=defaults.host_delay).ingest)
    allowed = 2 * hosts * LATENCY / defaults.connections
    print(
        f"{hosts} slow hosts: {seconds:.1f} s, {allowed / seconds:.0%} of what {defaults.connections} connections allow"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--feeds", type=int, default=700, help="how many to generate; 0 skips the comparison")
    parser.add_argument("--hosts", type=int, default=5000, help="how many slow hosts; 0 skips them")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--https-only", action="store_true", help="run only the first ingest over HTTPS")
    args = parser.parse_args()
    if args.folder:
        bodies = (path.read_bytes() for path in sorted(args.folder.rglob("*")) if path.is_file())
        feeds = list(filter(looks_like_feed, bodies))
    else:
        feeds = feed_server.generated_feeds(args.feeds)
    if feeds and not args.https_only:
        compare(feeds, args.alone)
    if feeds:
        compare_over_https(feeds, args.alone)
    if args.hosts and not args.https_only:
        slow_hosts(args.hosts)


if __name__ == "__main__":
    main()
