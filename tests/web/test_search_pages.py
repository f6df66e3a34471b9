"""The search pages say what they show, and answer a bad address in plain words."""

import re
import time
from email.utils import formatdate

import feedparser
import pytest

from feedhunt.search.rhythm import usual_gap
from feedhunt.times import DAY, duration
from tests.support.blogs import post, publish
from tests.web.test_safety import ENDPOINTS


def test_the_blogs_tab_shows_its_filters_and_leads_out_of_them(blogs, site):
    tab = site.page("/?q=quince&lang=de&after=7d").select_one(".tabs a:-soup-contains('Blogs')")
    page = site.page(tab["href"])
    chips = page.select(".chip.on")
    assert [chip.bdi.text for chip in chips] == ["in German", "in the last 7 days"]
    assert chips[0]["href"] == "/blogs?q=quince&after=7d"
    assert "these filters" in page.select_one(".empty h2").text
    assert len(site.page(page.select_one(".empty a")["href"]).select(".cards li")) == 2


@pytest.mark.parametrize(
    ("given", "shown"),
    [("after=2023-11&before=2024", ["2023-11-01", "2024-01-01"]), ("before=2024/3/5", ["", "2024-03-05"])],
)
def test_the_date_form_holds_the_bounds_in_force(blogs, site, given, shown):
    page = site.page(f"/?q=quince&{given}")
    assert [field["value"] for field in page.select("details[open] [type=date]")] == shown
    again = site.page(f"/?q=quince&after={shown[0]}&before={shown[1]}")
    assert again.select_one("#total").text == page.select_one("#total").text


def test_a_page_past_the_last_leads_to_the_last(blogs, site):
    page = site.page("/?q=quince&page=99")
    assert (len(page.select(".hits li")), page.select_one(".pager span").text) == (3, "Page 2 of 2")
    assert site.page("/?q=nowhere&page=99").select_one(".empty h2").text == "Nothing matches"
    assert len(site.page("/?q=quince&limit=0").select(".hits li")) == 10
    pager = site.page(f"/blog/{blogs['Orchard'].id}?page=99").select_one(".pager")
    assert "There is no page 99" in pager.text
    assert pager.a["href"].endswith("page=2")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("page=0", "page takes a whole number from 1 to 10,000,000, not '0'."),
        ("sort=up", "sort takes newest or relevance, not 'up'."),
        ("any=perhaps", "any takes true or false, not 'perhaps'."),
        ("blog=abc", "blog takes a whole number from 0 up, not 'abc'."),
    ],
)
def test_a_bad_parameter_is_named_and_can_be_left_out(site, given, message):
    page = site.page(f"/?q=quince&{given}", 400)
    assert page.select_one("[role=alert]").text == message
    assert page.select_one(".empty a")["href"] == "/?q=quince"


def test_no_bad_address_gives_raw_text(blogs, site):
    admin = site.as_admin()
    for endpoint in (endpoint for endpoint in ENDPOINTS if endpoint.method == "GET"):
        if "{id}" in endpoint.path:
            for key in ("abc", "-1", "9" * 30):
                assert admin.get(endpoint.path.replace("{id}", key)).status_code == 404, endpoint.path
        for name in getattr(endpoint.parameters, "__dataclass_fields__", ()):
            address = re.sub(r"\{\w+\}", "1", endpoint.path)
            answer = admin.get(address, params={name: "-1.5x"}, headers={"Accept": "text/html"})
            assert answer.status_code < 500, (address, name)
            assert not re.search(r"Expected `|Invalid enum|bad request|Bad Request", answer.text), (address, name)
    assert site.page("/blog/abc", 404).h1.text == site.page("/nowhere", 404).h1.text == "There is no such page"
    assert site.page("/logout", 405).h1.text == "That address cannot be opened"


def test_a_feed_is_titled_in_words(blogs, site):
    def parsed(query):
        return feedparser.parse(site.get(f"/search.atom?{query}").content)

    feed = parsed(f"q=quince&lang=en&blog={blogs['Orchard'].id}&after=2023-11")
    assert feed.feed.title == "feedhunt: quince, from Orchard, in English, since 2023-11"
    assert feed.entries[0].source.title == "Orchard"
    assert parsed(f"blog={blogs['Orchard'].id}").feed.title == "feedhunt: the newest posts, from Orchard"


def test_counts_leave_out_no_month(app, web, cli):
    home = "http://long.test/"
    posts = [post(home, n, "quince", pubDate=formatdate(1_600_000_000 + n * 40 * 86_400)) for n in range(20)]
    app.sources.add(publish(web, home, posts=posts), depth=0)
    app.crawl()
    lines = dict(re.findall(r"  (\w+): (.*)", cli("search", "quince", "--counts", "-n", 0).stdout))
    assert lines["years"] == "2020 3, 2021 9, 2022 8"
    assert lines["months"].startswith("earlier 8, 2021-07 1, ")
    assert "There is no page 9; the last is 2." in cli("search", "quince", "--page", 9).stderr


@pytest.mark.parametrize(
    ("days_ago", "rhythm"),
    [
        ([1, 6, 11, 16, 4000], "about every 5 d"),
        ([sitting + n / 360 for sitting in (2, 32, 62, 92) for n in range(3)], "about every 8 d"),
        ([7000 + n / 360 for n in range(10)], None),
        ([2 + n / 360 for n in range(10)], None),
        ([400, 405, 410, 415], None),
    ],
)
def test_a_rhythm_is_claimed_only_while_a_blog_keeps_to_it(days_ago, rhythm):
    gap = usual_gap((int(-days * DAY) for days in days_ago), 0)
    assert (gap and f"about every {duration(gap)}") == rhythm


def test_a_blogs_page_says_when_it_was_last_heard_from(app, web, site):
    for home, latest in (("http://live.test/", time.time() - DAY), ("http://gone.test/", 1_140_000_000)):
        posts = [post(home, n, pubDate=formatdate(latest - n * 5 * DAY)) for n in range(4)]
        app.sources.add(publish(web, home, posts=posts), depth=0)
    app.crawl()
    live, gone = (site.page(f"/blog/{app.feeds.get(host).id}").aside.text for host in ("live.test", "gone.test"))
    assert ("about every 5 d" in live, "about every" in gone, "Latest post15 Feb 2006" in gone) == (True, False, True)
