"""Weighs the words of a sentence, or of the operator's sources, against a sample of the stored posts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import chain
from statistics import median

from feedhunt.subject.model import Subject
from feedhunt.subject.relevance import shares_of, weight_of
from feedhunt.subject.words import stem_of, stop_words, topics_of, words_of
from index import Document
from index.stemming import scope_of

Weights = tuple[tuple[str, float], ...]

SMOOTHING = 20  # posts
MOST_WORDS = 60
SHARE_NEEDED, WORDS_NEEDED = 0.55, 3  # A post needs this share of what a sentence's rarest words weigh.
TOPIC_NEEDED = 0.9  # or this share of one rare topic
RELATED_WORDS, RELATED_BLOGS, RELATED_PRECISION, RELATED_WEIGHT = 30, 3, 0.25, 0.6
RARE, RARE_IN_A_LIST = 0.02, 0.06  # One of several topics is enough by itself if fewer posts than this have it.
COMMON = 0.1  # A word that more than this share of other blogs' posts have says nothing of the sources.
LIKENESS = 0.4  # what a post must weigh, beside a usual one of the sources


class _Background:
    """How common each stem is in each language."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.shares = [(document, shares_of(document)) for document in documents]
        self._sizes = Counter[str]()
        self._holders, self._habitual, self._habitual_of = (defaultdict[str, Counter[str]](Counter) for _ in range(3))
        blogs = defaultdict[tuple[int, str], list[dict[str, float]]](list)
        for document, shares in self.shares:
            blogs[document.blog, document.language].append(shares)
        for (_, language), posts in blogs.items():
            holders = Counter(chain.from_iterable(posts))
            habits = {stem: count for stem, count in holders.items() if count > max(len(posts) / 2, 2)}
            self._sizes[language] += len(posts)
            self._holders[language].update(holders)
            self._habitual[language].update(habits)
            self._habitual_of[language].update(dict.fromkeys(habits, len(posts)))

    def holders(self, word: str, language: str) -> int:
        return self._holders[language][stem_of(word, scope_of(language))]

    def rate(self, word: str, language: str) -> float:
        """The share of posts that have a word, outside the blogs that have it in most of theirs.

        A store that is on a subject is full of its words, which must not pass for everyday ones.
        """
        stem = stem_of(word, scope_of(language))
        holders = self._holders[language][stem] - self._habitual[language][stem]
        return (holders + 1) / (self._sizes[language] - self._habitual_of[language][stem] + SMOOTHING)

    def language_of(self, words: Sequence[str]) -> str:
        def likelihood(language: str) -> float:
            return sum(math.log1p(self.holders(word, language)) for word in words)

        return max(sorted(self._sizes), key=likelihood, default="und")


def of_sentence(text: str, sample: Sequence[Document]) -> Weights:
    """Rare words count for most. Of the topics in a list, as in `knitting, crochet and lace`, a rare one will do."""
    background, topics = _Background(sample), topics_of(text)
    language = background.language_of([word for topic in topics for word in topic])
    rates = {word: background.rate(word, language) for topic in topics for word in topic}
    topics = [_without_straddlers(topic, rates) for topic in topics]
    rarity = {word: math.log(rates[word]) ** 2 for topic in topics for word in topic}
    rare = RARE_IN_A_LIST if topics[2:] else RARE
    weights, enough = dict.fromkeys(rarity, 0.0), SHARE_NEEDED * sum(nlargest(WORDS_NEEDED, rarity.values()))
    for topic in topics:
        is_rare = math.prod(rates[word] for word in topic) < rare or len(sample) < 1 / RARE
        needed = min(enough, TOPIC_NEEDED * sum(rarity[word] for word in topic)) if is_rare else enough
        for word in topic:
            weights[word] = max(weights[word], rarity[word] / needed)
    subject = Subject(text, "sentence", _scaled(weights, 1))
    found = [post for post, shares in background.shares if weight_of(subject, shares, post.language) >= 1]
    return _scaled(_related_words(found, background) | weights, 1)


def _without_straddlers(topic: list[str], rates: dict[str, float]) -> list[str]:
    """In unspaced text, a pair of characters that is rarer than both that overlap it spans two words."""
    straddlers = {
        pair
        for before, pair, after in zip(topic, topic[1:], topic[2:], strict=False)
        if pair == before[-1] + after[0] and rates[pair] <= min(rates[before], rates[after])
    }
    return [word for word in topic if word not in straddlers]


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
        spelling.setdefault(stem, word): min(shares.get(stem, 0), 1)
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
    # Squared, or a long post could gather enough from the lesser words alone.
    squared = {word: weight**2 for word, weight in weights.items()}
    subject = Subject("", "sources", _scaled(squared, 1))
    scores = [median(weight_of(subject, shares_of(post), post.language) for post in posts) for posts in blogs]
    return _scaled(squared, max(median(scores) * LIKENESS, *squared.values()))


def _scaled(weights: dict[str, float], needed: float) -> Weights:
    heaviest = nlargest(MOST_WORDS, weights, key=weights.__getitem__)
    return tuple((word, round(weights[word] / needed, 3)) for word in heaviest)
