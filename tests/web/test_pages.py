from email.utils import formatdate

import feedparser
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from feedhunt.web import charts
from tests.support.blogs import link, post, publish


def titles(page):
    return [heading.text.strip() for heading in page.select(".hits h3")]


def test_results_keep_the_query_and_lead_on(blogs, site):
    page = site.page("/?q=quince+medlar")
    assert page.select_one("[name=q]")["value"] == "quince medlar"
    assert page.select_one("#total").text == "1 result"
    assert {mark.text for mark in page.select("mark")} == {"Quince", "medlar"}
    word = page.select_one("a.chip")
    assert word.text.split() == ["quince", "13"]

    first = site.page(word["href"])
    second = site.page(first.select_one("[rel=next]")["href"])
    assert len(set(titles(first) + titles(second))) == 13
    assert not second.select("[rel=next]")

    periods = [site.page(column["href"]).select_one("#total").text for column in first.select(".chart a")]
    assert sum(int(total.split()[0]) for total in periods) == 13
    assert len(titles(site.page(first.select_one("aside a:-soup-contains('Cider Press')")["href"]))) == 1
    assert titles(site.page(first.select_one("a:-soup-contains('Similar')")["href"]))
    assert site.page("/blogs?q=quince").select_one(".cards h3").text == "Orchard"


def test_filters_hold_whatever_the_query_is(blogs, site):
    for query in ("quince", "OR quince", '"quince', "(quince"):
        assert site.get("/api/search", params={"q": query, "site": "cider.test"}).json()["total"] == 1
    page = site.page("/?q=quinse&site=cider.test")
    assert page.select_one("[role=search] [name=site]")["value"] == "cider.test"
    assert page.select_one(".note a")["href"] == "/?q=quince&site=cider.test"
    assert site.page("/?q=quince&lang=de").select_one("#total").text == "0 results"

    refused = site.page("/?q=quince+after:banana", 400)
    assert "after: takes a date" in refused.text
    assert refused.select_one("[name=q]")["value"] == "quince after:banana"


def test_near_matches_are_marked_and_there_is_a_way_back(blogs, site):
    page = site.page("/?q=qiunce")
    assert (page.select_one("#total").text, len(page.select(".hits .near"))) == ("13 results", 10)
    assert len(titles(site.page(page.select_one("[rel=next]")["href"]))) == 3
    exact = site.page(page.select(".note a")[1]["href"])
    assert (titles(exact), exact.select_one(".empty a").text) == ([], "quince")
    assert "No post has every word" in site.page("/?q=medlar+ripe").text
    assert "language: is not a filter" in site.page("/?q=language:de").text


def test_a_blogs_page(blogs, site):
    page = site.page(f"/blog/{blogs['Orchard'].id}")
    assert len(titles(page)) == 10
    for fact in ("Latest post", "accepted", "Added by the operator", "Cider Press"):
        assert fact in page.aside.text
    assert not page.select("form[method=post]")
    assert "judged to be spam" in site.page(f"/blog/{blogs['Pills'].id}").text
    site.page("/blog/999", 404)


def test_the_front_page_goes_from_advice_to_news(app, web, site):
    assert "feedhunt crawl" in site.page("/").select_one(".empty").text
    for home in ("http://a.test/", "http://b.test/", "http://c.test/"):
        links = link("http://essay.test/time") + link(f"http://only-{home[7:]}")
        app.sources.add(publish(web, home, posts=[post(home, 1, links, pubDate=formatdate())]), depth=0)
    app.crawl()
    page = site.page("/")
    assert len(titles(page)) == 3
    assert [item.a["href"] for item in page.select(".cited li")] == ["http://essay.test/time"]
    app.spam.decisions.decide("block", "a.test")
    assert site.get("/api/cited").json()[0]["citations"] == 2


def test_no_one_blog_fills_the_front_page(app, web, site):
    for home, numbers in (("http://busy.test/", range(10, 30)), ("http://calm.test/", [1])):
        app.sources.add(publish(web, home, posts=[post(home, n) for n in numbers], title=home), depth=0)
    app.crawl()
    page = site.page("/")
    assert [name.text for name in page.select(".hits .blog")] == ["http://busy.test/"] * 9 + ["http://calm.test/"]
    assert site.page(page.select_one(".pager a")["href"]).select_one("#total").text == "21 results"


def test_a_search_is_a_feed_with_conditional_get(app, blogs, site):
    address = site.page("/?q=quince").select_one("link[type='application/atom+xml']")["href"]
    answer = site.get(address)
    feed = feedparser.parse(answer.content)
    assert (feed.bozo, feed.version, len({entry.id for entry in feed.entries})) == (False, "atom10", 13)
    assert feed.entries[0].link == "http://orchard.test/posts/11"
    known = {"If-None-Match": answer.headers["ETag"]}
    assert site.get(address, headers=known).status_code == 304
    app.feeds.mute("cider.test")
    assert len(feedparser.parse(site.get(address, headers=known).content).entries) == 12

    template = etree.fromstring(site.get("/opensearch.xml").content).find("{*}Url").get("template")
    assert len(titles(site.page(template.replace("{searchTerms}", "ripe")))) == 10


@given(st.dictionaries(st.dates().map(lambda day: day.isoformat()[:7]), st.integers(1, 99), min_size=1))
def test_a_chart_holds_every_match_in_few_columns(months):
    columns = charts.by_month(months)
    assert sum(column.count for column in columns) == sum(months.values())
    assert len(columns) <= charts.MOST_MONTHS


def test_no_completion_or_correction_shows_a_visitor_a_private_posts_words(app, web, serve):
    feed = publish(web, "http://diary.test/", "confidential merger")
    app.sources.add(feed.replace("//", "//ann:secret@"), depth=0)
    app.crawl()
    visitor = serve(public_url="http://search.test/")
    for path in ("/api/complete?q=confid", "/api/search?q=confidental", "/api/similar?text=merger"):
        trace = "diary.test" if "similar" in path else "confidential"
        assert trace in visitor.as_program().get(path).text
        assert trace not in visitor.get(path).text
