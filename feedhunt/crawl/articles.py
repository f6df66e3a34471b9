"""Replaces a teaser with the text of the post's own page."""

from sqlalchemy import select

from feedhunt.crawl.visit import Visit
from feedhunt.discovery import hints
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.store import feeds, posts, tables


def visit_article(visit: Visit) -> None:
    memo = visit.task.memo or {}
    response = visit.client.fetch(Request(visit.task.url, wants=hints.may_be_readable))
    text = visit.shared.workers.call(_read, response)
    size = len(text.encode())
    with visit.recording() as connection:
        column = tables.posts.c
        shorter = select(column.id).where(
            column.feed_id == memo["feed"], column.link_hash == memo["link"], column.size < size
        )
        edits = {key: {"text": text, "size": size} for key in connection.scalars(shorter)}
        posts.edit(connection, edits)
        if edits and response.private:
            for feed in feeds.get_many(connection, [memo["feed"]]).values():
                feeds.change(connection, feed, private=True)
        visit.counts["articles"] += len(edits)
        visit.succeed(connection, visit.task, None, memo=None)


def _read(response: Response) -> str:
    from feedhunt.discovery.article import read_article

    return read_article(response)
