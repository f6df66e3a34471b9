"""Who vouches for a blog. These signals have negative weights."""

from spamfilter.signals.base import Case, Finding, signal


@signal(prior=-2.0)
def inlinks(case: Case) -> Finding | None:
    count = case.blog.inlinks
    if count <= 0:
        return None
    return Finding(count / (count + 2), f"linked from {count} accepted blog{'s' * (count > 1)}")


@signal(prior=-1.0)
def listed(case: Case) -> Finding | None:
    return Finding(1.0, "named by the operator, or in a list that the operator added") if case.blog.listed else None
