import xmlrpc.client

import pytest

from feedhunt import Feedhunt
from feedhunt.sources.pings import NEW_ADDRESSES_A_SITE
from feedhunt.store import frontier
from tests.support.blogs import link, publish
from tests.support.command import eventually
from tests.support.web import Reply, redirect

HOME = "http://pinger.test/"


def updates(site):
    return xmlrpc.client.ServerProxy(f"{site.address}/RPC2").weblogUpdates


def rest_ping(site, **parameters):
    return xmlrpc.client.loads(site.get("/ping", params=parameters).content)[0][0]


def crawl_when_pinged(app, pings=1):
    eventually(lambda: (status := app.status()).frontier + status.due == pings)
    app.crawl()


def test_each_form_of_ping_adds_a_blog_and_then_brings_its_poll_forward(app, web, site):
    forms = {
        "http://plain.test/": lambda home, feed: updates(site).ping("Blog", home),
        "http://wordpress.test/": lambda home, feed: updates(site).extendedPing("Blog", home, feed),
        "http://full.test/": lambda home, feed: updates(site).extendedPing("Blog", home, f"{home}new", feed, "tags"),
        "http://rest.test/": lambda home, feed: rest_ping(site, name="Blog", url=home, changesURL=feed),
    }
    for count in (2, 3):
        for home, send in forms.items():
            assert send(home, publish(web, home, link("http://linked.test/"), count))["flerror"] is False
        crawl_when_pinged(app, len(forms))
        assert {feed.url: feed.posts for feed in app.feeds.all()} == {f"{home}feed.xml": count for home in forms}
    assert "http://linked.test/" not in web.asked()


def test_a_ping_never_reaches_a_private_address(open_app, web, site):
    app, inside = open_app(allow_networks="127.0.0.0/8"), f"{web.url}/inside"
    for arguments in ((inside,), (HOME, inside), (inside.replace("127.0.0.1", "localhost"),), ("file:///x",), (7,), ()):
        assert updates(site).extendedPing("Blog", *arguments)["flerror"] is True
    web[HOME] = redirect(inside)
    updates(site).ping("Blog", HOME)
    crawl_when_pinged(app)
    assert web.asked() == [HOME]


def test_made_up_addresses_on_one_site_are_capped(app, serve):
    nodes = serve(), serve()
    for number in range(2 * NEW_ADDRESSES_A_SITE):
        updates(nodes[number % 2]).extendedPing("Blog", f"http://sub{number}.victim.test/", f"http://own{number}.test/")
    eventually(lambda: updates(nodes[0]).ping("Blog", "http://victim.test/")["flerror"])
    with app.store.read() as connection:
        assert frontier.size(connection) == NEW_ADDRESSES_A_SITE
    assert 429 in [nodes[0].get("/ping", params={"url": HOME}).status_code for _ in range(60)]


def test_a_ping_is_answered_while_the_store_is_busy(app, site):
    site.get("/healthz")
    with app.store.write():
        assert updates(site).ping("Blog", HOME)["flerror"] is False
    assert eventually(lambda: app.status().frontier) == 1


def test_what_is_no_ping_gets_a_fault(site):
    call = xmlrpc.client.dumps(("&a;", HOME), "weblogUpdates.ping").partition("?>")[2].replace("&amp;", "&")
    for body in ("", "<a>", f'<!DOCTYPE x [<!ENTITY a "b">]>{call}', xmlrpc.client.dumps((), "system.other")):
        with pytest.raises(xmlrpc.client.Fault):
            xmlrpc.client.loads(site.post("/RPC2", data=body).content)


def test_a_second_feedhunt_takes_our_changes_as_a_source(blogs, web, site, tmp_path):
    def forward(handler):
        answer = site.get(handler.path.removeprefix("http://first.test"))
        return Reply(answer.content, answer.headers["Content-Type"])

    web["http://first.test/changes.xml"] = web["http://first.test/robots.txt"] = forward
    with Feedhunt.open(tmp_path / "second", proxy=web.url, host_delay=0, workers=1, spam_filter=False) as second:
        second.sources.add("http://first.test/changes.xml", depth=0)
        second.crawl()
        assert {feed.title for feed in second.feeds.all()} == {"Orchard", "Cider Press"}
        assert second.sources.all()[0].kind == "pings"
