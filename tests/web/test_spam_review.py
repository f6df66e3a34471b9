import re

import pytest

from feedhunt.moderation.reports import VERDICTS
from tests.crawl.helpers import crawl, statuses
from tests.crawl.test_verdicts import shop
from tests.support.blogs import publish
from tests.web.conftest import PILLS


def test_a_block_offers_like_blogs_and_teaches_the_filter(app, web, site):
    one, two, three = (shop(web, name) for name in ("one", "two", "three"))
    crawl(app, one, two, three, *(publish(web, f"http://honest{n}.test/", count=8) for n in range(4)))
    admin = site.as_admin()
    assert len(admin.page("/admin/spam?accepted=1").select(".case")) == len(app.spam.reports.top_accepted()) > 4

    offer = admin.submit("/admin/spam", action="block", blogs=f"{app.feeds.get(one).id} {app.feeds.get(two).id}").text
    assert three.removeprefix("http://") in offer.partition("like the one that you blocked")[2]
    assert "1 verdict would change" in admin.page("/admin/spam?preview=1").text
    assert statuses(app)[three] == "active"
    admin.submit("/admin/spam/learn", action="learn")
    assert statuses(app)[three] == "rejected"
    admin.submit("/admin/spam/learn", action="undo")
    assert statuses(app)[three] == "active"


def rulings(app):
    return {case.title: case.ruling for case in app.spam.reports.report(VERDICTS).cases if case.ruling}


def test_undo_takes_back_one_decision_and_a_repeat_stores_none(app, blogs, site, cli):
    admin, pills = site.as_admin(), blogs["Pills"].id
    for action in ("allow", "block", "block"):
        admin.submit("/admin/spam", action=action, blogs=pills)
    assert [(rule.action, rule.replaced) for rule in app.spam.decisions.rules()] == [("block", False), ("allow", True)]
    notice = admin.submit("/admin/spam", action="undo", blogs=pills).text
    assert "Undone: blocking Pills. What holds now: allowing Pills." in notice
    assert rulings(app) == {"Pills": "allow"}

    app.spam.decisions.decide("block", pills)
    assert "holds now: allowing Pills" in cli("spam", "undo", pills).stdout
    app.spam.decisions.decide("block", pills)
    cli("spam", "undo", pills, "--all")
    assert app.spam.decisions.rules() == []


@pytest.mark.parametrize("target", ["orchard.test", "*.test"])
def test_a_rule_on_its_host_is_undone_from_a_blog(app, blogs, site, target):
    app.spam.decisions.decide("block", target)
    admin = site.as_admin()
    assert "That decision is on the " in admin.page(f"/blog/{blogs['Orchard'].id}").text
    answer = admin.submit("/admin/spam", action="undo", blogs=blogs["Orchard"].id)
    assert re.search("Undone: blocking the (host orchard.|domain )test", answer.text)
    assert rulings(app) == {}


def test_older_decisions_are_found_paged_opened_and_undone(app, blogs, site, cli, tmp_path):
    decisions, admin = app.spam.decisions, site.as_admin()
    decisions.decide("allow", blogs["Cider Press"].id)
    decisions.decide("block", "*.orchard.test")
    decisions.decide("block", "http://diary.test/feed?token=sesame")
    (hosts := tmp_path / "bad.txt").write_text("\n".join(f"shop{n}.test" for n in range(60)))
    decisions.block_list(hosts)

    first = admin.page(admin.page("/admin/spam").select_one("a:-soup-contains('63 decisions')")["href"])
    second = admin.page(first.select_one("[rel=next]")["href"])
    assert [len(page.select("td.first")) for page in (first, second)] == [50, 13]
    assert "sesame" not in str(second)
    for query, count in {"text=cider+PRESS": 1, "text=http://www.a.orchard.test/x": 1, "action=allow": 1,
                         "text=shop1": 11, "text=bad.txt&page=9": 10, "text=%25": 0}.items():  # fmt: skip
        assert len(admin.page(f"/admin/spam/decisions?{query}").select("td.first")) == count, query

    address = second.select_one("a:-soup-contains('domain orchard.test')")["href"]
    opened = admin.page(address)
    assert (opened.h1.text, opened.select_one(".case h3").text) == ("You blocked the domain orchard.test", "Orchard")
    assert admin.submit("/admin/spam/undo", id=opened.select_one("[name=id]")["value"], to=address).ok
    assert rulings(app) == {"Cider Press": "allow"}

    assert [row["target"] for row in cli.rows("spam", "rules", "cider")] == ["cider.test/feed.xml"]
    listed = cli("spam", "rules", "--page", 2)
    assert (f"{blogs['Cider Press'].id} Cider Press" in listed.stdout, "51-62 of 62" in listed.stderr) == (True, True)
    cli("spam", "undo", "--rule", decisions.rules(text="diary")[0].id)
    admin.submit("/admin/spam/undo", id=decisions.rules(1)[0].id, whole_list=1)
    assert decisions.count() == 1


def test_a_card_leads_to_the_blog_and_its_posts(blogs, site):
    card = site.as_admin().page("/admin/spam").select_one(".case")
    home, *posts = (one["href"] for one in card.select("a[rel~=nofollow]"))
    assert (home, len(posts)) == (PILLS, 3)
    assert all(post.startswith(f"{PILLS}pills/") for post in posts)


@pytest.mark.browser
@pytest.mark.parametrize("has_script", [True, False])
def test_a_decision_keeps_the_place_in_the_queue(app, web, site, new_page, has_script):
    from playwright.sync_api import expect

    crawl(app, *(publish(web, f"http://honest{n}.test/", count=4) for n in range(7)))
    page = new_page(java_script_enabled=has_script)
    page.goto(site.link())
    page.goto(f"{site.address}/admin/spam?accepted=1")
    cards = page.locator(".case")
    following = cards.nth(5).locator(".url").inner_text()
    cards.nth(4).get_by_role("button", name="Allow").dblclick()
    expect(page.get_by_role("status")).to_be_in_viewport()
    expect(cards.nth(4).locator(".url")).to_have_text(following)
    expect(cards.nth(4).get_by_role("button", name="Allow")).to_be_in_viewport()
    expect(cards.first).not_to_be_in_viewport()
    assert app.spam.decisions.count() == 1
