import time

import pytest
from sqlalchemy import update

from feedhunt.store.site_tables import site_entries
from tests.sites.pages import HOME, asked, html, indexed, put
from tests.support.command import eventually
from tests.support.web import Reply, redirect


def test_unchanged_pages_are_skipped_but_their_links_are_followed(web, app, crawl):
    put(web, "plain", "hub")
    web[f"{HOME}plain"], web[f"{HOME}hub"] = html("Plain", etag=False), html("Hub", "leaf", "later")
    web[f"{HOME}leaf"] = html("Leaf", text="Quince.")
    crawl()
    assert not app.crawl().counts["requests"]
    assert app.sites.get(HOME).next_crawl > time.time() + 23 * 3600
    web[f"{HOME}leaf"], web[f"{HOME}later"] = html("Leaf", text="Medlar."), html("Later")
    web.log.clear()
    counts = app.crawl(force=True).counts
    assert (counts["pages unchanged"], counts["pages edited"], counts["pages added"]) == (3, 1, 1)
    assert [seen.url for seen in web.log if seen.status == 304] == [HOME, f"{HOME}hub"]
    assert (app.posts.search("quince").total, app.posts.search("medlar").total) == (0, 1)


def test_a_page_whose_markup_alone_has_changed_counts_as_unchanged(web, app, crawl):
    web[HOME] = lambda _: html("Home", head=f"<script>nonce = {len(web.log)}</script>")
    crawl()
    counts = app.crawl(force=True).counts
    assert (counts["pages unchanged"], counts["pages edited"]) == (1, 0)


def test_last_modified_is_sent_back(web, app, crawl):
    date = "Tue, 05 Mar 2024 08:30:00 GMT"
    fresh = html("Home", etag=False, headers={"Last-Modified": date})
    web[HOME] = lambda request: Reply(status=304) if request.headers["If-Modified-Since"] == date else fresh
    assert crawl() == crawl() == [""]
    assert [seen.status for seen in web.log if seen.url == HOME] == [200, 304]


def test_a_page_is_dropped_on_its_own_word_alone(web, app, crawl):
    put(web, "deleted", "hidden", "moved", "failing", "unlinked", "unlinked-deleted", "forgotten")
    crawl(every=None)
    assert app.sites.get(HOME).next_crawl is None
    app.posts.forget(f"{HOME}forgotten")
    web[HOME] = html("Home", "deleted", "hidden", "moved", "failing", "forgotten")
    web[f"{HOME}new"], web[f"{HOME}moved"] = web.pages[f"{HOME}moved"], redirect("/new")
    web[f"{HOME}deleted"], web[f"{HOME}unlinked-deleted"] = Reply(status=410), Reply(status=404)
    web[f"{HOME}hidden"] = html("hidden", headers={"X-Robots-Tag": "noindex"})
    web[f"{HOME}failing"], web[f"{HOME}forgotten"] = Reply(status=500), html("Edited")
    app.crawl(force=True)
    assert indexed(app) == ["", "failing", "new", "unlinked"]
    assert app.sites.get(HOME).pages == 4
    put(web, "deleted", "hidden")
    app.crawl(force=True)
    assert indexed(app) == ["", "deleted", "failing", "hidden", "new", "unlinked"]


@pytest.mark.parametrize(
    "outage",
    [
        Reply(status=503),
        Reply(status=404),
        Reply(""),
        Reply("Down for maintenance", "text/plain"),
        Reply('<img src="back-soon.png">'),
        Reply('<meta name="robots" content="noindex"><title>Back soon</title>'),
        Reply('<meta http-equiv="refresh" content="0; url=http://site.test/soon.png">Back soon'),
        html("Back soon", head='<meta name="robots" content="noindex">'),
        lambda request: html("Status") if "status.test" in request.path else redirect("http://status.test/", 302),
    ],
)
def test_nothing_is_dropped_while_the_site_is_down(web, app, crawl, outage):
    put(web, "a", "b")
    crawl()
    web.pages, web.otherwise = {}, outage
    app.crawl(force=True)
    assert indexed(app) == ["", "a", "b"]


def test_nothing_is_dropped_when_the_site_goes_down_midway_or_a_limit_cuts_the_crawl(web, app, crawl):
    put(web, "a", "b", "c")
    crawl()
    assert crawl(max_pages=2) == ["", "a", "b", "c"]
    web[f"{HOME}b"] = lambda request: web.pages.clear() or Reply(status=404)
    assert crawl() == ["", "a", "b", "c"]
    assert "went down" in app.sites.get(HOME).error
    put(web, "a", "b", "c", "d")
    app.crawl(force=True)
    assert (indexed(app), app.sites.get(HOME).status) == (["", "a", "b", "c", "d"], "crawled")


def test_a_page_that_is_shut_or_turned_into_another_goes_after_some_days(web, app, crawl):
    put(web, "shut", "detour", "soft", "fine")
    crawl()
    web[f"{HOME}shut"], web[f"{HOME}detour"], web[f"{HOME}soft"] = (
        Reply(status=403),
        redirect("/", 302),
        web.pages[HOME],
    )
    assert len(crawl()) == 5
    with app.store.write() as connection:
        connection.execute(update(site_entries).values(doubted_since=site_entries.c.doubted_since - 4 * 86400))
    assert crawl() == ["", "fine"]


def test_a_copy_takes_the_place_of_its_original(web, crawl):
    put(web, "first", "second")
    web[f"{HOME}second"] = web.pages[f"{HOME}first"]
    assert crawl() == ["", "first"]
    del web.pages[f"{HOME}first"]
    assert crawl() == ["", "second"]


def test_a_killed_crawl_resumes(web, app, cli):
    paths = [f"p{number}" for number in range(40)]
    put(web, *paths)
    cli("site", "add", HOME, "--delay", 0.05)
    with cli.started("crawl"):
        eventually(lambda: app.sites.get(HOME).pages > 3)
    kept = app.sites.get(HOME).pages
    web.log.clear()
    cli("crawl")
    assert indexed(app) == sorted(["", *paths])
    assert len(asked(web)) <= 41 - kept


def test_the_crawl_s_page_limit_leaves_the_rest_for_later(web, app):
    put(web, *"abcdefgh")
    app.sites.add(HOME)
    app.crawl(max_pages=4)
    assert (len(web.asked()), app.sites.get(HOME).status) == (4, "crawling")
    app.crawl()
    assert len(indexed(app)) == len(asked(web)) == 9


def test_a_site_removed_during_its_crawl_stays_removed(web, app, crawl):
    put(web, "a")
    web[f"{HOME}a"] = lambda request: app.sites.remove(HOME) and html("a")
    assert (crawl(), app.sites.all()) == ([], [])


@pytest.mark.parametrize("blank", [Reply(""), Reply("<html></html>"), Reply("No database", "text/plain")])
def test_a_page_that_goes_blank_is_not_dropped_at_once(web, app, crawl, blank):
    put(web, "a", "b")
    crawl()
    web[f"{HOME}a"] = blank
    assert crawl() == ["", "a", "b"]
