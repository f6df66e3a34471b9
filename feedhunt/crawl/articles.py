"""Replaces a teaser with the text of the post's own page."""

from feedhunt.crawl.edits import is_drawn_from
from feedhunt.crawl.visit import Visit
from feedhunt.discovery import hints
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.privacy import Privacy
from feedhunt.store import feeds, posts, visibility
from feedhunt.store.memos import Article
from feedhunt.subject import admission
from feedhunt.urls import site_key


def visit_article(visit: Visit) -> None:
    article = visit.task.memo
    assert isinstance(article, Article)
    response = visit.client.fetch(Request(visit.task.url, wants=hints.may_be_readable))
    text, links = visit.shared.workers.call(_read, response)
    size, is_redirected = len(text.encode()), site_key(response.url) != site_key(visit.task.url)
    with visit.recording() as connection:
        # A post that is gone may redirect to the home page, or to a sign-in page, which is no text of its own.
        edits = {
            row.id: {"text": text, "size": size, "links": posts.joined_links(row.links.split(), links)}
            for row in posts.shorter_at_link(connection, article.feed, article.link, size)
            if not is_redirected or is_drawn_from(row.text or row.title, text)
        }
        posts.edit(connection, edits)
        admission.settle_if_subject(connection, visit.settings, article.feed)
        if edits and response.private:
            for feed in feeds.get_many(connection, [article.feed]).values():
                visibility.change_feed(connection, feed, Privacy.SECRET)
        visit.counts["articles"] += len(edits)
        visit.succeed(connection, visit.task, None)


def _read(response: Response) -> tuple[str, tuple[str, ...]]:
    from feedhunt.discovery.article import read_article_and_links

    return read_article_and_links(response)
