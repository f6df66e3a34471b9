"""The admin's pages for sources, blogs, sites, settings and maintenance."""

import io
import json
import sys
import zipfile
from contextlib import suppress

import pytest
import requests
from bs4 import BeautifulSoup

from feedhunt.discovery.lists import read_opml
from tests.support.blogs import page, post, publish, rss
from tests.support.cluster import embedded_only
from tests.support.command import eventually
from tests.support.web import Reply
from tests.web.site import Client

A, B, C = (f"http://{name}.test/" for name in "abc")


def press(admin, within, label, **typed):
    """Send the form that holds a button, as a browser would."""
    button = within.find("button", string=label)
    form, fields = button.find_parent("form"), {}
    for one in [*form.select("input:not([disabled]), textarea"), button]:
        if one.get("name") and (one.get("type") not in ("checkbox", "radio") or one.has_attr("checked")):
            fields[one["name"]] = one.text if one.name == "textarea" else one.get("value", "")
    return admin.post(button.get("formaction", form["action"]), data=fields | typed)


def group(admin, title):
    return admin.page("/admin/settings").find("form", {"aria-label": title})


def test_an_upload_is_taken_back_after_a_confirmation_with_counts(app, web, site):
    admin = site.as_admin()
    admin.submit("/admin/sources", {"list": ("mine.txt", f"{publish(web, A)}\n{publish(web, B, count=3)}")}, depth=0)
    app.crawl()
    asking = admin.page(admin.page("/admin").find("a", string="Take back")["href"])
    assert "2 blogs with 5 posts" in asking.text
    assert site.total("") == 5
    assert "Removed mine.txt, with 2 blogs and 5 posts." in press(admin, asking, "Remove and delete").text
    assert (site.total(""), app.sources.all()) == (0, [])


def test_what_never_worked_is_paused_retried_or_indexed_as_a_site(app, web, site):
    web[B] = page("A medlar, and no feed.")
    app.sources.add(A, B, depth=0)
    app.crawl()
    admin = site.as_admin()
    press(admin, admin.page("/admin/failing"), "Pause")
    assert "Nothing is failing" in admin.page("/admin").text
    publish(web, A, "quince")
    press(admin, admin.page("/admin"), "Try now")
    press(admin, admin.page("/admin"), "Index its pages")
    app.crawl()
    assert (site.total("quince"), site.total("medlar")) == (1, 1)
    assert "Indexed as a site: 1 page" in admin.page("/admin").select_one("#sources").text

    web[B] = Reply(status=500)
    press(admin, admin.page(f"/admin/sites?edit={app.sites.get(B).id}"), "Save and crawl", max_pages=7)
    app.crawl()
    assert app.sites.get(B).rules.max_pages == 7
    assert f"{B} (a site)" in admin.page("/admin").select_one("#failing").text


def test_try_now_on_a_page_that_is_out_of_date_leaves_a_paused_feed_paused(app, web, site):
    app.sources.add(feed := publish(web, A), depth=0)
    app.crawl()
    web[feed] = Reply(status=500)
    app.crawl(force=True)
    admin = site.as_admin()
    stale = admin.page("/admin").select_one("#failing")
    press(admin, stale, "Pause")
    answer = press(admin, stale, "Try now")
    assert (answer.status_code, "is paused" in answer.text, app.feeds.get(feed).status) == (200, True, "paused")


def test_a_blog_is_found_renamed_backfilled_and_removed(app, web, site):
    older = f"{A}feed.xml?page=2"
    link = f'<atom:link xmlns:atom="http://www.w3.org/2005/Atom" rel="next" href="{older}"/>'
    app.sources.add(publish(web, A, posts=[post(A, 2)], title="RSS", extra=link), publish(web, B), depth=0)
    web[older] = rss(A, [post(A, 1, "quince")])
    app.crawl()
    admin = site.as_admin()
    (manage,) = (
        link["href"] for link in admin.page("/admin/blogs?words=rss&status=active").find_all("a", string="Manage")
    )
    press(admin, admin.page(manage), "Rename", name="<Orchard>")
    press(admin, admin.page(manage), "Fetch older posts")
    app.crawl()
    assert "Added 1 older post" in admin.page(manage).text
    assert site.page("/?q=quince").select_one(".hits .blog").text == "<Orchard>"
    press(admin, admin.page(f"{manage}/remove"), "Remove and delete")
    assert site.total("") == 2
    assert [feed.home for feed in app.feeds.all()] == [B]


def test_the_opml_download_holds_only_what_visitors_may_know(app, web, site):
    web[secret := f"{B}members-only"] = rss(B, [post(B, 1, "quince")])
    app.sources.add(public := publish(web, A, "medlar"), secret, publish(web, C, "quince"), depth=0)
    app.crawl()
    app.feeds.make_private(C)
    for client in (site, site.as_admin()):
        assert sorted(read_opml(client.get("/blogs.opml").text).urls) == [public, B]
        assert read_opml(client.get("/blogs.opml?q=quince").text).urls == [B]


def test_settings_are_checked_saved_and_in_use_at_once(app, site):
    admin = site.as_admin()
    refused = press(admin, group(admin, "Which blogs are taken"), "Save", languages="English")
    assert (refused.status_code, "ISO 639-1" in refused.text, 'value="English"' in refused.text) == (400, True, True)
    stale = group(admin, "Name and contact")
    app.configure(tagline="Set elsewhere")
    press(admin, stale, "Save", name="Fruit & <nuts>", about="One.\r\n\r\n<b>See</b> https://example.org/a")
    about = site.page("/about")
    assert (about.title.text, about.select_one(".lead").text) == ("About · Fruit & <nuts>", "Set elsewhere")
    assert [one.text for one in about.select(".own")] == ["One.", "<b>See</b> https://example.org/a"]
    assert about.select_one(".own a")["href"] == "https://example.org/a"
    assert all("Fruit &amp; &lt;nuts&gt;" in site.get(path).text for path in ("/opensearch.xml", "/search.atom"))
    assert "Nothing was changed" in press(admin, group(admin, "Name and contact"), "Save").text
    press(admin, group(admin, "Name and contact"), "Save", name="")
    assert site.page("/about").title.text == "About · feedhunt"


@embedded_only
def test_a_page_neither_shows_a_password_nor_changes_what_is_for_the_terminal(app, serve):
    app.configure(proxy="http://me:hunter2@proxy.test/")
    admin = serve(proxy=None).as_admin()
    assert "hunter2" not in admin.page("/admin/settings").decode()
    for name in ("proxy", "allow_networks", "ca_bundle", "meaning_model", "database_url", "host", "host_delay"):
        assert admin.submit("/admin/settings", **{name: "1", f"shown_{name}": "="}).status_code == 400
    assert zipfile.ZipFile(io.BytesIO(admin.submit("/admin/backup").content)).namelist() == ["feedhunt.db"]
    eventually(lambda: not list(app.settings.data.glob(".download*")))


def test_a_limit_that_deletes_posts_asks_first(app, blogs, site):
    admin = site.as_admin()
    asking = press(admin, group(admin, "Disk"), "Save", keep_days=30)
    assert "<b>14 posts</b>" in asking.text
    assert group(admin, "Disk").find("input", {"name": "keep_days"})["value"] == "0"
    press(admin, BeautifulSoup(asking.text, "lxml"), "Save and delete")
    assert group(admin, "Disk").find("input", {"name": "keep_days"})["value"] == "30"


def test_publishing_hides_private_blogs_and_cannot_shut_the_admin_out(app, blogs, site):
    app.feeds.make_private(blogs["Orchard"].id)
    admin = site.as_admin()
    assert site.total("quince") == 13
    press(admin, admin.page("/admin/publish"), "Save", public_url="http://search.test/")
    assert site.total("quince") == 1
    remote = site.as_program()
    remote.headers["Host"] = "search.test"
    remote.post("/admin/publish", data={"public_url": "http://other.test/"}, allow_redirects=False)
    assert remote.get("/api/status").status_code == 200


@embedded_only
@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_the_server_moves_to_another_address_without_a_restart(app, site):
    def answers(client):
        with suppress(requests.ConnectionError):
            return client.get("/healthz").ok

    app.configure(host="127.0.0.2")
    eventually(lambda: answers(Client(site.address.replace("127.0.0.1", "127.0.0.2"), app)))
    assert not answers(Client(site.address, app))


def test_maintenance(app, blogs, site):
    admin, other = site.as_admin(), site.as_admin()
    for job, url, outcome in [
        ("reindex", "", "Indexed 14 posts."),
        ("rescore", "", "0 verdicts changed."),
        ("doctor", "", "http://orchard.test answers"),
        ("discover", "http://cider.test/", "chosen http://cider.test/feed.xml"),
        ("links", "not an address", "not an http(s) URL"),
    ]:
        admin.submit("/admin/jobs", job=job, url=url)
        eventually(lambda: "under way" not in admin.page("/admin/maintenance").text)
        assert outcome in admin.page("/admin/maintenance").select_one(f"#{job}-outcome").text
    exported = [json.loads(line) for line in admin.get("/admin/posts.jsonl").text.splitlines()]
    press(admin, admin.page(f"/admin/forget?post={exported[0]['url']}"), "Delete")
    assert (len(exported), site.total("")) == (14, 13)
    press(admin, admin.page("/admin/maintenance"), "Sign the others out")
    assert (admin.get("/admin").status_code, other.get("/admin").status_code) == (200, 401)
