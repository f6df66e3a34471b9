import hmac
from urllib.parse import parse_qsl

import pytest
from sqlalchemy import select, update

from feedhunt.crawl.websub import WebSub
from feedhunt.store.web_tables import subscriptions
from tests.support.blogs import publish
from tests.support.web import Reply, certify, redirect

HOME, HUB, PUBLIC = "http://pushed.test/", "https://hub.test/", "http://search.test"
TOPIC = f"{HOME}canonical.xml"


@pytest.fixture
def site(serve, web, tmp_path):
    web.tunnel_tls, bundle = certify(tmp_path, "hub.test")
    return serve(public_url=PUBLIC, ca_bundle=bundle)


def with_hub(web, hub=HUB, **options):
    atom = 'xmlns:atom="http://www.w3.org/2005/Atom"'
    links = f'<atom:link {atom} rel="hub" href="{hub}"/><atom:link {atom} rel="self" href="{TOPIC}"/>'
    return publish(web, HOME, extra=links, **options)


def subscribe(site, web):
    """One round of the service's work. Returns all the requests that hubs have had."""
    site.app.crawl()
    websub = WebSub(site.app.settings, site.app.store)
    websub.reconcile()
    websub.subscribe()
    return [dict(parse_qsl(seen.body.decode())) for seen in web.log if seen.method == "POST"]


def verify(site, asked, mode="subscribe", topic=TOPIC):
    intent = {"hub.mode": mode, "hub.topic": topic, "hub.challenge": "<b>7</b>", "hub.lease_seconds": 1000}
    return site.get(asked["hub.callback"].removeprefix(PUBLIC), params=intent)


def push(site, asked, secret, method="sha256"):
    signature = {"X-Hub-Signature": f"{method}={hmac.new(secret.encode(), b'<rss/>', method).hexdigest()}"}
    return site.post(asked["hub.callback"].removeprefix(PUBLIC), data=b"<rss/>", headers=signature if secret else {})


def test_subscribing_pushing_and_renewing(site, web):
    app, web[HUB] = site.app, Reply(status=202)
    app.sources.add(with_hub(web))
    (asked,) = subscribe(site, web)
    assert (asked["hub.mode"], asked["hub.topic"], asked["hub.verify"]) == ("subscribe", TOPIC, "async")
    assert verify(site, asked, topic=HOME).status_code == verify(site, asked, "unsubscribe").status_code == 404
    confirmed = verify(site, asked)
    assert (confirmed.text, confirmed.headers["Content-Type"][:10]) == ("<b>7</b>", "text/plain")
    assert site.get("/api/blogs/1").json()["pushed"]

    with_hub(web, count=3)
    for secret, method in (("wrong", "sha256"), (asked["hub.secret"], "md5")):
        assert push(site, asked, secret, method).status_code == 202
    assert app.status().due == 0
    push(site, asked, asked["hub.secret"])
    assert subscribe(site, web) == [asked]
    assert site.total("") == 3

    with app.store.write() as connection:
        row = connection.execute(select(subscriptions)).one()
        assert row.due < row.expires
        connection.execute(update(subscriptions).values(due=subscriptions.c.due - 900))
    assert subscribe(site, web) == [asked, asked]

    app.spam.decisions.decide("block", 1)
    subscribe(site, web)
    assert push(site, asked, asked["hub.secret"]).status_code == 410


@pytest.mark.parametrize(("hub", "key"), [(HUB, ""), ("http://hub.test/", ""), ("http://hub.test/", "its own")])
def test_a_secret_goes_only_over_tls_and_an_unsigned_push_is_a_ping(site, web, hub, key):
    web[hub] = Reply(status=202)
    site.app.sources.add(feed := with_hub(web, hub))
    (asked,) = subscribe(site, web)
    assert ("hub.secret" in asked) == (hub == HUB)
    web.log.clear()
    with_hub(web, hub, count=3)
    for _ in range(8):
        push(site, asked, key)
        site.app.crawl()
    assert site.total("") == 3
    assert web.asked() == [feed] * 3


def test_a_secret_follows_no_redirect_out_of_tls(site, web):
    web[HUB] = redirect("http://hub.test/", 307)
    site.app.sources.add(with_hub(web))
    assert len(subscribe(site, web)) == 1


def test_polling_goes_on_when_the_hub_fails(site, web):
    web[HUB] = Reply(status=500)
    site.app.sources.add(with_hub(web))
    assert len(subscribe(site, web)) == len(subscribe(site, web)) == 1
    blog = site.get("/api/blogs/1").json()
    assert blog["next_poll"]
    assert not blog["pushed"]


def test_a_feed_cannot_name_a_private_hub(site, web):
    site.app.sources.add(with_hub(web, f"{web.url}/hub"))
    assert subscribe(site, web) == []
    with site.app.store.read() as connection:
        assert "private" in connection.scalar(select(subscriptions.c.error))
