"""Statistics of the index's words. They change slowly, so they are kept between searches."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from index import ranking
from index.arrays import Array
from index.opensearch import schema
from index.opensearch.server import Server
from index.searcher import Table
from index.stemming import scope_of
from index.vocabulary import SHORTENED

_KEPT_SECONDS = 3600
_KEPT_GROWTH = 0.01
_NEAR_WORDS = 150
_MOST_SHARDS_ASKED = 16


@dataclass(frozen=True)
class Statistics:
    documents: int
    taken_at: float
    scopes: list[str]
    """Of the languages in the index, commonest first."""
    stem_idfs: Array


class Lexicon:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._statistics: Statistics | None = None
        self._gathering = threading.Lock()
        self._routings: dict[int, list[str]] = {}

    def statistics(self, documents: int) -> Statistics:
        with self._gathering:
            kept = self._statistics
            is_fresh = kept and time.monotonic() < kept.taken_at + _KEPT_SECONDS
            if not kept or not is_fresh or abs(documents - kept.documents) > _KEPT_GROWTH * documents:
                kept = self._statistics = self._gather(documents)
            return kept

    def forget(self) -> None:
        self._statistics = None

    def _gather(self, documents: int) -> Statistics:
        languages, sample = self._server.search_many([
            {"size": 0, "aggs": {"languages": {"terms": {"field": "language", "size": 500}}}},
            {
                "query": {"term": {"sampled": True}},
                "size": schema.SAMPLED_LEADS,
                "sort": {"id": "desc"},
                "stored_fields": "_none_",
                "docvalue_fields": ["lead"],
            },
        ])  # fmt: skip
        scopes = dict.fromkeys(scope_of(bucket["key"]) for bucket in languages["aggregations"]["languages"]["buckets"])
        idfs = ranking.stem_idfs(schema.leads_in(sample["hits"]["hits"]))
        return Statistics(documents, time.monotonic(), list(scopes), idfs)

    def frequencies(self, table: Table, keys: Sequence[bytes]) -> list[int]:
        """Each shard reports its own totals for the terms of a document that we make up."""
        terms = list(map(schema.term, keys))
        if not terms:
            return []
        field, total = f"{table}s", "ttf" if table == "word" else "doc_freq"
        document = {field: terms if table == "label" else "\n".join(terms)}
        question = {"doc": document, "term_statistics": True, "positions": False, "offsets": False}
        asked = {"docs": [question | {"routing": routing} for routing in self._routing_for_each_shard()]}
        answers = self._server.ask("POST", f"/{self._server.name}/_mtermvectors", asked)["docs"]
        shards = [answer.get("term_vectors", {}).get(field, {}).get("terms", {}) for answer in answers]
        return [sum(shard.get(term, {}).get(total, 0) for shard in shards) for term in terms]

    def _routing_for_each_shard(self) -> list[str]:
        def shards(**routing: Any) -> list[int]:
            found = self._server.ask("GET", f"/{self._server.name}/_search_shards", local="true", **routing)
            return [copies[0]["shard"] for copies in found["shards"]]

        if (total := len(shards())) not in self._routings:
            routings: dict[int, str] = {}
            for guess in map(str, count()):
                routings[shards(routing=guess)[0]] = guess
                if len(routings) >= min(total, _MOST_SHARDS_ASKED) or int(guess) > 50 * _MOST_SHARDS_ASKED:
                    break
            self._routings[total] = list(routings.values())
        return self._routings[total]

    def words_near(self, word: str) -> set[str]:
        options = {"field": "words", "prefix_length": 2, "min_word_length": 3, "size": _NEAR_WORDS}
        asked = {"size": 0, "suggest": {"near": {"text": word, "term": options | {"suggest_mode": "always"}}}}
        near = {
            option["text"] for entry in self._server.search(asked)["suggest"]["near"] for option in entry["options"]
        }
        return {other for other in near if SHORTENED.decode() not in other}
