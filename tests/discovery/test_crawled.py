"""What the readers of feeds and pages give, from the crawl to the search."""

from tests.crawl.helpers import crawl, statuses, total
from tests.support.blogs import page
from tests.support.web import Reply

HOME = "http://a.test/"


def test_an_h_feed_is_polled_like_any_feed(app, web):
    entries = [f'<p class="h-entry"><a class="p-name u-url" href="/{n}">Tide {n}</a></p>' for n in range(3)]
    web[HOME] = page("".join(entries[1:]))
    crawl(app, HOME)
    web[HOME] = page("".join(entries))
    crawl(app, force=True)
    assert (statuses(app), total(app, "tide")) == ({HOME: "active"}, 3)


def test_a_post_without_guid_or_link_is_edited_when_only_its_reading_changes(app, web):
    feed = '<rss><channel><item><description><p>Low tide</p><img alt="{}"/></description></item></channel></rss>'
    for description in ("", "A heron"):
        web[f"{HOME}feed"] = Reply(feed.format(description), "application/xml")
        crawl(app, f"{HOME}feed", force=True)
    assert (total(app, "tide"), total(app, "heron")) == (1, 1)
