"""What a real browser, with its back-forward cache on, still shows after signing out."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.browser


def test_back_shows_nothing_private_after_signing_out(app, blogs, serve):
    app.feeds.make_private(blogs["Orchard"].id)
    site = serve(public_url="http://search.test/")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))),
            ignore_default_args=["--disable-back-forward-cache"],
        )
        page = browser.new_page()
        page.goto(site.link())
        page.goto(f"{site.address}/?q=quince+ripe")
        expect(page.locator("main")).to_contain_text("Orchard", timeout=30_000)
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url(f"{site.address}/")
        for address in ("/?q=quince+ripe", "/admin"):
            page.evaluate("history.back()")
            expect(page).to_have_url(site.address + address, timeout=30_000)
            expect(page.locator("main")).to_be_visible(timeout=30_000)
            assert "orchard" not in page.locator("main").inner_text().lower()
