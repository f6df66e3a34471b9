"""Puts a query's matches in order, on any engine.

The engine scores all matches by BM25 times a prior. Only a shortlist of the best is then reranked, by evidence that
costs more to get. The shortlist is the same for every page, and the other matches follow it, so pages never overlap.
"""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from index import ranking
from index.model import Hit, Request, Results
from index.query import EVERYTHING, Query, Term
from index.searcher import Candidate, Scoring, Searcher, Selection

SHORTLIST = 50
_CROWD = 10
"""A blog with so many posts in the shortlist may be keeping others out of it."""
_WIDENINGS = 3


def find(searcher: Searcher, query: Query, request: Request) -> Results:
    """The total, the facets if asked for, and the page of hits without snippets."""
    weights = weigh(searcher, query) if request.limit and request.sort == "relevance" else {}
    selection = searcher.select(query, request, Scoring(weights, request.rerank) if weights else None)
    results = selection.facets() if request.facets else Results(selection.total)
    start, stop = request.offset, min(request.offset + request.limit, results.total)
    if start < stop:
        chosen = shortlist(selection) if weights and request.rerank else []
        head = rerank(searcher, chosen, query, weights) if chosen else []
        tail = selection.top(max(start - len(head), 0), stop - len(head), but=chosen) if stop > len(head) else []
        ceiling = head[-1].score if head else np.inf
        results.hits = head[start:stop] + [Hit(each.id, min(each.score, ceiling)) for each in tail]
    return results


def weigh(searcher: Searcher, query: Query) -> dict[Term, float]:
    """Each term's weight times its idf."""
    if weights := ranking.term_weights(query):
        documents, *counts = searcher.document_counts([EVERYTHING, *weights])
        for term, count in zip(list(weights), counts, strict=True):
            weights[term] *= ranking.idf(min(count, documents), documents)
    return weights


def shortlist(selection: Selection) -> list[Candidate]:
    """The best matches, and if a few blogs crowd those, the best from other blogs too."""
    latest = selection.top(0, SHORTLIST)
    chosen = list(latest)
    crowding: set[int] = set()
    for _ in range(_WIDENINGS if len(latest) == SHORTLIST else 0):
        more = {blog for blog, posts in Counter(each.blog for each in latest).items() if posts >= _CROWD}
        if not more:
            break
        crowding |= more
        latest = selection.top(0, 2 * _CROWD, but_blogs=crowding)
        chosen += latest
    return list({each.id: each for each in chosen}.values())


def rerank(searcher: Searcher, chosen: Collection[Candidate], query: Query, weights: Mapping[Term, float]) -> list[Hit]:
    """The candidates with their final scores, best first."""
    rows = sorted(chosen, key=lambda each: (each.doc, each.id))
    ids, scores, blogs, _ = zip(*rows, strict=True)
    words = [(word, weights[term]) for word, term in ranking.exact_words(query)]
    features = searcher.features(rows, list(dict(words)))
    final = ranking.rerank(np.array(scores), np.array(blogs), features, words, searcher.stem_idfs())
    return [Hit(key, score) for score, key in sorted(zip(final.tolist(), ids, strict=True), reverse=True)]
