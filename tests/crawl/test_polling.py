import time

import pytest

from feedhunt.store import retention
from feedhunt.times import DAY, HOUR
from tests.crawl.helpers import age_tasks, crawl, statuses, total
from tests.support.blogs import page, post, prose, publish, rss
from tests.support.web import Reply, redirect

A, B = "http://a.test/", "http://b.test/"


def wait_for(app, name):
    return app.feeds.get(name).next_poll - time.time()


def test_a_restart_asks_nothing_and_a_forced_poll_is_conditional(app, open_app, web):
    stamp = "Mon, 01 Jan 2024 00:00:00 +0100"
    feed = publish(web, A, headers={"Last-Modified": stamp})
    crawl(app, feed)
    web.log.clear()
    crawl(open_app(), feed)
    assert not web.log
    app.crawl(force=True)
    assert [(seen.status, seen.headers["If-Modified-Since"]) for seen in web.log] == [(304, stamp)]


def test_edits_replace_and_posts_that_leave_the_feed_stay(app, web):
    feed = publish(web, A, posts=[post(A, 1, "apple"), post(A, 2, "pear")])
    crawl(app, feed)
    publish(web, A, posts=[post(A, 2, "quince", guid="changed"), post(A, 3, "plum")])
    app.crawl(force=True)
    assert [total(app, word) for word in ("apple", "pear", "quince", "plum")] == [1, 0, 1, 1]
    assert (app.feeds.get(feed).posts, app.feeds.get(feed).gaps) == (3, 0)


def test_a_poll_with_no_known_post_is_a_gap(app, web, caplog):
    crawl(app, publish(web, A))
    publish(web, A, posts=[post(A, 8), post(A, 9)])
    app.crawl(force=True)
    assert app.feeds.get(A).gaps == 1
    assert "gap" in caplog.text


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({}, HOUR),
        ({"etag": False}, DAY),
        ({"extra": "<ttl>8640</ttl>"}, 6 * DAY),
        ({"headers": {"Cache-Control": "max-age=518400"}}, 6 * DAY),
    ],
)
def test_the_wait_that_a_feed_asks_for(app, web, options, least):
    crawl(app, publish(web, A, **options))
    assert wait_for(app, A) > least - 60


@pytest.mark.parametrize("new", [f"{A}new", f"{B}new"])
def test_a_permanent_redirect_is_adopted(app, web, new):
    old = publish(web, A, "quince")
    crawl(app, old)
    web[new], web[old] = web.pages[old], redirect(new)
    app.crawl(force=True)
    web.log.clear()
    app.crawl(force=True)
    assert web.asked() == [new]
    assert [post.feed for post in app.posts.export()] == [new, new]
    assert total(app, "quince") == 1


def test_a_temporary_redirect_is_only_followed(app, web):
    web[f"{A}old"] = redirect(publish(web, A), 307)
    crawl(app, f"{A}old")
    assert list(statuses(app)) == [f"{A}old"]


def test_feeds_that_converge_are_merged(app, web):
    web[f"{A}old"] = rss(A, [post(A, 0, "quince"), post(A, 1)])
    new = publish(web, A)
    crawl(app, f"{A}old", new)
    web[f"{A}old"] = redirect(new)
    app.crawl(force=True)
    assert statuses(app) == {f"{A}old": "merged", new: "active"}
    assert (len(list(app.posts.export())), total(app, "quince")) == (3, 1)


@pytest.mark.parametrize("status", [404, 410])
def test_a_blog_whose_feed_dies_is_searched_again(app, web, status):
    old = publish(web, A)
    crawl(app, old)
    web[old], web[A] = Reply(status=status), page(feed="/new")
    web[f"{A}new"] = rss(A, [post(A, 2), post(A, 3)])
    app.crawl(force=True)
    app.crawl(force=True)
    assert [(feed.url, feed.status, feed.posts) for feed in app.feeds.all()] == [(f"{A}new", "active", 3)]


def test_a_failing_feed_backs_off_for_weeks_and_is_then_retired(app, web):
    feed = publish(web, A)
    crawl(app, feed)
    web[feed], waits = Reply(status=500), []
    for _ in range(9):
        app.crawl(force=True)
        waits.append(wait_for(app, feed))
    assert waits[:8] == sorted(waits[:8])
    assert [(f.status, f.error) for f in app.feeds.all(failing=True)] == [("active", "HTTP 500 Internal Server Error")]
    age_tasks(app, failing_since=time.time() - 50 * DAY)
    app.crawl(force=True)
    assert (statuses(app)[feed], app.feeds.get(feed).posts) == ("retired", 2)


def test_retry_after_holds_under_force(app, web):
    feed = publish(web, A)
    crawl(app, feed)
    web[feed] = Reply(status=429, headers={"Retry-After": "7200"})
    app.crawl(force=True)
    web.log.clear()
    assert app.crawl(force=True).worked
    assert not web.log
    assert wait_for(app, feed) > 7000


def test_pause_resume_and_poll_now(app, web):
    feed = publish(web, A)
    crawl(app, feed)
    app.feeds.pause(feed)
    web.log.clear()
    crawl(app, feed, force=True)
    assert not web.log
    for wake in (app.feeds.resume, app.feeds.poll_now):
        wake(feed)
        app.crawl()
    assert web.asked() == [feed, feed]


def test_a_teaser_is_fetched_in_full_once_and_only_on_request(app, web):
    teaser = {"title": "Jam", "link": f"{A}jam", "description": "We picked the fruit and ... Read more"}
    web[f"{A}jam"] = page(f"<nav>sidebar</nav><article><h1>Jam</h1><p>{prose(1, 150)} Quince.</p></article>")
    feed = publish(web, A, posts=[teaser])
    crawl(app, feed)
    assert web.asked() == [feed]
    app.feeds.fetch_articles(feed, True)
    app.crawl()
    publish(web, A, posts=[teaser | {"author": "Ann"}])
    app.crawl(force=True)
    assert (total(app, "quince author:ann"), total(app, "sidebar"), web.asked().count(f"{A}jam")) == (1, 0, 1)


def test_a_forgotten_post_does_not_return(app, web):
    crawl(app, publish(web, A, "quince"))
    app.posts.forget(f"{A}posts/1")
    assert total(app, "quince") == 0
    publish(web, A, "quince, edited")
    app.crawl(force=True)
    assert (total(app, "quince"), app.feeds.get(A).posts) == (0, 1)


def test_a_removed_blog_returns_only_when_added_by_name(app, web):
    feed = publish(web, A, "quince")
    web[f"{A}atom.xml"] = web.pages[feed]
    crawl(app, feed)
    app.feeds.remove(feed)
    crawl(app, publish(web, B, f'<a href="{A}">a</a> <a href="{A}atom.xml">b</a>'), depth=1, force=True)
    assert (list(statuses(app)), total(app, "quince")) == ([f"{B}feed.xml"], 0)
    crawl(app, A)
    assert total(app, "quince") == 1


@pytest.mark.parametrize("limit", [{"keep_days": 30}, {"keep_megabytes": 1}])
def test_retention_deletes_old_posts_for_good(open_app, web, limit):
    app = open_app(**limit, spam_filter=False)
    old, fresh = post(A, 1, "quince " + prose(1, 110_000)), post(A, 2, "plum " + prose(2, 110_000), pubDate="")
    crawl(app, publish(web, A, posts=[old, fresh]))
    retention.tidy(app.settings, app.store, time.time())
    publish(web, A, posts=[old | {"author": "Ann"}, fresh])
    app.crawl(force=True)
    assert (total(app, "quince"), total(app, "plum")) == (0, 1)


def test_an_undated_post_is_newest_only_if_it_was_seen_to_appear(app, web):
    about, dated, note = post(A, 1, pubDate=""), post(A, 2), post(A, 3, pubDate="")
    crawl(app, publish(web, A, posts=[about, dated]))
    publish(web, A, posts=[note, about, dated])
    app.crawl(force=True)
    assert [hit.url for hit in app.posts.search("").hits] == [note["link"], dated["link"], about["link"]]
