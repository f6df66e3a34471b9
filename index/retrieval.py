"""Puts a query's matches in order, on any engine.

The engine scores all matches by BM25 times a prior. Only a shortlist of the best is then reranked, by evidence that
costs more to get. Near matches join the shortlist. It is the same for every page, and the other matches follow it, so
pages never overlap.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index import ranking
from index.expansion import Expansion
from index.model import Hit, Request, Results
from index.query import Query
from index.searcher import Candidate, Searcher, Selection

SHORTLIST = 50
_CROWD = 10
"""A blog with so many posts in the shortlist may be keeping others out of it."""
_WIDENINGS = 3

_ENOUGH = 10
_GOOD = 0.55
"""Full matches are enough if the tenth has this share of what endless repetition of every term would score."""
_COVERAGE = 0.4
"""Scores are multiplied by the share of the query that a post holds, to this power."""
_FLOOR = 0.15
"""A near match scores at least this share of the best result's score."""


class Retrieval:
    """One request's search."""

    def __init__(self, searcher: Searcher, query: Query, request: Request) -> None:
        self._searcher, self._typed, self._request = searcher, query, request
        self._forgives = request.match == "best" and not request.any_word and request.rerank
        self.expansion = Expansion(searcher, query, request)

    def results(self) -> Results:
        """The counts, the facets if asked for, and the page of hits without snippets."""
        searcher, request, expansion = self._searcher, self._request, self.expansion
        is_ranked = bool(expansion.weights) and request.sort == "relevance"
        if expansion.weights and request.rerank:
            expansion.add_names()
        if self._forgives and expansion.loose:
            expansion.add_corrections()
        matches = searcher.select(expansion.query, request, expansion.scoring if is_ranked else None)
        total = searcher.select(self._typed, request).total if expansion.corrections else matches.total
        chosen = _shortlist(matches) if is_ranked and request.rerank and (request.limit or self._forgives) else []
        head, added = self._rank(chosen, matches.total)
        if added and not matches.total:
            # The near matches are all there is to count, or to sort by date.
            matches = searcher.select(expansion.binding, replace(request, ids=added))
            head, added = (head, added) if is_ranked else ([], set())
            size = len(head) or matches.total
        else:
            size = matches.total + len(added)
        results = matches.facets() if request.facets else Results()
        results.total, results.near = total, max(size - total, 0)
        start, stop = request.offset, min(request.offset + request.limit, size)
        page = head[start:stop]
        if start < stop and len(head) < stop:
            ceiling = head[-1].score if head else np.inf
            tail = matches.top(max(start - len(head), 0), stop - len(head), but=head)
            page += [each._replace(score=min(each.score, ceiling)) for each in tail]
        is_full = searcher.which([self._typed], page)[0] if results.near and page else [True] * len(page)
        results.hits = [
            Hit(each.id, each.score, match="full" if full else "near") for each, full in zip(page, is_full, strict=True)
        ]
        return results

    def _rank(self, chosen: list[Candidate], total: int) -> tuple[list[Candidate], set[int]]:
        """The shortlist in its final order, and the ids of the near matches that were added to it."""
        searcher, expansion = self._searcher, self.expansion
        if not (self._forgives and expansion.loose and self._wants_near(chosen, total)):
            return rerank(searcher, chosen, expansion.exact_words), set()
        expansion.add_spacings()
        near = _shortlist(searcher.select(expansion.near_query(), self._request, expansion.scoring))
        if not (candidates := list({each.id: each for each in chosen + near}.values())):
            return [], set()
        held = searcher.which([expansion.query, *map(expansion.holding, expansion.shares)], candidates)
        shares = np.array(list(expansion.shares.values()))
        coverages = shares @ held[1:] / shares.sum()
        added = {each.id for each, matches in zip(candidates, held[0], strict=True) if not matches}
        least = expansion.least_coverage
        covering = [
            each._replace(score=each.score * coverage**_COVERAGE)
            for each, coverage in zip(candidates, coverages.tolist(), strict=True)
            if coverage >= least or each.id not in added
        ]
        floor = _FLOOR * max((each.score for each in covering), default=0)
        kept = [each for each in covering if each.score >= floor or each.id not in added]
        return rerank(searcher, kept, expansion.exact_words), added & {each.id for each in kept}

    def _wants_near(self, chosen: Sequence[Candidate], total: int) -> bool:
        """Whether the full matches are few or poor, or the query is a sentence, whose small words prove nothing."""
        expansion = self.expansion
        if self._request.sort != "relevance":
            return not total
        if len(chosen) < _ENOUGH or expansion.names_a_blog:
            return True
        terms = list(expansion.shares)
        is_sentence = len(terms) >= 4 or (len(terms) == 3 and any(map(ranking.is_function_word, terms)))
        is_poor = chosen[_ENOUGH - 1].score < _GOOD * (ranking.K1 + 1) * sum(expansion.shares.values())
        return is_sentence or (is_poor and len(terms) > 1)


def _shortlist(selection: Selection) -> list[Candidate]:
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


def rerank(searcher: Searcher, chosen: Sequence[Candidate], words: Sequence[tuple[str, float]]) -> list[Candidate]:
    """The candidates with their final scores, best first. `words` are the query's exact words, with their weights."""
    if not chosen:
        return []
    rows = sorted(chosen, key=lambda each: (each.doc, each.id))
    ids, scores, blogs, docs = zip(*rows, strict=True)
    features = searcher.features(rows, list(dict(words)))
    final = ranking.rerank(np.array(scores), np.array(blogs), features, words, searcher.stem_idfs())
    return sorted(map(Candidate, ids, final.tolist(), blogs, docs), key=lambda each: (-each.score, -each.id))
