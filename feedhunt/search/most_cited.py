"""Finds the targets that the most owners cite, without counting them all.

Each candidate comes with a count that it cannot exceed. They are counted in that order, until none that is left could
join the best (the threshold algorithm).
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from feedhunt.store import citations
from feedhunt.store.citations import Scope

MOST_POSTS_SCANNED = 5000
MOST_CITATIONS_MATCHED = 15_000  # against a query that has more matches than are scanned
_PAGE = 100

Matcher = Callable[[int, Collection[int] | None], tuple[int, list[int]]]
"""How many posts match a query, perhaps among some ids, and the ids of up to a number of them."""


class Count(NamedTuple):
    target: int
    owners: int
    posts: Sequence[int] | None = None
    """The posts to count, if not all that cite it in the period."""


def in_period(connection: Connection, scope: Scope, limit: int) -> list[Count]:
    if citations.has_more_posts(connection, scope, MOST_POSTS_SCANNED):
        return _best(connection, _most_shared(connection, scope), scope, limit)
    return _best(connection, _scanned(connection, scope), scope, limit)


def in_matches(connection: Connection, match: Matcher, scope: Scope, limit: int) -> tuple[list[Count], bool]:
    """The best, and whether they were counted only in a sample of the matches."""
    total, ids = match(MOST_POSTS_SCANNED, None)
    candidates = _scanned(connection, scope._replace(ids=ids))
    if total <= len(ids):
        return _best(connection, candidates, scope, limit), False
    leading = list(islice(candidates, 2 * limit))
    matched = _matched(connection, [each.target for each in leading], match, scope)
    return _best(connection, iter(leading if matched is None else matched), scope, limit), matched is None


def _best(connection: Connection, candidates: Iterator[Count], scope: Scope, limit: int) -> list[Count]:
    best, size = list[Count](), limit
    while True:
        least = best[-1].owners if len(best) == limit else 1
        if not (batch := [each for each in islice(candidates, size) if each.owners > least]):
            return best
        ids = {key for each in batch for key in each.posts or ()} or None
        counts = citations.count_owners(
            connection, [each.target for each in batch], scope._replace(ids=ids), is_bulk=True
        )
        best += [each._replace(owners=counts[each.target]) for each in batch if counts.get(each.target, 0) > 1]
        best, size = sorted(best, key=lambda each: -each.owners)[:limit], 2 * size


def _most_shared(connection: Connection, scope: Scope) -> Iterator[Count]:
    """Candidates by their owners of all time."""
    start, stop = 0, _PAGE
    while page := citations.most_shared(connection, scope, start, stop):
        yield from (Count(*each) for each in page)
        start, stop = stop, 4 * stop


def _scanned(connection: Connection, scope: Scope) -> Iterator[Count]:
    """Candidates by the owners of the posts in scope, shown or not."""
    if not (rows := citations.posts_in(connection, scope)):
        return
    ids, owners, packed = zip(*rows, strict=True)
    targets = np.frombuffer(b"".join(packed), citations.PACKED)
    holders = np.arange(len(rows)).repeat([len(each) // targets.itemsize for each in packed])
    order = np.lexsort((np.array(owners)[holders], targets))
    targets, owner, post = targets[order], np.array(owners)[holders[order]], np.array(ids)[holders[order]]
    is_first = np.r_[True, targets[1:] != targets[:-1]]
    edges = np.r_[np.flatnonzero(is_first), len(targets)]
    counts = np.add.reduceat((is_first | np.r_[True, owner[1:] != owner[:-1]]).astype(np.int64), edges[:-1])
    for n in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]:
        yield Count(int(targets[edges[n]]), int(counts[n]), post[edges[n] : edges[n + 1]].tolist())


def _matched(connection: Connection, leading: list[int], match: Matcher, scope: Scope) -> list[Count] | None:
    """Candidates with all their matching posts; None if the `leading` ones have too many citations for that.

    What room is left goes to the period's most shared targets, which a sample may have missed.
    """
    room = MOST_CITATIONS_MATCHED - citations.count(connection, leading, scope, MOST_CITATIONS_MATCHED + 1)
    if room < 0:
        return None
    shared = list(islice(_most_shared(connection, scope), 4 * _PAGE))
    sizes = accumulate(each.owners for each in shared)
    targets = {*leading, *(each.target for each, size in zip(shared, sizes, strict=True) if size <= room)}
    pairs = citations.pairs(connection, targets, scope)
    matching = set(match(len(pairs), {key for _, key in pairs})[1]) if pairs else set()
    posts = defaultdict(list)
    for target, key in pairs:
        if key in matching:
            posts[target].append(key)
    return sorted((Count(target, len(ids), ids) for target, ids in posts.items()), key=lambda each: -each.owners)
