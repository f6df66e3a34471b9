"""How alike each two posts are, by their words, their vectors and their links. 1 is just enough for one story."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from feedhunt.stories.posts import Post, habits
from feedhunt.times import DAY
from index.arrays import Array, ranges, runs

Links: TypeAlias = Mapping[int, Mapping[int, float]]

_IN_TITLE, _NAME = 2.0, 1.3  # what a term's weight is multiplied by
_SMOOTHING = 50  # posts, by which a small sample's rare words still count as rare
_SHORT = 12.0  # added to each post's length, so that a post of three words is not like all that hold them
_WORDS = 0.12  # the overlap of words that is enough
_ONE_TERM = 0.5  # the share that it loses if it all comes from one term
_NAMES_ONLY = 1.5  # what it is multiplied by between languages, which share little but names
_UNRELATED, _MEANING = 0.3, 0.62  # the cosines of vectors that say nothing, and that are enough
_MEANING_ALONE = 0.72  # between languages
_BESIDE_MEANING = 0.6  # what words count for where there are vectors
_LINK = 1.5  # what a shared link of full weight gives
_MOST = 2.5
_NEAR, _FAR = 3 * DAY, 20 * DAY
_FREQUENT = 30  # posts, from which a term is quicker to compare in a dense array


class Weights:
    """Weighs posts' terms by how rare they are in a sample, among its posts in the same language."""

    def __init__(self, sample: Sequence[Post]) -> None:
        self._habits = habits(sample)
        self._sizes = Counter(post.language for post in sample)
        self._holders = defaultdict[str, Counter[str]](Counter)
        for post in sample:
            self._holders[post.language].update(post.keys)
        self._known: dict[int, dict[str, float]] = {}

    def of(self, post: Post) -> dict[str, float]:
        """The post's terms, as a vector of at most unit length."""
        if post.id not in self._known:
            self._known[post.id] = self._weigh(post)
        return self._known[post.id]

    def _weigh(self, post: Post) -> dict[str, float]:
        worth = {term.key: _NAME if term.is_capitalised else 1 for term in post.text_pieces if term}
        worth |= {term.key: _IN_TITLE * worth.get(term.key, 1) for term in post.title_pieces if term}
        holders, size, usual = self._holders[post.language], self._sizes[post.language], self._habits[post.feed_id]
        weights = {
            key: value * math.log((size + _SMOOTHING) / (holders.get(key, 0) + 1))
            for key, value in worth.items()
            if key not in usual
        }
        length = math.hypot(_SHORT, *weights.values())
        return {key: weight / length for key, weight in weights.items()}


def similarity(posts: Sequence[Post], weights: Weights, vectors: Mapping[int, Array], links: Links) -> Array:
    """A square array. `vectors` and `links` are by id, for the posts that have any."""
    terms = _Sparse(list(map(weights.of, posts)))
    scores: Array = (terms.products() - np.float32(_ONE_TERM) * np.sqrt(terms.products(power=2))) / np.float32(_WORDS)
    languages = np.unique([post.language for post in posts], return_inverse=True)[1].astype(np.int16)
    is_foreign = languages[:, None] != languages
    np.multiply(scores, _NAMES_ONLY, out=scores, where=is_foreign)
    if vectors:
        scores = _with_meaning(scores, is_foreign, posts, vectors)
    if links:
        scores += np.minimum(_Sparse([links.get(post.id, {}) for post in posts]).products(), 1) * np.float32(_LINK)
    dates = np.array([post.date - posts[0].date for post in posts], np.float32)
    if np.ptp(dates) > _NEAR:
        scores *= np.clip((_FAR + _NEAR - np.abs(dates[:, None] - dates)) / _FAR, 0.3, 1)
    # One very close pair must not carry a whole group's mean.
    return scores.clip(max=_MOST, out=scores)


def _with_meaning(by_words: Array, is_foreign: Array, posts: Sequence[Post], vectors: Mapping[int, Array]) -> Array:
    """Within a language, posts on one story share words as well as meaning. Between languages, meaning is enough."""
    blank = np.zeros_like(next(iter(vectors.values())))
    rows = np.array([vectors.get(post.id, blank) for post in posts])
    closeness = np.maximum(rows @ rows.T - np.float32(_UNRELATED), 0)
    blended = np.where(
        is_foreign,
        by_words * _BESIDE_MEANING + closeness / (_MEANING_ALONE - _UNRELATED),
        by_words * _BESIDE_MEANING + closeness * ((1 - _BESIDE_MEANING) / (_MEANING - _UNRELATED)),
    )
    has_vector = np.array([post.id in vectors for post in posts])
    return blended if has_vector.all() else np.where(has_vector[:, None] & has_vector, blended, by_words)


class _Sparse:
    """Sparse vectors, ready to be multiplied."""

    def __init__(self, rows: Sequence[Mapping[str, float] | Mapping[int, float]]) -> None:
        numbers: dict[Hashable, int] = {}
        keys = np.array([numbers.setdefault(key, len(numbers)) for row in rows for key in row], np.intp)
        order = keys.argsort(kind="stable")
        self._size = len(rows)
        self._values = np.array([value for row in rows for value in row.values()], np.float32)[order]
        self._rows = np.arange(len(rows)).repeat([len(row) for row in rows])[order]
        starts, sizes = runs(keys[order])
        starts, sizes = starts.repeat(sizes), sizes.repeat(sizes)
        self._frequent = (sizes >= _FREQUENT).nonzero()[0]
        self._columns = np.unique(starts[self._frequent], return_inverse=True)[1]
        rare = ((sizes > 1) & (sizes < _FREQUENT)).nonzero()[0]
        self._first, self._second = rare.repeat(sizes[rare]), ranges(starts[rare], sizes[rare])

    def products(self, power: int = 1) -> Array:
        """The dot product of each two, with their values raised to a power. The diagonal means nothing."""
        values, rows = self._values**power, self._rows
        dense = np.zeros((self._size, self._columns.max(initial=0) + 1), np.float32)
        dense[rows[self._frequent], self._columns] = values[self._frequent]
        products: Array = dense @ dense.T
        cells = rows[self._first] * self._size + rows[self._second]
        np.add.at(products.ravel(), cells, values[self._first] * values[self._second])
        return products
