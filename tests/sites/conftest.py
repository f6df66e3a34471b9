import pytest

from feedhunt import SiteRules
from tests.sites.pages import HOME, indexed


@pytest.fixture
def crawl(app):
    """Adds the test site and crawls it. Returns the paths that are then searchable."""

    def run(url=HOME, **rules):
        app.sites.add(url, SiteRules(**rules))
        app.crawl()
        return indexed(app)

    return run
