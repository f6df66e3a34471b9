"""OpenSearch's Searcher."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np

from index import ranking
from index.arrays import Array
from index.model import Loader, Request, Results, Standing
from index.opensearch import clauses
from index.opensearch.clauses import IS_POST, all_of, among
from index.opensearch.duplicates import copies_among
from index.opensearch.features import FeatureReader
from index.opensearch.lexicon import Lexicon, Statistics
from index.opensearch.schema import WINDOW
from index.opensearch.server import Json, Server
from index.query import EVERYTHING, Period, Query
from index.searcher import Candidate, Scoring, Table

MOST_BLOGS = 5000
"""Facets and the ranking of blogs take in this many, those with the most matches."""

_NEWEST: list[Json] = [{"date": "desc"}, {"id": "desc"}]
_LAST_SEEN: list[Json] = [{"seen": "desc"}, {"id": "desc"}]
_BEST: list[Json] = [{"_score": "desc"}, {"id": "desc"}]
_COUNT = {"size": 0, "track_total_hits": True}
_FACETS = {name: {"terms": {"field": name, "size": MOST_BLOGS}} for name in ("blog", "language", "month")}
_HOUR = 3600
_DAY = 24 * _HOUR
_DAYS = {"histogram": {"field": "published", "interval": _DAY, "min_doc_count": 1}}


@dataclass(frozen=True)
class View:
    """A Standing as clauses."""

    standing: Standing
    hidden: Json
    priors: list[Json]

    @classmethod
    def of(cls, standing: Standing) -> "View":
        return cls(standing, among("blog", standing.hidden), clauses.blog_priors(standing))


class Searching:
    """Serves one request. Each step sees the latest commit, so a count may be a moment older than its hits."""

    def __init__(self, server: Server, lexicon: Lexicon, reader: FeatureReader, view: View, load: Loader) -> None:
        self._server, self._lexicon, self._reader, self._view, self._load = server, lexicon, reader, view, load
        self.standing = view.standing
        self._counts: dict[Query, int] = {}

    def select(self, query: Query, request: Request, scoring: Scoring | None = None) -> "Matches":
        matches = scored = self._matches(query, request)
        if scoring:
            bonuses = (
                {"constant_score": {"filter": clauses.matching(each), "boost": weight * (ranking.K1 + 1)}}
                for each, weight in scoring.bonuses.items()
            )
            bm25 = clauses.bm25(scoring.weights, self._statistics.scopes)
            scored = {"bool": {"filter": matches, "should": [bm25, *bonuses]}}
            if scoring.with_priors:
                scored = clauses.with_priors(scored, self._view.priors, request.now // _HOUR * _HOUR)
        sort = _BEST if scoring else _LAST_SEEN if request.sort == "seen" else _NEWEST
        copies = self._copies(scored, sort)
        wanted = (_excluding(each, "id", copies) for each in (matches, scored))
        return Matches(self._server, *wanted, sort=sort, seed=request.query)

    def count(self, query: Query) -> int:
        return self.select(query, Request("")).total

    def document_counts(self, queries: Sequence[Query]) -> list[int]:
        if new := [query for query in queries if query not in self._counts]:
            asked = [{"query": all_of(clauses.matching(query), IS_POST), **_COUNT} for query in new]
            totals = (answer["hits"]["total"]["value"] for answer in self._server.search_many(asked))
            self._counts.update(zip(new, totals, strict=True))
        return [self._counts[query] for query in queries]

    def which(self, queries: Sequence[Query], candidates: Sequence[Candidate]) -> Array:
        ids = [each.id for each in candidates]
        only_ids = {"size": 0, "aggs": {"ids": {"terms": {"field": "id", "size": len(ids)}}}}
        asked = [{"query": all_of(clauses.matching(query), among("id", ids)), **only_ids} for query in queries]
        found = (answer["aggregations"]["ids"]["buckets"] for answer in self._server.search_many(asked))
        return np.array([np.isin(ids, [bucket["key"] for bucket in buckets]) for buckets in found])

    def blog_sizes(self, blogs: Collection[int], request: Request) -> dict[int, int]:
        everything = self._matches(EVERYTHING, request)
        theirs = all_of(everything, among("blog", blogs), but=[among("id", self._copies(everything, _NEWEST))])
        return Matches(self._server, theirs, theirs, sort=_NEWEST, seed="").facets().blogs

    def features(self, candidates: Sequence[Candidate], words: Sequence[str]) -> ranking.Features:
        return self._reader.read([each.id for each in candidates], self._load, words)

    def stem_idfs(self) -> Array:
        return self._statistics.stem_idfs

    def frequencies(self, table: Table, keys: Sequence[bytes]) -> list[int]:
        return self._lexicon.frequencies(table, keys)

    def words_near(self, word: str) -> set[str]:
        return self._lexicon.words_near(word)

    @property
    def _statistics(self) -> Statistics:
        return self._lexicon.statistics(*self.document_counts([EVERYTHING]))

    def _matches(self, query: Query, request: Request) -> Json:
        wanted = [clauses.matching(query), IS_POST]
        if request.blog is not None:
            wanted.append(among("blog", [request.blog]))
        if request.ids is not None:
            wanted.append(among("id", request.ids))
        return all_of(*wanted, but=[self._view.hidden])

    def _copies(self, matches: Json, sort: list[Json]) -> set[int]:
        return copies_among(self._server, matches, sort, self._view.standing.suspect)


class Matches:
    """OpenSearch's Selection. Searches with one `seed` go to the same replicas, which keeps the order steady."""

    def __init__(self, server: Server, matches: Json, scored: Json, *, sort: list[Json], seed: str) -> None:
        self._server, self._matches, self._scored, self._sort = server, matches, scored, sort
        self._preference = str(crc32(seed.encode(errors="replace")))

    @cached_property
    def total(self) -> int:
        return int(self._server.search({"query": self._matches, **_COUNT})["hits"]["total"]["value"])

    def facets(self) -> Results:
        answer = self._server.search({"query": self._matches, "aggs": _FACETS, **_COUNT})
        results = Results(answer["hits"]["total"]["value"])
        results.blogs, results.languages, months = (
            {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"][name]["buckets"]}
            for name in _FACETS
        )
        results.months = {month: months[month] for month in sorted(months, key=np.datetime64)}
        return results

    def days(self) -> dict[int, int]:
        dated = all_of(self._matches, clauses.matching(Period()))
        answer = self._server.search({"query": dated, "aggs": {"days": _DAYS}, "size": 0})
        return {int(day["key"]) // _DAY: day["doc_count"] for day in answer["aggregations"]["days"]["buckets"]}

    def top(
        self, start: int, stop: int, *, but_blogs: Collection[int] = (), but: Collection[Candidate] = ()
    ) -> list[Candidate]:
        query = _excluding(_excluding(self._scored, "blog", but_blogs), "id", [each.id for each in but])
        asked = {"query": query, "sort": self._sort, "track_total_hits": False, "stored_fields": "_none_"}
        is_scored = self._sort is _BEST
        # BM25 takes the mean length over all shards.
        options = {"search_type": "dfs_query_then_fetch"} if is_scored else {}
        found: list[Candidate] = []
        while (size := min(stop - len(found), WINDOW)) > 0:
            page = asked | {"size": size, "docvalue_fields": ["blog"]}
            hits = self._server.search(page, preference=self._preference, **options)["hits"]["hits"]
            found += (
                Candidate(hit["sort"][1], hit["sort"][0] if is_scored else 0.0, hit["fields"]["blog"][0])
                for hit in hits
            )
            if len(hits) < size:
                break
            asked["search_after"] = hits[-1]["sort"]
        return found[start:]


def _excluding(query: Json, field: str, values: Collection[int]) -> Json:
    return {"bool": {"must": query, "must_not": among(field, values)}} if values else query
