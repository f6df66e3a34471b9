import pytest

from tests.support.blogs import post, publish
from tests.support.model import use_model


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch, no_outside_settings):
    return use_model(tmp_path, monkeypatch)


@pytest.fixture
def blog(web):
    """Publishes a blog with a post for each text, the oldest first, and returns its feed's URL."""

    def publish_texts(name, *texts):
        home = f"http://{name}.test/"
        posts = [post(home, n, title=f"{name} no{n}", description=text) for n, text in enumerate(texts)]
        return publish(web, home, posts=posts, title=name)

    return publish_texts


@pytest.fixture
def app(open_app):
    return open_app(spam_filter=False)


def crawl(app, *feeds):
    for feed in feeds:
        app.sources.add(feed, depth=0)
    app.crawl(force=True)


def nearest(app, text, count=10, **filters):
    """The titles of the posts that are close to a text."""
    with app.store.read() as connection:
        found = app.meaning.searcher(connection).about_text(text).nearest(count, **filters)
    titles = {post.id: post.title for post in app.posts.export()}
    return [titles.get(key, key) for key, cosine in found.items() if cosine > 0.4]
