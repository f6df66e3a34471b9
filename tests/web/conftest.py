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
