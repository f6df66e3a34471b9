"""OpenSearch's Searcher."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np

from index import ranking
from index.model import Hit, Loader, Request, Results, Standing
from index.opensearch import clauses
from index.opensearch.clauses import IS_POST, all_of, among
from index.opensearch.duplicates import copies_among
from index.opensearch.lexicon import Lexicon, Survey
from index.opensearch.reranking import Reranker
from index.opensearch.schema import WINDOW
from index.opensearch.server import Json, Server
from index.query import EVERYTHING, Query, Term

MOST_BLOGS = 5000
"""Facets and the ranking of blogs take in this many, those with the most matches."""

_NEWEST: list[Json] = [{"date": "desc"}, {"id": "desc"}]
_BEST: list[Json] = [{"_score": "desc"}, {"id": "desc"}]
_COUNT = {"size": 0, "track_total_hits": True}
_FACETS = {name: {"terms": {"field": name, "size": MOST_BLOGS}} for name in ("blog", "language", "month")}
_HOUR = 3600


@dataclass(frozen=True)
class View:
    """A Standing as clauses."""

    standing: Standing
    hidden: Json
    priors: list[Json]

    @classmethod
    def of(cls, standing: Standing) -> "View":
        return cls(standing, among("blog", standing.hidden), clauses.blog_priors(standing))


class _Found(NamedTuple):
    id: int
    score: float
    blog: int


class Searching:
    """Serves one request. Each step sees the latest commit, so a count may be a moment older than its hits."""

    def __init__(self, server: Server, lexicon: Lexicon, reranker: Reranker, view: View, load: Loader) -> None:
        self._server, self._lexicon, self._reranker, self._view, self._load = server, lexicon, reranker, view, load
        self._totals: dict[Query, int] = {}
        self._preference = ""

    def find(self, query: Query, request: Request) -> Results:
        self._preference = str(crc32(request.query.encode(errors="replace")))
        matches = scored = self._matches(query, request)
        sort = _NEWEST
        weights = ranking.term_weights(query) if request.limit and request.sort == "relevance" else {}
        if weights:
            weights, survey = self._weigh(weights)
            scoring = clauses.bm25(weights, survey.scopes)
            scored, sort = {"bool": {"filter": matches, "should": scoring}}, _BEST
            if request.rerank:
                scored = clauses.with_priors(scored, self._view.priors, request.now // _HOUR * _HOUR)
        copies = self._copies(scored, sort)
        wanted = _excluding(scored, "id", copies)
        results = self._counted(all_of(matches, but=[among("id", copies)]), request.facets)
        if request.blog is None and request.ids is None:
            self._totals[query] = results.total
        if request.limit and request.offset < results.total:
            end = min(request.offset + request.limit, results.total)
            if weights and request.rerank:
                hits = self._reranked(wanted, end, query, weights, survey)
            else:
                hits = [Hit(found.id, found.score) for found in self._first(end, wanted, sort)]
            results.hits = hits[request.offset : end]
        return results

    def count(self, query: Query) -> int:
        return self._totals[query] if query in self._totals else self.find(query, Request("", limit=0)).total

    def frequencies(self, words: Sequence[str]) -> list[int]:
        return self._lexicon.frequencies(words)

    def words_near(self, word: str) -> set[str]:
        return self._lexicon.words_near(word)

    def posts_of(self, blogs: Collection[int], request: Request) -> dict[int, int]:
        everything = self._matches(EVERYTHING, request)
        theirs = all_of(everything, among("blog", blogs), but=[among("id", self._copies(everything, _NEWEST))])
        return self._counted(theirs, with_facets=True).blogs

    def _matches(self, query: Query, request: Request) -> Json:
        wanted = [clauses.matching(query), IS_POST]
        if request.blog is not None:
            wanted.append(among("blog", [request.blog]))
        if request.ids is not None:
            wanted.append(among("id", request.ids))
        return all_of(*wanted, but=[self._view.hidden])

    def _copies(self, matches: Json, sort: list[Json]) -> set[int]:
        return copies_among(self._server, matches, sort, self._view.standing.suspect)

    def _weigh(self, weights: Mapping[Term, float]) -> tuple[dict[Term, float], Survey]:
        """The terms' weights times their rarity."""
        asked = [{"query": query, **_COUNT} for query in (IS_POST, *map(clauses.matching, weights))]
        documents, *holders = (answer["hits"]["total"]["value"] for answer in self._server.search_many(asked))
        rarities = (ranking.rarity(min(held, documents), documents) for held in holders)
        weighed = {term: weight * rarity for (term, weight), rarity in zip(weights.items(), rarities, strict=True)}
        return weighed, self._lexicon.survey(documents)

    def _counted(self, wanted: Json, with_facets: bool) -> Results:
        answer = self._server.search({"query": wanted, "aggs": _FACETS if with_facets else {}, **_COUNT})
        results = Results(answer["hits"]["total"]["value"])
        if with_facets:
            results.blogs, results.languages, months = (
                {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"][name]["buckets"]}
                for name in _FACETS
            )
            results.months = {month: months[month] for month in sorted(months, key=np.datetime64)}
        return results

    def _reranked(
        self, wanted: Json, count: int, query: Query, weights: Mapping[Term, float], survey: Survey
    ) -> list[Hit]:
        """At least the first `count` results. The shortlist is the same for every page, and the rest follow it."""
        scores: dict[int, float] = {}

        def best_outside(blogs: list[int], size: int) -> dict[int, int]:
            best = self._first(size, _excluding(wanted, "blog", blogs), _BEST)
            scores.update((found.id, found.score) for found in best)
            return {found.id: found.blog for found in best}

        if not (chosen := [Hit(key, scores[key]) for key in ranking.shortlisted(best_outside)]):
            return []
        head = self._reranker.rerank(chosen, self._load, query, weights, survey.stem_rarities)
        tail = self._first(count - len(head), _excluding(wanted, "id", scores), _BEST)
        return head + [Hit(found.id, min(found.score, head[-1].score)) for found in tail]

    def _first(self, count: int, query: Json, sort: list[Json]) -> list[_Found]:
        asked = {"query": query, "sort": sort, "track_total_hits": False, "stored_fields": "_none_"}
        # The mean length over all shards, and the same copies of them each time, keep the order steady between pages.
        steady = {"search_type": "dfs_query_then_fetch"} if sort is _BEST else {}
        found: list[_Found] = []
        while (size := min(count - len(found), WINDOW)) > 0:
            page = asked | {"size": size, "docvalue_fields": ["blog"]}
            hits = self._server.search(page, preference=self._preference, **steady)["hits"]["hits"]
            found += (
                _Found(hit["sort"][1], hit["sort"][0] if sort is _BEST else 0.0, hit["fields"]["blog"][0])
                for hit in hits
            )
            if len(hits) < size:
                break
            asked["search_after"] = hits[-1]["sort"]
        return found


def _excluding(query: Json, field: str, values: Collection[int]) -> Json:
    return {"bool": {"must": query, "must_not": among(field, values)}} if values else query
