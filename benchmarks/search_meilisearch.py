"""Meilisearch as a contender in the search benchmark.

It answers only over HTTP, while the others run in the benchmark's own process. So it is charged its server's CPU time
alone, less that of answering a request that does nothing, and returns only ids. It gets all posts at once.
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from search_engines import Batches, Timer
from search_posts import Posts, Search

_INSTALLED = Path(__file__).parent.parent / ".cache/meilisearch/bin/meilisearch"
_SETTINGS = {
    "searchableAttributes": ["title", "text"],
    "filterableAttributes": ["language"],
    "sortableAttributes": ["published"],
    "rankingRules": ["sort", "words", "typo", "proximity", "attribute", "exactness"],  # so that newest is first
    "pagination": {"maxTotalHits": 10**9},  # for an exact count
}


@contextmanager
def _server(path: Path) -> Iterator[tuple[Callable[..., dict], Callable[[], float]]]:
    """A way to call a new server, and a clock of its CPU time."""
    if not (program := shutil.which(_INSTALLED) or shutil.which("meilisearch")):
        sys.exit("Meilisearch is not installed; run benchmarks/install_peers.sh")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Meilisearch has no password here, so run this within: unshare -rn sh -c 'ip link set lo up; ...'")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    options = ["--no-analytics", "--log-level", "ERROR", "--http-addr", address, "--http-payload-size-limit", "100GB"]
    with (
        subprocess.Popen([program, *options], cwd=path, stderr=subprocess.DEVNULL) as process,
        closing(HTTPConnection(address)) as connection,
    ):

        def call(method: str, route: str, body: object = None) -> dict:
            connection.request(method, route, body and json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = json.load(response)
            if response.status >= 400:
                raise RuntimeError(answer)
            return answer

        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection((connection.host, connection.port)):
                    break
                time.sleep(0.1)
            yield call, lambda: time.clock_gettime(~process.pid << 3 | 2)  # Linux's CPU clock of another process
        finally:
            process.terminate()


def build(path: Path, batches: Batches) -> float:
    names = ("id", "title", "text", "language", "published")
    posts = [{name: getattr(post, name) for name in names} for batch in batches for post in batch]
    with _server(path) as (call, clock):
        start = clock()
        call("PATCH", "/indexes/posts/settings", _SETTINGS)
        task = call("POST", "/indexes/posts/documents?primaryKey=id", posts)["taskUid"]
        while (state := call("GET", f"/tasks/{task}"))["status"] in ("enqueued", "processing"):
            time.sleep(1)
        if state["error"]:
            raise RuntimeError(state["error"])
        return clock() - start


@contextmanager
def opened(path: Path, posts: Posts) -> Iterator[Timer]:
    with _server(path) as (call, clock):

        def seconds(*request: object) -> float:
            start = clock()
            call(*request)
            time.sleep(0.001)  # A thread's time is counted when it stops running.
            return clock() - start

        def search(sought: Search) -> float:
            body = {
                "q": sought.text + " ",  # Without the space, the last word is a prefix.
                "matchingStrategy": "last" if sought.is_question else "all",
                "hitsPerPage": 10,
                "attributesToRetrieve": ["id"],
                "filter": f"language = {sought.language}" if sought.language else None,
                "sort": ["published:desc"] if sought.newest else None,
            }
            return seconds("POST", "/indexes/posts/search", body) - idle

        idle = median(seconds("GET", "/version") for _ in range(50))
        yield search
