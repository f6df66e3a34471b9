"""Learns from an operator's decisions: new weights for the content models, and which blogs are alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spamfilter.blog import Blog
from spamfilter.content import BUCKETS, ContentModel, Features, default_model, meaning_features, wording_features
from spamfilter.sample import Sample
from spamfilter.signals.content import MEANING_RANGE, WORDING_RANGE

if TYPE_CHECKING:
    from spamfilter.content import Array

Example = tuple[Features, bool | None]  # True for spam, False for honest, None for a score that is to stay as it is
_RIDGE = 0.2
_SWEEPS = 20


def refit_content(decisions: Sequence[tuple[Blog, bool]], others: Sequence[Blog]) -> ContentModel:
    """The default content model, moved to agree with an operator's decisions (True for spam).

    The scores of `others`, some ordinary blogs, are held still. That keeps it from learning a language for spam.
    """
    blogs: list[tuple[Blog, bool | None]] = [*decisions, *((blog, None) for blog in others)]
    wording = [(wording_features(blog.sample.traces), label) for blog, label in blogs]
    meaning = [(meaning_features(blog.vectors), label) for blog, label in blogs if blog.vectors]
    start = default_model()
    return ContentModel(
        _adjust(start.wording, wording, *WORDING_RANGE), _adjust(start.meaning, meaning, *MEANING_RANGE)
    )


def _adjust(start: "Array", examples: Sequence[Example], honest: float, spam: float) -> "Array":
    """Ridge regression around `start`, by dual coordinate descent. A score that is already right is kept."""
    targets = []
    for features, is_spam in examples:
        score = features.score(start)
        targets.append(score if is_spam is None else max(score, spam) if is_spam else min(score, honest))
    weights, duals = start.copy(), [0.0] * len(examples)
    for _ in range(_SWEEPS):
        for i, (features, _) in enumerate(examples):
            error = targets[i] - features.score(weights) - _RIDGE * duals[i]
            step = error / (float((features.values**2).sum()) + _RIDGE)
            duals[i] += step
            weights[features.indices] += step * features.values
    return weights


def likenesses(sample: Sample, others: Sequence[Sample]) -> list[float]:
    """How alike each of `others` is to a sample in wording, from 0 to 1. What most of them share counts for little."""
    import numpy as np

    own, *theirs = rows = [wording_features(one.traces) for one in (sample, *others)]
    holders = np.bincount(np.concatenate([row.indices for row in rows]), minlength=BUCKETS)
    idf = np.log((len(rows) + 1) / (holders + 0.5))

    def weighted(row: Features) -> Features:
        values = row.values * idf[row.indices]
        return Features(row.indices, values / (np.linalg.norm(values) or 1))

    dense = np.zeros(BUCKETS)
    dense[own.indices] = weighted(own).values
    return [weighted(row).score(dense) for row in theirs]
