"""A new operator's whole way, in real Chromium, with no terminal after the first command."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.blogs import link, page, post, publish, spam_posts
from tests.support.cluster import embedded_only
from tests.support.command import eventually
from tests.web.site import Client, address_printed_by

pytestmark = [pytest.mark.browser, embedded_only]

ORCHARD, CIDER, JAM, FOOTBALL, NURSERY, PILLS, OLD = (
    f"http://{name}.test/" for name in ("orchard", "cider", "jam", "football", "nursery", "cheap-pills-online", "old")
)


def put_up_a_web(web):
    """The orchard links to a blog on its subject, to one with a single post on it, and to one with none."""
    links = " ".join(map(link, (CIDER, JAM, FOOTBALL)))
    publish(
        web,
        ORCHARD,
        posts=[post(ORCHARD, n, links * (n == 0), title=f"Quince harvest {n}") for n in range(3)],
        title="RSS",
    )
    publish(web, CIDER, posts=[post(CIDER, n, title=f"Quince pressing {n}") for n in range(3)], title="Cider")
    publish(web, JAM, posts=[post(JAM, 0, title="Quince jelly"), *(post(JAM, n, "plum") for n in range(1, 12))])
    publish(web, FOOTBALL, "offside", count=3)
    publish(web, OLD, "typewriter")
    publish(web, PILLS, posts=spam_posts(PILLS), title="Pills")
    web[NURSERY] = page("We sell quince saplings, and have no feed.")


def test_from_an_empty_directory_to_a_published_engine(web, cli, new_page, tmp_path):
    put_up_a_web(web)
    tab, log = new_page(), tmp_path / "log"

    def click(name, role="button", within=tab):
        within.get_by_role(role, name=name, exact=True).click()

    def go_to(name):
        click(name, "link", tab.get_by_role("navigation", name="Admin"))

    def says(text):
        expect(tab.locator("main > [role=status]")).to_contain_text(text)

    # The starter pack's addresses go to the test's proxy, like all others.
    with log.open("w") as errors, cli.started("run", "--port", 0, stderr=errors) as service:
        visitor = Client(address_printed_by(service), None)
        tab.goto(re.search(r"http://\S+", next(line for line in service.stdout if "To set it up" in line))[0])
        click("Drop the starter pack")
        says("Removed starter.")

        tab.get_by_label("Name", exact=True).fill("Quince Search")
        click("Save")
        expect(tab).to_have_title("Getting started · Quince Search")
        click("Set a subject", "link")
        tab.get_by_label("Subject", exact=True).fill("quince")
        click("Preview")
        click("Apply this subject")
        says("The subject is applied")

        go_to("Operations")
        click("Getting started", "link")
        tab.get_by_label("Addresses of blogs").fill(f"{ORCHARD}\n{NURSERY}\n{PILLS}")
        opml = f'<opml><outline xmlUrl="{OLD}gone.xml" htmlUrl="{OLD}"/><outline xmlUrl="{OLD}never.xml"/></opml>'
        tab.get_by_label("Or a file").set_input_files(
            {"name": "old.opml", "mimeType": "text/xml", "buffer": opml.encode()}
        )
        click("Add")
        says("Added 5 sources.")
        click("Index its pages")  # It appears by itself, as the crawl goes on.
        says(f"The pages of {NURSERY} will be indexed.")
        eventually(lambda: (visitor.total("quince"), visitor.total("typewriter")) == (8, 1))
        tab.get_by_label("Your first search").fill("saplings")
        tab.keyboard.press("Enter")
        expect(tab.locator("#total")).to_have_text("1 result")

        go_to("Operations")
        click("Take back", "link", tab.get_by_role("row").filter(has_text="old.opml"))
        expect(tab.locator("main")).to_contain_text("1 blog with 2 posts")
        click("Remove and delete")
        says("Removed old.opml, with 1 blog and 2 posts.")

        go_to("Spam")
        click("Allow")
        eventually(lambda: visitor.total("pills"))
        click("Undo", within=tab.locator("main > [role=status]"))
        eventually(lambda: not visitor.total("pills"))

        go_to("Blogs")
        click("Manage", "link", tab.get_by_role("row").filter(has_text="orchard.test"))
        tab.get_by_label("Its name here").fill("The Orchard")
        click("Rename")
        says("It is now called “The Orchard”.")

        go_to("Publish")
        tab.get_by_label("Its public address").fill("http://quince.test/")
        click("Save")
        says("It is published.")

        visitor.headers["Host"] = "quince.test"
        assert visitor.page("/?q=quince").title.text == "quince · Quince Search"
        assert [visitor.total(words) for words in ("", "quince", "plum", "offside", "typewriter")] == [8, 8, 0, 0, 0]
        assert 'text="The Orchard"' in visitor.get("/blogs.opml").text
        assert visitor.get("/admin/settings").status_code == 401

        go_to("Operations")
        expect(tab.locator("[data-crawl-state]")).to_contain_text("running")
        tab.context.clear_cookies()
        expect(tab.get_by_role("alert")).to_contain_text("Your sign-in has ended")
        expect(tab.locator("main")).not_to_contain_text("running")
    assert "Traceback" not in log.read_text()
