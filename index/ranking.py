"""The formulas by which results are scored, on every engine."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np

from index.arrays import Array, run_heads, runs
from index.model import Document, Standing
from index.query import Query, Term, Word, wanted_terms
from index.vocabulary import Analysed

K1 = 1.2
B = 0.75
TITLE = 0.3
"""What a term earns by standing in the title, where endless repetition in the text earns 1."""

LEAD = 256
"""How many of a document's first words stand for its subject."""

_FUNCTION_WORD = 0.1
_EXACT = 0.2
_CLOSE = 0.35
_WHOLE_TITLE = 0.5
_SIMILARITY = 3.0
_SELF_SIMILARITY = 0.2
_FEEDBACK_POSTS = 5
_EMPTY, _REAL_TEXT = 0.5, 12
"""What the score of a post with no text is multiplied by, and how many words lift that."""
_REPEATED_TITLE = 0.3

FRESH = 0.15
_DAY = 86_400
FRESH_SECONDS = 30 * _DAY
_LINKED = 0.15
SUSPECT = 0.4
_SAME_BLOG = (1, 1, 0.9, 0.8, 0.65, 0.1, 0.03)
"""What a blog's first, second and later results are multiplied by."""

# English words that say nothing of a subject, yet can be rare in a collection. They must still match.
_FUNCTION_WORDS = frozenset(
    """a about an and any anyone are as at be been being but by can could did do does for from had has have how i if in
    into is it its me my of on or our should so some such than that the their them there these they this those to was
    we were what when where which who whom why will with would you your""".split()  # noqa: SIM905
)
_FUNCTION_CODES = [crc32(word.encode()) for word in _FUNCTION_WORDS]


def term_weights(query: Query) -> dict[Term, float]:
    """How much each term of a query counts, before its idf: once for each time that it is typed."""
    counts = Counter(wanted_terms(query))
    return {term: count * (_FUNCTION_WORD if is_function_word(term) else 1.0) for term, count in counts.items()}


def is_function_word(term: Term) -> bool:
    return isinstance(term, Word) and term.form in _FUNCTION_WORDS


def idf(holders: int, documents: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (documents - holders + 0.5) / (holders + 0.5))


def length_norms(lengths: Array, mean_length: float) -> Array:
    """BM25's length term. Works in place on floats, as it runs over the whole index."""
    lengths *= K1 * B / max(mean_length, 1)
    lengths += K1 * (1 - B)
    return lengths


def bm25(weight: float, frequencies: Array, in_title: Array, norms: Array) -> Array:
    """One term's share of each document's score."""
    scores = frequencies.astype(np.float32)
    scores /= scores + norms
    scores += in_title * np.float32(TITLE)
    scores *= np.float32(weight * (K1 + 1))
    return scores


def blog_priors(standing: Standing) -> dict[int, float]:
    """What a blog's scores are multiplied by, where that is not 1."""
    linked = {blog: 1 + _LINKED * links / (links + 5) for blog, links in standing.inlinks.items()}
    return linked | dict.fromkeys(standing.suspect, SUSPECT)


def freshness(published: Array, now: int) -> Array:
    """Turn dates, as floats and in place, into what scores are multiplied by. A future date earns nothing."""
    lift = published
    lift[lift > now + _DAY] = -np.inf
    np.subtract(now + FRESH_SECONDS, lift, out=lift)
    np.divide(FRESH * FRESH_SECONDS, lift, out=lift)
    lift += 1
    return lift


def leads_of(analysed: Analysed) -> Array:
    """For each document, a row of hashes of its first stems but function words, sorted and padded with zeros."""
    entries = analysed.entries
    codes = (entries["stem_code"] * ~np.isin(entries["word_code"], _FUNCTION_CODES)).take(analysed.tokens)
    leads = np.zeros((len(analysed.lengths), LEAD), np.uint16)
    start = 0
    for lead, length in zip(leads, analysed.lengths.tolist(), strict=True):
        lead[: min(length, LEAD)] = codes[start : start + min(length, LEAD)]
        start += length
    leads.sort()
    return leads


def title_hashes(documents: Sequence[Document]) -> Array:
    """A hash of each document's title, or 0 where it has none."""
    return np.array([crc32(document.title.casefold().encode(errors="replace")) for document in documents], "<u4")


def stem_idfs(leads: Array) -> Array:
    """The idf of every stem hash, judged by a sample of leads."""
    codes = leads.ravel()
    holders = np.bincount(codes[run_heads(codes)], minlength=2**16)
    idfs: Array = np.log((len(leads) + 1) / (holders + 1)).astype(np.float32)
    idfs[0] = 0
    return idfs


@dataclass(frozen=True)
class Features:
    """What reranking needs to know of some documents, a row for each."""

    leads: Array
    lengths: Array
    title_lengths: Array
    title_hashes: Array
    positions: Mapping[str, Array]
    """For each of the query's words, where it stands, as sorted values of `row << 32 | position`. Titles come first."""


def wording(features: Features, words: Sequence[tuple[str, float]]) -> Array:
    """The reward for holding the words as they were typed: in that form, close together, or as the title."""
    size = len(features.leads)
    reward, titled = np.zeros(size), np.zeros(size)
    whole = sum(weight for _, weight in words)
    for word, weight in words:
        positions = features.positions[word]
        firsts = positions[run_heads(positions >> 32)]
        rows = firsts >> 32
        reward[rows] += _EXACT * weight / whole
        titled[rows] += (firsts & 0xFFFFFFFF) < features.title_lengths[rows]
    reward += _WHOLE_TITLE * (titled / np.maximum(features.title_lengths, max(len(words), 1))) ** 2
    pairs = [(first, second, min(one, other)) for (first, one), (second, other) in pairwise(words) if first != second]
    whole = sum(weight for _, _, weight in pairs)
    for first, second, weight in pairs:
        reward += _CLOSE * weight / whole * _closeness(features.positions[first], features.positions[second], size)
    return reward


def _closeness(first: Array, second: Array, size: int) -> Array:
    """For each row, 1 if the second word directly follows the first, and less the farther apart they keep."""
    closeness = np.zeros(size)
    if len(first) and len(second):
        after = second.searchsorted(first)
        ahead = np.abs(second.take(after, mode="clip") - first)
        behind = np.abs(second.take(after - 1, mode="clip") - first)
        gaps = np.where(after < len(second), np.minimum(ahead, behind + 1), behind + 1)
        np.maximum.at(closeness, first >> 32, gaps**-0.7)
    return closeness


def substance(features: Features) -> Array:
    """What scores are multiplied by: less than 1 for a post with next to no text."""
    factors: Array = _EMPTY + (1 - _EMPTY) * np.minimum((features.lengths - features.title_lengths) / _REAL_TEXT, 1)
    return factors


def with_feedback(scores: Array, leads: Array, idfs: Array) -> Array:
    """Raise the documents that resemble the best few, as good results tend to."""
    raised: Array = scores * (1 + _SIMILARITY * _similarity(leads, scores, idfs))
    return raised


def _similarity(leads: Array, scores: Array, idfs: Array) -> Array:
    """Each document's mean tf-idf cosine with the best few."""
    starts, frequencies = runs(leads.ravel())
    rows, codes = starts // LEAD, leads.take(starts).astype(np.intp)
    weights = idfs.take(codes) * (1 + np.log(frequencies, dtype=np.float32))
    weights /= np.sqrt(np.bincount(rows, weights * weights, len(scores)) + 1e-9).astype(np.float32).take(rows)
    shares = np.zeros(len(scores), np.float32)
    top = np.argsort(-scores, kind="stable")[:_FEEDBACK_POSTS]
    shares[top] = scores[top] ** 2 / (np.sum(scores[top] ** 2) or 1)
    centre = np.zeros(len(idfs), np.float32)
    parts = weights * shares.take(rows)
    np.add.at(centre, codes[parts > 0], parts[parts > 0])
    similarity = np.bincount(rows, weights * centre.take(codes), len(scores))
    # Being like itself is worth a little, or a lone exact answer would lose to a cluster of near misses.
    others: Array = np.maximum(similarity - (1 - _SELF_SIMILARITY) * shares, 0)
    return others


def diversify(scores: Array, blogs: Sequence[int], titles: Array, named: Collection[int]) -> Array:
    """Lower a blog's repeats of a title, and unless it is `named`, its third and later results."""
    shown: dict[int, list[int]] = {}
    factors, hashes = [1.0] * len(scores), titles.tolist()
    for row in np.argsort(scores, kind="stable")[::-1].tolist():
        if earlier := shown.setdefault(blogs[row], []):
            rank = 0 if blogs[row] in named else min(len(earlier), len(_SAME_BLOG) - 1)
            factors[row] = _SAME_BLOG[rank] * (_REPEATED_TITLE if hashes[row] and hashes[row] in earlier else 1)
        earlier.append(hashes[row])
    lowered: Array = scores * np.array(factors)
    return lowered
