"""Blogs that share a host, and feeds whose home page is stale or too wide."""

import pytest

from tests.crawl.helpers import citing, crawl, feed_at, statuses
from tests.support.blogs import link, page, ping_list, post, publish, rss
from tests.support.web import Reply


def neighbours(web):
    for n in ("ann", "bob"):
        h = f"http://h.test/~{n}/"
        publish(web, h)
        feed_at(web, h, h + "feed.xml", claims="")
    return "http://h.test/~ann/", "http://h.test/~bob/"


@pytest.mark.parametrize("shape", ["users/{}/", "{}", "{}-and-co/"])
@pytest.mark.parametrize("how", ["post", "aggregator"])
def test_each_linked_blog_of_one_host_is_found(app, web, shape, how):
    homes = [f"http://h.test/{shape.format(n)}" for n in ("ann", "bob", "cy")]
    for home in homes:
        publish(web, home.rstrip("/") + "/")
        web[home] = web.pages[home.rstrip("/") + "/"]
    if how == "post":
        crawl(app, citing(web, *homes), depth=1)
    else:
        web["http://agg.test/f"] = rss("http://agg.test/", [post(home, 1, link=home) for home in homes])
        app.sources.add("http://agg.test/f", depth=0, aggregator=True)
        app.crawl()
    assert sum("h.test" in url for url in statuses(app)) == 3


@pytest.mark.parametrize("home", ["http://h.test/users/ann/", "http://h.test/my-tech-notes/", "http://h.test/posts/"])
def test_guesses_are_made_in_the_folder_that_was_named(app, web, home):
    web[home] = page(head='<meta name="generator" content="Hugo 0.120">')
    feed = feed_at(web, home, home + "index.xml")
    crawl(app, home)
    assert feed in statuses(app), web.asked()


def test_a_neighbours_feed_is_not_the_pages_own(app, web):
    feed, other = publish(web, "http://h.test/~ann/"), publish(web, "http://h.test/~bob/")
    web["http://h.test/~ann/"] = page(f'<a href="{other}">Bob</a>')
    crawl(app, "http://h.test/~ann/")
    assert list(statuses(app)) == [feed]


def test_a_portal_with_a_feed_leads_to_its_members(app, web):
    publish(web, "http://h.test/")
    feed = publish(web, "http://h.test/ann/")
    web["http://h.test/"] = page(link("/ann/"), feed="/feed.xml")
    crawl(app, "http://h.test/", depth=1)
    assert feed in statuses(app)


def test_forgetting_a_blog_does_not_bar_its_neighbour(app, web):
    ann, bob = neighbours(web)
    crawl(app, ann)
    app.feeds.remove(ann + "feed.xml")
    crawl(app, bob)
    assert bob + "feed.xml" in statuses(app)


def test_a_neighbour_does_not_take_over_a_dead_blog(app, web):
    ann, bob = neighbours(web)
    crawl(app, ann)
    web[ann + "feed.xml"] = Reply(status=410)
    app.crawl(force=True)
    crawl(app, bob)
    assert len(statuses(app)) == 2, [(feed.url, feed.posts) for feed in app.feeds.all()]


def test_two_blogs_may_count_their_guids_alike(app, web):
    for n in ("ann", "bob"):
        web[f"http://h.test/feeds/{n}.xml"] = rss(
            "http://h.test/", [post(f"http://h.test/{n}/", i, guid=str(i)) for i in (1, 2)]
        )
    web["http://p.test/c.xml"] = ping_list(
        *({"url": f"http://h.test/{n}/", "rssUrl": f"http://h.test/feeds/{n}.xml"} for n in ("ann", "bob"))
    )
    crawl(app, "http://p.test/c.xml")
    assert len(statuses(app)) == 2


def test_a_blog_within_a_blog_has_its_own_feed(app, web):
    home = "http://a.test/"
    feed = publish(web, home)
    web[home + "notes/"] = page(
        feed="/notes/feed.xml", head=f'<link rel="alternate" type="application/rss+xml" href="{feed}">'
    )
    other = feed_at(web, home + "notes/", home + "notes/feed.xml")
    crawl(app, home)
    crawl(app, home + "notes/")
    assert other in statuses(app)


def test_two_formats_with_a_stale_home_are_one_blog(app, web):
    home = "http://a.test/"
    web[home] = page(feed="/rss.xml")
    for n in ("rss.xml", "atom.xml"):
        feed_at(web, home, home + n, claims="http://localhost:4000/")
    web["http://s.test/"] = page(link(home) + link(home + "atom.xml") + link(home + "rss.xml"))
    crawl(app, "http://s.test/", depth=1)
    assert len(statuses(app)) == 1


def test_two_formats_above_their_home_are_one_blog(app, web):
    home = "http://a.test/"
    for n in ("rss.xml", "atom.xml"):
        feed_at(web, home, home + n, claims=home + "blog/")
    web["http://s.test/"] = page(link(home + "atom.xml") + link(home + "rss.xml"))
    crawl(app, "http://s.test/", depth=1)
    assert len(statuses(app)) == 1


def test_a_dead_feed_is_sought_where_it_was_advertised(app, web):
    home, p = "http://a.test/", "http://p.test/c.xml"
    web[home] = page(feed="/rss.xml")
    feed_at(web, home, home + "rss.xml", claims="http://old.test/")
    web[p] = ping_list({"url": home})
    crawl(app, p)
    web[home + "rss.xml"] = Reply(status=410)
    web[home] = page(feed="/new")
    feed_at(web, home, home + "new")
    app.crawl(force=True)
    assert home + "new" in statuses(app), web.asked()


def test_a_friends_hosted_feed_is_not_the_pages_own(app, web):
    home = "http://a.test/"
    feed = publish(web, home)
    web[home] = page(
        'Blogs I read: <a href="http://feeds.feedburner.com/friend">Friend</a>',
        head='<meta name="generator" content="Jekyll">',
    )
    feed_at(web, "http://friend.test/", "http://feeds.feedburner.com/friend")
    crawl(app, home)
    assert list(statuses(app)) == [feed]


def test_a_known_planet_does_not_hide_the_pages_own_feed(app, web):
    planet = publish(web, "http://planet.test/")
    feed = publish(web, "http://a.test/")
    web["http://a.test/"] = page(feed=feed, head=f'<link rel="alternate" type="application/rss+xml" href="{planet}">')
    crawl(app, planet)
    crawl(app, "http://a.test/")
    assert feed in statuses(app)
