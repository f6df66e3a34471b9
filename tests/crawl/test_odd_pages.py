"""Pages that mislead, and the requests that they may cost."""

import pytest

from tests.crawl.helpers import citing, crawl, feed_at, statuses
from tests.support.blogs import link, page, ping_list, post, publish, rss
from tests.support.web import Reply


def test_a_post_page_without_a_feed_leads_to_its_home(app, web):
    web["http://b.test/2024/x.html"] = page('<a href="/">home</a>')
    web["http://b.test/"] = page(feed="/out")
    feed = feed_at(web, "http://b.test/", "http://b.test/out")
    crawl(app, citing(web, "http://b.test/2024/x.html"), depth=1)
    first = statuses(app), web.asked()
    web["http://dir.test/"] = page(link("http://b.test/"))
    crawl(app, "http://dir.test/", depth=1)
    assert feed in statuses(app), first


@pytest.mark.parametrize("first", ["x7", "secret.html"])
def test_an_unreadable_link_does_not_rule_out_its_blog(app, web, first):
    feed = publish(web, "http://b.test/")
    web["http://b.test/x7"] = Reply(b"x", "application/pdf")
    web["http://b.test/robots.txt"] = Reply("User-agent: *\nDisallow: /secret", "text/plain")
    crawl(app, citing(web, "http://b.test/" + first, "http://b.test/"), depth=1)
    assert feed in statuses(app), web.asked()


def test_noindex_holds_when_a_blog_is_reached_by_a_post(app, web):
    feed = publish(web, "http://b.test/")
    web["http://b.test/"] = web["http://b.test/posts/1"] = page(
        feed=feed, head='<meta name="robots" content="noindex, nofollow">'
    )
    crawl(app, citing(web, "http://b.test/posts/1"), depth=1)
    assert statuses(app).get(feed) != "active"


def test_a_forbidden_feed_is_reported(app, web):
    home = "http://a.test/"
    publish(web, home)
    web[home + "robots.txt"] = Reply("User-agent: *\nDisallow: /feed.xml", "text/plain")
    summary = crawl(app, home)
    assert [(url, "robots.txt forbids it" in cause) for url, cause in summary.failures] == [(home, True)]
    assert "robots.txt forbids it" in app.sources.all()[0].error


def test_a_feedless_site_is_not_guessed_at_in_every_folder(app, web):
    web["http://shop.test/"] = page("".join(link(f"/dept{c}/") for c in "abcdefghijklmnopqrst"))
    for c in "abcdefghijklmnopqrst":
        web[f"http://shop.test/dept{c}/"] = page()
    crawl(app, "http://shop.test/", depth=1)
    assert sum(summary.status == 404 for summary in web.log) <= 15


def test_a_dead_feed_on_every_page_is_not_asked_for_again(app, web):
    web["http://s.test/"] = page("".join(link(f"/p{n}.html") for n in range(20)), feed="/gone")
    for n in range(20):
        web[f"http://s.test/p{n}.html"] = page(feed="/gone")
    crawl(app, "http://s.test/", depth=1)
    assert web.asked().count("http://s.test/gone") <= 2


def test_many_links_into_one_blog_cost_few_requests(app, web):
    feed = publish(web, "http://b.test/")
    for n in range(20):
        web[f"http://b.test/posts/{n}"] = page(feed=feed)
    web["http://s.test/"] = page("".join(link(f"http://b.test/posts/{n}") for n in range(20)))
    crawl(app, "http://s.test/", depth=1)
    assert sum("b.test" in url for url in web.asked()) <= 5


def test_a_failing_robots_file_is_not_asked_for_again(app, web):
    web["http://h.test/robots.txt"] = Reply(status=503)
    crawl(app, *(f"http://h.test/{n}.xml" for n in range(30)))
    assert len(web.log) <= 3


def test_a_dropped_head_is_followed_by_a_get(app, web):
    good = rss("http://b.test/", [post("http://b.test/", 1)])
    web["http://b.test/x7"] = lambda home: None if home.command == "HEAD" else good
    web["http://s.test/"] = page(link("http://b.test/x7"))
    summary = crawl(app, "http://s.test/", depth=1)
    assert statuses(app), summary.failures


def test_a_comment_feed_is_told_by_its_title(app, web):
    home = "http://a.test/"
    feed = publish(web, home)
    feed_at(web, home, home + "2024/hello/feed/", start=50)
    web[home] = page(
        head=f'<link rel="alternate" type="application/rss+xml" title="Comments on: Hello" href="/2024/hello/feed/">'
        f'<link rel="alternate" type="application/rss+xml" title="Posts" href="{feed}">'
    )
    crawl(app, home)
    assert list(statuses(app)) == [feed]


@pytest.mark.parametrize("home", ["http://a.test/no-comment/", "http://a.test/comment/"])
def test_a_blog_may_be_called_comment(app, web, home):
    web[home] = page(feed=home + "posts.atom")
    feed = feed_at(web, home, home + "posts.atom")
    crawl(app, home)
    assert feed in statuses(app)


def test_a_refresh_does_not_hide_the_pages_feed(app, web):
    home = "http://a.test/"
    feed = feed_at(web, home, home + "syndicate.rss")
    web[home] = page(
        f'<a href="{feed}">RSS</a>', head='<noscript><meta http-equiv="refresh" content="0;url=/nojs"></noscript>'
    )
    summary = crawl(app, home)
    assert feed in statuses(app), summary.failures


def test_a_500_on_one_guess_does_not_end_the_guessing(app, web):
    home = "http://a.test/"
    web[home] = page()
    web[home + "feed/"] = Reply(status=500)
    feed = feed_at(web, home, home + "index.xml")
    summary = crawl(app, home)
    app.crawl(force=True)
    assert feed in statuses(app), summary.failures


def test_a_list_may_be_served_as_html(app, web):
    feed = publish(web, "http://a.test/")
    web["http://l.test/list.php"] = Reply(feed + "\n")
    crawl(app, "http://l.test/list.php")
    assert feed in statuses(app)


def test_only_followed_feeds_count_toward_the_ceiling(open_app, web):
    app = open_app(max_feeds=3, languages=("de",))
    for n in range(8):
        publish(web, f"http://b{n}.test/")
    web["http://p.test/c.xml"] = ping_list(*({"url": f"http://b{n}.test/"} for n in range(8)))
    summary = crawl(app, "http://p.test/c.xml")
    assert not summary.waiting, (summary.waiting, summary.stopped_by, statuses(app))


def test_a_posts_link_does_not_inherit_the_feeds_token(cli, web):
    web["http://b.test/f?k=sekret"] = rss("", [post("http://b.test/", 1, link="#x")])
    cli("crawl", "http://b.test/f?k=sekret")
    assert [post["url"] for post in cli.rows("export", "posts")] == ["http://b.test/f#x"]


def test_a_list_member_that_never_worked_is_listed_as_failing(cli, web, tmp_path):
    feed = publish(web, "http://a.test/")
    (path := tmp_path / "l.txt").write_text(feed + "\nhttp://dead.test/feed.xml")
    cli("crawl", path)
    assert "dead.test" in cli("feeds", "--failing").stdout, cli("status").stdout + cli("sources").stdout
