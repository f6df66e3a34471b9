"""Reranks the best matches, by evidence that costs too much to get for all of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from operator import attrgetter

import numpy as np

from index import ranking
from index.arrays import Array
from index.searcher import Candidate, Searcher, Selection

SIZE = 50
_CROWD = 10
"""A blog with so many posts in the shortlist may be keeping others out of it."""
_WIDENINGS = 3


def best_of(selection: Selection) -> list[Candidate]:
    """The best matches, and if a few blogs crowd those, the best from other blogs too."""
    latest = selection.top(0, SIZE)
    chosen = list(latest)
    crowding: set[int] = set()
    for _ in range(_WIDENINGS if len(latest) == SIZE else 0):
        more = {blog for blog, posts in Counter(each.blog for each in latest).items() if posts >= _CROWD}
        if not more:
            break
        crowding |= more
        latest = selection.top(0, 2 * _CROWD, but_blogs=crowding)
        chosen += latest
    return distinct(chosen)


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of those with one id, the last."""
    return list({each.id: each for each in candidates}.values())


class Shortlist:
    """One or more candidates, a row for each. `words` are the query's exact words, with their weights."""

    def __init__(self, searcher: Searcher, candidates: Sequence[Candidate], words: Sequence[tuple[str, float]]) -> None:
        self.rows = sorted(candidates, key=attrgetter("doc", "id"))
        self.ids, first_pass, self._blogs, self._docs = zip(*self.rows, strict=True)
        self.features = searcher.features(self.rows, list(dict(words)))
        self.wording = ranking.wording(self.features, words)
        worded = np.array(first_pass) * (1 + self.wording)
        self.scores = ranking.with_feedback(worded, self.features.leads, searcher.stem_idfs())
        """By words alone."""

    def ordered(self, scores: Array, named: Collection[int] = ()) -> list[Candidate]:
        """The candidates that score above 0, best first, with their final scores. `named` are blogs asked for."""
        final = ranking.diversify(
            scores * ranking.substance(self.features), self._blogs, self.features.title_hashes, named
        )
        rows = sorted(zip(final.tolist(), self.ids, self._blogs, self._docs, strict=True), reverse=True)
        return [Candidate(key, score, blog, doc) for score, key, blog, doc in rows if score > 0]
