import pytest


@pytest.fixture
def app(open_app):
    """The spam filter is off, so that whatever keeps a blog from counting is the stories' own doing."""
    return open_app(spam_filter=False)
