"""Weighs the words of a sentence, or of the operator's sources, against a sample of the stored posts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from statistics import median

from feedhunt.subject.model import Subject
from feedhunt.subject.relevance import shares_of, weight_of
from feedhunt.subject.words import stem_of, stop_words, words_of, words_of_sentence
from index import Document
from index.stemming import scope_of

Weights = tuple[tuple[str, float], ...]

SMOOTHING = 20  # posts
MOST_WORDS = 60
SHARE_NEEDED = 0.55  # of a sentence's weight
RARE_ENOUGH = 36.0  # A word that one post in 400 has makes a post relevant by itself, however long the sentence.
COMMON = 0.1  # A word that more than this share of other blogs' posts have says nothing of the sources.


class Background:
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


def of_sentence(text: str, background: Background) -> Weights:
    """Rare words count for most."""
    words = words_of_sentence(text)
    language = background.language_of(words)
    weights = {word: math.log(background.rate(word, language)) ** 2 for word in words}
    return _scaled(weights, min(SHARE_NEEDED * sum(weights.values()), RARE_ENOUGH))


def of_sources(blogs: Sequence[Sequence[Document]], background: Background) -> Weights:
    """The words that the sources' posts dwell on, and that other blogs seldom use."""
    weights = defaultdict[str, float](float)
    spelling: dict[str, str] = {}
    for documents in blogs:
        rates = defaultdict[tuple[str, str], float](float)
        for document in documents:
            shares, scope = shares_of(document), scope_of(document.language)
            words = {stem_of(word, scope): word for word in words_of(f"{document.title}\n{document.text}")}
            for stem, word in words.items():
                if len(word) > 1 and word[0].isalpha() and word not in stop_words():
                    rates[spelling.setdefault(stem, word), document.language] += shares.get(stem, 0) / len(documents)
        for (word, language), rate in rates.items():
            usual = background.rate(word, language)
            if usual < min(COMMON, rate) and background.holders(word, language):
                weights[word] += math.sqrt(rate) * math.log(rate / usual)
    subject = Subject("", "sources", _scaled(weights, 1))
    usual = [median(weight_of(subject, document) for document in documents) for documents in blogs]
    return _scaled(weights, max(median(usual) * 0.4, *weights.values())) if weights else ()


def _scaled(weights: dict[str, float], needed: float) -> Weights:
    heaviest = nlargest(MOST_WORDS, weights, key=weights.__getitem__)
    return tuple((word, round(weights[word] / needed, 3)) for word in heaviest)
