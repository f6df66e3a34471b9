"""The cluster on real servers, which it starts: how work grows with workers, and what each piece of work costs.

    python benchmarks/cluster.py scaling
    python benchmarks/cluster.py costs [FEEDS]
    python benchmarks/cluster.py search [POSTS]
    python benchmarks/cluster.py scans [FEEDS]

tests/support/install_servers.sh installs the servers.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

import corpus
import feed_server
import psutil

sys.path.append(str(Path(__file__).resolve().parent.parent))

from feedhunt import Feedhunt
from feedhunt.store import documents, evidence, feeds, meta, tables
from index import Request
from index.opensearch.engine import OpenSearchIndex
from tests.support.cluster import empty_cluster, index_url
from tests.support.command import Command, eventually
from tests.support.opensearch import OpenSearch
from tests.support.postgres import Postgres

LATENCY, CONNECTIONS, WINDOW_SECONDS = 1.0, 8, 30


def scaling(postgres: Postgres, opensearch: OpenSearch, folder: Path) -> None:
    """Each worker has a few connections to a slow web, so that it waits on the web and not on this machine."""
    with feed_server.serving([feed_server.small_feed()], hosts=3000, latency=LATENCY, editions=1) as web:
        rates = [_feeds_a_second(count, web, postgres, opensearch, folder) for count in (1, 4)]
    print(f"feeds a second: {rates[0]:.1f} on one worker, {rates[1]:.1f} on four, or {rates[1] / rates[0]:.2f}x")


def _feeds_a_second(
    workers: int, web: feed_server.Server, postgres: Postgres, opensearch: OpenSearch, folder: Path
) -> float:
    with empty_cluster(postgres, opensearch) as urls, Feedhunt.open(folder, **urls) as app, ExitStack() as stack:
        app.sources.add(*web.urls, depth=0)
        command = Command(folder, **urls, proxy=web.proxy, connections=CONNECTIONS, workers=1)
        for _ in range(workers):
            stack.enter_context(command.started("run", "--port", 0))
        eventually(lambda: app.status().workers == workers)
        time.sleep(WINDOW_SECONDS)
        before, started = sum(app.status().feeds.values()), time.monotonic()
        time.sleep(2 * WINDOW_SECONDS)
        return (sum(app.status().feeds.values()) - before) / (time.monotonic() - started)


def _cpu_seconds(process: psutil.Process, *, with_living_children: bool) -> float:
    total = sum(process.cpu_times()[:4])
    for child in process.children() if with_living_children else ():
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return total


@contextmanager
def _metered(name: str, units: int, postgres: Postgres, opensearch: OpenSearch) -> Iterator[None]:
    def readings() -> list[float]:
        return [
            1000 * _cpu_seconds(psutil.Process(), with_living_children=False),
            1000 * _cpu_seconds(psutil.Process(postgres.pid), with_living_children=True),
            1000 * _cpu_seconds(psutil.Process(opensearch.processes[0].pid), with_living_children=False),
            float(postgres.sql("SELECT pg_current_wal_lsn() - '0/0'")),
            float(postgres.sql("SELECT pg_snapshot_xmax(pg_current_snapshot())")),
        ]

    before = readings()
    yield
    print(f"{name:34}", *(f"{(after - was) / units:11.2f}" for was, after in zip(before, readings(), strict=True)))


def costs(postgres: Postgres, opensearch: OpenSearch, folder: Path, count: int = 2000) -> None:
    bodies, metered = feed_server.generated_feeds(count), partial(_metered, postgres=postgres, opensearch=opensearch)
    posts = count * feed_server.POSTS_A_FEED
    print(f"{'CPU ms':34}", *(f"{name:>11}" for name in ("feedhunt", "PostgreSQL", "OpenSearch", "WAL B", "commits")))
    with feed_server.serving(bodies) as web, empty_cluster(postgres, opensearch) as urls:
        command = Command(folder, **urls, proxy=web.proxy, host_delay=0.01)
        with Feedhunt.open(folder, **urls) as app:
            app.sources.add(*web.urls, depth=0)
            with metered("a post, in a feed's first reading", posts):
                command("crawl")
            sql = partial(postgres.sql, database=urls["database_url"].rpartition("/")[2])
            sql("VACUUM ANALYZE")
            with metered("a poll that finds no change", count):
                command("crawl", "--force")
            web.publish(feed_server.ONE_NEW_POST)
            with metered("a poll that finds one new post", count):
                command("crawl", "--force")
            posts = app.status().posts
            with metered("a post, reindexed", posts):
                app.index.rebuild()
        sql("VACUUM")
        sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE relname {} 'posts'"
        print(f"PostgreSQL: {int(sql(sizes.format('='))) / posts:,.0f} B a post")
        print(f"PostgreSQL: {int(sql(sizes.format('<>'))) / count:,.0f} B a feed, with its spam evidence")


def search(postgres: Postgres, opensearch: OpenSearch, folder: Path, most: int = 100_000) -> None:
    """At two sizes, to part a search's fixed cost from what grows with the index."""
    words, stored = corpus.vocabulary(), {}
    kinds = {
        "rare word": words[20_000:20_040],
        "middling word": words[1000:1040],
        "two middling words": [f"{one} {other}" for one, other in zip(words[300:340], words[400:440], strict=True)],
        "common word": words[40:80],
        "phrase": [f'"{word} {corpus.partner(word)}"' for word in words[300:340]],
    }

    def load(ids):
        return {key: stored[key] for key in ids}

    def milliseconds(query: str) -> tuple[float, int]:
        started = time.perf_counter()
        total = engine.search(Request(query, now=corpus.FIRST_DATE + most * corpus.SECONDS_A_POST), load).total
        return 1000 * (time.perf_counter() - started), total

    with index_url(opensearch) as url, closing(OpenSearchIndex([url])) as engine:
        engine.rebuild([], "")
        for size in (most // 10, most):
            fresh = [corpus.post(number) for number in range(len(stored), size)]
            stored |= {document.id: document for document in fresh}
            engine.apply(fresh, (), "")
            opensearch.ask("POST", "/_forcemerge?max_num_segments=5")
            opensearch.ask("POST", "/_refresh")
            opensearch.ask("POST", "/_flush")
            # A fresh segment also holds each request's body, for replicas to recover from, until it is merged.
            segments = opensearch.ask("GET", "/_cat/segments?format=json&bytes=b")
            least = min(int(each["size"]) / int(each["docs.count"]) for each in segments if int(each["docs.count"]) > 1)
            print(f"{size:,} posts, {engine.size() / size:,.0f} B each, and {least:,.0f} B in the leanest segment")
            for query in [query for queries in kinds.values() for query in queries[:20]] * 3:
                milliseconds(query)  # warms the JVM, on other queries than are timed
            for kind, queries in kinds.items():
                times, totals = zip(*map(milliseconds, queries[20:]), strict=True)
                print(f"  {kind:20} {median(times):7.1f} ms {median(totals):9,.0f} matches")


def scans(postgres: Postgres, opensearch: OpenSearch, folder: Path, count: int = 500_000) -> None:
    """The work that reads every feed. One blog in five is linked to, and one in fifty is suspect."""
    with (
        feed_server.serving([feed_server.small_feed()]) as web,
        empty_cluster(postgres, opensearch) as urls,
        Feedhunt.open(folder, **urls, proxy=web.proxy, host_delay=0) as app,
    ):
        app.sources.add(*web.urls, depth=0)
        app.crawl()
        varied = {
            "id": "n",
            "task_id": "n",
            "host": "'feed' || n || '.test'",
            "inlinks": "(n % 5 = 0)::int * 3",
            "verdict": "CASE WHEN n % 50 = 1 THEN 'suspect' ELSE 'accepted' END",
        }
        columns = ", ".join(varied.get(column.name, column.name) for column in tables.feeds.c)
        sql = partial(postgres.sql, database=urls["database_url"].rpartition("/")[2])
        sql(f"INSERT INTO feeds SELECT {columns} FROM feeds, generate_series(2, {count}) AS n")
        sql("INSERT INTO links SELECT host, '', id - k FROM feeds, generate_series(1, 3) AS k WHERE inlinks > 0")
        sql("VACUUM ANALYZE")
        with app.store.read() as connection:
            for name, work in {
                "loading the blogs' weights": lambda: documents.blog_weights(connection),
                "a search after a verdict": partial(_search_after_a_verdict, app),
                "the next such search": partial(_search_after_a_verdict, app),
                "counting feeds": lambda: feeds.count(connection, feeds.IS_ACTIVE & ~feeds.IS_REJECTED),
                "status and /metrics": app.status,
                "counting inlinks": lambda: evidence.changed_inlinks(connection),
            }.items():
                started = time.perf_counter()
                work()
                print(f"{name:28} {time.perf_counter() - started:6.3f} s at {count:,} feeds")


def _search_after_a_verdict(app: Feedhunt) -> None:
    with app.store.write() as connection:
        meta.standing_changed(connection)
    app.posts.search("note")


def main() -> None:
    benchmark = {"scaling": scaling, "costs": costs, "search": search, "scans": scans}[sys.argv[1]]
    with Postgres() as postgres, OpenSearch(java_options=()) as opensearch, tempfile.TemporaryDirectory() as folder:
        benchmark(postgres, opensearch, Path(folder), *map(int, sys.argv[2:]))


if __name__ == "__main__":
    main()
