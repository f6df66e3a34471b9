import pytest
from sqlalchemy import select

from feedhunt import UsageError
from feedhunt.store import tables
from tests.sites.pages import HOME, html, sitemap
from tests.support.blogs import page, post, rss, spam_posts
from tests.support.web import Reply

FEED = f"{HOME}feed.xml"
POSTS = [post(HOME, number) for number in range(9, 0, -1)]


def older(url, rel="next"):
    return f'<atom:link xmlns:atom="http://www.w3.org/2005/Atom" rel="{rel}" href="{url}"/>'


def follow(app):
    app.sources.add(FEED, depth=0)
    app.crawl()


def backfill(app):
    app.sites.backfill(FEED)
    app.crawl()
    return app.sites.backfill_info(FEED)


def urls(app):
    return sorted(found.url for found in app.posts.export())


WAYS = {
    "links": (older("/2.xml", "prev-archive"), f"{HOME}2.xml", older("/3.xml"), f"{HOME}3.xml", older("/2.xml")),
    "WordPress paging": ("<generator>WordPress 6</generator>", f"{FEED}?paged=2", "", f"{FEED}?paged=3", ""),
    "Blogger paging": (
        "<generator>Blogger</generator>", f"{FEED}?start-index=4&max-results=150",
        "", f"{FEED}?start-index=8&max-results=150", "",
    ),
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
def test_older_pages_are_read_and_polling_is_left_alone(web, app, way):
    def polling():
        task, feed = tables.tasks.c, tables.feeds.c
        with app.store.read() as connection:
            state = select(tables.tasks, feed.updated_at, feed.score).where(task.id == feed.task_id)
            return connection.execute(state).all(), connection.execute(select(tables.samples)).all()

    first, second_url, second, third_url, third = WAYS[way]
    web[FEED] = rss(HOME, POSTS[:3], first)
    web[second_url], web[third_url] = rss(HOME, POSTS[2:6], second), rss(HOME, POSTS[6:], third)
    follow(app)
    before = polling()
    info = backfill(app)
    assert (info.way, info.added, info.is_done) == (way, 6, True)
    assert urls(app) == sorted(item["link"] for item in POSTS)
    assert polling() == before
    assert (app.feeds.get(FEED).posts, app.posts.search("is:post").total, backfill(app).added) == (9, 9, 0)


def test_a_large_archive_is_no_burst(web, open_app):
    app = open_app(spam_reject_on=["burst"])
    web[FEED] = rss(HOME, POSTS, older("/2.xml"))
    web[f"{HOME}2.xml"] = rss(HOME, [post(HOME, -number, pubDate="") for number in range(200)])
    follow(app)
    assert backfill(app).added == 200
    web[FEED] = rss(HOME, [post(HOME, 10), *POSTS])
    app.crawl(force=True)
    assert (app.feeds.get(FEED).verdict, app.feeds.get(FEED).posts) == ("accepted", 210)


def test_it_resumes_where_it_failed(web, app, cli):
    web[FEED], web[f"{HOME}2.xml"] = rss(HOME, POSTS[:3], older("/2.xml")), rss(HOME, POSTS[3:6], older("/3.xml"))
    web[f"{HOME}3.xml"] = Reply(status=500)
    follow(app)
    assert "unfinished: HTTP 500" in cli("backfill", "site.test", status=1).stderr
    web[f"{HOME}3.xml"] = rss(HOME, POSTS[6:])
    web.log.clear()
    assert "Added 6 older posts" in cli("backfill", "site.test").stdout
    assert web.asked() == [f"{HOME}3.xml"]


def test_the_sitemap_serves_where_paging_is_ignored(web, app):
    web[FEED] = web[f"{FEED}?paged=2"] = rss(HOME, POSTS[:2], "<generator>WordPress</generator>")
    web[HOME] = page(feed=FEED)
    dated = '<meta property="article:published_time" content="{}">'
    pages = {
        "posts/1": html("First | Notebook", head=dated.format("2020-01-01"), body="<h1>First</h1>"),
        "posts/2": html("Undated"),
        "posts/3": html("Hidden", head='<meta name="robots" content="noindex">'),
        "posts/4": Reply(status=500),
        "posts/10": html("Not polled yet", head=dated.format("2025-01-01")),
        "recipes": html("Recipes"),
    }
    for path, reply in pages.items():
        web[HOME + path] = reply
    unread = "", "posts/", "posts/9", "posts/8", "about", "tags/bees/", "page/2/"
    web[f"{HOME}sitemap.xml"] = sitemap(f"{HOME}posts.xml", tag="sitemap")
    web[f"{HOME}posts.xml"] = sitemap(*(HOME + path for path in (*unread, *pages)), "http://other.test/2020/01/01/x")
    follow(app)
    app.posts.forget(f"{HOME}posts/8")
    web.log.clear()
    app.sites.backfill(FEED)
    while not (info := app.sites.backfill_info(FEED)).is_done:
        app.crawl(max_pages=5)
    assert (info.way, urls(app)) == ("sitemap", [f"{HOME}posts/{number}" for number in (1, 2, 9)])
    first = app.posts.get(f"{HOME}posts/1")
    assert (first.title, first.published, first.is_page) == ("First", 1577836800, False)
    assert [url.removeprefix(HOME) for url in web.asked() if "xml" not in url] == list(pages)


def test_a_rejected_blog_is_not_backfilled(web, app):
    web[FEED] = rss(HOME, spam_posts(HOME), older("/2.xml"))
    follow(app)
    with pytest.raises(UsageError, match="rejected"):
        app.sites.backfill(FEED)


def test_a_blog_built_for_another_host_is_read_where_it_is(web, app):
    stale = "http://old-name.test/"
    web[FEED] = rss(stale, [post(stale, 2)])
    web[f"{HOME}sitemap.xml"] = sitemap(f"{stale}posts/1", f"{stale}posts/2")
    web[f"{HOME}posts/1"] = html("Notebook", body="<h1>Notebook</h1><h2>The first</h2>")
    follow(app)
    assert backfill(app).added == 1
    assert app.posts.get(f"{HOME}posts/1").title == "The first"
    assert not {f"{HOME}posts/2", f"{stale}posts/1"} & set(web.asked())
