import json
import shutil
import time
from email.utils import formatdate

import pytest

from feedhunt.errors import NotFoundError, UsageError
from tests.support.blogs import post, publish
from tests.support.command import eventually
from tests.support.web import Reply

HOME, HOOK = "http://orchard.test/", "http://hook.test/in"


def write(web, *texts, home=HOME):
    return publish(web, home, posts=[post(home, number, text) for number, text in enumerate(texts)])


def received(web):
    return [json.loads(seen.body) for seen in web.log if seen.method == "POST" and seen.status == 200]


def urls(web):
    return [message["post"]["url"] for message in received(web)]


@pytest.fixture
def watched(app, web):
    web[HOOK] = Reply()
    app.sources.add(write(web, "quince"), depth=0)
    app.crawl()


def test_only_new_matches_alert(watched, app, web):
    write(web, "quince", "quince before the search was saved")
    app.crawl(force=True)
    saved = app.alerts.save("quince", HOOK)
    assert app.alerts.save("quince", HOOK).id == saved.id

    write(web, "quince, edited", "quince, also edited", "a new quince", "a new medlar")
    app.sources.add(write(web, "an old quince", home="http://archive.test/"), depth=0)
    app.crawl(force=True)
    assert app.alerts.deliver() == 1
    assert urls(web) == [f"{HOME}posts/2"]
    assert received(web)[0]["search"] == {"id": saved.id, "query": "quince"}

    write(web, "quince", "quince", "a new quince, edited", "a medlar that turns into a quince")
    app.crawl(force=True)
    app.index.rebuild()
    assert app.alerts.deliver() == 0
    assert app.alerts.get(saved.id).sent == 1


def test_a_new_blogs_latest_post_is_news_unless_all_share_its_date(watched, app, web):
    app.alerts.save("quince", HOOK)
    time.sleep(1)
    fresh, stamped, now = "http://fresh.test/", "http://stamped.test/", formatdate()
    app.sources.add(
        publish(web, fresh, posts=[post(fresh, 1, "quince"), post(fresh, 2, "quince", pubDate=now)]),
        publish(web, stamped, posts=[post(stamped, number, "quince", pubDate=now) for number in range(3)]),
    )
    app.crawl()
    app.alerts.deliver()
    assert urls(web) == [f"{fresh}posts/2"]


def test_a_match_outlives_failures_a_restart_and_a_lost_index(watched, app, open_app, web):
    app.alerts.save("quince", HOOK)
    web[HOOK] = Reply(status=503)
    write(web, "quince", "quince one", "quince two")
    if app.settings.is_cluster:
        app.index.engine.erase()
    else:
        shutil.rmtree(app.settings.data / "index")
    app.crawl(force=True)
    assert app.alerts.deliver() == 0
    (saved,), (failed,) = app.alerts.all(), [seen for seen in web.log if seen.method == "POST"]
    assert (saved.waiting, saved.error) == (2, "HTTP 503")

    web[HOOK], restarted = Reply(), open_app()
    eventually(lambda: restarted.alerts.deliver() and len(received(web)) == 2)
    assert sorted(urls(web)) == [f"{HOME}posts/1", f"{HOME}posts/2"]
    assert json.loads(failed.body) in received(web)
    assert failed.headers["Idempotency-Key"] == json.loads(failed.body)["id"]
    assert restarted.alerts.all()[0].waiting == 0


def test_a_match_that_is_always_refused_holds_up_no_other(watched, app, web):
    web[HOOK] = lambda handler: Reply(status=400 if b"posts/1" in web.log[-1].body else 200)
    app.alerts.save("quince", HOOK)
    write(web, "quince", "quince one", "quince two")
    app.crawl(force=True)
    eventually(app.alerts.deliver)
    assert urls(web) == [f"{HOME}posts/2"]


def test_what_cannot_be_saved(app):
    for query, webhook in (("", HOOK), ("after:banana", HOOK), ("a\0", HOOK), ("quince", "file:///x")):
        with pytest.raises(UsageError):
            app.alerts.save(query, webhook)
    with pytest.raises(NotFoundError):
        app.alerts.remove("one")


def test_the_commands(watched, app, web, cli):
    web[f"{web.url}/own"] = Reply()
    (saved,) = cli.rows("alerts", "add", "quince", "-medlar", "--webhook", f"{web.url}/own")
    with cli.started("search", "quince", "--follow", "--json") as follower:
        assert "Waiting" in follower.stderr.readline()
        write(web, "quince", "a new quince")
        app.crawl(force=True)
        assert [hit["url"] for hit in json.loads(follower.stdout.readline())["hits"]] == [f"{HOME}posts/1"]
    cli("alerts", "deliver")
    assert urls(web) == [f"{HOME}posts/1"]
    cli("alerts", "remove", saved["id"])
    assert app.alerts.all() == []


def test_a_post_that_another_feed_repeats_alerts_once(watched, app, web):
    planet = "http://planet.test/"
    app.sources.add(write(web, "medlar", home=planet), depth=0)
    app.crawl()
    app.alerts.save("quince", HOOK)
    write(web, "quince", "a new quince")
    app.crawl(force=True)
    app.alerts.deliver()
    publish(web, planet, posts=[post(HOME, 1, "a new quince"), post(planet, 2, "quince")])
    app.crawl(force=True)
    app.alerts.deliver()
    assert urls(web) == [f"{HOME}posts/1", f"{planet}posts/2"]


def test_atom_delivers_a_late_arrival_with_an_old_date(app, web, site):
    home = "http://late.test/"
    posts = [post(home, number, "quince") for number in range(1, 61)]
    app.sources.add(publish(web, home, posts=posts), depth=0)
    app.crawl()
    publish(web, home, posts=[*posts, post(home, 0, "quince")])
    app.crawl(force=True)
    assert f'"{home}posts/0"' in site.get("/search.atom?q=quince").text
