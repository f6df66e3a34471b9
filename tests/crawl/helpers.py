from sqlalchemy import update

from feedhunt.store import tables
from tests.support.blogs import link, post, publish, rss


def crawl(app, *sources, depth=0, **options):
    app.sources.add(*sources, depth=depth)
    return app.crawl(**options)


def statuses(app):
    return {feed.url: feed.status for feed in app.feeds.all()}


def total(app, query):
    return app.posts.search(query).total


def age_tasks(app, **values):
    """Stands in for the passing of time."""
    with app.store.write() as connection:
        connection.execute(update(tables.tasks).values(**values))


def feed_at(web, home, feed, n=3, start=1, claims=None):
    """A feed of the blog at `home`, which may claim another."""
    web[feed] = rss(home if claims is None else claims, [post(home, number) for number in range(start, start + n)])
    return feed


def citing(web, *urls):
    return publish(web, "http://seed.test/", " ".join(map(link, urls)))
