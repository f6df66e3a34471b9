from feedhunt.subject import service
from tests.subject.test_crawling import MEDLAR, QUINCE, discover, three  # noqa: F401 - a fixture
from tests.support.cluster import embedded_only
from tests.web.site import Client


def test_the_operator_previews_applies_and_overrules_a_subject(app, web, three, serve):  # noqa: F811
    discover(app, web, *three)
    site = serve(public_url="http://127.0.0.1")
    admin, left = site.as_admin(), app.feeds.get(MEDLAR).id
    tiles = admin.page("/admin/subject/preview?subject=quince").select(".tile b")
    assert ([tile.text for tile in tiles], site.total("")) == (["5", "7", "0"], 12)
    assert "7 hidden" in admin.submit("/admin/subject", subject="quince").text
    assert site.total("") == 5
    assert site.get(f"/blog/{left}").status_code == 404
    assert "None of the 3 posts" in admin.page(f"/blog/{left}").text
    assert len(admin.page(f"/admin/subject?blog={left}").select(".case li")) == 3
    assert "None of the 3 posts" in admin.page("/admin/subject?name=BLETTED").select_one(".case").text
    admin.submit("/admin/subject/blogs", action="add", blog=left)
    assert site.total("medlar") == 3
    assert admin.page("/admin/subject?name=bletted").select_one(".case button").text == "Undo"
    refused = admin.submit("/admin/subject", subject="after:teatime")
    assert (refused.status_code, app.subject.summary().text) == (400, "quince")
    assert Client(site.address, app).get("/admin/subject/preview?subject=x").status_code == 401


@embedded_only
def test_visitors_can_suggest_nothing_by_default(site):
    assert site.get("/suggest").status_code == site.post("/suggest", data={"url": QUINCE}).status_code == 404
    assert not site.page("/").select("a[href='/suggest']")


def test_a_suggested_blog_is_fetched_only_once_it_is_added(app, web, three, serve):  # noqa: F811
    site = serve(suggestions=True)
    assert site.page("/").select("a[href='/suggest']")
    for url in (QUINCE, "jelly.test", MEDLAR):
        assert "Thank you" in site.post("/suggest", data={"url": url, "note": "<b>good</b>"}).text
    app.crawl()
    admin = site.as_admin()
    assert [note.text for note in admin.page("/admin/subject").select(".case .samples")] == ["<b>good</b>"] * 2
    assert web.asked() == []
    admin.submit("/admin/subject/blogs", action="add", blog=QUINCE)
    admin.submit("/admin/subject/blogs", action="leave", blog=MEDLAR)
    site.post("/suggest", data={"url": MEDLAR})
    app.crawl()
    assert ([feed.home for feed in app.feeds.all()], app.subject.suggestions()) == ([QUINCE], [])


@embedded_only
def test_suggestions_are_checked_bounded_and_rate_limited(app, web, serve, monkeypatch):
    monkeypatch.setattr(service, "MOST_SUGGESTIONS", 2)
    site = serve(suggestions=True)
    bad = ["not an address", web.url, "http://me:secret@a.test/", "http://a.test/" + "x" * 500]
    urls = [*bad, *(f"http://b{n}.test/" for n in range(7))]
    statuses = [site.post("/suggest", data={"url": url}).status_code for url in urls]
    assert statuses == [400] * 4 + [200] * 2 + [400] * 4 + [429]
    assert len(app.subject.suggestions()) == 2
