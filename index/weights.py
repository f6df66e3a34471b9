"""How much each term of a query counts."""

import math
from collections.abc import Sequence

from index import ranking
from index.query import EVERYTHING, Query, Term, Word
from index.searcher import Searcher
from index.stemming import STEMMED_LANGUAGES, scope_of, stems
from index.vocabulary import key_of, stem_key

_SENTENCE = 4
"""From so many words on, a query's language can be told."""
_MOST_WORDS_JUDGED = 30
_LEAST_DOCUMENTS = 20
_SMOOTHING = 5


def weigh(searcher: Searcher, query: Query) -> dict[Term, float]:
    """Each term's idf, times how often it is typed.

    The words of a small language are all rare in the index as a whole, so those of a sentence are judged within its
    language. That keeps `de` and `como` from outweighing the subject.
    """
    weights = ranking.term_weights(query)
    if not weights:
        return {}
    documents, *found = searcher.document_counts([EVERYTHING, *weights])
    counts = dict(zip(weights, found, strict=True))
    idfs = {term: ranking.idf(min(count, documents), documents) for term, count in counts.items()}
    words = [term for term in weights if isinstance(term, Word) and counts[term]][:_MOST_WORDS_JUDGED]
    if len(words) >= _SENTENCE:
        _, rates = likeliest_language(searcher, words)
        idfs |= {word: min(idfs[word], -math.log(rate)) for word, rate in zip(words, rates, strict=False)}
    return {term: weight * idfs[term] for term, weight in weights.items()}


def likeliest_language(searcher: Searcher, words: Sequence[Word]) -> tuple[str, list[float]]:
    """The stemmed language whose documents make these words likeliest, and the share of them that hold each."""
    documents, *holders = searcher.document_counts([EVERYTHING, *words])
    overall = [(count + 0.5) / (documents + 1) for count in holders]
    sizes = {language: size for language, size in language_sizes(searcher, sorted(STEMMED_LANGUAGES)).items() if size}
    counts = iter(searcher.frequencies("stem", [stem_of(word, language) for language in sizes for word in words]))
    rates = {
        language: [min((next(counts) + _SMOOTHING * rate) / (size + _SMOOTHING), 0.99) for rate in overall]
        for language, size in sizes.items()
    }
    likeliest = max(sizes, key=lambda each: math.log(sizes[each]) + sum(map(math.log, rates[each])), default="und")
    return likeliest, rates[likeliest] if _LEAST_DOCUMENTS <= sizes.get(likeliest, 0) < documents else []


def language_sizes(searcher: Searcher, languages: Sequence[str]) -> dict[str, int]:
    sizes = searcher.frequencies("label", [key_of(f"lang:{language}") for language in languages])
    return dict(zip(languages, sizes, strict=True))


def stem_of(word: Word, language: str) -> bytes:
    """The key under which documents of a language have the word."""
    scope = scope_of(language)
    return stem_key(stems(word.form, scope)[0], scope)
