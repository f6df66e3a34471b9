"""The index, as it follows feedhunt's store."""

from feedhunt.feeds import Identity, Post
from feedhunt.indexing import follower
from feedhunt.store import changes, documents, posts, tables
from tests.crawl.helpers import crawl, total
from tests.support.blogs import publish


def commits(app):
    return int(app.index.engine.stamp().split()[1])


def test_long_posts_go_to_the_index_in_several_batches(app, web, monkeypatch):
    crawl(app, publish(web, "http://a.test/", count=7))
    *kept, erased = (post.id for post in app.posts.export())
    monkeypatch.setattr(documents, "POSTS_A_READ", 2)
    monkeypatch.setattr(follower, "BATCH_CHARACTERS", 1000)
    with app.store.write() as connection:
        for word in ("medlar ", "quince "):
            posts.edit(connection, {key: {"text": word * 100} for key in [*kept, erased]})
        posts.erase(connection, tables.posts.c.id == erased)
    before = commits(app)
    app.index.catch_up()
    with app.store.read() as connection:
        assert changes.count_pending(connection, changes.INDEX) == 0
    assert (commits(app) - before, sorted(app.index.engine.ids())) == (4, kept)
    assert (total(app, "quince"), total(app, "medlar")) == (6, 0)


def test_a_rebuild_ends_though_posts_keep_coming(app, web):
    crawl(app, publish(web, "http://a.test/", count=3))
    (feed,), read = app.feeds.all(), []

    def add_a_post(count):
        read.append(count)
        assert len(read) < 5
        with app.store.write() as connection:
            row = posts.row_of(Post(url="http://a.test/late", text="quince"), Identity())
            posts.add(connection, feed.id, [row], state=0, seen=1, live=True)

    app.index.rebuild(add_a_post)
    assert (read, total(app, "quince")) == ([3], 1)
