import re

from tests.meaning.conftest import crawl
from tests.support.cluster import embedded_only
from tests.web.site import served


@embedded_only
def test_a_blogs_page_offers_those_like_it_that_its_reader_may_see(open_app, blog):
    app = open_app(port=0, public_url="http://search.test", spam_filter=False)
    for name, text in (
        ("ann", "volcano"),
        ("bob", "volcán"),
        ("cy", "volcano island"),
        ("dee", "violin"),
        ("ed", "volcán"),
    ):
        crawl(app, blog(name, text))
    app.feeds.make_private("cy.test")
    app.feeds.mute("ed.test")
    with served(app) as site:
        assert "Blogs like it" not in site.get("/blog/1").text
        app.meaning.update()
        assert re.findall(r'href="/blog/\d+"><bdi>(\w+)', site.get("/blog/1").text) == ["bob"]
    assert list(app.meaning.blogs_like(1).values()) == ["bob", "cy"]
