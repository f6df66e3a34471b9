"""Three workers and three OpenSearch nodes, with one fault after another in the middle of the crawl."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from threading import Event
from urllib.parse import urlsplit

import psutil
import pytest

from feedhunt import Feedhunt
from tests.support.blogs import post, rss
from tests.support.cluster import empty_cluster
from tests.support.command import Command, eventually
from tests.support.opensearch import OpenSearch
from tests.support.postgres import Postgres
from tests.support.web import Reply

pytestmark = pytest.mark.cluster

HOSTS, BLOGS_A_HOST, POSTS_A_BLOG, DELAY = 24, 5, 3, 0.5


class Storm:
    def __init__(self, stack, web, tmp_path):
        self.web, self._stack, self._folder = web, stack, tmp_path
        self.postgres, self.opensearch = stack.enter_context(Postgres()), stack.enter_context(OpenSearch(nodes=3))
        self._urls = stack.enter_context(empty_cluster(self.postgres, self.opensearch))
        self.app = stack.enter_context(Feedhunt.open(tmp_path / "observer", **self._urls))
        self.workers, self.expected = {}, []
        for host in range(HOSTS):
            web[f"http://h{host}.test/robots.txt"] = Reply("User-agent: *\nDisallow: /closed/", "text/plain")

    def start_worker(self, name):
        settings = {"proxy": self.web.url, "host_delay": DELAY, "workers": 1, "connections": 2, "spam_filter": False}
        command = Command(self._folder / name, **self._urls, **settings, contact=f"{name}@example.org")
        with (self._folder / f"{name}.errors").open("w") as errors:
            self.workers[name] = self._stack.enter_context(command.started("run", "--port", 0, stderr=errors))
        # The status would not tell: it counts a killed worker until that has been silent for a while.
        assert "is running" in self.workers[name].stdout.readline(), self.errors_of(name)

    def errors_of(self, name):
        return (self._folder / f"{name}.errors").read_text()

    def add_blogs(self, wave):
        homes = [f"http://h{host}.test/{wave}{blog}/" for host in range(HOSTS) for blog in range(BLOGS_A_HOST)]
        for home in homes:
            posts = [post(home, n, "quince") for n in range(POSTS_A_BLOG)]
            self.web[f"{home}feed.xml"] = lambda _, reply=rss(home, posts): time.sleep(0.1) or reply  # noqa: B008
            self.expected += [each["link"] for each in posts]
        closed = [f"http://h{host}.test/closed/{wave}.xml" for host in range(HOSTS)]
        self.app.sources.add(*(f"{home}feed.xml" for home in homes), *closed, depth=0)

    def set_fetching(self, name, wave):
        """Adds blogs until this worker asks for one of them. On a busy machine the others may take a whole wave."""
        added = 1
        self.add_blogs(f"{wave}{added}-")

        def is_fetching():
            nonlocal added
            asked = [seen for seen in self.web.log if wave in seen.url]
            if any(name in seen.headers["User-Agent"] for seen in asked):
                return True
            if len({seen.url for seen in asked}) == added * HOSTS * BLOGS_A_HOST:
                added += 1
                self.add_blogs(f"{wave}{added}-")
            return False

        eventually(is_fetching, seconds=240)

    def wait_until_searchable(self):
        eventually(lambda: self.app.posts.search("quince", limit=0).total >= len(self.expected), seconds=240)

    @contextmanager
    def frozen(self, name):
        worker = psutil.Process(self.workers[name].pid)
        family = [worker, *worker.children(recursive=True)]
        for process in family:
            process.suspend()
        try:
            yield
        finally:
            for process in family:
                process.resume()

    @contextmanager
    def searching_throughout(self):
        """Any search that fails, or finds fewer posts than there were, fails the block."""
        least, ended = len(self.expected), Event()

        def search():
            totals = []
            while not ended.wait(0.1):
                totals.append(self.app.posts.search("quince").total)
            return totals

        with ThreadPoolExecutor(1) as pool:
            totals = pool.submit(search)
            try:
                yield
            finally:
                ended.set()
            assert min(totals.result()) >= least


def test_no_fault_loses_a_post_repeats_one_or_breaks_a_delay(web, tmp_path):
    with ExitStack() as stack:
        storm = Storm(stack, web, tmp_path)
        storm.add_blogs("calm")
        for name in ("first", "second", "third"):
            storm.start_worker(name)
        storm.wait_until_searchable()
        assert storm.app.status().workers == 3

        storm.set_fetching("second", "kill")
        storm.workers["second"].kill()
        storm.set_fetching("first", "freeze")
        with storm.frozen("first"):  # It runs the cluster's jobs. What it has leased is done only once that runs out.
            storm.wait_until_searchable()
            time.sleep(DELAY)
        del storm.workers["second"]
        storm.start_worker("fourth")

        storm.set_fetching("first", "restart")
        storm.postgres.control("restart", mode="immediate")
        storm.wait_until_searchable()

        eventually(lambda: storm.opensearch.ask("GET", "/_cluster/health")["status"] == "green", seconds=240)
        (manager,) = storm.opensearch.ask("GET", "/_cat/cluster_manager?format=json")
        with storm.searching_throughout():
            storm.set_fetching("third", "node")
            storm.opensearch.kill(int(manager["node"].removeprefix("node")))
            storm.wait_until_searchable()

        posts = list(storm.app.posts.export())
        assert sorted(each.url for each in posts) == sorted(storm.expected)
        assert storm.app.index.engine.ids() == [each.id for each in posts]
        assert {feed.posts for feed in storm.app.feeds.all()} == {POSTS_A_BLOG}
        assert not {name: storm.errors_of(name) for name, worker in storm.workers.items() if worker.poll() is not None}

    arrivals = defaultdict(list)
    for seen in web.log:
        arrivals[urlsplit(seen.url).hostname].append(seen.at)
    assert min(later - earlier for times in arrivals.values() for earlier, later in pairwise(sorted(times))) >= DELAY
    assert not [url for url in web.asked() if "/closed/" in url]
    assert sum(seen.url.endswith("/robots.txt") for seen in web.log) == HOSTS
