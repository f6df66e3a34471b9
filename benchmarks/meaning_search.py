"""Search by meaning at a million posts: its time beside search by words, its recall, its disk and its memory.

    python benchmarks/meaning_search.py DATA FOLDER [--posts 1000000]

DATA is a data directory with some thousands of real posts, after `feedhunt meaning update`. FOLDER keeps the generated
posts for later runs. They are short, about 120 words, which makes the search by words quicker than it would be.
With the two cluster settings in the environment, they go to that cluster, which must be empty.

Embedding a million posts takes hours, so their vectors are generated too. Each is a real post's, moved halfway (by
variance) at random, with the covariance of the real ones. The queries for recall are real titles.
Searches are timed in CPU time, which leaves out a cluster's servers.
"""

import argparse
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median
from urllib.parse import quote

import corpus
import numpy as np
import psutil
from contenders import free_port, listening
from sqlalchemy import bindparam, insert, update

from feedhunt import Feedhunt
from feedhunt.feeds.model import Identity, Post
from feedhunt.meaning import codes, updater
from feedhunt.settings import Settings
from feedhunt.store import direct, feeds, posts, tables, vectors
from feedhunt.store.records import Feed, task_id

QUERIES, BATCH, ROUNDS = 200, 20_000, 3


def add_posts(app: Feedhunt, count: int) -> None:
    """Each generated post is cut into four."""
    sizes, insertion = Counter[int](), insert(tables.posts)
    for batch in corpus.batches(count // 4, BATCH // 4):
        rows = []
        for item, part in product(batch, range(4)):
            words, key, blog = item.text.split(" "), 4 * item.id + part + 1, item.blog + 1
            words = words[len(words) * part // 4 : len(words) * (part + 1) // 4]
            url, title = f"https://blog{blog}.example/{key}", " ".join(words[-6:])
            post = Post(url=url, title=title, text=" ".join(words), published=item.published, language=item.language)
            stored = {"id": key, "feed_id": blog, "state": 0, "seen": item.seen, "live": False}
            rows.append(posts.row_of(post, Identity(*[key] * len(Identity._fields))) | stored)
            sizes[blog] += 1
        with app.store.write() as connection:
            direct.run_many(connection, insertion, rows)
    with app.store.write() as connection:
        for blog in range(1, max(sizes) + 1):
            home = f"https://{(host := f'blog{blog}.example')}/"
            feeds.add(connection, Feed(0, task_id(home), home, home, home, host, "", 1, "list", "", None, title=host))
        counted = update(tables.feeds).where(tables.feeds.c.id == bindparam("key"))
        connection.execute(counted, [{"key": blog, "posts": size} for blog, size in sizes.items()])


def real_vectors_and_titles(data: Path) -> tuple[np.ndarray, list[str]]:
    with Feedhunt.open(data, database_url="", search_url="") as app:
        titles = {post.id: post.title for post in app.posts.export()}
        asked = random.Random(0).sample([key for key, title in titles.items() if len(title) > 25], QUERIES)
        with app.store.read() as connection:
            return app.meaning.searcher(connection).vectors_of(titles.keys() - asked)[1], [titles[key] for key in asked]


def generated(real: np.ndarray, count: int) -> Iterator[tuple[range, np.ndarray]]:
    """Batches of post ids and their vectors."""
    chance, mean = np.random.default_rng(0), real.mean(axis=0)
    spread = np.linalg.cholesky(np.cov(real.T) + 1e-9 * np.eye(len(mean))).T.astype(np.float32)
    for start in range(0, count, BATCH):
        ids = range(start + 1, min(start + BATCH, count) + 1)
        noise = chance.standard_normal((len(ids), len(mean)), np.float32) @ spread
        yield ids, codes.normalised(mean + 0.5**0.5 * (real[chance.integers(len(real), size=len(ids))] - mean + noise))


def add_vectors(app: Feedhunt, real: np.ndarray, count: int) -> None:
    model = app.meaning.download()
    vectors.choose_model(app.store, model.name, model.fingerprint, model.dimensions)
    updater.queue_changes(app.store)
    for ids, batch in generated(real, count):
        with vectors.writing(app.store) as connection:
            made = {key: (0, code) for key, code in zip(ids, codes.encode(batch), strict=True)}
            vectors.save(connection, vectors.models(connection)[-1].id, made)
            vectors.dequeue(connection, ids)
    updater.index_vectors(app.settings, app.store)


def measure_recall(app: Feedhunt, real: np.ndarray, titles: list[str], count: int) -> None:
    with app.store.read() as connection:
        probes = list(map(app.meaning.searcher(connection).about_text, titles))
        queries = np.array([probe.vector for probe in probes])
        cosines = np.hstack([queries @ batch.T for _, batch in generated(real, count)])
        exact = [set((np.argpartition(-row, 10)[:10] + 1).tolist()) for row in cosines]
        started = time.perf_counter()
        shared = sum(len(best & probe.nearest(10).keys()) for probe, best in zip(probes, exact, strict=True))
    took = 1000 * (time.perf_counter() - started) / len(probes)
    print(f"{shared / len(probes) / 10:.1%} of the exact top ten, in {took:.1f} ms")


def measure_disk(app: Feedhunt, count: int) -> None:
    in_sqlite = """SELECT sum((SELECT pgsize FROM dbstat('main', 1) WHERE dbstat.name = own.name))
        FROM sqlite_master AS own WHERE tbl_name LIKE 'vector%'"""
    with app.store.read() as connection:
        query = "SELECT pg_total_relation_size('vectors')" if app.settings.is_cluster else in_sqlite
        print(f"{connection.exec_driver_sql(query).scalar() / count:.0f} bytes a post")


def searches() -> dict[str, list[str]]:
    chance, words = random.Random(0), corpus.vocabulary()
    rare = [" ".join(chance.sample(words[1000:30_000], 3)) for _ in range(40)]
    return {
        "a question": [f"how do I {some} with the {chance.choice(words[150:1000])}" for some in rare[:20]],
        "three rare words": rare[20:],
        "two common words": [" ".join(chance.sample(words[100:400], 2)) for _ in range(20)],
    }


def time_searches(app: Feedhunt, by_words: Feedhunt) -> None:
    def milliseconds(searched: Feedhunt, query: str) -> float:
        started = time.process_time()
        searched.posts.search(query)
        return 1000 * (time.process_time() - started)

    for kind, queries in searches().items():
        times = [[[milliseconds(one, query) for one in (by_words, app)] for query in queries] for _ in range(ROUNDS)]
        words, both = map(median, np.min(times, axis=0).T)
        print(f"{kind}: {words:.1f} ms by words, {both:.1f} ms with meaning: {both / words:.2f}x")


def time_cold_searches(data: Path) -> None:
    def cold(query: str, model: str) -> float:
        command, before = [sys.executable, "-m", "feedhunt", "--data", data, "search", query], os.times()
        subprocess.run(command, env=os.environ | {"FEEDHUNT_MEANING_MODEL": model}, capture_output=True, check=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    for kind, (query, *_) in searches().items():
        words, both = np.min(
            [[cold(query, "none"), cold(query, Settings(data).meaning_model)] for _ in range(5)], axis=0
        )
        print(f"{kind}, cold: {words:.2f} s by words, {both:.2f} s with meaning: {both / words:.2f}x")


def measure_memory(data: Path) -> None:
    """The whole service, with the model loaded for embedding and for searches, and next to nothing to crawl."""
    port = free_port()
    with Feedhunt.open(data) as app:
        app.sources.add("http://blog.example/")  # or it would add the starter pack
    command = [sys.executable, "-m", "feedhunt", "--data", str(data), "run", "--port", str(port)]
    with (
        socket.create_server(("127.0.0.1", 0)) as proxy,  # so that nothing could leave the machine
        listening(
            command, os.environ | {"FEEDHUNT_PROXY": f"http://127.0.0.1:{proxy.getsockname()[1]}"}, port
        ) as connection,
    ):
        for query in (query for queries in searches().values() for query in queries):
            connection.request("GET", f"/?q={quote(query)}")
            (response := connection.getresponse()).read()
            assert response.status == 200
        time.sleep(20)
        heaps = [one.memory_info().rss - one.memory_info().shared for one in psutil.Process().children(recursive=True)]
    print(f"the service's heap: {sum(heaps) / 1e6:.0f} MB in processes of {[heap // 10**6 for heap in heaps]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    args = parser.parse_args()
    large, (real, titles) = args.folder / str(args.posts), real_vectors_and_titles(args.data)
    with Feedhunt.open(large) as app, Feedhunt.open(large, meaning_model="none") as by_words:
        if not app.meaning.status().posts:
            add_posts(app, args.posts)
        if not app.meaning.status().embedded:
            add_vectors(app, real, args.posts)
        measure_recall(app, real, titles, args.posts)
        measure_disk(app, args.posts)
        app.index.catch_up()
        time_searches(app, by_words)
    time_cold_searches(large)
    measure_memory(large)


if __name__ == "__main__":
    main()
