"""Feeds that freeze, opt out, move without a redirect, or are barred to robots."""

import time

import pytest

from feedhunt.errors import UsageError
from feedhunt.times import DAY, HOUR, MINUTE
from tests.crawl.helpers import citing, crawl, statuses, total
from tests.support.blogs import page, post, publish, rss
from tests.support.cluster import embedded_only
from tests.support.web import Reply

HOME = "http://a.test/"
FEED = f"{HOME}feed.xml"
ITUNES = 'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
BLOCK = f"<itunes:block {ITUNES}>Yes</itunes:block>"


def frozen(web, count):
    """Its Last-Modified never changes, and it answers 304 to anyone who sends that back."""
    reply = rss(HOME, [post(HOME, n) for n in range(count)], etag=False)
    reply.headers["Last-Modified"] = "Tue, 01 Jan 1980 00:00:00 GMT"
    unchanged = Reply(status=304, etag=False)
    web[FEED] = lambda handler: unchanged if handler.headers["If-Modified-Since"] else reply


@embedded_only  # A cluster refuses a worker whose clock is off.
@pytest.mark.parametrize("how", ["a week passes", "feeds poll"])
def test_a_server_that_always_answers_304_is_found_out(app, web, monkeypatch, how):
    frozen(web, 2)
    crawl(app, FEED)
    frozen(web, 3)
    app.crawl(force=True)
    assert total(app, "") == 2
    if how == "feeds poll":
        app.feeds.poll_now(FEED)
    else:
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 8 * DAY)
    app.crawl()
    assert total(app, "") == 3
    frozen(web, 4)
    app.crawl(force=True)
    assert total(app, "") == 4


@pytest.mark.parametrize(("header", "status"), [("noindex", "active"), ("feedhunt: noindex", "noindex")])
def test_noindex_on_the_feed_file_binds_only_if_it_names_us(app, web, header, status):
    crawl(app, citing(web, publish(web, HOME, headers={"X-Robots-Tag": header})), depth=1)
    assert statuses(app)[FEED] == status


def test_a_discovered_blog_that_opts_out_later_leaves_search(app, web):
    crawl(app, citing(web, publish(web, HOME, "quince")), depth=1)
    publish(web, HOME, "quince", extra=BLOCK)
    app.crawl(force=True)
    assert (statuses(app)[FEED], total(app, "quince")) == ("noindex", 0)
    crawl(app, FEED)
    assert (statuses(app)[FEED], total(app, "quince"), app.feeds.get(FEED).private) == ("active", 1, True)


def test_a_named_feed_that_opts_out_is_private_until_the_operator_says_otherwise(app, web):
    crawl(app, publish(web, HOME, extra=BLOCK))
    assert (app.feeds.get(FEED).private, total(app, "")) == (True, 2)
    app.feeds.make_public(FEED)
    publish(web, HOME, count=3, extra=BLOCK)
    app.crawl(force=True)
    assert not app.feeds.get(FEED).private


def test_a_tombstone_takes_its_post_out_of_search_until_it_returns(app, web):
    def atom(body):
        return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom"><title>A</title>{body}</feed>', "application/atom+xml")

    entry = "<entry><id>tag:a,1</id><title>Quince</title><updated>2024-01-01T00:00:00Z</updated></entry>"
    gone = '<deleted-entry xmlns="http://purl.org/atompub/tombstones/1.0" ref="tag:a,1" when="2024-02-01T00:00:00Z"/>'
    app.sources.add(FEED)
    for body, found in ((entry, 1), (gone, 0), ("", 0), (entry, 1)):
        web[FEED] = atom(body)
        app.crawl(force=True)
        assert total(app, "quince") == found


def test_an_expired_json_feed_is_read_and_polled_no_more(app, web):
    items = '[{"id": "1", "content_text": "Quince"}]'
    web[FEED] = Reply(f'{{"version": "https://jsonfeed.org/version/1.1", "expired": true, "items": {items}}}')
    crawl(app, FEED)
    assert (statuses(app), total(app, "quince"), app.feeds.get(FEED).next_poll) == ({FEED: "gone"}, 1, None)


@pytest.mark.parametrize("how", ["new-feed-url", "meta refresh"])
@pytest.mark.parametrize("new", [f"{HOME}new.xml", "http://host.test/a.xml"])
def test_a_feed_that_names_its_new_address_is_followed_there(app, web, how, new):
    crawl(app, publish(web, HOME))
    web[new] = rss(HOME, [post(HOME, n) for n in (1, 2, 3)])
    if how == "meta refresh":
        web[FEED] = page(head=f'<meta http-equiv="refresh" content="0; url={new}">')
    else:
        publish(web, HOME, extra=f"<itunes:new-feed-url {ITUNES}>{new}</itunes:new-feed-url>")
    app.crawl(force=True)
    assert [url for url, status in statuses(app).items() if status == "active"] == [new]
    assert len(list(app.posts.export())) == 3


def test_a_dead_new_address_changes_nothing_until_it_answers(app, web):
    crawl(app, publish(web, HOME))
    publish(web, HOME, count=3, extra=f"<itunes:new-feed-url {ITUNES}>http://gone.test/f</itunes:new-feed-url>")
    assert app.crawl(force=True).failures == []
    assert (statuses(app), total(app, "")) == ({FEED: "active"}, 3)
    web["http://gone.test/f"] = rss(HOME, [post(HOME, 4)])
    app.crawl(force=True)
    assert (statuses(app)[FEED], total(app, "")) == ("merged", 4)


def test_a_feed_barred_to_robots_can_be_a_personal_subscription(app, web):
    publish(web, HOME)
    web[f"{HOME}robots.txt"] = Reply("User-agent: *\nDisallow: /", "text/plain")
    ((_, cause),) = crawl(app, FEED).failures
    assert "--personal" in cause
    app.sources.add(FEED, HOME, personal=True)
    assert [url for url, _ in app.crawl().failures] == [HOME]  # which is no feed
    publish(web, HOME, count=3)
    app.crawl(force=True)
    assert [(feed.posts, feed.private) for feed in app.feeds.all()] == [(3, True)]
    with pytest.raises(UsageError, match="stays private"):
        app.feeds.make_public(FEED, address=True)


def test_a_new_source_that_fails_is_soon_tried_again(app, web):
    web[FEED] = Reply(status=500)
    crawl(app, FEED)
    assert app.sources.all()[0].next_poll < time.time() + 2 * MINUTE


@embedded_only
@pytest.mark.parametrize("fast_by", [HOUR, 365 * DAY])
def test_the_schedule_follows_a_clock_that_is_set_back(open_app, web, monkeypatch, fast_by):
    app = open_app(host_delay=0.01)
    with monkeypatch.context() as fast:
        fast.setattr(time, "time", lambda now=time.time: now() + fast_by)
        crawl(app, publish(web, HOME))
        app.sources.add(publish(web, "http://b.test/"), depth=0)
    assert app.crawl().counts["feeds found"] == 1
    assert app.feeds.get(FEED).next_poll < time.time() + 5 * DAY
    publish(web, HOME, count=3)
    assert app.crawl(force=True).counts["posts added"] == 1
