"""No post is lost or displaced by what a feed does, its own or another."""

import time
from email.utils import formatdate

import pytest

from feedhunt.crawl import post_storage
from tests.crawl.helpers import citing, crawl, statuses, total
from tests.support.blogs import ping_list, post, prose, publish, rss, spam_posts
from tests.support.cluster import embedded_only
from tests.support.web import Reply, redirect

HOME, OTHER = "http://a.test/", "http://b.test/"
LONG = f"{prose('first', 100)} Quince. {prose('second', 80)}"


def texts(app):
    return sorted(found.text for found in app.posts.export())


def discover(app, web, *feeds):
    web["http://p.test/changes.xml"] = ping_list(*({"url": feed} for feed in feeds))
    return crawl(app, "http://p.test/changes.xml", force=True)


def test_adding_a_feed_as_an_aggregator_deletes_nothing(app, web):
    feed = publish(web, HOME, "quince")
    crawl(app, feed)
    app.feeds.make_private(feed)
    app.sources.add(feed, aggregator=True)
    app.crawl()
    assert [(known.status, known.posts, known.private) for known in app.feeds.all()] == [("aggregator", 2, True)]
    publish(web, HOME, "quince", count=3)
    app.feeds.resume(feed)
    app.crawl()
    assert len(texts(app)) == 3


@embedded_only
@pytest.mark.parametrize(
    "body",
    [
        "",
        f"{LONG[:150]}… Read more",
        f"{LONG[:150]} [...]",
        LONG[:200],
        LONG[:800],
        f"{LONG[:-20]}… Continue reading this post",
        "This content is unavailable.",
    ],
)
def test_an_excerpt_does_not_replace_the_full_text(app, web, body):
    crawl(app, publish(web, HOME, posts=[post(HOME, n, description=f"{LONG} {n}") for n in (1, 2)]))
    publish(web, HOME, posts=[post(HOME, n, description=body) for n in (1, 2)])
    app.crawl(force=True)
    assert texts(app) == [f"{LONG} 1", f"{LONG} 2"]


@pytest.mark.parametrize(
    "body",
    [LONG.replace("Quince. ", ""), LONG.partition(" Quince")[0] + " Quince.", "Retracted: my figures were wrong."],
)
def test_a_real_edit_replaces_the_text(app, web, body):
    crawl(app, publish(web, HOME, posts=[post(HOME, 1, description=LONG)]))
    publish(web, HOME, posts=[post(HOME, 1, description=body)])
    app.crawl(force=True)
    assert texts(app) == [body.strip()]


@pytest.mark.parametrize("other", [OTHER, "http://a.test/~bob/"])
def test_a_redirect_to_an_unrelated_blog_is_reported_and_outlasted(app, web, other):
    feed = publish(web, HOME)
    crawl(app, feed)
    web[feed] = redirect(publish(web, other))
    assert app.crawl(force=True).failures == [(feed, f"it redirects to another blog, at {other}feed.xml")]
    publish(web, HOME, count=3)
    app.crawl(force=True)
    assert (app.feeds.get(feed).posts, app.feeds.get(feed).error) == (3, "")


@pytest.mark.parametrize("command", ["poll_now", "resume", "add"])
def test_a_merged_feed_can_be_brought_back(app, web, command):
    feed = publish(web, HOME)
    crawl(app, feed)
    web[feed] = redirect(publish(web, OTHER, posts=[post(HOME, 2)]))
    app.crawl(force=True)
    assert statuses(app)[feed] == "merged"
    publish(web, HOME, count=3)
    getattr(app.sources if command == "add" else app.feeds, command)(feed)
    app.crawl()
    assert (statuses(app)[feed], app.feeds.get(feed).posts) == ("active", 3)


@pytest.mark.parametrize("is_known", [True, False])
def test_forgetting_a_copy_never_deletes_the_original(app, web, is_known):
    original = publish(web, HOME, posts=[post(HOME, 1, "quince")])
    copier = publish(web, OTHER, posts=[post(HOME, 1, "quince", link=f"{OTHER}1", guid="1")])
    crawl(app, *[original] * is_known, copier)
    app.posts.forget(f"{OTHER}1")
    web[copier] = redirect(original)
    app.crawl(force=True)
    assert [hit.url for hit in app.posts.search("quince").hits] == [f"{HOME}posts/1"]


def test_a_move_to_a_feed_of_teasers_keeps_the_full_text(app, web):
    feed = publish(web, HOME, posts=[post(HOME, 1, description=LONG)])
    crawl(app, feed)
    web[feed] = redirect("http://feeds.test/a")
    web["http://feeds.test/a"] = rss(HOME, [post(HOME, 1, description=f"{LONG[:80]}…")])
    app.crawl(force=True)
    assert total(app, "quince") == 1


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("mirror_first", [True, False])
def test_one_feed_at_several_addresses_is_one_blog(app, web, named, mirror_first):
    own = publish(web, HOME, count=8)
    for mirror in (mirrors := ["http://feeds.test/a", "http://cdn.test/a.xml"]):
        web[mirror] = web.pages[own]
    for feed in [*mirrors, own] if mirror_first else [own, *mirrors]:
        crawl(app, feed) if named else discover(app, web, feed)
    assert statuses(app) == {own: "active"}
    assert len(texts(app)) == 8


def test_a_named_mirror_that_goes_its_own_way_is_followed(app, web):
    own, mirror = publish(web, HOME), "http://feeds.test/a"
    web[mirror] = web.pages[own]
    crawl(app, own)
    crawl(app, mirror)
    web[mirror] = rss(HOME, [post(HOME, 3, "quince")])
    app.crawl(force=True)
    assert total(app, "quince") == 1


def test_posts_rewritten_as_spam_go_before_the_filter(app, web):
    honest = [post(HOME, n, "quince") for n in range(15)]
    feed = publish(web, HOME, posts=honest)
    crawl(app, feed, depth=1)
    pills = [
        old | {name: new[name] for name in ("title", "description")}
        for old, new in zip(honest, spam_posts(HOME), strict=True)
    ]
    publish(web, HOME, posts=pills)
    app.crawl(force=True)
    assert (statuses(app)[feed], total(app, "pills"), total(app, "quince")) == ("rejected", 0, 15)
    assert not [url for url in web.asked() if "pillshop" in url]


def test_a_post_dated_ahead_takes_no_place_above_later_ones(app, web):
    crawl(app, publish(web, HOME, posts=[post(HOME, 1, pubDate=formatdate(time.time() + 40 * 3600))]))
    time.sleep(1.05)  # Dates are whole seconds.
    crawl(app, publish(web, OTHER, posts=[post(OTHER, 1, pubDate=formatdate(time.time()))]))
    assert [hit.url for hit in app.posts.search("").hits] == [f"{OTHER}posts/1", f"{HOME}posts/1"]


@embedded_only  # A cluster refuses a worker whose clock is off.
def test_a_discovered_feed_adds_only_so_many_posts_a_day(open_app, web, monkeypatch):
    app = open_app(spam_filter=False)
    monkeypatch.setattr(post_storage, "POSTS_A_DAY", 5)
    discover(app, web, found := publish(web, HOME, count=8))
    crawl(app, named := publish(web, OTHER, count=8))
    for count in (11, 20, 30):
        publish(web, HOME, count=count), publish(web, OTHER, count=count)
        app.crawl(force=True)
    assert (app.feeds.get(found).posts, app.feeds.get(named).posts) == (13, 30)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 86400)
    app.crawl(force=True)
    assert app.feeds.get(found).posts == 18


def test_a_blog_is_found_through_the_post_or_list_that_led_to_it(app, web):
    linked, listed = publish(web, HOME), publish(web, OTHER)
    web["http://list.test/blogs"] = Reply(OTHER, "text/plain")
    crawl(app, citing(web, f"{HOME}2020/01/gone"), "http://list.test/blogs", depth=1)
    assert [app.feeds.get(feed).found_via for feed in (linked, listed)] == [
        "http://seed.test/posts/1",
        "http://list.test/blogs",
    ]


def test_status_counts_the_copies_that_search_folds(app, web):
    crawl(app, publish(web, HOME, count=3), publish(web, OTHER, posts=[post(HOME, 1), post(OTHER, 1)]))
    state = app.status()
    assert (state.posts, state.copies, total(app, "")) == (5, 1, 4)


def test_a_rejected_post_can_be_forgotten_by_its_number(app, web, cli):
    crawl(app, publish(web, "http://cheap-pills-online.test/", posts=spam_posts("http://cheap-pills-online.test/")))
    assert "Forgot 1 post" in cli("forget", "1", "--yes").stdout


def test_a_stock_first_post_does_not_make_two_blogs_one(app, web):
    def hello(home):
        return publish(web, home, posts=[post(home, 1, title="Hello world!", description="Welcome."), post(home, 2)])

    crawl(app, feed := hello(HOME))
    app.feeds.mute(feed)
    web[feed] = redirect(hello(OTHER))
    app.crawl(force=True)
    assert [(known.status, known.muted) for known in app.feeds.all()] == [("active", True), ("active", False)]


def test_a_source_whose_first_answer_was_a_redirect_is_asked_again_when_it_is_named(app, web):
    web[f"{HOME}feed.xml"] = redirect(publish(web, OTHER))
    crawl(app, f"{HOME}feed.xml")
    crawl(app, feed := publish(web, HOME))
    assert statuses(app)[feed] == "active"


def test_a_paid_feed_does_not_give_way_to_the_free_one_after_an_outage(app, web):
    publish(web, HOME)
    web[paid := f"{HOME}feed?token=abc"] = full = rss(HOME, [post(HOME, n, "quince") for n in (1, 2)])
    crawl(app, paid)
    web[paid] = Reply(status=500)
    for _ in range(3):
        app.crawl(force=True)
    web[paid] = full
    app.crawl(force=True)
    assert [(feed.status, feed.error) for feed in app.feeds.all()] == [("active", "")]


def test_a_mirror_cannot_plant_posts_in_the_blog_that_it_mirrors(app, web):
    own, mirror = publish(web, HOME), f"{OTHER}feed"
    web[mirror] = rss(HOME, [post(HOME, 9, "medlar")])
    discover(app, web, mirror)
    web[mirror] = web.pages[own]
    app.crawl(force=True)
    discover(app, web, own)
    assert [hit.feed for hit in app.posts.search("medlar").hits] == [mirror]


def test_forgetting_a_copy_by_its_number_does_not_bar_the_post_that_it_links_to(app, web):
    crawl(app, publish(web, OTHER, posts=[post(HOME, 1, "quince")]))
    app.posts.forget(1)
    crawl(app, original := publish(web, HOME, "quince"), force=True)
    assert [hit.feed for hit in app.posts.search("quince").hits] == [original]
