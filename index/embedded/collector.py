"""Searching a snapshot: matches are counted, scored and ordered as whole arrays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from index import ranking
from index.arrays import Array, best
from index.embedded.matcher import Matcher
from index.embedded.segment import MAX_FREQUENCY, bounds_of
from index.embedded.snapshot import Snapshot
from index.model import UNDATED, Hit, IndexDamaged, Request, Results, Standing
from index.query import Query, Term
from index.vocabulary import SHORTENED, key_of

_NEAR_WORDS = 150


@contextmanager
def _noticing_damage() -> Iterator[None]:
    """Bytes that rot on disk show up as numbers that point outside their arrays."""
    try:
        yield
    except (IndexError, ValueError) as error:
        raise IndexDamaged(f"the search index holds impossible values: {error}") from error


class Collector:
    """The embedded engine's Searcher. Serves one request."""

    def __init__(self, snapshot: Snapshot, standing: Standing) -> None:
        self._snapshot = snapshot
        self._view = snapshot.view(standing)
        self._matcher = Matcher(snapshot)
        self._ids = snapshot.column("id")

    @_noticing_damage()
    def find(self, query: Query, request: Request) -> Results:
        places = self._results(query, request).nonzero()[0]
        results = Results(len(places))
        if request.limit and request.offset < len(places):
            chosen, scores = self._order(query, request, places, request.offset + request.limit)
            page = slice(request.offset, request.offset + request.limit)
            results.hits = list(map(Hit, self._ids[places[chosen[page]]].tolist(), scores[page].tolist()))
        if request.facets and len(places):
            self._add_facets(results, places)
        return results

    @_noticing_damage()
    def count(self, query: Query) -> int:
        return int(np.count_nonzero(self._results(query)))

    def frequencies(self, words: Sequence[str]) -> list[int]:
        bounds = bounds_of(map(key_of, words))
        totals = np.zeros(len(words), np.int64)
        for segment, _ in self._snapshot.segments:
            edges = segment.tables["word"].edges(bounds)
            totals += edges[1::2] - edges[::2]
        return list(totals.tolist())

    def words_near(self, word: str) -> set[str]:
        bounds = bounds_of([word[:2].encode()], ending=b"\xff")
        size = len(word.encode())
        frequencies: Counter[bytes] = Counter()
        for segment, _ in self._snapshot.segments:
            table = segment.tables["word"]
            low, high = table.keys.searchsorted(bounds)
            near = low + (np.abs(np.strings.str_len(table.keys[low:high]) - size) <= 2 * size // len(word)).nonzero()[0]
            sizes = table.starts[near + 1] - table.starts[near]
            top = sizes.argsort()[-_NEAR_WORDS:]
            frequencies.update(dict(zip(table.keys[near[top]].tolist(), sizes[top].tolist(), strict=True)))
        return {key.decode(errors="replace") for key, _ in frequencies.most_common(_NEAR_WORDS) if SHORTENED not in key}

    def _results(self, query: Query, request: Request | None = None) -> Array:
        matched = self._matcher.matched(query)
        if request and request.blog is not None:
            matched &= self._snapshot.column("blog") == request.blog
        if request and request.ids is not None:
            matched &= np.isin(self._ids, np.fromiter(request.ids, np.int64))
        return self._view.narrow(matched)

    def _order(self, query: Query, request: Request, places: Array, count: int) -> tuple[Array, Array]:
        """At least the first `count` results, as indexes into `places`, and their scores."""
        if request.sort == "newest" or not (weights := self._weights(query)):
            chosen = best(self._snapshot.column("date").take(places), count, places, self._ids)
            return chosen, np.zeros(len(chosen))
        scores = self._bm25(weights, places)
        if not request.rerank:
            chosen = best(scores, count, places, self._ids)
            return chosen, scores[chosen]
        scores *= self._view.priors(request.now).take(places)
        head = self._shortlist(scores, places)
        head_scores = self._rerank(query, weights, places[head], scores[head])
        order = np.lexsort((self._ids[places[head]], head_scores))[::-1]
        head, head_scores = head[order], head_scores[order]
        # The shortlist is the same for every page, and the rest follow it, so that pages never overlap.
        scores[head] = -1
        tail = best(scores, min(count, len(places)) - len(head), places, self._ids)
        return np.concatenate((head, tail)), np.concatenate((head_scores, np.minimum(scores[tail], head_scores[-1])))

    def _weights(self, query: Query) -> dict[Term, float]:
        snapshot, weights = self._snapshot, ranking.term_weights(query)
        for term in weights:
            holders = np.count_nonzero(self._matcher.matched(term) & snapshot.live)
            weights[term] *= ranking.rarity(int(holders), snapshot.live_count)
        return weights

    def _bm25(self, weights: dict[Term, float], places: Array) -> Array:
        norms = self._snapshot.norms.take(places)
        scores = np.zeros(len(places), np.float32)
        for term, weight in weights.items():
            counts = self._matcher.counts(term).take(places)
            scores += ranking.bm25(weight, counts & MAX_FREQUENCY, counts > MAX_FREQUENCY, norms)
        return scores

    def _shortlist(self, scores: Array, places: Array) -> Array:
        """Sorted indexes into `places`."""
        blogs = self._snapshot.column("blog")

        def best_outside(crowding: list[int], count: int) -> dict[int, int]:
            if crowding:
                others = (~np.isin(blogs.take(places), crowding)).nonzero()[0]
                chosen = others[best(scores[others], count, places[others], self._ids)]
            else:
                chosen = best(scores, count, places, self._ids)
            return dict(zip(chosen.tolist(), blogs[places[chosen]].tolist(), strict=True))

        return np.array(ranking.shortlisted(best_outside))

    def _rerank(self, query: Query, weights: dict[Term, float], places: Array, scores: Array) -> Array:
        snapshot = self._snapshot
        words = [(word, weights[term]) for word, term in ranking.exact_words(query)]
        shortlist = ranking.Shortlist(
            scores,
            snapshot.column("blog")[places],
            snapshot.rows("lead", places),
            snapshot.rows("title_length", places),
            self._matcher.word_places(list(dict(words)), places),
        )
        return ranking.rerank(shortlist, words, snapshot.stem_rarities)

    def _add_facets(self, results: Results, places: Array) -> None:
        column = self._snapshot.column
        results.blogs = dict(zip(*(each.tolist() for each in _tally(column("blog").take(places))), strict=True))
        codes, counts = _tally(column("language").view("<u8").take(places))
        results.languages = dict(zip(codes.view("S8").astype(str).tolist(), counts.tolist(), strict=True))
        published = column("published").take(places)
        days, counts = np.unique(published[published != UNDATED] // 86_400, return_counts=True)
        months, firsts = np.unique(days.astype("datetime64[D]").astype("datetime64[M]"), return_index=True)
        results.months = dict(zip(months.astype(str).tolist(), np.add.reduceat(counts, firsts).tolist(), strict=True))


def _tally(values: Array) -> tuple[Array, Array]:
    """Each distinct value and its count, commonest first."""
    distinct, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return distinct[order], counts[order]
