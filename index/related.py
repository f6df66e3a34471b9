"""Finds posts like a given one: by a search for its most distinctive terms, and by meaning."""

import math
from collections import Counter
from heapq import nlargest
from itertools import pairwise

import numpy as np

from index import blending, ranking
from index.analysis import BREAK, fold, forms, is_unspaced, words
from index.copies import ACROSS_BLOGS, fingerprints
from index.model import Document, Hit, Loader, Probe, Request, Results
from index.query import EVERYTHING, Or, Phrase, Term, Word
from index.searcher import Candidate, Scoring, Searcher
from index.shortlist import SIZE, Shortlist
from index.snippets import make_snippet
from index.vocabulary import Vocabulary
from index.weights import language_sizes, likeliest_language, stem_of

_TERMS = 25
_CHARACTERS_READ = 20_000
_IN_TITLE = 3
_COMMON = 0.15
"""A term that more than this share of a language's posts hold says nothing of a subject."""
_FEW = 5
"""In a small index, a term may be in so many posts, whatever share that is."""
_LEAST_SIMILARITY = 0.1
"""The share of the terms' weight that a similar post scores."""
_CLOSE, _FAR = 0.55, 0.3
"""The cosine from which meaning alone makes a post similar, and that below which shared words do not."""
_WORDS = 0.5
_SPARE_HITS = 5


def similar(searcher: Searcher, document: Document, load: Loader, limit: int, probe: Probe | None) -> Results:
    weights = _distinctive_terms(searcher, document)
    scoring, ideal = Scoring(weights), (ranking.K1 + 1) * sum(weights.values())
    matches = searcher.select(Or(tuple(weights)), Request(""), scoring).top(0, max(SIZE, limit + _SPARE_HITS))
    candidates = [each for each in matches if each.id != document.id and each.score >= _LEAST_SIMILARITY * ideal]
    if candidates and len(weights) > _FEW:
        shared = np.sum(searcher.which(list(weights), candidates), axis=0)
        candidates = [each for each, terms in zip(candidates, shared, strict=True) if terms > 1]
    by_words = [each.id for each in candidates]
    if probe:
        new, copies = blending.neighbours(searcher, probe, EVERYTHING, Request(""), scoring, candidates)
        candidates = [each for each in candidates + new if each.id not in copies and each.id != document.id]
    found: list[Candidate] = []
    if candidates:
        shortlist = Shortlist(searcher, candidates, [])
        scores = shortlist.scores
        if probe:
            cosines = blending.closeness(searcher, probe, shortlist)
            least = np.where(np.isin(shortlist.ids, by_words), _FAR if cosines.any() else 0, _CLOSE)
            scores = (cosines + _WORDS * scores / (ideal or 1)) * (cosines >= least)
        found = shortlist.ordered(scores)[: limit + _SPARE_HITS]
    others = _without_copies(document, list(load([each.id for each in found]).values()))
    hits = [make_snippet(Hit(each.id, each.score), others[each.id], {}) for each in found if each.id in others][:limit]
    return Results(len(hits), hits)


def _distinctive_terms(searcher: Searcher, document: Document) -> dict[Term, float]:
    """The terms that the document uses much and others in its language little, though not never, with their tf-idf."""
    counts: Counter[Term] = Counter()
    by_stem: dict[bytes, Word] = {}
    is_indexed = document.id >= 0
    language = document.language if is_indexed else _language_of(searcher, document.text)
    for text, worth in ((document.title, _IN_TITLE), (document.text[:_CHARACTERS_READ], 1)):
        for form, following in pairwise([*forms(text), BREAK]):
            if is_unspaced(form):
                if is_unspaced(following):
                    counts[Phrase((fold(form), fold(following)))] += worth
            elif len(form) > 1 and not form.isdigit() and not ranking.is_function_word(word := Word(form)):
                counts[by_stem.setdefault(stem_of(word, language), word)] += worth
    holders: dict[Term, int] = dict(zip(by_stem.values(), searcher.frequencies("stem", list(by_stem)), strict=True))
    # A pair of characters takes a search to count.
    pairs = [term for term, _ in counts.most_common() if isinstance(term, Phrase)][: 3 * _TERMS]
    holders.update(zip(pairs, searcher.document_counts(pairs), strict=True))
    documents = language_sizes(searcher, [language])[language] if is_indexed or not pairs else 0
    documents = documents or searcher.document_counts([EVERYTHING])[0]
    weights = {
        term: (1 + math.log(counts[term])) * ranking.idf(min(held, documents), documents)
        for term, held in holders.items()
        if is_indexed < held <= max(_FEW, _COMMON * documents)
    }
    return {term: weights[term] for term in nlargest(_TERMS, weights, key=weights.__getitem__)}


def _language_of(searcher: Searcher, text: str) -> str:
    return likeliest_language(searcher, [Word(form) for form in forms(text[:200]) if not is_unspaced(form)])[0]


def _without_copies(document: Document, others: list[Document]) -> dict[int, Document]:
    # Analysis is slow, and a copy has either the address or the title.
    address, title = document.address or document.url, words(document.title)
    suspects = [each for each in others if (each.address or each.url) == address or words(each.title) == title]
    copies = {document.id}
    if suspects:
        own, *rows = fingerprints([document, *suspects], Vocabulary().analyse([document, *suspects]))
        for other, row in zip(suspects, rows, strict=True):
            kinds = ACROSS_BLOGS if other.is_page == document.is_page else slice(None)
            if ((row == own) & (own != 0))[kinds].any():
                copies.add(other.id)
    return {other.id: other for other in others if other.id not in copies}
