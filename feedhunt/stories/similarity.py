"""How alike each two posts are, by their words, their vectors and their links. 1 is just enough for one story."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from feedhunt.stories.posts import Post, habits
from feedhunt.times import DAY
from index.arrays import Array, ranges, runs

Links: TypeAlias = Mapping[int, Mapping[int, float]]

_IN_TITLE, _NAME = 2.0, 1.3  # what a term's weight is multiplied by
_FEWEST_POSTS = 400  # a smaller sample is taken for part of so many, so that its rare words still count as rare
_COMMON = 0.02
_SHORT = 12.0  # added to each post's length, so that a post of three words is not like all that hold them
_WORDS = 0.12  # the overlap of words that is enough
_ONE_TERM = 0.5  # the share that it loses if it all comes from one term
_NAMES_ONLY = 1.5  # what it is multiplied by between languages, which share little but names
_UNRELATED, _MEANING = 0.3, 0.62  # the cosines of vectors that say nothing, and that are enough
_MEANING_ALONE = 0.72  # between languages
_BESIDE_MEANING = 0.6  # what words count for where there are vectors
_LINK = 1.3  # what a shared link of full weight gives
_MOST = 2.5
_NEAR, _FADING, _FADED = 3 * DAY, 20 * DAY, 0.3  # posts that are further apart in time are less alike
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
        rarity = _rarities(size)
        weights = {key: value * rarity[holders.get(key, 0)] for key, value in worth.items() if key not in usual}
        length = math.hypot(_SHORT, *weights.values())
        return {key: weight / length for key, weight in weights.items()}


@lru_cache(maxsize=64)
def _rarities(posts: int) -> list[float]:
    """The idf for each number of holders. A large story makes its terms common, so the later ones count little."""
    holders, posts = np.arange(posts + 1), max(posts, _FEWEST_POSTS)
    excess = np.maximum(holders - _COMMON * posts, 0)
    return list(np.log(posts / (holders + 1 - excess + excess**0.6)).tolist())


def similarity(posts: Sequence[Post], weights: Weights, vectors: Mapping[int, Array], links: Links) -> Array:
    """A square array. `vectors` and `links` are by id, for the posts that have any.

    The arrays are large, so they are changed in place.
    """
    terms = _Sparse(list(map(weights.of, posts)))
    scores, spare = terms.products(1 / _WORDS), terms.products((_ONE_TERM / _WORDS) ** 2, power=2)
    scores -= np.sqrt(spare, out=spare)
    languages = np.unique([post.language for post in posts], return_inverse=True)[1].astype(np.int16)
    is_foreign = languages[:, None] != languages
    scores *= _either(is_foreign, _NAMES_ONLY, 1, spare)
    if vectors:
        _add_meaning(scores, is_foreign, posts, vectors, spare)
    if rows := [row for row, post in enumerate(posts) if post.id in links]:
        scores[np.ix_(rows, rows)] += _Sparse([links[posts[row].id] for row in rows]).products(_LINK).clip(max=_LINK)
    dates = np.array([(post.date - posts[0].date) / _FADING for post in posts], np.float32)
    if np.ptp(dates) > _NEAR / _FADING:
        gaps = np.abs(np.subtract(dates[:, None], dates, out=spare), out=spare)
        scores *= np.subtract(1 + _NEAR / _FADING, gaps, out=spare).clip(_FADED, 1, out=spare)
    # One very close pair must not carry a whole group's mean.
    return scores.clip(max=_MOST, out=scores)


def _add_meaning(
    scores: Array, is_foreign: Array, posts: Sequence[Post], vectors: Mapping[int, Array], spare: Array
) -> None:
    """Within a language, posts on one story share words as well as meaning. Between languages, meaning is enough."""
    blank = np.zeros_like(next(iter(vectors.values())))
    rows = np.array([vectors.get(post.id, blank) for post in posts])
    closeness = rows @ rows.T
    closeness -= _UNRELATED
    closeness.clip(min=0, out=closeness)
    closeness *= _either(
        is_foreign, 1 / (_MEANING_ALONE - _UNRELATED), (1 - _BESIDE_MEANING) / (_MEANING - _UNRELATED), spare
    )
    has_vector = np.array([post.id in vectors for post in posts])
    scores *= _either(has_vector[:, None] & has_vector, _BESIDE_MEANING, 1, spare)
    scores += closeness


def _either(condition: Array, yes: float, no: float, out: Array) -> Array:
    np.multiply(condition, np.float32(yes - no), out=out)
    out += no
    return out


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

    def products(self, factor: float, power: int = 1) -> Array:
        """The dot product of each two, with their values raised to a power. The diagonal means nothing."""
        values, rows = self._values**power * np.float32(factor**0.5), self._rows
        dense = np.zeros((self._size, self._columns.max(initial=0) + 2), np.float32)
        dense[rows[self._frequent], self._columns] = values[self._frequent]
        products: Array = dense @ dense.T.copy()  # numpy's way with an array and its own transpose is slower
        cells = rows[self._first] * self._size + rows[self._second]
        np.add.at(products.ravel(), cells, values[self._first] * values[self._second])
        return products
