"""Weighs the words of a sentence, or of the operator's sources, against a sample of the stored posts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from statistics import median

from feedhunt.subject.model import Subject
from feedhunt.subject.relevance import shares_of, weight_of
from feedhunt.subject.words import stem_of, stop_words, topics_of, words_of
from index import Document
from index.stemming import scope_of

Weights = tuple[tuple[str, float], ...]

SMOOTHING = 20  # posts
MOST_WORDS = 60
SHARE_NEEDED = 0.55  # of a sentence's weight
TOPIC_NEEDED = 0.9  # of one topic's
RELATED_WORDS, RELATED_BLOGS, RELATED_PRECISION, RELATED_WEIGHT = 30, 3, 0.25, 0.6
RARE = 0.02  # A topic that fewer posts than this have is enough by itself, where a sentence lists several.
COMMON = 0.1  # A word that more than this share of other blogs' posts have says nothing of the sources.
LIKENESS = 0.5  # what a post must weigh, beside a usual one of the sources


class _Background:
    """How common each stem is in each language."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._sizes = Counter[str]()
        self._holders = defaultdict[str, Counter[str]](Counter)
        for document in documents:
            self._sizes[document.language] += 1
            self._holders[document.language].update(shares_of(document).keys())

    def holders(self, word: str, language: str) -> int:
        return self._holders[language][stem_of(word, scope_of(language))]

    def rate(self, word: str, language: str) -> float:
        return (self.holders(word, language) + 1) / (self._sizes[language] + SMOOTHING)

    def language_of(self, words: Sequence[str]) -> str:
        def likelihood(language: str) -> float:
            return sum(math.log1p(self.holders(word, language)) for word in words)

        return max(sorted(self._sizes), key=likelihood, default="und")


def of_sentence(text: str, sample: Sequence[Document]) -> Weights:
    """Rare words count for most. Of the topics in a list, as in `knitting, crochet and lace`, a rare one will do."""
    background, topics = _Background(sample), topics_of(text)
    words = list(dict.fromkeys(word for topic in topics for word in topic))
    language = background.language_of(words)
    rarity = {word: math.log(background.rate(word, language)) ** 2 for word in words}
    weights, enough = dict.fromkeys(words, 0.0), SHARE_NEEDED * sum(rarity.values())
    for topic in topics:
        is_rare = math.prod(background.rate(word, language) for word in topic) < RARE or len(sample) < 1 / RARE
        needed = min(enough, TOPIC_NEEDED * sum(rarity[word] for word in topic)) if is_rare else enough
        for word in topic:
            weights[word] = max(weights[word], rarity[word] / needed)
    subject = Subject(text, "sentence", _scaled(weights, 1))
    found = [document for document in sample if weight_of(subject, document) >= 1]
    return _scaled(_related_words(found, background) | weights, 1)


def _related_words(found: Sequence[Document], background: _Background) -> dict[str, float]:
    """The words that several blogs use in their posts on a subject, and that are seldom seen anywhere else."""
    blogs = defaultdict[tuple[str, str], list[int]](list)
    spelling: dict[str, str] = {}
    for document in found:
        for word in _content_words(document, spelling):
            blogs[word, document.language].append(document.blog)
    precision = {
        word: len(holders) / (background.holders(word, language) + RELATED_BLOGS)
        for (word, language), holders in blogs.items()
        if len(set(holders)) >= RELATED_BLOGS
    }
    best = nlargest(RELATED_WORDS, precision, key=precision.__getitem__)
    return {word: precision[word] * RELATED_WEIGHT for word in best if precision[word] >= RELATED_PRECISION}


def _content_words(document: Document, spelling: dict[str, str]) -> dict[str, float]:
    """How far a post dwells on each word. `spelling` keeps the first form that was met of each stem."""
    shares, scope = shares_of(document), scope_of(document.language)
    words = {stem_of(word, scope): word for word in words_of(f"{document.title}\n{document.text}")}
    return {
        spelling.setdefault(stem, word): shares.get(stem, 0)
        for stem, word in words.items()
        if len(word) > 1 and word[0].isalpha() and word not in stop_words()
    }


def of_sources(blogs: Sequence[Sequence[Document]], sample: Sequence[Document]) -> Weights:
    """The words that the sources' posts dwell on, and that other blogs seldom use."""
    background, weights = _Background(sample), defaultdict[str, float](float)
    spelling: dict[str, str] = {}
    for documents in blogs:
        rates, holders = defaultdict[tuple[str, str], float](float), Counter[tuple[str, str]]()
        for document in documents:
            for word, share in _content_words(document, spelling).items():
                rates[word, document.language] += share / len(documents)
                holders[word, document.language] += 1
        for key, rate in rates.items():
            usual = background.rate(*key)
            if usual < min(COMMON, rate) and holders[key] > (len(documents) > 2):
                # A word that no other blog has may be only the author's name, or a footer's.
                weights[key[0]] += math.sqrt(rate) * math.log(rate / usual) * (1 if background.holders(*key) else 0.3)
    if not weights:
        return ()
    subject = Subject("", "sources", _scaled(weights, 1))
    scores = [median(weight_of(subject, document) for document in documents) for documents in blogs]
    return _scaled(weights, max(median(scores) * LIKENESS, *weights.values()))


def _scaled(weights: dict[str, float], needed: float) -> Weights:
    heaviest = nlargest(MOST_WORDS, weights, key=weights.__getitem__)
    return tuple((word, round(weights[word] / needed, 3)) for word in heaviest)
