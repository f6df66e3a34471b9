"""Searching a snapshot: matches are counted, scored and ordered as whole arrays."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce

import numpy as np

from index import ranking
from index.arrays import Array, best
from index.embedded.matcher import Matcher
from index.embedded.segment import MAX_FREQUENCY
from index.embedded.snapshot import Snapshot, View
from index.embedded.table import bounds_of, prefix_bounds
from index.model import UNDATED, IndexDamaged, Request, Results, Standing
from index.query import EVERYTHING, Query
from index.searcher import Candidate, Scoring, Table
from index.vocabulary import SHORTENED

_NEAR_WORDS = 150
_MANY, _FEW_TERMS, _SAMPLE, _ROUNDING = 20_000, 2, 2000, 1.0001
_EVERYWHERE = Request("")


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
        self._snapshot, self.standing = snapshot, standing
        self._view = snapshot.view(standing)
        self._matcher = Matcher(snapshot)
        self._counts: dict[Query, int] = {EVERYTHING: snapshot.live_count}

    @_noticing_damage()
    def select(self, query: Query, request: Request, scoring: Scoring | None = None) -> "Matches":
        matched = self._matcher.matched(query)
        if request.blog is not None:
            matched &= self._snapshot.column("blog") == request.blog
        if request.ids is not None:
            docs, wanted = self._snapshot.docs_with(request.ids), matched
            matched = np.zeros_like(wanted)
            matched[docs] = wanted[docs]
        return Matches(self._snapshot, self._view, self._matcher, self._view.narrow(matched), scoring, request)

    def count(self, query: Query) -> int:
        return self.select(query, _EVERYWHERE).total

    @_noticing_damage()
    def document_counts(self, queries: Sequence[Query]) -> list[int]:
        for query in set(queries) - self._counts.keys():
            self._counts[query] = int(np.count_nonzero(self._matcher.matched(query) & self._snapshot.live))
        return [self._counts[query] for query in queries]

    @_noticing_damage()
    def which(self, queries: Sequence[Query], candidates: Sequence[Candidate]) -> Array:
        docs = np.array([each.doc for each in candidates], np.intp)
        return np.array([self._matcher.matched(query, docs) for query in queries])

    def blog_sizes(self, blogs: Collection[int], request: Request) -> dict[int, int]:
        return self.select(EVERYTHING, request).facets().blogs

    @_noticing_damage()
    def features(self, candidates: Sequence[Candidate], words: Sequence[str]) -> ranking.Features:
        snapshot, docs = self._snapshot, np.array([each.doc for each in candidates])
        lengths, title_lengths, titles = snapshot.rows(("length", "title_length", "title_hash"), docs).values()
        positions = self._matcher.word_positions(words, docs)
        return ranking.Features(snapshot.leads(docs), lengths, title_lengths, titles, positions)

    def stem_idfs(self) -> Array:
        return self._snapshot.stem_idfs

    def frequencies(self, table: Table, keys: Sequence[bytes]) -> list[int]:
        bounds = bounds_of(table, keys)
        totals = np.zeros(len(bounds), np.int64)
        for segment, _ in self._snapshot.segments if keys else ():
            totals += segment.tables[table].totals(bounds)
        return list((totals[1::2] - totals[::2]).tolist())

    def words_near(self, word: str) -> set[str]:
        bounds = prefix_bounds([word[:2].encode()])
        size = len(word.encode())
        frequencies: Counter[bytes] = Counter()
        for segment, _ in self._snapshot.segments:
            keys, starts = segment.words.between(bounds)
            sizes = np.diff(starts)
            near = (np.abs(np.strings.str_len(keys) - size) <= 2 * size // len(word)).nonzero()[0]
            top = near[sizes[near].argsort()[-_NEAR_WORDS:]]
            frequencies.update(dict(zip(keys[top].tolist(), sizes[top].tolist(), strict=True)))
        return {key.decode(errors="replace") for key, _ in frequencies.most_common(_NEAR_WORDS) if SHORTENED not in key}


class Matches:
    """The embedded engine's Selection."""

    def __init__(
        self,
        snapshot: Snapshot,
        view: View,
        matcher: Matcher,
        matched: Array,
        scoring: Scoring | None,
        request: Request,
    ) -> None:
        self._snapshot, self._view, self._matcher = snapshot, view, matcher
        self._matched, self._scoring, self._request = matched, scoring, request
        self.total = int(np.count_nonzero(matched))

    @_noticing_damage()
    def top(
        self, start: int, stop: int, *, but_blogs: Collection[int] = (), but: Collection[Candidate] = ()
    ) -> list[Candidate]:
        if not self.total:
            return []
        ids, blogs = self._snapshot.column("id"), self._snapshot.column("blog")

        def allowed(docs: Array) -> Array | slice:
            if not but_blogs and not but:
                return slice(None)
            # For a few, sorting just compares each.
            return ~(np.isin(blogs.take(docs), list(but_blogs), kind="sort") | np.isin(docs, [it.doc for it in but]))

        contenders = self._contenders(stop, allowed) if self.total > _MANY else None
        docs, keys = (self._docs, self._all_keys) if contenders is None else (contenders, self._keys(contenders))
        kept = allowed(docs)
        docs, keys = docs[kept], keys[kept]
        rows = best(keys, stop, docs, ids)[start:]
        docs, scores = docs[rows], keys[rows] if self._scoring else np.zeros(len(rows))
        return list(map(Candidate, ids[docs].tolist(), scores.tolist(), blogs[docs].tolist(), docs.tolist()))

    @_noticing_damage()
    def facets(self) -> Results:
        results, column, docs = Results(self.total), self._snapshot.column, self._docs
        if self.total:
            results.blogs = dict(zip(*(each.tolist() for each in _tally(column("blog").take(docs))), strict=True))
            codes, counts = _tally(column("language").take(docs).astype("S8").view("<u8"))
            results.languages = dict(zip(codes.view("S8").astype(str).tolist(), counts.tolist(), strict=True))
            published = column("published").take(docs)
            days, counts = np.unique(published[published != UNDATED] // 86_400, return_counts=True)
            months, firsts = np.unique(days.astype("datetime64[D]").astype("datetime64[M]"), return_index=True)
            sums = np.add.reduceat(counts, firsts)
            results.months = dict(zip(months.astype(str).tolist(), sums.tolist(), strict=True))
        return results

    @_noticing_damage()
    def days(self) -> dict[int, int]:
        published = self._snapshot.column("published").take(self._docs)
        days = published[published != UNDATED] // 86_400
        first = int(days.min(initial=0))
        counts = np.bincount(days - first)
        return dict(zip((counts.nonzero()[0] + first).tolist(), counts[counts > 0].tolist(), strict=True))

    @cached_property
    def _docs(self) -> Array:
        return self._matched.nonzero()[0]

    @cached_property
    def _all_keys(self) -> Array:
        return self._keys(self._docs)

    def _contenders(self, count: int, allowed: Callable[[Array], Array | slice]) -> Array | None:
        """Matches among which the best `count` must be, if most can be ruled out without being scored.

        Some likely ones, the latest with a term in their title, set a floor. Most others could not reach it even by
        endless repetition of every term.
        """
        scoring, likely = self._scoring, self._matched
        if scoring is not None:
            if not 0 < len(scoring.weights) <= _FEW_TERMS:  # No document comes near the most that many terms can earn.
                return None
            likely = reduce(np.maximum, map(self._matcher.counts, scoring.weights)) > MAX_FREQUENCY
            likely &= self._matched
        share = min((_SAMPLE + count) / (int(np.count_nonzero(likely)) or 1), 1)
        start = int(len(likely) * (1 - share))
        sample = likely[start:].nonzero()[0] + start
        if not 0 < count <= len(sample := sample[allowed(sample)]):
            return None
        floor = np.partition(self._keys(sample), -count)[-count]
        if scoring is None:
            return np.flatnonzero(self._matched & (self._dates >= floor))
        ceiling = _ROUNDING * (ranking.K1 + 1) * (sum(scoring.weights.values()) + sum(scoring.bonuses.values()))
        if floor <= ceiling:
            return None
        if scoring.with_priors:
            priors, least = self._view.priors(self._request.now), float(floor) / ceiling
            if least > 1 + ranking.TITLE:
                likely &= priors >= least / (1 + ranking.TITLE)
            likely |= self._matched & (priors >= least)
        return likely.nonzero()[0]

    @property
    def _dates(self) -> Array:
        return self._snapshot.column("seen" if self._request.sort == "seen" else "date")

    def _keys(self, docs: Array) -> Array:
        """The docs' scores, or their dates."""
        if (scoring := self._scoring) is None:
            return self._dates.take(docs)
        norms = self._snapshot.norms.take(docs)
        scores = np.zeros(len(docs), np.float32)
        for term, weight in scoring.weights.items():
            counts = self._matcher.counts(term).take(docs)
            rows = (counts > 0).nonzero()[0] if np.count_nonzero(counts) < len(docs) // 8 else slice(None)
            counts = counts[rows]
            scores[rows] += ranking.bm25(weight, counts & MAX_FREQUENCY, counts > MAX_FREQUENCY, norms[rows])
        for query, weight in scoring.bonuses.items():
            scores[self._matcher.matched(query, docs)] += weight * (ranking.K1 + 1)
        if scoring.with_priors:
            scores *= self._view.priors(self._request.now).take(docs)
        return scores


def _tally(values: Array) -> tuple[Array, Array]:
    """Each distinct value and its count, commonest first."""
    distinct, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return distinct[order], counts[order]
