import gzip
import re
from itertools import pairwise

import pytest

from feedhunt import SiteRules, UsageError
from feedhunt.sites.copies import LINKS_A_COPY, MOST_COPIES
from tests.sites.pages import HOME, asked, html, indexed, put, sitemap
from tests.support import blogs
from tests.support.command import eventually
from tests.support.web import Reply, redirect


def test_it_follows_every_kind_of_link_and_stays_on_the_site(web, crawl):
    more = '<map><area href="/area"></map><iframe src="/frame"></iframe><a rel="nofollow" href="/shy">no</a>'
    links = "a#top", "http://www.site.test/a", "http://other.test/", "logo.png", "mailto:me@site.test", "/based", "/old"
    web[HOME] = html("Home", *links, "/refresh", "/away", "/gone", body=more)
    web[f"{HOME}based"] = html("Based", "leaf", head='<base href="/deep/">')
    web[f"{HOME}old"], web[f"{HOME}away"] = redirect("/new"), redirect("http://other.test/")
    web[f"{HOME}refresh"] = html("Moved", head='<meta http-equiv="Refresh" content="0; URL=/fresh">')
    for path in ("a", "area", "frame", "shy", "deep/leaf", "new", "fresh"):
        web[HOME + path] = html(path)
    web["http://other.test/"] = html("Other", "/more")
    assert crawl() == ["", "a", "area", "based", "deep/leaf", "frame", "fresh", "new"]
    assert len(asked(web)) == len(set(asked(web)))
    assert not {"shy", "logo.png", "http://other.test/more"} & set(asked(web))


def test_it_honours_robots_rules_in_every_place(web, crawl):
    put(web, "secret/x", "meta", "header", "closed", "theirs")
    web[f"{HOME}robots.txt"] = Reply("User-agent: *\nDisallow: /secret/", "text/plain")
    web[f"{HOME}meta"] = html("Meta", "beyond", head='<META NAME="Robots" CONTENT="NOINDEX">')
    web[f"{HOME}header"] = html("Header", "never", headers={"X-Robots-Tag": "none"})
    web[f"{HOME}closed"] = html("Closed", "never", head='<meta name="feedhunt" content="nofollow">')
    web[f"{HOME}theirs"] = html("Theirs", headers={"X-Robots-Tag": "otherbot: noindex"})
    web[f"{HOME}beyond"] = html("Beyond")
    assert crawl() == ["", "beyond", "closed", "theirs"]
    assert not {"secret/x", "never"} & set(asked(web))


def test_canonical_links_are_believed_unless_they_lead_nowhere(web, app, crawl):
    claims = {"print": "/real", "lost": "/missing", "careless": "/", "x": "/y", "y": "/x", "copy": "http://else.test/"}
    put(web, "header", "index.html", *claims)
    for path, target in claims.items():
        web[HOME + path] = html(path, head=f'<link rel="canonical" href="{target}">')
    web[f"{HOME}header"] = html("header", headers={"Link": f'<{HOME}real>; rel="canonical"'})
    web[f"{HOME}real"], web[f"{HOME}index.html"] = html("Real"), web.pages[HOME]
    assert crawl() == ["", "careless", "copy", "lost", "real", "x"]
    counts = app.crawl(force=True).counts
    assert (counts["pages unchanged"], counts["pages added"], counts["pages dropped"]) == (6, 0, 0)


def test_sitemaps_lead_to_pages_that_nothing_links_to(web, crawl):
    put(web)
    web[f"{HOME}robots.txt"] = Reply(f"Sitemap: {HOME}maps.xml", "text/plain")
    web[f"{HOME}maps.xml"] = sitemap(f"{HOME}one.xml.gz", f"{HOME}two.txt", f"{HOME}maps.xml", tag="sitemap")
    packed = gzip.compress(sitemap(f"{HOME}a", "http://other.test/").body.encode())
    web[f"{HOME}one.xml.gz"] = Reply(packed, "application/gzip")
    web[f"{HOME}two.txt"] = Reply(f"\ufeff{HOME}b\r\n\r\n", "text/plain")
    web[f"{HOME}sitemap.xml"] = sitemap(f" {HOME}c?x=1&y=2 ")
    for path in ("a", "b", "c?x=1&y=2"):
        web[HOME + path] = html(path)
    assert crawl(sitemaps=False) == [""]
    assert crawl() == ["", "a", "b", "c?x=1&y=2"]


def test_depth_and_page_limits(web, app, crawl):
    web[HOME] = html("Home", "1")
    for number in range(1, 9):
        web[f"{HOME}{number}"] = html(f"Page {number}", number + 1)
    assert crawl(depth=2) == ["", "1", "2"]
    assert crawl(max_pages=5) == ["", "1", "2", "3", "4"]
    assert app.sites.get(HOME).status == "at page limit"


def test_patterns_and_folders_bound_the_site(web, crawl):
    paths = "docs/a", "docs/old/b", "docs/c?print=1", "docs-too/d", "blog/e"
    put(web, *paths)
    web[f"{HOME}docs"] = redirect("/docs/")
    web[f"{HOME}docs/"] = html("Docs", *(f"/{path}" for path in paths))
    assert crawl(f"{HOME}docs", exclude=["/docs/old/", "?print="]) == ["docs/", "docs/a"]
    assert crawl(f"{HOME}docs/", include=["/docs/*/b$"]) == ["docs/old/b"]


def test_beyond_counts_links_off_the_site(web, crawl):
    web[HOME] = html("Home", "http://one.test/")
    web["http://one.test/"] = html("One", "http://two.test/")
    assert crawl(beyond=1) == ["", "http://one.test/"]
    assert "http://two.test/" not in asked(web)


def test_the_site_is_where_its_start_page_leads(web, crawl):
    web["http://old.test/"] = redirect(HOME)
    put(web, "a")
    assert crawl("http://old.test/") == ["", "a"]


def test_session_ids_calendars_and_growing_paths_do_not_trap_it(web, crawl):
    def endless(request):
        path, token = request.path.removeprefix(HOME), f"{len(web.log):032x}"
        if month := re.fullmatch(r"events\?month=(-?\d+)", path):
            steps = (f"/events?month={int(month[1]) + step}" for step in (1, -1))
            return html(f"Events {abs(int(month[1]))}", *steps, text=f"Nothing happens in month {month[1]}.")
        if path.startswith("loop/"):
            return html(path, "again/")
        links = f"/a?sid={token}&utm_source=x", f"/b;jsessionid={token}", f"/c?visitor={token}"
        return html(path.partition("?")[0], *links, "/events?month=0", "/loop/")

    web.otherwise = endless
    found = crawl(sitemaps=False)
    assert {"a", "b"} < set(found)
    assert sum(path.startswith("c?") for path in found) == 1
    assert len(asked(web)) < 30


def test_a_page_and_its_post_are_one_result(web, app, crawl):
    blogs.publish(web, HOME, "marzipan", count=1)
    web[HOME] = html("Home", "posts/1", "about")
    web[f"{HOME}posts/1"], web[f"{HOME}about"] = html("A post", text="All about marzipan."), html("Marzipan maker")
    app.sources.add(f"{HOME}feed.xml", depth=0)
    crawl()
    found = {query: app.posts.search(f"marzipan {query}") for query in ("", "is:page", "is:post")}
    assert {hit.url: hit.is_page for hit in found[""].hits} == {f"{HOME}posts/1": False, f"{HOME}about": True}
    assert [answer.total for answer in found.values()] == [2, 2, 1]
    assert app.sites.remove("site.test").pages == 3
    assert (indexed(app), app.posts.search("marzipan").total, app.sites.all()) == ([], 1, [])


def test_a_site_has_its_own_delay(web, crawl):
    put(web, "a", "b")
    crawl(delay=0.1)
    assert min(later.at - earlier.at for earlier, later in pairwise(web.log)) >= 0.1


def test_a_password_goes_to_the_site_alone_and_is_never_shown(web, app, crawl):
    put(web, "a", body='<a href="http://other.test/">out</a>')
    assert crawl("http://ann:hunter2@site.test/", beyond=1) == ["", "a"]
    assert {seen.url for seen in web.log if seen.headers["Authorization"]} >= {HOME, f"{HOME}a"}
    assert not any(seen.headers["Authorization"] for seen in web.log if "other.test" in seen.url)
    assert "hunter2" not in str([app.sites.all(), app.posts.search("is:page")])
    assert not app.posts.search("is:page", public=True).total


@pytest.mark.parametrize("rules", [{"depth": -1}, {"max_pages": 0}, {"delay": float("nan")}, {"exclude": [r"\.pdf$"]}])
def test_bad_rules_are_refused(rules):
    with pytest.raises(UsageError):
        SiteRules(**rules)


@pytest.mark.parametrize("folder", ["page", "2020"])
def test_an_archive_whose_pages_differ_only_in_their_links_is_followed_to_its_end(web, crawl, folder):
    web[HOME] = html("Home", f"/{folder}/1")
    for number in range(1, 8):
        paths = [f"post-{number}{letter}" for letter in "abc"]
        rows = "".join(f'<li><a href="/{path}">{blogs.prose(path, 4)}</a></li>' for path in paths)
        older = f"/{folder}/{number + 1}"
        web[f"{HOME}{folder}/{number}"] = html("Archive", older, text="All posts", body=f"<ul>{rows}</ul>")
        for path in paths:
            web[HOME + path] = html(path)
    assert sum(path.startswith("post-") for path in crawl()) == 21


def test_a_slug_is_not_taken_for_a_session_id(web, crawl):
    paths = ["minutes?s=2020-annual-report", "minutes?session=2019-2020-autumn-term"]
    put(web, *paths)
    assert crawl() == ["", *paths]


def test_a_page_that_always_asks_us_to_wait_does_not_hold_up_the_rest(web, app, crawl):
    put(web, "a", "b")
    web[f"{HOME}a"] = Reply(status=503, headers={"Retry-After": "1"})
    crawl()
    eventually(lambda: app.crawl() and indexed(app) == ["", "b"])


def test_a_rate_limited_site_is_crawled_at_the_pace_that_it_asks_for(web, app, crawl):
    put(web, *"abcd")
    for path in "abcd":
        answers = iter([Reply(status=429, headers={"Retry-After": "1"})])
        web[HOME + path] = lambda request, answers=answers: next(answers, html(request.path))
    crawl()
    eventually(lambda: app.crawl() and indexed(app) == ["", *"abcd"])


@pytest.mark.parametrize(
    ("link", "pages"), [("setup", ["en/intro", "en/setup"]), ("intro/more", ["en/intro", "en/intro/more"])]
)
def test_a_start_without_a_final_slash_is_a_folder_only_if_it_has_pages_below_it(web, crawl, link, pages):
    web[f"{HOME}en/intro"] = html("Intro", link, "setup")
    web[f"{HOME}en/setup"], web[f"{HOME}en/intro/more"] = html("Setup"), html("More")
    assert crawl(f"{HOME}en/intro") == pages


@pytest.mark.parametrize(
    ("address", "picture", "length"),
    [("photo/{}", "", 30), ("show?photo={}", "", 30), ("photo/{:032x}", "/{}.jpg", 30), ("photo/1000{}", "/{}.jpg", 6)],
)
def test_a_gallery_whose_pages_have_one_text_is_followed_to_its_end(web, crawl, address, picture, length):
    paths = [*map(address.format, range(length)), "credits"]
    put(web, paths[0], body='<img src="/logo.png">')
    for number, (path, onward) in enumerate(pairwise(paths)):
        web[HOME + path] = html("Gallery", "/", f"/{onward}", body=f'<img src="{picture.format(number)}">')
    web[f"{HOME}credits"] = html("Credits")
    assert crawl() == ["", "credits", paths[0]]


@pytest.mark.parametrize(
    ("links", "most"),
    [
        (lambda count: ["one/", "two/", "three/"], 20),
        (lambda count: [f"/{name}?visitor={count:012x}" for name in "abc"], 20),
        (lambda count: [f"/{name}?visitor={count}" for name in "abcdefghijkl"], MOST_COPIES * (LINKS_A_COPY + 1)),
    ],
)
def test_endless_copies_are_left(web, app, crawl, links, most):
    web.otherwise = lambda _: html("Welcome", *links(len(web.log)), body=f'<img src="/seen.gif?n={len(web.log)}">')
    assert crawl(sitemaps=False) == [""]
    assert len(asked(web)) < most
    assert app.sites.get(HOME).status == "crawled"
