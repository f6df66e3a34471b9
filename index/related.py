"""Finds posts like a given one, by a search for its most distinctive terms."""

import math
from collections import Counter
from heapq import nlargest
from itertools import pairwise

import numpy as np

from index import ranking
from index.analysis import BREAK, fold, forms, is_unspaced
from index.copies import ACROSS_BLOGS, fingerprints
from index.model import Document, Hit, Loader, Request, Results
from index.query import Or, Phrase, Term, Word
from index.retrieval import SHORTLIST, rerank
from index.searcher import Scoring, Searcher
from index.snippets import make_snippet
from index.vocabulary import Vocabulary
from index.weights import language_sizes, stem_of

_TERMS = 25
_CHARACTERS_READ = 20_000
_IN_TITLE = 3
_COMMON = 0.15
"""A term that more than this share of a language's posts hold says nothing of a subject."""
_FEW = 5
"""In a small index, a term may be in so many posts, whatever share that is."""
_LEAST_SIMILARITY = 0.1
"""The share of the terms' weight that a similar post scores."""
_SPARE_HITS = 5


def similar(searcher: Searcher, document: Document, load: Loader, limit: int) -> Results:
    weights = _distinctive_terms(searcher, document)
    matches = searcher.select(Or(tuple(weights)), Request(""), Scoring(weights))
    candidates = [each for each in matches.top(0, max(SHORTLIST, limit + _SPARE_HITS)) if each.id != document.id]
    if candidates:
        floor = _LEAST_SIMILARITY * (ranking.K1 + 1) * sum(weights.values())
        shared = np.sum(searcher.which(list(weights), candidates), axis=0)
        least = 1 + (len(weights) > _FEW)
        candidates = [each for each, n in zip(candidates, shared, strict=True) if each.score >= floor and n >= least]
    found = rerank(searcher, candidates, [])[: limit + _SPARE_HITS]
    others = _without_copies(document, list(load([each.id for each in found]).values()))
    hits = [make_snippet(Hit(each.id, each.score), others[each.id], {}) for each in found if each.id in others][:limit]
    return Results(len(hits), hits)


def _distinctive_terms(searcher: Searcher, document: Document) -> dict[Term, float]:
    """The terms that the document uses much and others in its language little, though not never, with their tf-idf."""
    counts: Counter[Term] = Counter()
    by_stem: dict[bytes, Word] = {}
    for text, worth in ((document.title, _IN_TITLE), (document.text[:_CHARACTERS_READ], 1)):
        for form, following in pairwise([*forms(text), BREAK]):
            if is_unspaced(form):
                if is_unspaced(following):
                    counts[Phrase((fold(form), fold(following)))] += worth
            elif len(form) > 1 and not form.isdigit() and not ranking.is_function_word(word := Word(form)):
                counts[by_stem.setdefault(stem_of(word, document.language), word)] += worth
    holders: dict[Term, int] = dict(zip(by_stem.values(), searcher.frequencies("stem", list(by_stem)), strict=True))
    # A pair of characters takes a search to count.
    pairs = [term for term, _ in counts.most_common() if isinstance(term, Phrase)][: 3 * _TERMS]
    holders.update(zip(pairs, searcher.document_counts(pairs), strict=True))
    [documents] = language_sizes(searcher, [document.language]).values()
    weights = {
        term: (1 + math.log(counts[term])) * ranking.idf(min(held, documents), documents)
        for term, held in holders.items()
        if 1 < held <= max(_FEW, _COMMON * documents)
    }
    return {term: weights[term] for term in nlargest(_TERMS, weights, key=weights.__getitem__)}


def _without_copies(document: Document, others: list[Document]) -> dict[int, Document]:
    everything = [document, *others]
    own, *rows = fingerprints(everything, Vocabulary().analyse(everything))
    kept = {}
    for other, row in zip(others, rows, strict=True):
        kinds = ACROSS_BLOGS if other.is_page == document.is_page else slice(None)
        if other.id != document.id and not ((row == own) & (own != 0))[kinds].any():
            kept[other.id] = other
    return kept
