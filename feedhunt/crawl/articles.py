"""Replaces a teaser with the text of the post's own page."""

import re

from sqlalchemy import select

from feedhunt.crawl.visit import Visit
from feedhunt.discovery import hints
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.store import feeds, posts, tables
from feedhunt.urls import site_key


def visit_article(visit: Visit) -> None:
    memo = visit.task.memo or {}
    response = visit.client.fetch(Request(visit.task.url, wants=hints.may_be_readable))
    text = visit.shared.workers.call(_read, response)
    size = len(text.encode())
    with visit.recording() as connection:
        column = tables.posts.c
        shorter = select(column.id, column.title, column.text).where(
            column.feed_id == memo["feed"], column.link_hash == memo["link"], column.size < size
        )
        edits = {
            row.id: {"text": text, "size": size}
            for row in connection.execute(shorter)
            if _continues(row.text or row.title, text, is_redirected=site_key(response.url) != site_key(visit.task.url))
        }
        posts.edit(connection, edits)
        if edits and response.private:
            for feed in feeds.get_many(connection, [memo["feed"]]).values():
                feeds.change(connection, feed, private=True)
        visit.counts["articles"] += len(edits)
        visit.succeed(connection, visit.task, None, memo=None)


def _continues(teaser: str, article: str, *, is_redirected: bool) -> bool:
    """A post that is gone may redirect to the home page, or to a sign-in page, which is no text of its own."""
    words, folded = re.findall(r"\w{4,}", teaser.casefold()), article.casefold()
    return not is_redirected or 2 * sum(word in folded for word in words) > len(words)


def _read(response: Response) -> str:
    from feedhunt.discovery.article import read_article

    return read_article(response)
