"""Fits the spam filter to labelled blogs: the two content models first, then the signals' weights."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spam_data import Example, as_blogs

from spamfilter import SIGNALS, ContentModel, Policy, PostVector, Sample
from spamfilter.content import BUCKETS, DIMENSIONS, Features, meaning_features, wording_features
from spamfilter.fitting import fit, strengths
from spamfilter.signals.content import FEWEST_VECTORS, meaning_strength, wording_strength
from spamfilter.verdict import contributions

Array = NDArray[Any]
Row = Mapping[str, float]

# Where each fit starts. A signal that the samples never show keeps its prior.
PRIORS = {"bias": -4.5} | {name: signal.prior for name, signal in SIGNALS.items() if not signal.is_fixed}
FIXED = {name: signal.prior for name, signal in SIGNALS.items() if signal.is_fixed}
VECTOR_SIGNALS = "meaning", "one_subject"
PULL = 2.0
SPAM_COUNTS_AS = 2  # examples, because the samples have so little of it
TEASER_LENGTH = 200
TEASERS_COUNT_AS = 0.3  # of each example, since the samples' spam has whole posts more often than the honest blogs
WORDING_RIDGE, MEANING_RIDGE = 0.2, 0.5
SPAM_SHARE = 0.4  # in a content model, all the spam weighs this much beside all the honest blogs
LANGUAGE_SCALE = 5
ORDINARY_TEXT_COUNTS_AS = 5
# The score of all n-grams together. Without it, any text that is unlike the honest blogs' would pass for spam.
UNFAMILIAR_SCORE = -0.1


@dataclass(frozen=True)
class Fit:
    weights: Row
    content: ContentModel
    rows: list[Row]  # the strengths of each example and then of each one's teasers, by models that have not seen it

    def log_odds(self, *, with_vectors: bool) -> Array:
        weights = {**self.weights, **FIXED, **dict.fromkeys(() if with_vectors else VECTOR_SIGNALS, 0.0)}
        return np.array([weights["bias"] + sum(contributions(row, weights.__getitem__).values()) for row in self.rows])


class Trainer:
    """Measures the examples once, so that it can fit to any part of them quickly."""

    def __init__(
        self, examples: Sequence[Example], vectors: Sequence[Sequence[PostVector]], ordinary: Sequence[Sample]
    ) -> None:
        self.count = len(examples)
        self.is_spam = np.array([example.is_spam for example in examples])
        self.operators = np.array([example.operator for example in examples])
        self.languages = np.array([example.language for example in examples])
        cut = [as_teasers(example) for example in examples]
        pairs = zip([*as_blogs(examples), *as_blogs(cut)], [*vectors, *vectors], strict=True)
        self.blogs = [replace(blog, vectors=posts) for blog, posts in pairs]
        blank = Policy(content=ContentModel(np.zeros(BUCKETS), np.zeros(DIMENSIONS + 1)))
        self.rows = [strengths(blog, blank) for blog in self.blogs]
        samples = [*(blog.sample for blog in self.blogs), *ordinary]
        unfamiliar = Features(np.arange(BUCKETS), np.full(BUCKETS, BUCKETS**-0.5))
        self.wording = _matrix([*(wording_features(sample.traces) for sample in samples), unfamiliar], BUCKETS)
        self.ngrams = np.count_nonzero(self.wording, axis=1)
        self.wording_kernel = (self.wording @ self.wording.T).astype(float)
        means = _matrix([meaning_features(posts) if posts else None for posts in vectors], DIMENSIONS + 1)[:, :-1]
        self.centre = means[~self.is_spam].mean(axis=0)
        self.meaning = np.tile(means - self.centre, (2, 1)).astype(float)
        self.meaning_kernel = self.meaning @ self.meaning.T

    def fit(self, among: Array) -> Fit:
        """Fit to some of the examples. Hosts and names are left out, so that they cannot bend the other weights."""
        blogs_of = Counter(self.operators[among])
        counts_as = np.array([blogs_of[operator] ** -0.5 for operator in self.operators[among]])
        is_spam = self.is_spam[among]
        counts_as[is_spam] *= SPAM_SHARE * counts_as[~is_spam].sum() / counts_as[is_spam].sum()

        # Ordinary text is pinned to 0 in every language.
        ordinary = np.arange(2 * self.count, len(self.wording))
        chosen = np.append(among, ordinary)
        targets = np.append(is_spam, [*np.zeros(len(ordinary) - 1), UNFAMILIAR_SCORE])
        importance = np.append(counts_as, [*np.full(len(ordinary) - 1, ORDINARY_TEXT_COUNTS_AS), 500])
        duals, wording = self._ridge(self.wording_kernel, chosen, targets, WORDING_RIDGE / importance)
        wording_weights = np.bincount(chosen, duals, len(self.wording)).astype(np.float32) @ self.wording

        targets = is_spam - np.average(is_spam, weights=counts_as)
        duals, meaning = self._ridge(self.meaning_kernel, among, targets, MEANING_RIDGE / counts_as)
        meaning_weights = duals @ self.meaning[among]
        content = ContentModel(wording_weights, np.append(meaning_weights, -meaning_weights @ self.centre))

        rows = [self._row(i, wording[i], meaning[i]) for i in range(2 * self.count)]
        return Fit(self._weights(rows, among), content, rows)

    def _ridge(self, kernel: Array, chosen: Array, targets: Array, ridges: Array) -> tuple[Array, Array]:
        """Kernel ridge regression. Returns the duals, and each row's score by a fit without its operator's blogs.

        Each language has an intercept of its own while fitting, which is then dropped. It takes up how common spam is
        in that language, so the weights learn only what tells spam from honest blogs within one.
        """
        among = chosen[chosen < self.count]
        system = kernel[np.ix_(chosen, chosen)] + np.diag(ridges)
        system[: len(among), : len(among)] += LANGUAGE_SCALE * (self.languages[among, None] == self.languages[among])
        inverse = np.linalg.inv(system)
        duals = inverse @ targets
        scores = kernel[:, chosen] @ duals
        for operator in set(self.operators[among]):
            own = np.flatnonzero(self.operators[among] == operator)
            rows = np.append(among[own], among[own] + self.count)
            removed = inverse[:, own] @ np.linalg.solve(inverse[np.ix_(own, own)], duals[own])
            scores[rows] -= kernel[np.ix_(rows, chosen)] @ removed
        return duals, scores

    def _row(self, i: int, wording: float, meaning: float) -> Row:
        confidence = min(1, len(self.blogs[i].sample) / 5)
        return self.rows[i] | {
            "wording": wording_strength(wording, self.ngrams[i]) * confidence,
            "meaning": meaning_strength(meaning) * confidence * (len(self.blogs[i].vectors) >= FEWEST_VECTORS),
        }

    def _weights(self, rows: Sequence[Row], among: Array) -> Row:
        """The vector signals are fitted last, so that the other weights are right for a blog without vectors."""
        chosen = [{"bias": 1.0, **rows[i]} for i in (*among, *(among + self.count))]
        labels = np.tile(self.is_spam[among], 2).tolist()
        counts_as = np.where(labels, SPAM_COUNTS_AS, 1) * np.repeat(
            [1 - TEASERS_COUNT_AS, TEASERS_COUNT_AS], len(among)
        )
        start = {name: prior for name, prior in PRIORS.items() if name not in VECTOR_SIGNALS}
        weights = fit(chosen, labels, [0.0] * len(chosen), start, PULL, counts_as.tolist())
        offsets = [sum(strength * weights.get(name, 0) for name, strength in row.items()) for row in chosen]
        start = {name: PRIORS[name] for name in VECTOR_SIGNALS}
        return weights | fit(chosen, labels, offsets, start, PULL, counts_as.tolist())


def as_teasers(example: Example) -> Example:
    return replace(example, posts=[replace(post, text=post.text[:TEASER_LENGTH], links=()) for post in example.posts])


def _matrix(rows: Sequence[Features | None], width: int) -> Array:
    matrix = np.zeros((len(rows), width), np.float32)
    for i, row in enumerate(rows):
        if row:
            matrix[i, row.indices] = row.values
    return matrix
