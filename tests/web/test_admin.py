from tests.support.blogs import publish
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
    admin.submit("/admin/spam/undo", target=page.select_one("[name=target]")["value"])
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
    admin.submit(page.select_one("#sources form")["action"])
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
    form = admin.page(admin.page("/?q=quince&lang=en").select_one("a:-soup-contains('webhook')")["href"])
    query = form.select_one("form[method=post] [name=q]")["value"]
    assert admin.submit("/admin/alerts", q=query, webhook="ftp://hook.test/").status_code == 400
    assert "hunter2" not in admin.submit("/admin/alerts", q=query, webhook="http://hook.test/hunter2").text
    (saved,) = app.alerts.all()
    assert saved.query == 'lang:"en" quince'
    admin.submit(f"/admin/alerts/{saved.id}/remove")
    assert app.alerts.all() == []
