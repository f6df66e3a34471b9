import pytest

from feedhunt.stories import cache, service
from tests.stories.news import BRIDGE, DAY, POET, blog, crawl, two_stories
from tests.support.cluster import embedded_only
from tests.support.command import eventually
from tests.web.site import served

pytestmark = embedded_only


@pytest.fixture
def site(open_app, monkeypatch):
    monkeypatch.setattr(service, "SECONDS_WAITED", 25)
    with served(open_app(port=0, public_url="http://127.0.0.1/")) as client:
        yield client


def test_the_pages_and_the_api_show_stories_and_drop_a_private_blog_at_once(app, web, site):
    feeds = two_stories(app, web)
    paths = ("/", "/stories", "/api/stories")
    assert all("paper0.test" in site.get(path).text for path in paths)
    assert [one.text for one in site.page("/").select(".stories .byline b")] == ["4 blogs", "3 blogs"]
    app.feeds.make_private(feeds[0])
    for path in paths:
        text = site.get(path).text
        assert [secret for secret in ("paper0", BRIDGE[0][0], POET[0][0]) if secret in text] == []
    assert [story["blogs"] for story in site.get("/api/stories").json()["stories"]] == [3, 2]
    assert [story["blogs"] for story in site.as_program().get("/api/stories").json()["stories"]] == [4, 3]


def test_the_front_page_falls_back_on_earlier_stories_and_keeps_titles_as_text(app, web, site):
    reports = [(f"{title} &lt;img src=x&gt;", text) for title, text in BRIDGE]
    crawl(app, *(blog(web, f"http://paper{n}.test/", reports[n], age=40 * DAY) for n in range(3)))
    page = site.page("/")
    assert (page.select_one("main .label").text, page.select("main img")) == ("Earlier stories", [])
    assert site.page(page.find("a", string="More stories")["href"]).select(".stories h3")
    assert "No stories" in site.page("/stories").text
    assert "after takes a date" in site.page("/stories?after=soon", 400).select_one("[role=alert]").text


def test_several_queries_share_one_chart_whose_numbers_lead_to_their_posts(app, web, site):
    two_stories(app, web)
    page = site.page('/trends?q=barge, "Marwick, poet"&q=<b>&show=share')
    assert [one.text for one in page.select("figcaption bdi")] == ["barge", '"Marwick, poet"', "<b>"]
    assert len(page.select("svg[role=img][aria-label] g")) == 3
    for number in page.select("table a"):
        assert len(site.page(number["href"]).select(".hits > li")) == int(number.text)
    assert [trend["total"] for trend in site.get("/api/trends?q=barge,poet").json()] == [4, 3]
    assert site.get("/api/trends?q=a,b,c,d,e,f,g").status_code == 400
    assert site.get("/api/rising").json()["words"] == []
    assert "No word is rising" in site.page("/trends").text


def test_a_large_answer_serves_on_while_it_is_renewed_but_never_with_a_private_post(app, web, site, monkeypatch):
    def blogs():
        return [story["blogs"] for story in site.get("/api/stories").json()["stories"]]

    monkeypatch.setattr(cache, "FEW_POSTS", 0)
    monkeypatch.setattr(cache, "KEPT_A_POST", 0)
    feeds = [blog(web, f"http://paper{n}.test/", BRIDGE[n]) for n in range(4)]
    crawl(app, *feeds[:3])
    assert blogs() == [3]
    crawl(app, feeds[3])
    assert blogs() == [3]
    eventually(lambda: blogs() == [4])
    app.feeds.make_private(feeds[0])
    assert blogs() == [3]
