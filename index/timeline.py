"""A query's matches over time: how many each day has, and a bounded selection from across a period."""

from itertools import pairwise

import numpy as np

from index.model import Request
from index.query import And, Period, Query
from index.searcher import Searcher

DAY = 86_400
_MOST_LISTED = 6000
_A_SLICE = 200  # documents


def sample(searcher: Searcher, query: Query, request: Request, period: Period) -> tuple[int, list[int]]:
    """How many documents match in a period, and the ids of up to `request.limit` of them.

    If there are more, they are taken at even steps. If there are too many to list, the period is cut into slices with
    equal numbers of matches, and each gives its newest. A small limit is filled with the newest.
    """
    matches = searcher.select(And((query, period)), request)
    slices = request.limit // _A_SLICE
    if matches.total <= request.limit or slices < 2:
        return matches.total, [each.id for each in matches.top(0, request.limit)]
    if matches.total <= _MOST_LISTED:
        listed = matches.top(0, matches.total)
        return matches.total, [
            listed[n * len(listed) // request.limit].id for n in range(min(request.limit, len(listed)))
        ]
    ids: list[int] = []
    edges, left = _edges(matches.days(), period, slices), matches.total
    for start, end in pairwise(edges):
        part = searcher.select(And((query, Period(start, end))), request)
        if part.total:
            share = part.total / max(left, part.total)
            ids += [each.id for each in part.top(0, round(share * (request.limit - len(ids))))]
            left -= part.total
    return matches.total, ids


def _edges(days: dict[int, int], period: Period, slices: int) -> list[int]:
    """The moments that part the matches evenly, if each day's are spread evenly over it."""
    starts, counts = np.array(sorted(days.items()), np.int64).reshape(-1, 2).T
    moments = np.column_stack((starts, starts + 1)).ravel() * DAY
    reached = np.column_stack((counts.cumsum() - counts, counts.cumsum())).ravel()
    shares = np.arange(1, slices) / slices * counts.sum()
    inner = np.interp(shares, reached, moments.clip(period.start, period.end)) if days else ()
    return sorted({period.start, *map(int, inner), period.end})
