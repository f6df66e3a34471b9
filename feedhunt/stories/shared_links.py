"""Weighs the links that posts share. A link in a blog's footer, or one that is cited all year round, is no news."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from sqlalchemy import Connection

from feedhunt.store import stories
from feedhunt.stories.posts import Post
from feedhunt.times import DAY

MOST_LINKS = 200
_CITATIONS_READ = 60  # of each link
_HABIT_POSTS = 3  # a blog that has a link in so many posts has it in its template
_FEW_LINKS = 4  # in a post with more, each says less of its subject
_AT_THE_TIME, _PERENNIAL = 10 * DAY, 0.4


def link_weights(connection: Connection, posts: Sequence[Post], *, public: bool) -> dict[int, dict[int, float]]:
    """By post id, the weights of those of its links that another owner's post has too, or is the page of."""
    holders = defaultdict(list)
    for post in posts:
        for target in {post.address, *post.links}:
            holders[target].append(post)
    owners = {target: len({post.owner for post in held}) for target, held in holders.items() if len(held) > 1}
    weights: dict[int, dict[int, float]] = defaultdict(dict)
    for target in sorted((target for target in owners if owners[target] > 1), key=lambda it: -owners[it])[:MOST_LINKS]:
        held = holders[target]
        # A feed's batch is stored in one run of ids, so this takes in the neighbours of these posts.
        last = max(post.id for post in held) + _CITATIONS_READ
        cited = stories.citations_up_to(connection, target, last, _CITATIONS_READ, public=public)
        repeats = Counter(blog for blog, _ in cited) | Counter(post.feed_id for post in held if post.address != target)
        date = median(post.date for post in held)
        timely = sum(abs(at - date) <= _AT_THE_TIME for _, at in cited)
        worth = _PERENNIAL if 2 * timely < len(cited) else 1
        for post in held:
            if post.address == target:
                weights[post.id][target] = worth
            elif repeats[post.feed_id] < _HABIT_POSTS:
                weights[post.id][target] = worth * min(1, _FEW_LINKS / len(post.links)) ** 0.5
    return weights
