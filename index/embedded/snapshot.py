"""One commit, read as a whole. A document's *doc number* counts through all segments in turn."""

import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from index import copies, ranking
from index.arrays import Array, look_up, ranges, starts_of
from index.embedded.blocks import decode_leads
from index.embedded.part import Part
from index.embedded.segment import Segment
from index.model import Standing
from index.stemming import scope_of

_SAMPLED_LEADS = 1500
_SAMPLED_RUN = 6
_KEPT_VIEWS = 4
_HOUR = 3600


class Snapshot:
    """Never changes. What it derives is worked out on first use, so opening one costs little."""

    def __init__(self, parts: Sequence[Part], stamp: str) -> None:
        self.parts = parts
        self.stamp = stamp
        self._bases = starts_of(np.array([part.segment.size for part in parts], np.int64))
        bases = self._bases.tolist()
        self.segments = [(part.segment, slice(bases[n], bases[n + 1])) for n, part in enumerate(parts)]
        """Each segment, with its range of doc numbers."""
        self.size = bases[-1]
        self.live = np.concatenate([np.zeros(0, bool), *(part.live for part in parts)])
        self.duplicated = np.concatenate([np.zeros(0, bool), *(part.duplicated for part in parts)])
        self.live_count = int(np.count_nonzero(self.live))
        self.scopes = tuple(sorted({scope_of(language) for part in parts for language in part.segment.languages}))
        self._columns: dict[str, Array] = {}
        self._views: list[View] = []
        self._viewing = threading.Lock()

    def column(self, name: str) -> Array:
        if name not in self._columns:
            pieces = [segment.columns[name] for segment, _ in self.segments]
            self._columns[name] = np.concatenate(pieces) if pieces else np.zeros(0, np.int64)
        return self._columns[name]

    def by_segment(self, docs: Array) -> Iterator[tuple[Segment, slice, Array]]:
        """For each segment that holds some of the sorted `docs`: which of them, and their numbers within it."""
        cuts = docs.searchsorted(self._bases).tolist()
        for (segment, span), low, high in zip(self.segments, cuts, cuts[1:], strict=False):
            if low < high:
                yield segment, slice(low, high), docs[low:high] - span.start

    def rows(self, names: Iterable[str], docs: Array) -> dict[str, Array]:
        """Part of some columns, for sorted docs, without reading the rest."""
        found = [(segment.columns, numbers) for segment, _, numbers in self.by_segment(docs)]
        return {name: np.concatenate([columns[name][numbers] for columns, numbers in found]) for name in names}

    def docs_with(self, ids: Collection[int]) -> Array:
        """The docs that have these ids, deleted ones among them."""
        (in_order, docs), sought = self._by_id, np.fromiter(ids, np.int64, len(ids))
        starts = in_order.searchsorted(sought)
        return docs.take(ranges(starts, in_order.searchsorted(sought, "right") - starts))

    @cached_property
    def _by_id(self) -> tuple[Array, Array]:
        docs = self.column("id").argsort(kind="stable")
        return self.column("id").take(docs).astype(np.int64), docs

    def leads(self, docs: Array) -> Array:
        """The leads of sorted docs."""
        found = self.by_segment(docs)
        return decode_leads([lead for segment, _, numbers in found for lead in segment.leads.take(numbers.tolist())])

    @cached_property
    def norms(self) -> Array:
        total = sum(int(part.segment.columns["length"].sum(where=part.live)) for part in self.parts)
        return ranking.length_norms(_floats(self.parts, "length"), total / max(self.live_count, 1))

    @cached_property
    def stem_idfs(self) -> Array:
        # Short runs of neighbours touch far fewer pages than as many lone documents would.
        starts = np.arange(0, self.size, _SAMPLED_RUN * (self.size // _SAMPLED_LEADS + 1))
        sample = ranges(starts, np.minimum(self.size - starts, _SAMPLED_RUN))
        return ranking.stem_idfs(self.leads(sample))

    def view(self, standing: Standing) -> "View":
        with self._viewing:
            view = next((view for view in self._views if view.standing is standing), None) or View(self, standing)
            self._views = [view, *(other for other in self._views if other is not view)][:_KEPT_VIEWS]
        return view


class View:
    """A snapshot under one Standing: which documents are visible, and their priors."""

    def __init__(self, snapshot: Snapshot, standing: Standing) -> None:
        self.standing = standing
        self._parts, self._blogs = snapshot.parts, snapshot.column("blog")
        self._visible = snapshot.live & ~_among(self._blogs, standing.hidden) if standing.hidden else snapshot.live
        docs = (snapshot.duplicated & self._visible).nonzero()[0]
        self._duplicates = None
        if len(docs):
            columns = snapshot.rows(copies.COLUMNS, docs)
            self._duplicates = copies.Duplicates(docs, columns, _among(columns["blog"], standing.suspect))
        self._priors: tuple[int, Array] | None = None

    def narrow(self, matched: Array) -> Array:
        """Unmark, in place, the documents that are deleted, hidden, or copies of other matches."""
        matched &= self._visible
        if self._duplicates:
            matched[self._duplicates.copies(matched)] = False
        return matched

    def priors(self, now: int) -> Array:
        """What each document's score is multiplied by. It changes only on the hour, so paging stays steady."""
        hour, known = now // _HOUR, self._priors
        if known is None or known[0] != hour:
            priors = ranking.freshness(_floats(self._parts, "published"), hour * _HOUR)
            if factors := ranking.blog_priors(self.standing):
                priors *= look_up(factors, self._blogs, default=1)
            known = self._priors = (hour, priors)
        return known[1]


def _floats(parts: Sequence[Part], column: str) -> Array:
    return np.concatenate([part.segment.columns[column] for part in parts], dtype=np.float32)


def _among(blogs: Array, chosen: frozenset[int]) -> Array:
    return np.isin(blogs, np.fromiter(chosen, np.int64, len(chosen)))
