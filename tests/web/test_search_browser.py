"""What only a real browser shows of the search pages and of forms."""

import pytest
from playwright.sync_api import expect

from tests.support.blogs import post, prose, publish

pytestmark = pytest.mark.browser

PHONE = {"width": 320, "height": 640}
# Words of links and buttons that stand on two lines.
BROKEN_WORDS = """() => [...document.querySelectorAll(".brand bdi, nav a, nav span, button, .chip, .choices a")]
  .flatMap((one) => [...one.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).flatMap((node) =>
    [...node.data.matchAll(/\\w+/g)].filter((word) => {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      return range.getClientRects().length > 1;
    }).map(String)))"""
HIDDEN_MARKS = """(marks) => marks.filter((mark) =>
  mark.getBoundingClientRect().top >= mark.closest("p, h3").getBoundingClientRect().bottom - 2).length"""


def test_back_shows_the_query_of_its_own_results(blogs, site, new_page):
    page = new_page()
    page.goto(f"{site.address}/?q=quince")
    page.get_by_role("searchbox").fill("medlar")
    # Playwright turns off the cache from which a browser restores a page as it was left, so this is its event.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(page.get_by_role("searchbox")).to_have_value("quince", timeout=5000)
    page.get_by_role("searchbox").fill("medlar")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("1 result")
    page.go_back()
    expect(page.locator("#total")).to_have_text("13 results")
    expect(page.get_by_role("searchbox")).to_have_value("quince", timeout=5000)


def test_a_phone_shows_each_matched_word_and_breaks_no_label(app, web, blogs, site, new_page):
    home = "http://wordy.test/"
    app.sources.add(publish(web, home, posts=[post(home, 1, "quince", title=f"{prose(1, 20)} quince")]), depth=0)
    app.crawl()
    page = new_page(viewport=PHONE)
    page.goto(f"{site.address}/?q=quince&limit=20")
    assert page.evaluate(BROKEN_WORDS) == []
    assert page.locator("mark").count() > 13
    assert page.locator("mark").evaluate_all(HIDDEN_MARKS) == 0
    page.goto(site.link())
    for path in ("/?q=quince&limit=5&page=2", "/blogs?q=quince&lang=en", "/admin", "/admin/spam"):
        page.goto(site.address + path)
        assert page.evaluate(BROKEN_WORDS) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path


def test_a_form_leaves_the_page_where_it_was(blogs, site, new_page):
    page = new_page(viewport=PHONE)
    page.goto(site.link())
    page.goto(f"{site.address}/blog/{blogs['Orchard'].id}")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("status")).to_be_in_viewport(timeout=5000)
    expect(page.get_by_role("button", name="Resume")).to_be_in_viewport(timeout=5000)


def test_the_second_half_of_a_double_click_does_nothing_on_the_next_page(app, blogs, site, new_page):
    page = new_page()
    page.goto(site.link())
    page.goto(f"{site.address}/admin/spam")
    page.get_by_role("button", name="Block").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Allow").click(timeout=5000)
    expect(page.get_by_role("status")).to_contain_text("Allowed Pills")
    assert [rule.action for rule in app.spam.decisions.rules()] == ["allow"]
