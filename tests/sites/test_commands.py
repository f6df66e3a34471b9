from tests.sites.pages import HOME, asked, html, put, sitemap
from tests.support.command import eventually
from tests.support.web import Reply, redirect


def test_add_crawl_list_and_remove(web, cli):
    put(web, "a", "drafts/b")
    cli("site", "add", "site.test", "--exclude", "/drafts/")
    (site,) = cli.rows("site", "add", HOME, "--once")
    assert (site["status"], site["rules"]["exclude"], site["rules"]["every"]) == ("waiting", ["/drafts/"], None)
    assert not web.log
    cli("crawl")
    put(web, "a", "c")
    cli("site", "crawl", "site.test")
    (site,) = cli.rows("site", "list")
    assert (site["status"], site["pages"], site["title"], site["crawled"][-1]) == ("crawled", 3, "Home", "Z")
    assert "3 pages" in cli("site", "remove", site["id"]).stdout
    assert "no site is known" in cli("site", "remove", HOME, status=2).stderr


def test_the_service_crawls_a_site_whenever_it_is_due(web, app):
    put(web, "a")
    with app.service():
        app.sites.add(HOME)
        eventually(lambda: app.sites.get(HOME).status == "crawled")
        put(web, "a", "b")
        app.sites.crawl_now(HOME)
        eventually(lambda: app.posts.search("is:page").total == 3)


def test_links_reports_each_broken_link_with_its_pages(web, cli):
    outside = "http://other.test/fine", "http://other.test/dead", "http://other.test/shut"
    web[HOME] = html("Home", "a", "missing", "moved", "loop", *outside, body='<img src="lost.png">')
    web[f"{HOME}a"] = html("A", "missing#part", body='<a rel="nofollow" href="shy">x</a>')
    web[f"{HOME}moved"], web[f"{HOME}loop"] = redirect("/a"), redirect("/loop")
    web[f"{HOME}sitemap.xml"] = sitemap(f"{HOME}stale")
    web[outside[0]], web[outside[2]] = html("Fine", "/further"), Reply(status=403)
    assert {row["url"].removeprefix(HOME): row["pages"] for row in cli.rows("site", "links", HOME, status=1)} == {
        "missing": [HOME, f"{HOME}a"],
        "loop": [HOME],
        "lost.png": [HOME],
        "shy": [f"{HOME}a"],
        "stale": [f"{HOME}sitemap.xml"],
        outside[1]: [HOME],
    }
    assert "http://other.test/further" not in asked(web)
    assert not cli.data.exists()


def test_links_succeeds_only_for_a_sound_site_that_was_checked_whole(web, cli):
    cli("site", "links", HOME, status=1)
    put(web, "a", "b", body='<a href="http://other.test/dead">x</a>')
    assert f"HTTP 404 Not Found\n    on {HOME}" in cli("site", "links", HOME, status=1).stdout
    cli("site", "links", HOME, "--no-outside")
    assert "--max-pages" in cli("site", "links", HOME, "--no-outside", "--max-pages", 2, status=1).stderr


def test_links_waits_when_the_site_asks_it_to(web, cli):
    put(web, "a", "b")
    replies = [web.pages[f"{HOME}a"], Reply(status=429, headers={"Retry-After": "1"})]
    web[f"{HOME}a"] = lambda _: replies.pop()
    cli("site", "links", HOME)
    assert not replies


def test_links_tries_every_file_that_a_page_names(web, cli):
    body = """<img srcset="a.png 1x,w_2,h_2/b.png 2x, data:image/png;base64,AA 3x"><source srcset="c.png, d.png 9w">
        <video poster="e.png"><track src="f.vtt"></video><object data="g.svg"></object><link rel=manifest href=h>
        <link rel="alternate" type="application/json+oembed" href="/api"><link rel="preconnect" href="/host">"""
    put(web, body=body)
    broken = [row["url"].removeprefix(HOME) for row in cli.rows("site", "links", HOME, status=1)]
    assert broken == ["a.png", "w_2,h_2/b.png", "c.png", "d.png", "e.png", "f.vtt", "g.svg", "h"]


def test_links_reports_malformed_addresses_without_a_request(web, cli):
    malformed = ["http://", "http://two words.test/", "https://site.test:port/", "htp://site.test/", "//[oops"]
    web[HOME] = html("Home", *malformed, "mailto:me@site.test", "ftp://site.test/", "javascript://", "", "#top")
    rows = cli.rows("site", "links", HOME, "--no-outside", "--exclude", "/drafts/", status=1)
    assert [(row["url"], row["error"], row["pages"]) for row in rows] == [
        (href, "not a valid address", [HOME]) for href in malformed
    ]
    assert asked(web) == [""]


def test_links_goes_through_a_site_that_is_marked_nofollow(web, cli):
    web[HOME] = html("Home", "a", head='<meta name="robots" content="noindex, nofollow">')
    web[f"{HOME}a"] = html("A", "b", headers={"X-Robots-Tag": "none"})
    web[f"{HOME}b"] = html("B", "lost", headers={"X-Robots-Tag": "none"})
    (row,) = cli.rows("site", "links", HOME, status=1)
    assert (row["url"], row["pages"]) == (f"{HOME}lost", [f"{HOME}b"])


def test_a_local_site_is_named_by_its_host_and_port(cli):
    cli("site", "add", "localhost:1313")
    assert "http://localhost:1313/" in cli("site", "remove", "localhost:1313").stdout
