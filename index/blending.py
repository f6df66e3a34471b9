"""Blends the evidence of meaning with that of words."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from index import ranking
from index.arrays import Array
from index.model import Probe, Request
from index.query import EVERYTHING, Query
from index.searcher import Candidate, Scoring, Searcher
from index.shortlist import SIZE, Shortlist

_MOST_LISTED = 5000
"""Filters that keep no more posts than this give the vector search their ids. Wider ones sift what it finds."""
_SIFTED = 1000
_SHORT_POST, _FULL_LENGTH = 0.6, 30
_WORDS, _IF_ANSWERED, _IF_COVERING, _STEEPNESS = 0.25, 0.6, 0.5, 6


def neighbours(
    searcher: Searcher, probe: Probe, binding: Query, request: Request, scoring: Scoring, known: Collection[Candidate]
) -> tuple[list[Candidate], set[int]]:
    """Further posts that are near in meaning and satisfy `binding`, and the ids in `known` that are copies of them."""
    count, among = SIZE, None
    if binding != EVERYTHING or request.ids is not None:
        allowed = searcher.select(binding, request)
        if allowed.total <= _MOST_LISTED:
            among = [each.id for each in allowed.top(0, allowed.total)]
        else:
            count = _SIFTED
    nearest = probe.nearest(count, searcher.standing.hidden, among, request.blog)
    ids = {*nearest, *(each.id for each in known)}
    within = replace(request, ids=ids if request.ids is None else ids.intersection(request.ids))
    found, had = searcher.select(binding, within, scoring).top(0, len(ids)), {each.id for each in known}
    new = sorted((each for each in found if each.id not in had), key=lambda each: -nearest[each.id])
    return new[:SIZE], had - {each.id for each in found}


def closeness(searcher: Searcher, probe: Probe, shortlist: Shortlist) -> Array:
    """Each post's cosine, lowered if its blog is suspect, or if it is so short that its vector is near everything.

    A post that has no vector yet is given a better cosine than most of the others.
    """
    known = probe.cosines(shortlist.ids)
    unknown = float(np.percentile([*known.values()], 75)) if known else 0
    cosines = np.maximum([known.get(key, unknown) for key in shortlist.ids], 0)
    cosines *= np.minimum(_SHORT_POST + (1 - _SHORT_POST) * shortlist.features.lengths / _FULL_LENGTH, 1)
    cosines[[each.blog in searcher.standing.suspect for each in shortlist.rows]] *= ranking.SUSPECT
    return cosines


def blend(cosines: Array, strengths: Array, coverages: Array) -> Array:
    """Final scores. `strengths` are those by words, as shares of the query's weight.

    Words count for more the more of the query the best post by words holds, and the more of it each post holds.
    So a remembered detail is found by its words, and a question in other words or another language by its meaning.
    """
    answered = coverages[strengths.argmax()]
    trust = _WORDS + _IF_ANSWERED * answered**_STEEPNESS + _IF_COVERING * coverages**_STEEPNESS
    blended: Array = cosines + trust * strengths
    return blended
