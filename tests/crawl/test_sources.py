import time

import pytest

from feedhunt.errors import UsageError
from feedhunt.store import tables, tasks
from tests.crawl.helpers import crawl, statuses, total
from tests.support.blogs import START, link, page, ping_list, post, publish, rss
from tests.support.web import Reply

A, B, C, PINGS = "http://a.test/", "http://b.test/", "http://c.test/", "http://pings.test/changes.xml"


def poll_pings(app):
    with app.store.write() as connection:
        tasks.change_all(connection, tables.tasks.c.url == PINGS, 1)
    app.crawl()


def test_a_ping_adds_a_blog_and_later_brings_its_poll_forward(app, web):
    feeds = [publish(web, A), publish(web, B), publish(web, C)]
    others = {"url": B, "rssUrl": feeds[1]}, {"url": C, "rssUrl": f"{C}dead"}
    web[PINGS] = ping_list({"url": A}, *others)
    crawl(app, PINGS)
    assert sorted(statuses(app)) == feeds
    assert B not in web.asked()

    publish(web, A, posts=[post(A, 3, "quince")])
    web[PINGS] = ping_list({"url": A}, *(blog | {"when": 305} for blog in others), updated=START + 300)
    web.log.clear()
    poll_pings(app)
    assert web.asked() == [PINGS, feeds[0]]
    assert total(app, "quince") == 1


def test_an_aggregators_links_are_pings_and_its_posts_are_not_kept(app, web):
    feed = publish(web, A)
    web[f"{A}posts/1"] = page(feed="/feed.xml")
    web[f"{B}all"] = rss(B, [post(A, 1, "teaser"), post(A, 2)])
    app.sources.add(f"{B}all", aggregator=True, depth=0)
    app.crawl()
    assert (list(statuses(app)), total(app, "teaser")) == ([feed], 0)
    assert app.sources.all()[0].kind == "aggregator"


def test_a_remote_list_is_polled_again_and_cannot_name_files_or_private_hosts(app, web, tmp_path):
    (tmp_path / "feed.xml").write_text(rss(C, [post(C, 1)]).body)
    lines = [publish(web, A), (tmp_path / "feed.xml").as_uri(), f"{web.url}/feed"]
    web[f"{C}list"] = Reply("\n".join(lines), "text/plain")
    crawl(app, f"{C}list")
    web[f"{C}list"] = Reply("\n".join([*lines, publish(web, B)]), "text/plain")
    app.crawl(force=True)
    assert list(statuses(app)) == [f"{A}feed.xml", f"{B}feed.xml"]
    assert f"{web.url}/feed" not in web.asked()


def test_lists_within_lists_come_to_an_end(app, web):
    web.otherwise = lambda _: Reply(f'<opml><outline xmlUrl="http://l{len(web.log)}.test/list"/></opml>', "text/xml")
    crawl(app, f"{A}list")
    assert len(web.asked()) == 3


def test_local_files_of_every_kind(app, web, tmp_path):
    (tmp_path / "pings.xml").write_text(ping_list({"url": A}).body)
    (tmp_path / "links.html").write_text(page(link(B)).body)
    (tmp_path / "my feed.xml").write_text(rss(C, [post(C, 1, "quince")]).body)
    feeds = {publish(web, A), publish(web, B)}
    summary = crawl(app, *tmp_path.glob("*.*ml"), depth=1)
    assert feeds < set(statuses(app))
    assert (total(app, "quince"), summary.failures) == (1, [])


def test_adding_is_all_or_nothing(app, tmp_path):
    (tmp_path / "notes.txt").write_text("nothing here")
    for wrong in (tmp_path / "notes.txt", "missing.opml", tmp_path, "ftp://a.test/"):
        with pytest.raises(UsageError):
            app.sources.add(A, wrong)
    assert not app.sources.any()


def test_purging_takes_only_what_no_other_source_leads_to(app, web):
    shared, own = publish(web, C), publish(web, "http://d.test/", "quince")
    first, second = publish(web, A, link(C) + link("http://d.test/")), publish(web, B, link(C))
    crawl(app, first, depth=1)
    crawl(app, second, depth=1)
    assert own in statuses(app)
    assert app.sources.remove(first, purge=True) == 2
    assert (set(statuses(app)), total(app, "quince")) == ({second, shared}, 0)


def test_removing_a_source_keeps_what_it_found(app, web):
    feed = publish(web, A)
    web[PINGS] = ping_list({"url": A})
    crawl(app, PINGS)
    app.sources.remove(PINGS)
    web.log.clear()
    app.crawl(force=True)
    assert web.asked() == [feed]


def test_a_private_source_may_lead_to_its_own_host_and_port(open_app, web):
    app, home = open_app(proxy=""), f"{web.url}/ann/"
    publish(web, home, "quince")
    web[f"{web.url}/changes.xml"] = ping_list({"url": home})
    crawl(app, f"{web.url}/changes.xml")
    assert (total(app, "quince"), app.posts.search("quince", public=True).total) == (1, 0)


def test_a_ping_list_of_100_000_blogs_is_ordinary_input(app, web):
    web[PINGS] = ping_list(*({"url": f"http://b{n}.test/"} for n in range(100_000)))
    assert crawl(app, PINGS, max_pages=1).waiting == 100_000


def test_a_local_page_gives_its_links_and_no_guesses(app, web, tmp_path):
    feed = publish(web, A)
    (tmp_path / "bookmarks.html").write_text(f"<html><dl><dt>{link(A)}</dl></html>")
    summary = crawl(app, str(tmp_path / "bookmarks.html"), depth=1)
    assert (list(statuses(app)), summary.failures) == ([feed], [])


def test_a_failed_source_is_reported_before_dead_links(app, web):
    crawl(app, publish(web, A, link(f"{B}gone/")), max_pages=1, depth=1)
    web[f"{C}feed"] = lambda _: time.sleep(0.5) or Reply("", status=404)
    assert [url for url, _ in crawl(app, f"{C}feed").failures] == [f"{C}feed", f"{B}gone/", B]
