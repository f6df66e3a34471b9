"""Puts a query's matches in order, on any engine.

The engine scores all matches by BM25 times a prior. Only a shortlist of the best is then reranked, by evidence that
costs more to get. Near matches join the shortlist. It is the same for every page, and the other matches follow it, so
pages never overlap. A post's *strength* is its score as a share of the query's ideal score.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index import blending, ranking
from index.expansion import Expansion
from index.model import Hit, Probe, Request, Results
from index.query import Query, Word
from index.searcher import Candidate, Searcher
from index.shortlist import Shortlist, best_of, distinct

_ENOUGH, _GOOD = 10, 0.55
"""Full matches are enough if the tenth has this strength."""
_COVERAGE = 0.4
"""Scores are multiplied by the share of the query that a post holds, to this power."""
_FLOOR = 0.15
"""A near match scores at least this share of the best result's score."""
_WHOLE, _STRONG, _AS_TYPED = 0.97, 1.3, 0.35
"""Words answer well if the best post has this coverage, and either this strength or this reward for its wording."""
_CLOSE, _CLOSE_TO_KEYWORDS, _IF_UNKNOWN = 0.4, 0.5, 0.17
_BEHIND = 0.2
"""How far the cosine of a post that only meaning finds may be behind the best."""


class Retrieval:
    """One request's search."""

    def __init__(self, searcher: Searcher, query: Query, request: Request) -> None:
        self._searcher, self._typed, self._request = searcher, query, request
        self.forgives = request.match == "best" and not request.any_word and request.rerank
        self.expansion = Expansion(searcher, query, request)
        self.probe: Probe | None = None
        self.by_meaning: set[int] = set()
        """The results that words would not have found."""
        self._coverages: dict[int, float] = {}
        self._partial: set[int] = set()
        """The candidates that do not match the query, even with its typos corrected."""

    def results(self) -> Results:
        """The counts, the facets if asked for, and the page of hits without snippets."""
        searcher, request, expansion = self._searcher, self._request, self.expansion
        is_ranked = bool(expansion.weights) and request.sort == "relevance"
        if (is_ranked and request.rerank) or (self.forgives and expansion.loose):
            expansion.add_names()
        if self.forgives and expansion.loose:
            expansion.add_corrections()
        matches = searcher.select(expansion.query, request, expansion.scoring if is_ranked else None)
        total = searcher.select(self._typed, request).total if expansion.corrections else matches.total
        chosen = best_of(matches) if is_ranked and request.rerank and (request.limit or self.forgives) else []
        head = self._rank(chosen, matches.total)
        added = self._partial.intersection(each.id for each in head)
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

    def _rank(self, chosen: list[Candidate], total: int) -> list[Candidate]:
        """The shortlist in its final order, with near matches if they are wanted."""
        searcher, request, expansion = self._searcher, self._request, self.expansion
        if wants_near := self.forgives and bool(expansion.loose) and self._wants_near(chosen, total):
            expansion.add_spacings()
            if total:
                expansion.add_verbatim()
            near = best_of(searcher.select(expansion.near_query(), request, expansion.scoring))
            chosen = self._near_enough(self._by_coverage(distinct(chosen + near)))
        shortlist = Shortlist(searcher, chosen, expansion.exact_words) if chosen else None
        if wants_near and request.meaning and not (shortlist and self._answers_well(shortlist)):
            self.probe = request.meaning(expansion.text)
        if self.probe:
            return self._with_meaning(self.probe, chosen)
        return shortlist.ordered(shortlist.scores, expansion.named_blogs) if shortlist else []

    def _by_coverage(self, candidates: list[Candidate]) -> list[Candidate]:
        """The candidates, each lowered by what it lacks of the query."""
        if not candidates:
            return []
        expansion, ids = self.expansion, [each.id for each in candidates]
        held = self._searcher.which([expansion.query, *map(expansion.holding, expansion.shares)], candidates)
        shares = np.array(list(expansion.shares.values()))
        self._coverages.update(zip(ids, (shares @ held[1:] / shares.sum()).tolist(), strict=True))
        self._partial.update(key for key, matches in zip(ids, held[0], strict=True) if not matches)
        return [each._replace(score=each.score * self._coverages[each.id] ** _COVERAGE) for each in candidates]

    def _near_enough(self, candidates: list[Candidate]) -> list[Candidate]:
        least, floor = self.expansion.least_coverage, _FLOOR * max((each.score for each in candidates), default=0)
        return [
            each
            for each in candidates
            if each.id not in self._partial or (self._coverages[each.id] >= least and each.score >= floor)
        ]

    def _answers_well(self, shortlist: Shortlist) -> bool:
        top = shortlist.scores.argmax()
        is_good = shortlist.scores[top] >= _STRONG * self.expansion.ideal_score or shortlist.wording[top] >= _AS_TYPED
        return self._coverages[shortlist.ids[top]] >= _WHOLE and (is_good or len(self.expansion.shares) == 1)

    def _with_meaning(self, probe: Probe, chosen: list[Candidate]) -> list[Candidate]:
        searcher, expansion = self._searcher, self.expansion
        new, copies = blending.neighbours(searcher, probe, expansion.binding, self._request, expansion.scoring, chosen)
        new = self._by_coverage(new)
        # Full matches are left to their own selection, which has decided between their copies.
        new = [each for each in new if each.id in self._partial or not copies]
        if not (candidates := [each for each in chosen if each.id not in copies & self._partial] + new):
            return []
        self.by_meaning = {each.id for each in new} - {each.id for each in self._near_enough(candidates)}
        shortlist = Shortlist(searcher, candidates, expansion.exact_words)
        cosines = blending.closeness(searcher, probe, shortlist)
        coverages = np.array([self._coverages[key] for key in shortlist.ids])
        scores = blending.blend(cosines, shortlist.scores / expansion.ideal_score, coverages)
        least = max(self._least_cosine(), cosines.max() - _BEHIND)
        scores[np.isin(shortlist.ids, list(self.by_meaning)) & (cosines < least)] = 0
        return shortlist.ordered(scores, expansion.named_blogs)

    def _least_cosine(self) -> float:
        """From which meaning alone finds a post. A model finds something near any random letters, so they need more."""
        terms = list(self.expansion.shares)
        counts = zip(terms, self._searcher.document_counts(list(map(self.expansion.holding, terms))), strict=True)
        unknown = sum(not count and isinstance(term, Word) and term.form.isascii() for term, count in counts)
        return max(_CLOSE + _IF_UNKNOWN * unknown / len(terms), _CLOSE_TO_KEYWORDS * (len(terms) <= 2))

    def _wants_near(self, chosen: Sequence[Candidate], total: int) -> bool:
        """Whether the full matches are few or poor, or the query is a sentence, whose small words prove nothing."""
        expansion = self.expansion
        if self._request.sort != "relevance":
            return not total
        if len(chosen) < _ENOUGH or expansion.has_names:
            return True
        terms = list(expansion.shares)
        is_sentence = len(terms) >= 4 or (len(terms) == 3 and any(map(ranking.is_function_word, terms)))
        is_poor = chosen[_ENOUGH - 1].score < _GOOD * expansion.ideal_score
        return is_sentence or (is_poor and len(terms) > 1)
