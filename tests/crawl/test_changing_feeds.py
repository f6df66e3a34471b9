"""Blogs that move, change their feed, or fail for a while."""

import time

import pytest

from tests.crawl.helpers import age_tasks, crawl, feed_at, statuses, total
from tests.support.blogs import START, page, ping_list, post, prose, publish, rss
from tests.support.web import Reply, redirect


def test_a_frozen_feed_gives_way_to_the_advertised_one(app, web):
    home = "http://a.test/"
    publish(web, home, count=3)
    crawl(app, home)
    web[home] = page(feed="/index.xml")
    feed_at(web, home, home + "index.xml", n=5)
    app.crawl(force=True)
    app.crawl(force=True)
    assert len(list(app.posts.export())) == 5, statuses(app)


def test_the_main_feed_replaces_a_tag_feed(app, web):
    home = "http://a.test/"
    publish(web, home, count=6)
    feed_at(web, home, home + "tags/cats/feed.xml", n=1)
    web["http://p.test/changes.xml"] = ping_list({"url": home, "rssUrl": home + "tags/cats/feed.xml"})
    crawl(app, "http://p.test/changes.xml")
    crawl(app, home)
    assert home + "feed.xml" in statuses(app), (statuses(app), len(list(app.posts.export())))


def test_a_named_tag_feed_does_not_hide_the_main_feed(app, web):
    home = "http://a.test/"
    publish(web, home, count=6)
    crawl(app, feed_at(web, home, home + "tags/cats/feed.xml", n=1), home)
    assert home + "feed.xml" in statuses(app), statuses(app)


def test_a_redirect_to_another_blog_loses_no_posts(app, web):
    one, two = publish(web, "http://a.test/"), publish(web, "http://b.test/")
    crawl(app, one, two)
    web[one] = redirect(two)
    app.crawl(force=True)
    assert len(list(app.posts.export())) == 4


def test_a_redirect_deletes_nothing_of_another_blog(app, web):
    one, two = publish(web, "http://a.test/"), publish(web, "http://b.test/")
    crawl(app, one, two)
    app.posts.forget("http://a.test/posts/1")
    web[one] = redirect(two)
    app.crawl(force=True)
    assert "http://b.test/posts/1" in [p.url for p in app.posts.export()]


@pytest.mark.parametrize("bad", [Reply(status=404), Reply(status=403), page("maintenance")])
def test_a_feed_that_was_broken_at_first_is_found_later(app, web, bad):
    home = "http://a.test/"
    feed = publish(web, home)
    good = web.pages[feed]
    web[feed] = bad
    crawl(app, home)
    web[feed] = good
    crawl(app, home, force=True)
    assert feed in statuses(app)


def test_one_error_page_does_not_unmake_a_ping_list(app, web):
    url = "http://p.test/changes.xml"
    publish(web, "http://a.test/")
    web[url] = ping_list({"url": "http://a.test/"})
    crawl(app, url)
    web[url] = page("Back soon")
    app.crawl(force=True)
    summary = app.sources.all()[0]
    assert summary.next_poll - time.time() < 7200, (summary.kind, (summary.next_poll - time.time()) / 86400)


def test_a_sources_scheme_can_be_corrected(app, web):
    feed = publish(web, "http://a.test/")
    crawl(app, "https://a.test/feed.xml")
    summary = crawl(app, feed)
    assert statuses(app) == {feed: "active"}, summary.failures


def test_forgetting_a_blog_covers_its_old_address(app, web):
    one = publish(web, "http://a.test/", count=4)
    crawl(app, one)
    web[one] = redirect("http://b.test/feed.xml")
    web["http://b.test/feed.xml"] = rss("http://b.test/", [post("http://a.test/", 4)])
    app.crawl(force=True)
    app.feeds.remove("http://b.test/feed.xml")
    assert not list(app.posts.export())


def test_a_forgotten_post_does_not_return_by_another_feed(app, web):
    home = "http://a.test/"
    feed = publish(web, home)
    crawl(app, feed)
    app.posts.forget(home + "posts/1")
    crawl(app, feed_at(web, home, home + "atom.xml", n=2))
    assert home + "posts/1" not in [p.url for p in app.posts.export()]


def test_a_blog_that_moves_only_its_home_page_is_merged(app, web):
    home = "http://a.test/"
    feed = publish(web, home)
    crawl(app, home)
    old = [post(home, n) for n in (1, 2)]
    web[feed] = Reply(status=404)
    web[home] = redirect("http://b.test/")
    publish(web, "http://b.test/", posts=[{k: v.replace("a.test", "b.test") for k, v in p.items()} for p in old])
    for _ in range(3):
        app.crawl(force=True)
    assert len(list(app.posts.export())) == 2, statuses(app)


def test_a_ping_for_another_format_counts(app, web):
    home = "http://a.test/"
    publish(web, home)
    crawl(app, home)
    age_tasks(app, fetched_at=time.time() - 7200)
    publish(web, home, count=3)
    feed_at(web, home, home + "atom.xml", n=3)
    web["http://p.test/c.xml"] = ping_list({"url": home, "rssUrl": home + "atom.xml"})
    crawl(app, "http://p.test/c.xml")
    assert next(app.feeds.all()).posts == 3


def test_a_ping_revives_a_blog_whose_feed_is_gone(app, web):
    home, p = "http://a.test/", "http://p.test/c.xml"
    feed = publish(web, home)
    web[p] = ping_list({"url": home})
    crawl(app, p)
    web[feed] = Reply(status=410)
    app.crawl(force=True)
    age_tasks(app, fetched_at=time.time() - 60 * 86400)
    web[home] = page(feed="/new")
    feed_at(web, home, home + "new")
    web[p] = ping_list({"url": home}, updated=START + 99999)
    app.crawl(force=True)
    assert statuses(app).get(home + "new") == "active"


def test_a_ping_right_after_a_poll_counts(app, web):
    home = "http://a.test/"
    feed = publish(web, home)
    crawl(app, feed)
    publish(web, home, count=3)
    web["http://p.test/c.xml"] = ping_list({"url": home})
    crawl(app, "http://p.test/c.xml")
    assert next(app.feeds.all()).posts == 3


def test_a_ping_with_an_unreachable_feed_falls_back_on_its_site(app, web):
    feed = publish(web, "http://a.test/")
    web["http://x.test/robots.txt"] = Reply(status=502)
    web["http://p.test/c.xml"] = ping_list({"url": "http://a.test/", "rssUrl": "http://x.test/f"})
    crawl(app, "http://p.test/c.xml")
    assert feed in statuses(app)


def test_a_dead_opml_member_falls_back_on_its_home_page(app, web, tmp_path):
    feed = publish(web, "http://a.test/")
    (path := tmp_path / "l.opml").write_text(
        '<opml><body><outline xmlUrl="http://a.test/old.rss" htmlUrl="http://a.test/"/></body></opml>'
    )
    crawl(app, str(path))
    app.crawl(force=True)
    assert feed in statuses(app)


def test_a_list_that_has_moved_is_polled_at_its_new_address(app, web):
    web["http://p.test/old"] = redirect("/c.xml")
    web["http://p.test/c.xml"] = ping_list()
    crawl(app, "http://p.test/old")
    web.log.clear()
    app.crawl(force=True)
    assert "http://p.test/old" not in web.asked()


def test_a_removed_source_goes_on_if_a_list_names_it(app, web, tmp_path):
    feed = publish(web, "http://a.test/")
    (path := tmp_path / "l.txt").write_text(feed)
    crawl(app, feed, str(path))
    app.sources.remove(feed)
    assert statuses(app)[feed] == "active"


def test_a_removed_source_stops_at_its_new_address(app, web):
    feed = publish(web, "http://a.test/")
    web["http://a.test/rss"] = redirect(feed)
    crawl(app, "http://a.test/rss")
    app.sources.remove("http://a.test/rss")
    assert statuses(app)[feed] == "paused"


def test_a_source_outlives_a_block(cli, web):
    url = "http://p.test/changes.xml"
    publish(web, "http://a.test/")
    feed = publish(web, "http://b.test/")
    web[url] = ping_list({"url": "http://a.test/"})
    cli("crawl", url)
    cli("spam", "block", "p.test")
    cli("crawl", "--force")
    cli("spam", "undo")
    web[url] = ping_list({"url": "http://b.test/"})
    cli("crawl", "--force")
    assert feed in [r["url"] for r in cli.rows("feeds")], cli("sources").stdout


def test_a_teaser_is_not_replaced_by_the_home_page(open_app, web):
    app = open_app(fetch_articles=True)
    home = "http://a.test/"
    feed = publish(web, home, posts=[post(home, 1, description="Zebra crossing notes […]")])
    web[home] = page("<article>" + f"<p>{prose(1, 200)}</p>" * 3 + "</article>")
    web[home + "posts/1"] = redirect(home, 302)
    crawl(app, feed)
    assert total(app, "zebra") == 1, web.asked()
