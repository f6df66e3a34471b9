"""What visitors learn of the addresses that the operator supplied."""

import socket

import pytest

from feedhunt import privacy
from feedhunt.errors import UsageError
from tests.support.blogs import link, page, post, publish, rss
from tests.support.cluster import embedded_only
from tests.support.web import Reply, redirect
from tests.web.test_safety import ENDPOINTS

HOME = "http://diary.test/"


@pytest.fixture
def visitor(serve):
    return serve(public_url="http://search.test/")


def crawl(app, web, feed, *sources, first_link="#top"):
    web[feed] = rss(HOME, [post(HOME, 1, "quince", link=first_link), post(HOME, 2, "quince")])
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
    crawl(app, web, feed, first_link=f"{HOME}1")
    admin = visitor.as_admin()
    assert "visitors do not see it" in admin.page("/blog/1").text
    for number, (action, shown) in enumerate([("public", {""}), ("private", set()), ("public", {""})], 3):
        admin.submit("/admin/blogs/1", action=action)
        web[feed] = rss(HOME, [post(HOME, number, "quince")])
        app.crawl(force=True)
        assert feeds_of_hits(visitor) == shown
    app.feeds.make_public(1, address=True)
    assert feeds_of_hits(visitor) == {feed}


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


TOKEN_SOURCE = f"{HOME}feed?token=sesame"
PODCAST = "http://pod.test/feed/3929fc09-3930-46b6-94a0-884803a5287f.rss"


@pytest.mark.parametrize("answer", [redirect("/f/ab12cd34.xml"), page(feed="/f/ab12cd34.xml")])
def test_the_feed_that_a_private_source_leads_to_is_private(app, web, visitor, answer):
    web[TOKEN_SOURCE] = answer
    crawl(app, web, f"{HOME}f/ab12cd34.xml", TOKEN_SOURCE, first_link=f"{HOME}1")
    assert (visitor.total("quince"), visitor.as_admin().total("quince")) == (0, 2)
    assert "diary" not in everything_shown(visitor)


def test_a_blog_is_private_while_only_private_sources_lead_to_it(app, web, visitor):
    home, friend = "http://pod.test/", "http://friend.test/"
    web[PODCAST] = rss(home, [post(home, 1, "medlar")])
    publish(web, friend, "damson")
    web[TOKEN_SOURCE] = rss(HOME, [post(HOME, 1, link(PODCAST) + link(friend))])
    app.sources.add(TOKEN_SOURCE)
    app.crawl()
    assert app.posts.search("medlar OR damson").total == 2
    assert visitor.total("medlar OR damson") == 0
    assert "pod.test" not in visitor.get("/changes.xml").text
    app.sources.add(publish(web, "http://open.test/", link(friend)))
    app.crawl()
    assert (visitor.total("medlar"), visitor.total("damson")) == (0, 1)
    app.feeds.make_private("open.test")
    assert visitor.total("damson") == 0
    app.feeds.make_public("open.test")
    assert (visitor.total("medlar"), visitor.total("damson")) == (0, 1)


def test_the_members_of_a_private_list_are_private(app, web, visitor):
    web["http://reader.test/export?key=sesame"] = Reply(publish(web, HOME, "quince"), "text/plain")
    app.sources.add("http://reader.test/export?key=sesame")
    app.crawl()
    assert (visitor.total("quince"), app.posts.search("quince").total) == (0, 1)


@embedded_only
@pytest.mark.parametrize("secret", ["k7Qx9ZpL2mWv", "aeriolumbatenosacidu", "ab12cd34", "lpczzqiaf03fjucd"])
@pytest.mark.parametrize("field", ["link", "enclosure", "description", "home", "token"])
def test_a_feed_that_repeats_its_secret_is_private(app, web, visitor, secret, field):
    feed, echo = f"{HOME}private/{secret}.rss", f"{HOME}{secret}/"
    item = post(HOME, 1, "quince") | {"link": {"link": echo, "token": f"{HOME}1?token=sesame"}.get(field, HOME + "1")}
    web[feed] = rss(
        echo if field == "home" else HOME, [item | ({field: f"quince {echo}"} if field == "description" else {})]
    )
    if field == "enclosure":
        web.pages[feed].body = web.pages[feed].body.replace("</item>", f'<enclosure url="{echo}1.mp3"/></item>')
    app.sources.add(feed)
    app.crawl()
    assert visitor.total("quince") == 0
    with pytest.raises(UsageError, match="--address"):
        app.feeds.make_public(1)


def test_a_section_of_a_site_keeps_its_links(app, web, visitor):
    crawl(app, web, f"{HOME}engineering-notes/rss", first_link=f"{HOME}engineering-notes/1?sid=12")
    assert f"{HOME}engineering-notes/1" in visitor.get("/api/search?q=quince").text


def test_a_link_to_the_blog_does_not_reveal_its_withheld_feed(app, web, visitor):
    crawl(app, web, f"{HOME}sesame.xml")
    app.sources.add(publish(web, "http://fan.test/", link(f"{HOME}posts/2")))
    app.crawl()
    assert "sesame" not in everything_shown(visitor)


def test_a_members_feed_does_not_take_the_place_of_the_public_one(app, web, visitor):
    public = publish(web, HOME, "quince")
    web["http://list.test/feeds"] = Reply(HOME, "text/plain")
    app.sources.add("http://list.test/feeds", depth=0)
    app.crawl()
    web[f"{HOME}?token=sesame"] = page(feed="/members.xml")
    web[f"{HOME}members.xml"] = rss(HOME, [post(HOME, n, "quince medlar " * 200) for n in (1, 2, 3)])
    app.sources.add(f"{HOME}?token=sesame", depth=0)
    app.crawl()
    assert (feeds_of_hits(visitor), visitor.total("medlar")) == ({public}, 0)


def test_public_addresses_are_shown_whatever_they_look_like(app, web, visitor, monkeypatch):
    home, feed = "http://tube.test/channel/UCx7Qk9ZpL2mWv4Rt8Yb3Nd1", "http://tube.test/f?v=19095b918fd9"
    web[feed] = rss(home, [post("http://tube.test/", 1, "quince")])
    web["http://lists.test/small-web.txt"] = Reply(feed, "text/plain")
    monkeypatch.setattr(privacy, "_bundled", lambda: {"http://lists.test/small-web.txt"})
    app.sources.add("http://lists.test/small-web.txt", depth=0)
    app.crawl()
    assert feeds_of_hits(visitor) == {feed}
    assert visitor.page("/blog/1").select_one(".byline a")["href"] == home


def test_nothing_that_the_admin_sees_is_cached(visitor):
    admin = visitor.as_admin()
    assert {admin.get(path).headers["cache-control"] for path in ("/admin", "/?q=x", "/search.atom")} == {"no-store"}
    assert "no-store" not in visitor.get("/").headers["cache-control"]


def test_a_sign_in_link_is_spent_by_a_browser_that_is_signed_in(visitor):
    address = visitor.link()
    visitor.as_admin().get(address).raise_for_status()
    assert visitor.get(address).status_code == 403


@pytest.mark.parametrize("new", ["http://host.test/v2/sesame.xml", "http://other.test/sesame.xml"])
def test_a_move_keeps_an_address_withheld_and_a_blog_private(app, web, visitor, new):
    old = "http://host.test/sesame.xml"
    crawl(app, web, old, first_link=f"{HOME}1")
    app.feeds.make_private(old)
    web[old], web[new] = redirect(new), rss(HOME, [post(HOME, n, "quince") for n in (2, 3)])
    app.sources.add(publish(web, "http://fan.test/"))
    app.crawl(force=True)
    publish(web, "http://fan.test/", link(new))
    app.crawl(force=True)
    assert visitor.total("quince") == 0
    app.feeds.make_public(new)
    assert visitor.total("quince") == 3
    assert "sesame" not in everything_shown(visitor)


def test_the_target_of_a_temporary_redirect_is_kept_secret_too(app, web, visitor):
    web[f"{HOME}members.xml"] = redirect("http://cdn.test/k7Qx9ZpL2mWv/f.xml", 302)
    crawl(app, web, "http://cdn.test/k7Qx9ZpL2mWv/f.xml", f"{HOME}members.xml")
    assert "k7Qx" not in everything_shown(visitor)
