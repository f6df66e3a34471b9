import re
import shutil
from contextlib import ExitStack

import pytest

from tests.support.blogs import post, publish, spam_posts
from tests.web.site import served

ORCHARD, CIDER, PILLS = "http://orchard.test/", "http://cider.test/", "http://cheap-pills-online.test/"


@pytest.fixture
def serve(open_app):
    """Serves the test's data, with these settings, and returns a client for it."""
    with ExitStack() as stack:
        yield lambda **given: stack.enter_context(served(open_app(port=0, **given)))


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def blogs(app, web):
    """Two honest blogs, of which the second links to the first, and a spam blog."""
    orchard = publish(web, ORCHARD, posts=[post(ORCHARD, n, "The quince is ripe.") for n in range(12)], title="Orchard")
    cider = publish(web, CIDER, f'Quince and medlar, <a href="{ORCHARD}">next door</a>.', title="Cider Press")
    app.sources.add(orchard, cider, publish(web, PILLS, posts=spam_posts(PILLS), title="Pills"), depth=0)
    app.crawl()
    return {feed.title: feed for feed in app.feeds.all()}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "install Chromium, and put it on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def new_page(browser):
    """Fails the test if a page breaks its own policy, throws, or asks another host for anything."""
    faults, contexts = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.route(
            re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: (faults.append(route.request.url), route.abort())
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
