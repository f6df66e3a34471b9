"""Finds the posts and blogs that are nearest in meaning to a text, a post or a blog."""

import threading
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sqlalchemy import Connection

from feedhunt.meaning import codes, passages
from feedhunt.meaning.codes import Vectors
from feedhunt.meaning.models import Model
from feedhunt.meaning.scan import Ids, Scanner
from feedhunt.store import pgvector, vectors
from feedhunt.store.vectors import StoredModel

if TYPE_CHECKING:
    from feedhunt.meaning.embedder import Embedder

# How many more posts than are wanted are found by their signs, and then compared in full.
EXTRA_CANDIDATES, EXTRA_ON_A_CLUSTER = 400, 900
MAX_CANDIDATES = 20_000
CLOSE = 0.35  # the cosine from which a post counts as being on a subject
POSTS_COUNTED = 500  # for finding blogs
POSTS_A_BLOG = 30  # that stand for it
BLOGS_COMPARED = 30
ALIKE = 0.6  # the cosine from which two blogs count as alike


class BlogMatch(NamedTuple):
    score: float
    close_posts: int


class VectorIndex:
    """What is kept between searches of one model's vectors. Each part is loaded on first use."""

    def __init__(self, stored: StoredModel, model: Model, is_cluster: bool) -> None:
        self.stored, self._model = stored, model
        self._scanner = None if is_cluster else Scanner(stored)
        self._embedder: Embedder | None = None
        self._loading = threading.Lock()

    @property
    def embedder(self) -> "Embedder":
        from feedhunt.meaning.embedder import Embedder

        with self._loading:
            self._embedder = self._embedder or Embedder(self._model)
            return self._embedder

    def candidates(
        self, connection: Connection, query: Vectors, count: int, hidden: Collection[int], among: Ids | None
    ) -> list[int]:
        if self._scanner:
            return self._scanner.candidates(connection, query, count + EXTRA_CANDIDATES, hidden, among)
        bits = "".join(np.where(query >= 0, "1", "0"))
        allowed = None if among is None else among.tolist()
        return pgvector.nearest(connection, self.stored, bits, count + EXTRA_ON_A_CLUSTER, hidden, allowed)


@dataclass(frozen=True)
class VectorSearcher:
    """The vectors, as one search sees them."""

    index: VectorIndex
    connection: Connection

    def about_text(self, text: str) -> "Probe":
        embedder = self.index.embedder
        return Probe(self, embedder.without_blank(embedder.embed_query(text)), text)

    def about_post(self, post_id: int, title: str, text: str) -> "Probe":
        ids, stored = self.vectors_of([post_id])
        vector = stored[0] if ids else self.index.embedder.embed_posts([(title, text)])[0]
        return Probe(self, self.index.embedder.without_blank(vector), title or text)

    def blogs_like(self, blog: int, count: int, hidden: Collection[int]) -> dict[int, float]:
        """Other blogs, best first, with the cosine between the mean vectors of their posts and of this one's."""
        own = self._mean_vector(blog)
        if not own.any():
            return {}
        neighbours = Probe(self, own, "").blogs(BLOGS_COMPARED, {blog, *hidden}, least=0)
        cosines = {other: float(self._mean_vector(other) @ own) for other in neighbours}
        return _best({other: cosine for other, cosine in cosines.items() if cosine >= ALIKE}, count)

    def vectors_of(self, post_ids: Collection[int]) -> tuple[list[int], Vectors]:
        """Those of these posts that have a vector, and their vectors."""
        found = vectors.codes(self.connection, self.index.stored.id, post_ids)
        return list(found), codes.decode(found.values(), self.index.stored.dimensions)

    def _mean_vector(self, blog: int) -> Vectors:
        return codes.normalised(self.vectors_of(vectors.posts_of(self.connection, blog, POSTS_A_BLOG))[1].sum(axis=0))


@dataclass(frozen=True)
class Probe:
    """The vector of a text or a post, to compare with those of the stored posts."""

    searcher: VectorSearcher
    vector: Vectors
    text: str

    def cosines(self, post_ids: Collection[int]) -> dict[int, float]:
        """Posts that have no vector yet are left out."""
        ids, found = self.searcher.vectors_of([int(key) for key in post_ids])
        return dict(zip(ids, (found @ self.vector).tolist(), strict=True))

    def nearest(
        self, count: int, hidden: Collection[int] = (), among: Collection[int] | None = None, blog: int | None = None
    ) -> dict[int, float]:
        """The cosines of the nearest searchable posts, best first. `hidden` holds blogs' ids, and `among` posts'."""
        allowed = None if among is None else np.asarray(among if isinstance(among, np.ndarray) else [*among], np.int64)
        if blog is not None:
            own = np.array(vectors.posts_of(self.searcher.connection, blog), np.int64)
            allowed = own if allowed is None else own[np.isin(own, allowed)]
        return {post: cosine for post, _, cosine in self._nearest(count, hidden, allowed)}

    def blogs(self, count: int, hidden: Collection[int] = (), least: float = CLOSE) -> dict[int, BlogMatch]:
        """The blogs with the most posts that are close, and the closest, best first."""
        margins = defaultdict[int, list[float]](list)
        for _, blog, cosine in self._nearest(POSTS_COUNTED, hidden, None):
            if cosine > least:
                margins[blog].append(cosine - least)
        # Each further post counts for less, so that a large blog does not win by its size alone.
        scores = {blog: float(np.dot(own, np.arange(1, len(own) + 1) ** -0.5)) for blog, own in margins.items()}
        return {blog: BlogMatch(score, len(margins[blog])) for blog, score in _best(scores, count).items()}

    def best_passage(self, text: str) -> tuple[int, int]:
        """The start and end of the part of a post's text that is nearest in meaning."""
        return passages.best_passage(self.searcher.index.embedder, self.text, text)

    def _nearest(self, count: int, hidden: Collection[int], among: Ids | None) -> list[tuple[int, int, float]]:
        """Each post's id, blog and cosine. It looks further while too many of the nearest are no longer searchable."""
        connection, wanted = self.searcher.connection, count
        while True:
            if is_all := among is not None and len(among) <= wanted + EXTRA_CANDIDATES:
                candidates = among.tolist()
            else:
                candidates = self.searcher.index.candidates(connection, self.vector, wanted, hidden, among)
            cosines = _best(self.cosines(candidates), len(candidates) if is_all else 2 * wanted)
            blogs = vectors.blogs_of(connection, cosines)
            found = [
                (post, blogs[post], cosines[post]) for post in cosines if post in blogs and blogs[post] not in hidden
            ]
            if len(found) >= count or is_all or len(candidates) < wanted or wanted >= MAX_CANDIDATES:
                return found[:count]
            wanted *= 4


def _best(scores: dict[int, float], count: int) -> dict[int, float]:
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:count])
