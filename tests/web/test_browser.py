"""The main paths, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.blogs import publish
from tests.support.command import Command, eventually
from tests.support.web import Reply
from tests.web.site import address_printed_by

pytestmark = pytest.mark.browser


def test_searching_without_javascript(blogs, site, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(site.address)
    page.get_by_role("searchbox").fill("quince")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("13 results")
    expect(page.get_by_role("searchbox")).to_have_value("quince")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".hits li")).to_have_count(3)
    page.locator("aside").get_by_role("link", name="Cider Press").click()
    expect(page.locator("#total")).to_have_text("1 result")
    page.get_by_role("link", name="Similar posts").click()
    page.locator("article").get_by_role("link", name="Cider Press").click()
    expect(page.locator("h1")).to_have_text("Cider Press")


def test_the_keyboard(blogs, site, new_page):
    page = new_page()
    page.goto(f"{site.address}/?q=quince")
    for key in "jjjk":
        page.keyboard.press(key)
    expect(page.locator(".hits h3 a").nth(1)).to_be_focused()
    page.keyboard.type("/medlar\n")
    expect(page.locator("#total")).to_have_text("1 result")


def test_reviewing_spam_in_single_clicks(blogs, site, new_page):
    page = new_page()
    page.goto(f"{site.address}/admin/spam")
    expect(page.locator("h1")).to_have_text("Sign in")
    page.goto(site.link())
    page.get_by_role("link", name="Spam", exact=True).click()
    page.get_by_role("button", name="Allow").click()
    expect(page.get_by_role("status")).to_contain_text("Allowed Pills")
    assert site.total("pills") == 15
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Block").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert site.total("pills") == 0
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Admin")).to_be_visible()


def test_uploading_sources_and_saving_a_search(app, web, site, new_page):
    web["http://hook.test/"], page = Reply(), new_page()
    opml = f'<opml><outline xmlUrl="{publish(web, "http://a.test/", "quince")}"/></opml>'
    page.goto(site.link())
    page.get_by_label("Or a file").set_input_files({"name": "my.opml", "mimeType": "text/xml", "buffer": opml.encode()})
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Added 1 source.")
    app.crawl()
    expect(page.locator(".tile", has_text="searchable posts").locator("b")).to_have_text("2")  # with no reload

    page.goto(f"{site.address}/?q=quince")
    page.get_by_role("link", name="Make an alert").click()
    page.get_by_label("Destination", exact=True).fill("http://hook.test/")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("article h3")).to_have_text("quince")


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_every_page_fits_the_screen_and_follows_the_scheme(blogs, site, new_page, width, scheme):
    page = new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    page.goto(site.link())
    paths = ["/", "/?q=quince", f"/?q={'x' * 300}", "/blogs?q=quince", f"/blog/{blogs['Orchard'].id}", "/nowhere"]
    for path in [*paths, "/admin", "/admin/spam", "/admin/alerts", "/admin/start", "/admin/settings", "/about"]:
        page.goto(site.address + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
        assert (red < 128) == (scheme == "dark")


def test_the_demo_signs_in_and_fills_up(tmp_path, new_page):
    page = new_page()
    with Command(tmp_path).started("demo") as demo:
        address = address_printed_by(demo)
        demo.stdout.readline()
        page.goto(address_printed_by(demo))
        expect(page.locator(".tile", has_text="active feeds").locator("b")).to_have_text(re.compile(r"^(9|\d\d)$"))
        expect(page.locator(".badge")).to_have_text("running")
        # A feed is counted before its posts reach the index, and a page of results does not refresh itself.
        eventually(lambda: page.goto(f"{address}?q=garden") and page.locator("mark").count())
        expect(page.locator("mark").first).to_be_visible()
        demo.terminate()
        assert demo.wait(15) == 0


def test_the_box_completes_as_one_types(blogs, site, new_page):
    page = new_page()
    page.goto(site.address)
    page.keyboard.type("quince med")
    expect(page.get_by_role("option")).to_have_text(["quince medlar"])
    page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0)
    page.keyboard.type("l")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_title("quince medlar · feedhunt")
    page.get_by_role("searchbox").fill("qui")
    page.get_by_role("option", name="quince", exact=True).click()
    expect(page.locator("#total")).to_have_text("13 results")
