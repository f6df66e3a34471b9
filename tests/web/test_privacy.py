"""What visitors learn of the addresses that the operator supplied."""

import socket

import pytest

from feedhunt.errors import UsageError
from tests.support.blogs import page, post, publish, rss
from tests.web.test_safety import ENDPOINTS

HOME = "http://diary.test/"


@pytest.fixture
def visitor(serve):
    return serve(public_url="http://search.test/")


def crawl(app, web, feed, *sources):
    web[feed] = rss(HOME, [post(HOME, 1, "quince", link="#top"), post(HOME, 2, "quince")])
    app.sources.add(*sources or [feed], depth=0)
    app.crawl()


def everything_shown(client):
    paths = (endpoint.path.replace("{id}", "1") for endpoint in ENDPOINTS if endpoint.method == "GET")
    return "".join(client.get(path + query).text for path in paths for query in ("", "?q=quince&facets=1"))


def feeds_of_hits(client):
    return {hit["feed"] for hit in client.get("/api/search?q=quince").json()["hits"]}


@pytest.mark.parametrize("path", ["sesame.xml", "sesame/feed", "feed?tag=sesame", "feed?format=sesame"])
def test_an_address_from_the_operator_is_withheld_and_its_posts_are_not(app, web, visitor, path):
    crawl(app, web, HOME + path)
    assert "sesame" not in everything_shown(visitor)
    assert visitor.total("quince") == 2
    assert f'url="{HOME}"' in visitor.get("/changes.xml").text
    assert feeds_of_hits(visitor.as_admin()) == {HOME + path}


def test_a_page_from_the_operator_does_not_make_its_feed_known(app, web, visitor):
    web[f"{HOME}members/sesame"] = page(feed=f"{HOME}sesame.xml")
    crawl(app, web, f"{HOME}sesame.xml", f"{HOME}members/sesame")
    assert visitor.total("quince") == 2
    assert "sesame" not in everything_shown(visitor)


@pytest.mark.parametrize(("path", "source"), [("blog/atom.xml", "blog/atom.xml"), ("sesame.xml", "")])
def test_a_usual_or_advertised_address_is_shown(app, web, visitor, path, source):
    web[HOME] = page(feed=HOME + path)
    crawl(app, web, HOME + path, HOME + source)
    assert feeds_of_hits(visitor) == {HOME + path}
    assert f'rssUrl="{HOME}{path}"' in visitor.get("/changes.xml").text


def test_the_operator_has_the_last_word_and_polls_keep_to_it(app, web, visitor):
    feed = f"{HOME}shows/3929fc09-3930-46b6-94a0-884803a5287f"
    crawl(app, web, feed)
    admin = visitor.as_admin()
    assert "visitors do not see it" in admin.page("/blog/1").text
    for number, (action, shown) in enumerate([("public", {feed}), ("private", set())], 3):
        admin.submit("/admin/blogs/1", action=action)
        web[feed] = rss(HOME, [post(HOME, number, "quince")])
        app.crawl(force=True)
        assert feeds_of_hits(visitor) == shown


def test_a_password_is_never_made_public(app, web):
    crawl(app, web, f"{HOME}feed?token=abc")
    with pytest.raises(UsageError, match="stays private"):
        app.feeds.make_public(1)


def test_a_proxy_that_sends_no_header_opens_no_private_feed(app, web, site):
    app.sources.add(publish(web, HOME, "quince"), depth=0)
    app.crawl()
    app.feeds.make_private(1)
    assert site.total("quince") == 1
    with socket.create_connection(("127.0.0.1", int(site.address.rpartition(":")[2])), timeout=15) as line:
        line.sendall(b"GET /api/search?q=quince HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b'"total": 0' in line.makefile("rb").read()
