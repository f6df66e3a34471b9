"""Groups items by average linkage. A newcomer must be like a group as a whole, so groups cannot grow into chains."""

import numpy as np

from index.arrays import Array


def clusters(similarity: Array, counted: Array, least: float) -> list[list[int]]:
    """The groups of two or more whose parts have a mean similarity of `least` or more.

    Both arrays are square and symmetric. Only the pairs that are marked in `counted` go into a mean.
    """
    rows = np.flatnonzero(((similarity >= least) & counted).any(axis=1))
    pairs = counted[rows][:, rows].astype(np.float32)
    sums = similarity[rows][:, rows] * pairs
    members = {place: [row] for place, row in enumerate(rows.tolist())}
    is_open = np.ones(len(rows), np.float32)
    done: list[list[int]] = []
    chain: list[int] = []  # each is the nearest to the one before
    while members:
        chain = chain or [next(iter(members))]
        last = chain[-1]
        means = sums[last] / np.maximum(pairs[last], 1) * is_open
        means[last] = 0
        nearest = int(means.argmax())
        if means[nearest] < least:
            done.append(members.pop(chain.pop()))
            is_open[last] = 0
        elif nearest in chain or (len(chain) > 1 and means[chain[-2]] >= means[nearest]):
            other = nearest if nearest in chain else chain[-2]
            for totals in (sums, pairs):
                totals[other] += totals[last]
                totals[:, other] = totals[other]
            members[other] += members.pop(last)
            is_open[last] = 0
            del chain[chain.index(other) :]
        else:
            chain.append(nearest)
    return [sorted(group) for group in done if len(group) > 1]
