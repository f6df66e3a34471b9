import pytest

from tests.support.blogs import link, page, publish

HOME, OTHER = "http://a.test/", "http://b.test/"
BLOGROLL = '<link rel="blogroll" href="/roll">'


@pytest.mark.parametrize(
    ("head", "headers"),
    [
        (f'{BLOGROLL}<meta name=" Robots" content="NOFOLLOW">', {}),
        (BLOGROLL, {"X-Robots-Tag": "nofollow"}),
        ('<meta name="feedhunt" content="nofollow">', {"Link": '</roll>; rel="blogroll"'}),
    ],
)
def test_a_page_marked_nofollow_gives_its_feed_and_nothing_else(web, app, head, headers):
    feed = publish(web, HOME)
    web[HOME] = page(link(OTHER), feed=feed, head=head)
    web.pages[HOME].headers.update(headers)
    app.sources.add(HOME, depth=1)
    app.crawl()
    assert web.asked() == [HOME, feed]
