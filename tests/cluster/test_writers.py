"""What could go wrong once the store has several writers."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Barrier

import psycopg
import pytest
from sqlalchemy import select, update

from feedhunt.crawl.service import running_service
from feedhunt.errors import NotFoundError, StoreError, UsageError
from feedhunt.store import changes, lanes, meta, posts, tables, tasks
from feedhunt.store.database import ConflictError, LockMode
from feedhunt.store.hosts import StoredHostState
from feedhunt.store.records import task_id
from index import IndexUnavailable
from tests.crawl.helpers import crawl, total
from tests.support.blogs import link, page, post, publish, rss
from tests.support.command import eventually
from tests.support.web import Reply

REAL_WORKERS = True

pytestmark = pytest.mark.cluster

A, B = "http://a.test/", "http://b.test/"


def together(*works):
    with ThreadPoolExecutor(len(works)) as pool:
        return [future.exception() or future.result() for future in [pool.submit(work) for work in works]]


def answering_together(web, urls):
    """So that their visits reach the store at the same moment."""
    barrier = Barrier(len(urls))
    for url in urls:
        web[url] = lambda _, reply=web.pages[url]: (barrier.wait(60), reply)[1]


def test_a_change_that_commits_late_is_still_indexed(app, web):
    crawl(app, publish(web, A))
    first, second = (each.id for each in app.posts.export())
    with app.store.write(LockMode.SHARED) as slow:
        posts.edit(slow, {first: {"text": "quince"}})
        with app.store.write(LockMode.SHARED) as quick:
            posts.edit(quick, {second: {"text": "medlar"}})
        app.index.catch_up()
        assert (total(app, "quince"), total(app, "medlar")) == (0, 1)
    app.index.catch_up()
    assert total(app, "quince") == 1


def test_one_feed_that_many_visits_find_at_once_is_adopted_once(app, web):
    feed, homes = publish(web, A, count=20), [f"http://mirror{n}.test/" for n in range(6)]
    for home in homes:
        web[home] = page(feed=feed)
    answering_together(web, homes)
    crawl(app, *homes)
    assert [(each.url, each.posts) for each in app.feeds.all()] == [(feed, 20)]
    assert len(list(app.posts.export())) == 20


def test_blogs_that_link_to_each_other_keep_to_a_sites_quota(open_app, web):
    app, homes = open_app(site_pages=5, spam_filter=False), [f"http://b{n}.test/" for n in range(8)]
    for n, home in enumerate(homes):
        deep = [f"http://deep.test/~user{n}{more}/" for more in range(3)]
        web[f"{home}feed.xml"] = rss(home, [post(home, k, link(url)) for k, url in enumerate([*homes[::-1], *deep])])
    answering_together(web, list(web.pages))
    assert not crawl(app, *web.pages, depth=1).counts["duplicate feeds"]
    with app.store.read() as connection:
        assert len([url for url in connection.scalars(select(tables.tasks.c.url)) if "deep.test" in url]) == 5
    assert total(app, "") == 8 * 11


def test_a_lane_that_is_woken_while_it_is_released_stays_due(app, postgres):
    app.sources.add(A)
    with app.store.write() as connection:
        lease = lanes.take(connection, time.time())
        tasks.change(connection, tasks.get(connection, task_id(A)), due=None)

    def release():
        with app.store.write(LockMode.NONE) as connection:
            lanes.release(connection, lease, time.time())

    with ThreadPoolExecutor(1) as pool:
        with app.store.write(LockMode.SHARED) as waker:
            tasks.change(waker, tasks.get(waker, task_id(A)), due=1.0)
            released = pool.submit(release)
            eventually(lambda: released.done() or postgres.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        released.result()
    with app.store.read() as connection:
        assert lanes.count_free(connection, time.time(), 9) == 1


def test_a_deadlock_undoes_one_transaction_and_says_so(app):
    barrier = Barrier(2)

    def write(*names):
        with app.store.write(LockMode.SHARED) as connection:
            meta.write(connection, names[0], names[0])
            barrier.wait(60)
            meta.write(connection, names[1], names[0])

    outcomes = together(lambda: write("x", "y"), lambda: write("y", "x"))
    assert {type(outcome) for outcome in outcomes} == {ConflictError, type(None)}
    with app.store.read() as connection:
        assert meta.read(connection, "x") == meta.read(connection, "y") != ""


def test_writers_that_freeze_inside_a_transaction_do_not_hold_up_the_cluster(app, open_app):
    other = open_app()
    with suppress(StoreError, psycopg.Error), ExitStack() as frozen:
        meta.write(frozen.enter_context(app.store.write(LockMode.SHARED)), "idle", "lost")
        driver = frozen.enter_context(app.store.write(LockMode.SHARED)).connection.driver_connection
        frozen.enter_context(driver.pipeline())
        driver.execute("INSERT INTO facts VALUES ('midway', 'lost') RETURNING name").fetchall()
        with other.store.claims() as claims:
            assert claims.share("crawl")
            other.sources.add(A)
    with other.store.read() as connection:
        assert meta.read(connection, "idle") == meta.read(connection, "midway") == ""
    assert other.sources.any()


def test_what_a_frozen_indexer_sends_on_waking_is_refused(app, cluster, web):
    from index.opensearch.engine import OpenSearchIndex

    crawl(app, publish(web, A, "quince", count=1))
    with app.store.claims() as claims:
        assert claims.take("index")
        turn = claims.next_turn()
    frozen = OpenSearchIndex([cluster["search_url"]], fence=lambda: turn)
    (key,), stamp = frozen.ids(), frozen.stamp()
    with app.store.write() as connection:
        posts.edit(connection, {key: {"text": "medlar"}})
    app.index.catch_up()
    for deleted in ([key], []):
        with pytest.raises(IndexUnavailable, match="version conflict"):
            frozen.apply([], deleted, stamp)
    assert (app.index.is_sound(), total(app, "medlar")) == (True, 1)


def test_each_job_has_one_worker_and_passes_on_when_that_stops(open_app):
    runs = Counter()

    def worker(name):
        app = open_app()
        return running_service(app.settings, app.store, [("count", 0.1, lambda: runs.update([name]))])

    with ExitStack() as later:
        with worker("first"):
            eventually(lambda: runs["first"])
            later.enter_context(worker("second"))
            eventually(lambda: runs["first"] > 20)
            assert not runs["second"]
        eventually(lambda: runs["second"])


def test_a_fast_clock_cuts_no_delay_short_and_cannot_join(app, monkeypatch):
    slow, fast, true_time = StoredHostState(app.store), StoredHostState(app.store), time.time
    assert not slow.take_turn("a.test", time.time(), time.time() + 50)
    fast.end_turn("a.test", time.time())  # as after a freeze
    monkeypatch.setattr(time, "time", lambda: true_time() + 100)
    assert fast.take_turn("a.test", time.time(), time.time() + 50) > 30
    with pytest.raises(UsageError, match=r"(9\d|100) s apart"):  # less the time that asking takes
        app.crawl()


def test_text_and_numbers_that_postgresql_cannot_hold_lose_no_post(app, web):
    item = '{"id": "1", "url": "http://a.test/\\u0000", "title": "a\\u0000\\ud800", "content_text": "quince\\u0000", '
    item += '"tags": ["\\u0000"], "attachments": [{"url": "http://a.test/a.mp3", "duration_in_seconds": 9e11}]}'
    web[A] = Reply('{"version": "https://jsonfeed.org/version/1", "title": "\\u0000", "items": [' + item + "]}")
    crawl(app, A)
    with app.store.write() as connection:
        connection.execute(update(tables.feeds).values(description="\0\ud800"))
    assert total(app, "quince") == 1
    with pytest.raises(NotFoundError):
        app.feeds.get("no\0body")


def test_a_queue_that_was_short_is_not_scanned_once_it_is_long(app):
    scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'changes'"
    with app.store.write() as connection:
        connection.exec_driver_sql(
            "INSERT INTO changes SELECT n, n, 'index' FROM generate_series(1, 50) AS n; ANALYZE changes"
        )
        for _ in range(20):
            changes.settle(connection, list(range(100_000, 100_020)))
        connection.exec_driver_sql("INSERT INTO changes SELECT n, n, 'index' FROM generate_series(100000, 500000) AS n")
        before = connection.exec_driver_sql(scans).scalar_one()
        changes.settle(connection, list(range(100_000, 100_400)))
        assert connection.exec_driver_sql(scans).scalar_one() == before > 0


def test_two_crawls_share_whole_sites_and_feeds(open_app, web):
    first, second = open_app(), open_app()
    for n in range(6):
        home = f"http://site{n}.test/"
        web[home] = page("".join(link(f"{home}{k}") for k in range(10)) + f"<p>Home of {n}</p>")
        for k in range(10):
            web[f"{home}{k}"] = page(f"<p>{post(home, k, 'quince')['description']}</p>")
        first.sites.add(home)
        first.sources.add(publish(web, f"http://blog{n}.test/", "medlar"), depth=0)
    assert all(summary.worked for summary in together(first.crawl, second.crawl))
    assert (total(first, "quince"), total(second, "medlar")) == (60, 6)
    assert max(Counter(web.asked("GET")).values()) == 1
