"""feedhunt and its peers, each behind the same few verbs. Each runs with its defaults."""

import base64
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote

from feed_server import Server

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / ".cache/peers"
sys.path.append(str(ROOT))

from tests.support.postgres import Postgres, free_port  # noqa: E402

PATIENCE = 3600


@contextmanager
def listening(command: Sequence[Any], env: dict[str, str], port: int) -> Iterator[HTTPConnection]:
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                try:
                    (connection := HTTPConnection("127.0.0.1", port)).connect()
                    break
                except ConnectionError:
                    time.sleep(0.1)
            yield connection
        finally:
            process.terminate()


def ask(connection: HTTPConnection, method: str, path: str, body: str = "", **headers: str) -> Any:
    connection.request(method, path, body or None, {name.replace("_", "-"): text for name, text in headers.items()})
    response = connection.getresponse()
    text = response.read()
    assert response.status < 300, text
    return json.loads(text or "null")


def seconds_each(search: Any, queries: Sequence[str]) -> float:
    search(queries[0])
    started = time.perf_counter()
    for query in queries:
        search(query)
    return (time.perf_counter() - started) / len(queries)


class Feedhunt:
    name = "feedhunt"

    def __init__(self, server: Server, folder: Path, stack: ExitStack | None = None, **settings: object) -> None:
        self._list = folder / "feeds.txt"
        self._list.write_text("\n".join(server.urls))
        given = {"data": folder / "feedhunt", "proxy": server.proxy, "host_delay": 0} | settings
        self.env = os.environ | {f"FEEDHUNT_{name.upper()}": str(value) for name, value in given.items()}
        self.env |= server.trust

    def command(self, *args: object) -> list[str]:
        return [sys.executable, "-m", "feedhunt", *map(str, args)]

    def call(self, *args: object, stdin: str = "") -> str:
        options: dict[str, Any] = {"input": stdin, "capture_output": True, "encoding": "utf-8", "timeout": PATIENCE}
        return subprocess.run(self.command(*args), env=self.env, check=True, **options).stdout

    def ingest(self) -> None:
        self.call("crawl", self._list, "--depth", 0)

    def poll(self) -> None:
        self.call("crawl", "--force")

    def posts(self) -> int:
        status = json.loads(self.call("status", "--json"))
        return status["posts"] + status["rejected_posts"]

    def search_in_batch(self, queries: Sequence[str]) -> float:
        """The start of the command is included."""
        started = time.perf_counter()
        self.call("search", "-", "--json", stdin="\n".join(queries))
        return (time.perf_counter() - started) / len(queries)

    def search(self, queries: Sequence[str]) -> float:
        port = free_port()
        with listening(self.command("serve", "--port", port), self.env, port) as connection:
            return seconds_each(lambda query: ask(connection, "GET", f"/api/search?q={quote(query)}"), queries)


class Reader:
    name = "reader"
    program = PEERS / "reader/bin/python"

    def __init__(self, server: Server, folder: Path, stack: ExitStack) -> None:
        self._server, self._database = server, folder / "reader.db"

    def _call(self, verb: str, lines: Sequence[str] = ()) -> str:
        command = [self.program, Path(__file__).with_name("run_reader.py"), self._database, verb]
        env = os.environ | {"http_proxy": self._server.proxy, "no_proxy": "", "NO_PROXY": ""}
        options: dict[str, Any] = {"input": "\n".join(lines), "capture_output": True, "text": True, "timeout": PATIENCE}
        return subprocess.run(command, env=env, check=True, **options).stdout

    def ingest(self) -> None:
        self._call("update", self._server.urls)

    def poll(self) -> None:
        self._call("update")

    def posts(self) -> int:
        return int(self._call("count"))

    def search(self, queries: Sequence[str]) -> float:
        return float(self._call("search", queries))


class Miniflux:
    name = "Miniflux"
    program = PEERS / "miniflux/usr/bin/miniflux"

    def __init__(self, server: Server, folder: Path, stack: ExitStack) -> None:
        self._server, self._postgres, port = server, stack.enter_context(Postgres()), free_port()
        env = {
            "DATABASE_URL": f"{self._postgres.url('postgres')}?sslmode=disable", "LISTEN_ADDR": f"127.0.0.1:{port}",
            "RUN_MIGRATIONS": "1", "CREATE_ADMIN": "1", "ADMIN_USERNAME": "bench", "ADMIN_PASSWORD": "benchmark",
            "HTTP_PROXY": server.proxy, "HTTPS_PROXY": server.proxy, "DISABLE_SCHEDULER_SERVICE": "1",
            "BATCH_SIZE": "100000", **server.trust,
        }  # fmt: skip
        self._connection = stack.enter_context(listening([self.program], env, port))
        # A password is hashed on each request; a token is not.
        self._token = base64.urlsafe_b64encode(os.urandom(24)).decode()
        self._postgres.sql(f"INSERT INTO api_keys (user_id, token, description) VALUES (1, '{self._token}', 'bench')")

    def _ask(self, method: str, path: str, body: str = "") -> Any:
        return ask(self._connection, method, path, body, X_Auth_Token=self._token)

    def ingest(self) -> None:
        outlines = "".join(f'<outline text="{url}" xmlUrl="{url}"/>' for url in self._server.urls)
        self._ask("POST", "/v1/import", f'<opml version="2.0"><body>{outlines}</body></opml>')
        self._postgres.sql("UPDATE feeds SET checked_at = '2000-01-01', next_check_at = '2000-01-01'")
        self._ask("PUT", "/v1/feeds/refresh")
        deadline = time.monotonic() + PATIENCE
        while self._postgres.sql("SELECT count(*) FROM feeds WHERE checked_at < '2001-01-01'") != "0":
            assert time.monotonic() < deadline
            time.sleep(0.5)

    def posts(self) -> int:
        return int(self._postgres.sql("SELECT count(*) FROM entries"))

    def search(self, queries: Sequence[str]) -> float:
        self._postgres.sql("VACUUM ANALYZE")
        self._connection.close()
        return seconds_each(lambda query: self._ask("GET", f"/v1/entries?limit=10&search={quote(query)}"), queries)
