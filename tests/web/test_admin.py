import shutil

from feedhunt.indexing import follower
from tests.support.blogs import publish
from tests.support.cluster import embedded_only
from tests.support.command import eventually
from tests.support.web import Reply


def test_spam_is_allowed_blocked_and_undone(blogs, site):
    admin, pills = site.as_admin(), blogs["Pills"].id
    case = admin.page("/admin/spam").select_one(".case")
    assert case.h3.text == "Pills"
    assert case.select(".reasons b")
    assert "cheap pills" in case.select_one(".samples").text

    assert "Allowed Pills." in admin.submit("/admin/spam", action="allow", blogs=pills).text
    assert site.total("pills") == 15
    page = admin.page("/admin/spam")
    assert "Nothing to review" in page.text
    assert not page.select(".notice")
    admin.submit("/admin/spam/undo", id=page.select_one(".rules [name=id]")["value"])
    assert site.total("pills") == 0

    admin.submit("/admin/spam", action="block", blogs=f"{blogs['Orchard'].id} {blogs['Cider Press'].id}")
    assert site.total("quince") == 0
    admin.submit("/admin/spam", action="undo", blogs=blogs["Orchard"].id)
    assert site.total("quince") == 12


def test_sources_are_typed_or_uploaded_and_show_their_yield(app, web, site):
    admin = site.as_admin()
    assert "No sources yet" in admin.page("/admin").text
    typed, listed = publish(web, "http://a.test/"), publish(web, "http://b.test/", count=3)
    opml = f'<opml><body><outline xmlUrl="{listed}"/></body></opml>'.encode("utf-16")
    answer = admin.submit(
        "/admin/sources", {"list": ("feeds.opml", opml)}, urls=f"My blogs\r\n\r\n{typed}\r\n", depth=0
    )
    assert "Added 2 sources. Skipped 1" in answer.text
    app.crawl()
    web[typed] = Reply(status=500)
    app.crawl(force=True)
    page = admin.page("/admin")
    assert [cell.text.strip() for cell in page.select("#sources [data-label=Posts]")] == ["3", "2"]
    assert "HTTP 500" in page.select_one("#failing").text
    admin.submit(page.select_one("#sources").find("a", string="Remove")["href"])
    assert [source.url for source in app.sources.all()] == [typed]


def test_a_source_that_never_gave_a_feed_is_listed_as_failing(app, site):
    app.sources.add("http://missing.test/")
    app.crawl()
    assert "http://missing.test/HTTP 404" in site.as_admin().page("/admin").select_one("#failing").text


def test_a_list_cannot_name_a_local_file(app, site, tmp_path):
    local = tmp_path / "local.txt"
    local.write_text("http://a.test/\n")
    admin = site.as_admin()
    for text in (str(local), local.as_uri(), f'<opml><outline xmlUrl="{local.as_uri()}"/></opml>'):
        assert admin.submit("/admin/sources", {"list": ("list", text)}).status_code == 400
        assert site.as_program().post("/api/sources", json={"urls": [text]}).status_code == 400
    refused = admin.submit("/admin/sources", urls=str(local))
    assert f"{local}</textarea>" in refused.text
    assert app.sources.all() == []


def test_a_search_is_saved_with_its_filters(app, blogs, site):
    admin = site.as_admin()
    form = admin.page(admin.page("/?q=quince&lang=en").select_one("a:-soup-contains('Make an alert')")["href"])
    query = form.select_one("form[method=post] [name=q]")["value"]
    assert admin.submit("/admin/alerts", q=query, webhook="ftp://hook.test/").status_code == 400
    assert "hunter2" not in admin.submit("/admin/alerts", q=query, webhook="http://hook.test/hunter2").text
    (saved,) = app.alerts.all()
    assert saved.query == 'lang:"en" quince'
    admin.submit(f"/admin/alerts/{saved.id}/remove")
    assert app.alerts.all() == []


def test_an_empty_front_page_says_what_is_failing_but_not_to_visitors(app, web, serve):
    app.sources.add("http://gone.test/sesame")
    app.crawl()
    visitor = serve(public_url="http://search.test/")
    assert "http://gone.test/sesame: HTTP 404" in visitor.as_admin().page("/").text
    assert visitor.page("/").select_one(".bad").text == "The sources cannot be read just now."


@embedded_only
def test_a_search_does_not_wait_for_a_rebuild(app, blogs, serve, monkeypatch):
    shutil.rmtree(app.settings.data / "index", ignore_errors=True)
    monkeypatch.setattr(follower, "REBUILD_PATIENCE", 0.01)
    with app.index._writing(wait=True):
        site = serve()
        answer = site.get("/api/search?q=quince")
        assert (answer.status_code, answer.json()["error"]) == (503, "the index is being rebuilt; try again shortly")
    assert eventually(lambda: site.get("/api/search?q=quince").json().get("total"))
