import time
from itertools import pairwise

import pytest

from feedhunt.errors import FetchError, PostponedError, RobotsError
from feedhunt.fetch import robots
from feedhunt.fetch.response import Response
from tests.support.web import Reply, redirect


@pytest.mark.parametrize(
    ("header", "found"),
    [
        ("NOINDEX, follow", {"noindex", "follow"}),
        ("none", {"none", "noindex", "nofollow"}),
        ("otherbot: noindex, nofollow", set()),
        ("otherbot: noindex, feedhunt: nofollow", {"nofollow"}),
        ("max-image-preview: none", set()),
    ],
)
def test_directives(header, found):
    assert robots.directives(header) == found


def test_robots_is_asked_for_once_and_may_have_a_bom(fetcher, web):
    web[f"{web.url}/robots.txt"] = Reply("\ufeffUser-agent: *\r\nDisallow: /private", "text/plain")
    web[f"{web.url}/open"] = Reply("hello")
    web[f"{web.url}/sly"] = redirect("/private")
    fetch = fetcher()
    fetch(f"{web.url}/open")
    with pytest.raises(RobotsError, match="robots"):
        fetch(f"{web.url}/sly")
    assert [seen.url.removeprefix(web.url) for seen in web.log] == ["/robots.txt", "/open", "/sly"]


@pytest.mark.parametrize(("status", "is_fetched"), [(403, True), (404, True), (407, False), (500, False), (429, False)])
def test_an_unavailable_robots_allows_all_and_an_unreachable_one_nothing(fetcher, web, status, is_fetched):
    web[f"{web.url}/robots.txt"] = Reply(status=status)
    with pytest.raises(FetchError):
        fetcher()(f"{web.url}/missing")
    assert bool(web.asked()) == is_fetched


def test_a_personal_subscription_passes_over_robots_on_its_own_site_only(fetcher, web):
    for host in ("a.test", "feeds.a.test", "b.test"):
        web[f"http://{host}/robots.txt"] = Reply("User-agent: *\nDisallow: /", "text/plain")
        web[f"http://{host}/feed"] = Reply("hello")
    web["http://a.test/near"] = redirect("http://feeds.a.test/feed")
    web["http://a.test/far"] = redirect("http://b.test/feed")
    fetch = fetcher(proxy=web.url)
    assert fetch("http://a.test/near", obey_robots=False).body == b"hello"
    with pytest.raises(RobotsError):
        fetch("http://a.test/far", obey_robots=False)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("public, Max-Age=600, s-maxage=5", 600),
        ("no-cache, max-age=315360000", 0),
        ("max-age=600, No-Store", 0),
        ('no-cache="set-cookie", max-age=600', 600),
        ("max-age=315360000, max-age=60", 60),
    ],
)
def test_freshness(header, seconds):
    assert Response("", 200, {"cache-control": header}).max_age == seconds


def test_crawl_delay_spaces_every_request(fetcher, web):
    web[f"{web.url}/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 0.2", "text/plain")
    web[f"{web.url}/old"], web[f"{web.url}/new"] = redirect("/new"), Reply("hello")
    fetcher()(f"{web.url}/old")
    assert min(later.at - earlier.at for earlier, later in pairwise(web.log)) >= 0.2


def test_retry_after_closes_the_whole_host(fetcher, web):
    web[f"{web.url}/a"] = Reply(status=503, headers={"Retry-After": "600"})
    fetch = fetcher()
    for path in ("/a", "/b"):
        with pytest.raises(PostponedError) as raised:
            fetch(web.url + path)
        assert raised.value.until == pytest.approx(time.time() + 600, abs=30)
    assert web.asked() == [f"{web.url}/a"]


def test_only_an_unbroken_run_of_permanent_redirects_is_kept(fetcher, web):
    web[f"{web.url}/a"], web[f"{web.url}/b"] = redirect("/b", 308), redirect("/c", 302)
    web[f"{web.url}/c"], web[f"{web.url}/d"] = redirect("/d"), Reply("hello")
    response = fetcher()(f"{web.url}/a")
    assert (response.lasting_url, response.url) == (f"{web.url}/b", f"{web.url}/d")


def test_we_say_who_we_are_and_nothing_else(fetcher, web):
    web[f"{web.url}/robots.txt"] = Reply(headers={"Set-Cookie": "a=1"})
    web[f"{web.url}/a"], web[f"{web.url}/b"] = redirect("/b", 302), Reply("hello")
    fetcher(contact="me@example.org")(f"{web.url}/a")
    headers = web.log[-1].headers
    assert headers["User-Agent"].startswith("feedhunt/")
    assert "me@example.org" in headers["User-Agent"]
    assert "gzip" in headers["Accept-Encoding"]
    assert not {"Cookie", "Referer", "Authorization"} & set(headers)


@pytest.mark.parametrize(("user", "basic"), [("me:p%40ss:", "bWU6cEBzczo="), ("token", "dG9rZW46")])
def test_credentials_stay_with_their_host(fetcher, web, user, basic):
    web["http://a.test/1"], web["http://a.test/2"] = redirect("http://a.test/2"), redirect("http://b.test/")
    web["http://b.test/"] = Reply("hello")
    fetcher(proxy=web.url)(f"http://{user}@a.test/1")
    sent = {seen.url: seen.headers["Authorization"] for seen in web.log if seen.headers["Authorization"]}
    assert sent == {"http://a.test/1": f"Basic {basic}", "http://a.test/2": f"Basic {basic}"}
