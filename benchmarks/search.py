"""Search and indexing speed beside tantivy, SQLite FTS5, Meilisearch and stock Whoosh.

    python benchmarks/search.py [--posts 100000 1000000 | --export posts.jsonl] [--engines ...] [--keep FOLDER]

A search gives the top ten and an exact count. `bm25` is feedhunt without its default ranking. Stock Whoosh is only
timed at indexing, and it and Meilisearch take long over more than some thousands of posts.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, median
from threading import Thread

import psutil
import search_engines as engines
import search_meilisearch as meilisearch
from search_posts import Exported, Generated, Posts, Search

from index import Document

ROUNDS = 5
BUILDERS = {
    "feedhunt": engines.build_feedhunt,
    "tantivy": engines.build_tantivy,
    "fts5": engines.build_fts5,
    "meilisearch": meilisearch.build,
    "whoosh": engines.build_stock_whoosh,
}
"""One that works in another process gives that one's CPU seconds."""
OPENERS = {
    "feedhunt": engines.timed(engines.open_feedhunt),
    "bm25": engines.timed(partial(engines.open_feedhunt, rerank=False)),
    "tantivy": engines.timed(engines.open_tantivy),
    "fts5": engines.timed(engines.open_fts5),
    "meilisearch": meilisearch.opened,
}
COLD_SEARCH = """
import gc
gc.disable()
import sys, sqlalchemy, index
post = index.Document(0, 0, "", "A title", "Some water for the garden. " * 100, "en")
index.WhooshIndex(sys.argv[1]).search(index.Request("water garden"), lambda ids: dict.fromkeys(ids, post))
"""


def build(engine: str, posts: Posts, path: Path) -> dict[str, float]:
    """CPU time a post, less that of making the posts up, and the most memory in use that no file backs."""
    next(posts.batches())
    process, making, heap = psutil.Process(), 0.0, 0

    def batches() -> Iterator[list[Document]]:
        nonlocal making
        source = posts.batches()
        while True:
            start = time.thread_time()
            batch = next(source, None)
            making += time.thread_time() - start
            if batch is None:
                return
            yield batch

    def watch() -> None:
        nonlocal heap
        while not time.sleep(0.02):
            memory = process.memory_info()
            heap = max(heap, memory.rss - getattr(memory, "shared", 0))

    Thread(target=watch, daemon=True).start()
    start = time.process_time()
    if elsewhere := BUILDERS[engine](path, batches()):
        return {"ms": elsewhere * 1000 / posts.count, "heap_mb": float("nan")}
    return {"ms": (time.process_time() - start - making) * 1000 / posts.count, "heap_mb": heap / 1e6}


def built(engine: str, posts: Posts, folder: Path) -> Path:
    """An engine's index, built in a fresh process unless it was kept."""
    path = folder / f"{engine}-{posts.name}"
    note = path / "built"
    if not note.exists():
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            note.write_text(json.dumps(pool.submit(build, engine, posts, path).result()))
    costs, size = json.loads(note.read_text()), sum(file.stat().st_size for file in path.rglob("*")) / posts.count
    print(f"{path.name:20}{costs['ms']:7.3f} ms and {size:6.0f} bytes a post, {costs['heap_mb']:.0f} MB heap")
    return path


def compare_searches(names: list[str], posts: Posts, folder: Path) -> None:
    indexes = {name: "feedhunt" if name == "bm25" else name for name in names}
    paths = {engine: built(engine, posts, folder) for engine in dict.fromkeys(indexes.values())}
    names = [name for name in names if name in OPENERS]
    with ExitStack() as stack:
        timers = [stack.enter_context(OPENERS[name](paths[indexes[name]], posts)) for name in names]

        def times(batch: list[Search]) -> list[float]:
            """The engines take turns, so that a busy machine slows them alike."""
            rows = [[median(timer(search) for _ in range(ROUNDS)) for timer in timers] for search in batch]
            return [1000 * geometric_mean(max(each, 1e-6) for each in column) for column in zip(*rows, strict=True)]

        rows = {kind: times(batch) for kind, batch in posts.searches().items()}
        rows["all of those"] = [geometric_mean(column) for column in zip(*rows.values(), strict=True)]
        rows |= {"rare word": times(posts.rare_words()), "ten-word question": times(posts.questions())}
    print("\n| CPU ms |", " | ".join(names + [f"{names[0]} / {name}" for name in names[1:]]), "|")
    for kind, row in rows.items():
        print(f"| {kind} |", " | ".join(f"{cell:.2f}" for cell in row + [row[0] / each for each in row[1:]]), "|")
    print()


def compare_cold_starts(paths: list[Path], scratch: str) -> None:
    """A new process that imports sqlalchemy and makes one search, without pausing to collect garbage."""
    commands = {"import whoosh, numpy, sqlalchemy": ["import whoosh, numpy, sqlalchemy"]}
    commands |= {f"cold search, {path.name}": [COLD_SEARCH, str(path)] for path in paths}
    # Bytecode is cached, as it is in an installation.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(6 * ROUNDS):
        for name, arguments in commands.items():
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", *arguments], check=True, env=environment)
            times[name].append(time.perf_counter() - start)
    for name, taken in times.items():
        print(f"{name:36}{min(taken) * 1000:6.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--posts", type=int, nargs="+", default=[100_000])
    parser.add_argument("--export", type=Path, help="use real posts: a file made by `feedhunt export posts`")
    parser.add_argument("--engines", nargs="+", choices=OPENERS | BUILDERS, default=["feedhunt", "tantivy", "fts5"])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the indexes, for the next run")
    parser.add_argument("--cold", action="store_true", help="also time a new process's first search")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        collections = [Exported(arguments.export)] if arguments.export else list(map(Generated, arguments.posts))
        for posts in collections:
            compare_searches(arguments.engines, posts, folder)
        if arguments.cold:
            compare_cold_starts([built("feedhunt", each, folder) for each in (Generated(1000), *collections)], scratch)


if __name__ == "__main__":
    main()
