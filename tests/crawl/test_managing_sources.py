"""Taking back uploads, retrying and pausing, adding again, and renaming."""

import pytest

from feedhunt.discovery.lists import read_opml
from feedhunt.errors import UsageError
from feedhunt.sources.service import Removal
from feedhunt.sources.uploads import add_uploads
from tests.support.blogs import link, page, post, publish, rss
from tests.support.web import Reply, redirect

A, B, C, D = (f"http://{name}.test/" for name in "abcd")


def upload(app, name, text, depth=0):
    return add_uploads(app.sources, "", [(name, text.encode())], depth=depth, aggregator=False)


def states(app):
    return {source.url: source.state for source in app.sources.all()}


def test_an_upload_is_taken_back_without_what_was_also_added_otherwise(app, web):
    publish(web, A), publish(web, B), publish(web, C, link(D)), publish(web, D, count=3)
    app.sources.add(A)
    for _ in range(2):
        upload(app, "first.txt", f"{A}\n{B}\n{C}", depth=1)
    upload(app, "second.txt", f"{A}\n{B}")
    app.crawl()
    assert [(batch.name, batch.sources, batch.posts) for batch in app.sources.batches()] == [
        ("second.txt", 1, 2),
        ("first.txt", 2, 7),
    ]
    assert app.sources.removal("first.txt", batch=True) == Removal("first.txt", sources=1, feeds=2, posts=5)
    assert app.sources.remove("first.txt", batch=True, purge=True) == 2
    assert (list(states(app)), app.posts.search("").total) == ([A, B], 4)
    app.sources.remove(B)
    assert app.sources.batches() == []


def test_the_starter_pack_goes_as_one(app):
    assert app.sources.start_off()
    app.sources.remove("starter", batch=True, purge=True)
    assert not app.sources.start_off()
    assert (app.sources.all(), app.status().due) == ([], 0)


def test_an_uploaded_entry_with_a_dead_feed_is_found_by_its_home_page(app, web):
    feed = publish(web, A)
    upload(app, "my.opml", f'<opml><outline xmlUrl="{A}old.xml" htmlUrl="{A}"/></opml>')
    app.crawl()
    assert [known.url for known in app.feeds.all()] == [feed]


def test_opml_that_is_cut_off_anywhere_says_so_and_gives_only_whole_addresses():
    urls = [f"{A}feed.xml", f"{B}feed.xml"]
    whole = f'<opml><body><outline text="a > b" xmlUrl="{urls[0]}"/><outline text="a > b" xmlUrl="{urls[1]}"/></body>'
    assert not read_opml(whole).is_cut_off
    for end in range(6, len(whole)):
        found = read_opml(whole[:end])
        assert (found.is_cut_off, found.urls) == (True, urls[: len(found.urls)])


def test_opml_that_is_cut_off_is_reported_however_it_comes(app, web, tmp_path):
    text = f'<opml><body><outline xmlUrl="{publish(web, A)}"/><outline xmlUrl="http://b.te'
    (file := tmp_path / "my.opml").write_text(text)
    web[f"{C}list.opml"] = Reply(text, "text/xml")
    assert "my.opml is cut off" in upload(app, "my.opml", text).warnings[0]
    assert "my.opml is cut off" in app.sources.add(file, f"{C}list.opml").warnings[0]
    app.crawl()
    assert "cut off" in app.sources.all()[-1].error


@pytest.mark.parametrize("feed", [f"{A}feed.xml", "http://burner.test/a"])
@pytest.mark.parametrize("how", ["source", "feed"])
def test_a_removed_feed_is_polled_again_once_its_home_page_is_added(app, web, feed, how):
    web[A], web[feed] = page(feed=feed), rss(A, [post(A, 1)])
    app.sources.add(feed, depth=0)
    app.crawl()
    (app.sources if how == "source" else app.feeds).remove(feed)
    web[feed] = rss(A, [post(A, 1), post(A, 2)])
    app.sources.add(A, depth=0)
    app.crawl()
    assert [(known.status, known.posts, bool(known.next_poll)) for known in app.feeds.all()] == [("active", 2, True)]


def test_a_source_that_never_worked_is_paused_and_retried(app, web):
    web[B] = page("No feed here.")
    app.sources.add(A, B, depth=0)
    assert states(app) == {A: "waiting", B: "waiting"}
    app.crawl()
    assert states(app) == {A: "failing", B: "no feed"}
    app.sources.pause(A)
    publish(web, A)
    app.crawl(force=True)
    assert (states(app)[A], app.status().failing) == ("paused", 0)
    app.sources.retry(A)
    app.crawl()
    assert states(app)[A] == "ok"


def test_paused_and_blocked_feeds_are_not_failing_but_a_site_may_be(app, web):
    feeds = [publish(web, home) for home in (A, B, C)]
    app.sources.add(*feeds, depth=0)
    app.crawl()
    for url in (*feeds, D):
        web[url] = Reply(status=500)
    app.sites.add(D)
    app.crawl(force=True)
    app.feeds.pause(A)
    app.spam.decisions.decide("block", app.feeds.get(B).id)
    assert {one.url for one in app.feeds.failing(0, 10)} == {one.url for one in app.feeds.all(failing=True)}
    assert ([one.url for one in app.feeds.all(failing=True)], app.status().failing) == ([feeds[2], D], 2)
    with pytest.raises(UsageError, match="is paused"):
        app.feeds.retry(A)


def test_a_new_name_lasts_and_is_seen_everywhere(app, web):
    app.sources.add(publish(web, A, "quince", title="RSS"), depth=0)
    app.crawl()
    app.feeds.rename(A, " Orchard\n News ")
    publish(web, A, "quince", count=3, title="Top Stories")
    app.crawl(force=True)
    assert app.posts.search("quince").hits[0].blog == app.posts.blogs("orchard news")[0].title == "Orchard News"
    assert {one.blog for one in app.posts.export()} == {"Orchard News"}
    assert 'text="Orchard News"' in app.feeds.opml()
    assert app.feeds.rename(A, "").title == "Top Stories"


def test_a_site_keeps_its_new_name_over_a_crawl(app, web):
    web[A] = page("The first words of this site.")
    site = app.sites.add(A)
    app.feeds.rename(site.id, "Orchard")
    app.crawl()
    assert (app.sites.get(A).title, app.feeds.get(site.id).original_title) == ("Orchard", "Home")


def test_a_new_name_follows_a_blog_that_moves(app, web):
    app.sources.add(old := publish(web, A, count=4), depth=0)
    app.crawl()
    app.feeds.rename(A, "Orchard")
    web[old], web[f"{B}feed.xml"] = redirect(f"{B}feed.xml"), rss(B, [post(A, 4), post(B, 5)])
    app.crawl(force=True)
    assert {one.blog for one in app.posts.export()} == {"Orchard"}
