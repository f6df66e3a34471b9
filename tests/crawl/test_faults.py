import os
import random
import shutil
import signal
import time
from contextlib import suppress
from subprocess import TimeoutExpired

import psutil
import pytest

from feedhunt import Feedhunt
from feedhunt.crawl.service import running_service
from feedhunt.crawl.workers import Workers
from feedhunt.errors import BusyError, ParseError, StoppedError
from feedhunt.store import lanes
from tests.crawl.helpers import crawl, statuses, total
from tests.support.blogs import link, ping_list, post, prose, publish, rss, spam_posts
from tests.support.cluster import embedded_only
from tests.support.command import Command, eventually
from tests.support.web import Reply, Web

REAL_WORKERS = True

A, B, PINGS = "http://a.test/", "http://b.test/", "http://pings.test/changes.xml"


def publish_blogosphere(web, blogs):
    def slowly(reply):
        return lambda _: time.sleep(0.03) or reply

    for n in range(blogs):
        publish(web, f"http://b{n}.test/", link(f"http://far{n % 7}.test/"), count=8)
        publish(web, f"http://far{n % 7}.test/")
    publish(web, "http://b0.test/", posts=spam_posts("http://b0.test/"))
    web[PINGS] = ping_list(*({"url": f"http://b{n}.test/"} for n in range(blogs)))
    web.pages = {url: slowly(reply) for url, reply in web.pages.items()}


def contents(data):
    with Feedhunt.open(data) as app:
        posts = list(app.posts.export())
        assert sorted(app.index.engine.ids()) == [post.id for post in posts]
        feeds = sorted((feed.url, feed.status, feed.posts) for feed in app.feeds.all())
        return feeds, sorted((post.feed, post.url, post.text) for post in posts)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("kills", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_kill_9_at_random_moments_changes_nothing(web, tmp_path, kills):
    publish_blogosphere(web, 60)
    settings = {"proxy": web.url, "host_delay": 0, "connections": 4, "real_workers": True}
    chance = random.Random(kills)
    started = time.monotonic()
    Command(tmp_path / "calm", **settings)("crawl", PINGS)
    seconds, expected = time.monotonic() - started, contents(tmp_path / "calm")
    while kills:
        cli = Command(tmp_path / f"stormy{kills}", **settings)
        for _ in range(min(kills, 4)):
            with cli.started("crawl", PINGS) as crawler:
                with suppress(TimeoutExpired):
                    crawler.wait(chance.uniform(0.05, 0.9) * seconds)
                    seconds *= 0.9  # it ended first; the machine may have grown quieter
                    break
                workers = psutil.Process(crawler.pid).children(recursive=True)
            kills -= 1
            eventually(lambda workers=workers: all(map(has_ended, workers)))
        cli("crawl", PINGS)
        assert contents(cli.data) == expected


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_crawl_stops_on_a_signal_and_goes_on_later(cli, web, number):
    feed = publish(web, A)
    reply, web[feed] = web.pages[feed], lambda _: time.sleep(30)
    with cli.started("crawl", feed) as crawler:
        eventually(web.asked)
        crawler.send_signal(number)
        assert crawler.wait(15) == 130
    web[feed] = reply
    cli("crawl")
    assert cli.rows("feeds")[0]["posts"] == 2


def test_a_crashed_or_hung_worker_costs_one_call():
    workers = Workers(1, seconds=3, megabytes=1000)
    with pytest.raises(ParseError, match="crashed"):
        workers.call(os._exit, 1)
    with pytest.raises(ParseError, match="more than 3 s"):
        workers.call(time.sleep, 60)
    assert workers.call(len, "abc") == 3
    workers.close()


def test_bad_feeds_do_not_stall_the_rest(app, web):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    web[f"{B}bomb"] = Reply(
        f'<!DOCTYPE rss [<!ENTITY e0 "x">{entities}]><rss><channel><title>&e12;</title></channel></rss>'
    )
    web[f"{B}deep"] = Reply("<rss><channel><item><description>" + "<b>" * 100_000)
    web[f"{B}page"] = Reply("<html>" + "<div><a href=x>" * 20_000)
    web[f"{B}noise"] = Reply(random.Random(1).randbytes(100_000), "application/xml")
    crawl(app, *web.pages, publish(web, A, "quince"))
    assert total(app, "quince") == 1


@pytest.mark.slow
def test_a_20_mb_feed_is_ordinary_input(open_app, web):
    app = open_app(spam_filter=False)
    web[A] = rss(A, [post(A, n, prose(n, 600), pubDate="") for n in range(5000)])
    assert len(web.pages[A].body) > 20e6
    crawl(app, A)
    assert total(app, "") == 5000


def test_when_our_network_is_down_no_feed_is_blamed_and_the_service_resumes(open_app, caplog):
    with Web() as proxy:
        feeds = [publish(proxy, f"http://b{n}.test/") for n in range(5)]
    app = open_app(proxy=proxy.url)
    app.sources.add(*feeds)
    with running_service(app.settings, app.store):
        eventually(lambda: "network is down" in app.status().paused_by)
        with Web(proxy.server_port) as restored:
            restored.pages = proxy.pages
            eventually(lambda: total(app, "") == 10)
    assert (caplog.text.count("network is down"), app.status().today.get("failed")) == (1, None)


def test_one_dead_host_is_blamed_but_not_all_of_them(open_app):
    app = open_app(proxy="")
    with Web() as one, Web() as two, Web() as three:
        with Web() as dead:
            feeds = [publish(server, f"{server.url}/") for server in (one, two, three, dead)]
            crawl(app, *feeds)
        app.crawl(force=True)
    summary = app.crawl(force=True)
    assert (summary.worked, summary.stopped_by) == (False, "our network is down")
    assert [(feed.url, feed.failures) for feed in app.feeds.all(failing=True)] == [(feeds[3], 1)]


def test_below_the_disk_reserve_ingest_pauses_and_search_goes_on(app, open_app, web):
    crawl(app, publish(web, A, "quince"))
    cramped = open_app(disk_reserve=10**9)
    assert "disk_reserve" in crawl(cramped, publish(web, B)).stopped_by
    assert (len(statuses(cramped)), total(cramped, "quince")) == (1, 1)


def test_a_worker_that_has_lost_its_lease_cannot_write(app):
    app.sources.add(A)
    with app.store.write() as connection:
        frozen = lanes.take(connection, time.time())
        assert lanes.take(connection, time.time()) is None
        assert lanes.take(connection, time.time() + lanes.LEASE_SECONDS + 1).lane == frozen.lane
        with pytest.raises(StoppedError):
            lanes.confirm(connection, frozen)


@embedded_only
@pytest.mark.parametrize("harm", ["missing", "cut", "old"])
def test_a_harmed_index_is_rebuilt_by_the_next_search(app, open_app, web, tmp_path, harm):
    folder = app.settings.data / "index"
    crawl(app, publish(web, A))
    shutil.copytree(folder, tmp_path / "old")
    crawl(app, publish(web, B, "quince"))
    if harm == "cut":
        os.truncate(max(folder.iterdir(), key=lambda path: path.stat().st_size), 10)
    else:
        shutil.rmtree(folder)
    if harm == "old":
        shutil.copytree(tmp_path / "old", folder)
    assert (total(open_app(), "quince"), total(open_app(), "")) == (1, 4)


@embedded_only
def test_a_data_directory_has_one_service(app):
    with running_service(app.settings, app.store), pytest.raises(BusyError), running_service(app.settings, app.store):
        pass


def test_the_service_takes_up_new_work_within_its_budget(open_app, web):
    app = open_app(daily_pages=2)
    feed = publish(web, A, "".join(link(publish(web, f"http://b{n}.test/")) for n in range(5)))
    with running_service(app.settings, app.store):
        open_app().sources.add(feed)
        eventually(lambda: total(app, "") == 6)
        assert (app.status().service, app.status().frontier) == ("running", 3)
    assert app.status().service == "stopped"
