from sqlalchemy import update

from feedhunt.store import tables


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
