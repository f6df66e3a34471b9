"""Search and indexing speed beside tantivy, SQLite FTS5 and stock Whoosh, on generated posts.

    python benchmarks/search.py [--posts 100000 1000000] [--keep FOLDER]

A million posts take about 8 GB of disk and ten minutes to index three ways; `--keep` saves the indexes for reuse.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, median
from threading import Thread

import corpus
import psutil
import search_engines as engines
from search_engines import Search

from index import Document

COMMIT_SIZE = 250
STOCK_WHOOSH_POSTS = 5000
ROUNDS = 5
BUILDERS = {
    "feedhunt": engines.build_feedhunt,
    "tantivy": engines.build_tantivy,
    "fts5": engines.build_fts5,
    "whoosh": engines.build_stock_whoosh,
}
COLD_SEARCH = """
import gc
gc.disable()
import sys, sqlalchemy, index
post = index.Document(0, 0, "", "A title", "Some water for the garden. " * 100, "en")
index.WhooshIndex(sys.argv[1]).search(index.Request("water garden"), lambda ids: dict.fromkeys(ids, post))
"""


def searches() -> dict[str, list[Search]]:
    """Ten of each kind, from the commonest word of all down to one in about 3% of posts."""
    words = corpus.vocabulary()
    ranks = (0, 10, 30, 60, 100, 150, 250, 400, 700, 1200)
    return {
        "common word": [Search((words[rank],)) for rank in ranks],
        "AND": [Search((words[rank], words[2 * rank + 5])) for rank in ranks],
        "phrase": [Search((words[rank], corpus.partner(words[rank])), is_phrase=True) for rank in ranks],
        "filtered": [Search((words[rank],), language=("en", "de")[n % 2]) for n, rank in enumerate(ranks)],
        "newest first": [Search((words[rank],), newest=True) for rank in ranks],
    }


def questions() -> list[Search]:
    """Ten words each: five small ones, and five of a post's own, from common to rare."""
    ranks = {word: rank for rank, word in enumerate(corpus.vocabulary())}
    found = []
    for number in range(10):
        own = sorted({word for word in corpus.post(number).text.split() if ranks.get(word, 0) > 100}, key=ranks.get)
        found.append(Search(("how", "do", "i", "the", "in", *own[:: len(own) // 5][:5]), is_question=True))
    return found


def build(engine: str, posts: int, path: Path) -> dict[str, float]:
    """CPU time a post, less that of making the posts up, and the most memory in use that no file backs."""
    corpus.post(0)
    process, making, heap = psutil.Process(), 0.0, 0

    def batches() -> Iterator[list[Document]]:
        nonlocal making
        source = corpus.batches(posts, COMMIT_SIZE)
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
    BUILDERS[engine](path, batches())
    return {"ms": (time.process_time() - start - making) * 1000 / posts, "heap_mb": heap / 1e6}


def built(engine: str, posts: int, folder: Path) -> Path:
    """An engine's index, built in a fresh process unless it was kept."""
    path = folder / f"{engine}-{posts}"
    note = path / "built"
    if not note.exists():
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            note.write_text(json.dumps(pool.submit(build, engine, posts, path).result()))
    costs, disk = json.loads(note.read_text()), sum(file.stat().st_size for file in path.iterdir())
    print(f"{path.name:17}{costs['ms']:7.3f} ms a post {costs['heap_mb']:6.0f} MB heap {disk / 1e6:6.0f} MB disk")
    return path


def milliseconds(run: Callable[[Search], object], search: Search) -> float:
    start = time.process_time()
    run(search)
    return (time.process_time() - start) * 1000


def compare_searches(posts: int, folder: Path) -> None:
    now = corpus.FIRST_DATE + posts * corpus.SECONDS_A_POST
    ours = built("feedhunt", posts, folder)
    contenders = {
        "FTS5": engines.open_fts5(built("fts5", posts, folder)),
        "tantivy": engines.open_tantivy(built("tantivy", posts, folder)),
        "BM25": engines.open_feedhunt(ours, now, rerank=False),
        "default": engines.open_feedhunt(ours, now, rerank=True),
    }

    def times(batch: list[Search]) -> list[float]:
        return [
            geometric_mean(median(milliseconds(run, search) for _ in range(ROUNDS)) for search in batch)
            for run in contenders.values()
        ]

    rows = {kind: times(batch) for kind, batch in searches().items()}
    rows["all"] = [geometric_mean(column) for column in zip(*rows.values(), strict=True)]
    rows["ten-word question"] = times(questions())
    print("\n| CPU ms |", " | ".join(contenders), "| FTS5 / BM25 | BM25 / tantivy | default / tantivy |")
    for kind, (fts5, tantivy, bm25, default) in rows.items():
        cells = (fts5, tantivy, bm25, default, fts5 / bm25, bm25 / tantivy, default / tantivy)
        print(f"| {kind} |", " | ".join(f"{cell:.2f}" for cell in cells), "|")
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
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the indexes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        built("whoosh", STOCK_WHOOSH_POSTS, folder)
        for posts in arguments.posts:
            compare_searches(posts, folder)
        compare_cold_starts([built("feedhunt", posts, folder) for posts in (1000, *arguments.posts)], scratch)


if __name__ == "__main__":
    main()
