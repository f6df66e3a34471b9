"""Finds a search's matches among the posts that have newly become searchable."""

from feedhunt.search.posts import MAX_LIMIT, Posts
from feedhunt.search.results import Answer, Hit
from feedhunt.store import arrivals, documents
from feedhunt.store.database import Store

ARRIVALS_AT_ONCE = 2000


class Matcher:
    def __init__(self, store: Store, posts: Posts) -> None:
        self._store, self._posts = store, posts

    def matches_after(
        self, arrival: int, since: float, query: str, any_word: bool, blog: int | None = None, *, public: bool = False
    ) -> tuple[Answer | None, int]:
        """The matches among the next arrivals, oldest first, and the arrival to go on from."""
        with self._store.read() as connection:
            news, last = arrivals.after(connection, arrival, since, ARRIVALS_AT_ONCE)
        if not news:
            return None, last
        answer = self._posts.search(
            query, limit=len(news), match="all", any_word=any_word, sort="newest", blog=blog, among=news, public=public
        )
        answer.hits = self._without_repeats(answer.hits[::-1], news, query, any_word, blog, public)
        return answer if answer.hits else None, last

    def _without_repeats(
        self, hits: list[Hit], news: list[int], query: str, any_word: bool, blog: int | None, public: bool
    ) -> list[Hit]:
        """A post that has matched in one feed is no news when another feed, such as a planet's, repeats it."""
        with self._store.read() as connection:
            earlier = {
                row.id
                for hit in hits
                for row in documents.find_stored(connection, hit.url)
                if row.id < hit.id and row.feed_id != hit.feed_id and row.title == hit.title and not row.is_page
            }.difference(news)
        if not earlier:
            return hits
        limit = min(len(earlier), MAX_LIMIT)
        matched = self._posts.search(
            query, limit=limit, match="all", any_word=any_word, blog=blog, among=earlier, public=public
        )
        known = {(hit.url, hit.title) for hit in matched.hits}
        return [hit for hit in hits if (hit.url, hit.title) not in known]
