"""Signals from what a blog says. A subject is not spam, so these count only beside signals of its form."""

from spamfilter.content import default_model, meaning_features, telling_words, vector_rows, wording_features
from spamfilter.signals.base import Case, Finding, signal
from spamfilter.signals.measures import ramp

# From an honest blog's score to that of plain spam.
WORDING_RANGE = -0.03, 0.15
MEANING_RANGE = -0.2, 0.7
FEWEST_VECTORS = 3
# Finding the words costs several times what the score does.
_WORTH_QUOTING = 0.3


@signal(prior=5.0, is_content=True)
def wording(case: Case) -> Finding | None:
    if not case.posts:
        return None
    weights = (case.model or default_model()).wording
    features = wording_features(case.posts)
    strength = wording_strength(features.score(weights), len(features.indices)) * case.confidence
    if strength < _WORTH_QUOTING:
        return Finding(strength, "its wording is a little more like that of spam than most blogs' is")
    words = ", ".join(f"“{word}”" for word in telling_words(case.posts, weights, 5))
    return Finding(strength, f"its wording is like that of spam, above all {words}")


def wording_strength(score: float, ngrams: int) -> float:
    """A few lines have too few different n-grams to tell by."""
    return ramp(score, *WORDING_RANGE) * ramp(ngrams, 500, 2000)


@signal(prior=2.0, is_content=True)
def meaning(case: Case) -> Finding | None:
    vectors = case.blog.vectors
    if len(vectors) < FEWEST_VECTORS:
        return None
    weights = (case.model or default_model()).meaning
    strength = meaning_strength(meaning_features(vectors).score(weights)) * case.confidence
    most_telling = sorted(vectors, key=lambda post: -strength * meaning_features([post]).score(weights))
    titles = " and ".join(f"“{post.title[:70] or 'untitled'}”" for post in most_telling[:2])
    return Finding(strength, f"its posts read like {'spam' if strength > 0 else 'honest ones'}, above all {titles}")


def meaning_strength(score: float) -> float:
    """From -1 to 1: this signal can also speak for a blog."""
    return 2 * ramp(score, *MEANING_RANGE) - 1


@signal(prior=1.0, is_content=True)
def one_subject(case: Case) -> Finding | None:
    count = len(case.blog.vectors)
    if count < FEWEST_VECTORS:
        return None
    # The square of the sum holds each pair's cosine twice, and each vector's own once.
    likeness = (float((vector_rows(case.blog.vectors).sum(axis=0) ** 2).sum()) - count) / (count * (count - 1))
    detail = f"{count} posts are {likeness:.0%} alike in meaning; in most blogs, 28%"
    return Finding(ramp(likeness, 0.35, 0.65) * case.confidence, detail)
