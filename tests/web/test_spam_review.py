from tests.crawl.helpers import crawl, statuses
from tests.crawl.test_verdicts import shop
from tests.support.blogs import publish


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
