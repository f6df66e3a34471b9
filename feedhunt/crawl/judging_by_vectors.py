"""Judges blogs again once their posts have been embedded."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from feedhunt.crawl import judging
from feedhunt.settings import Settings
from feedhunt.store import evidence, feeds, posts
from feedhunt.store.database import Store
from spamfilter import PostVector

BLOGS_AT_ONCE = 50
POSTS_A_BLOG = 5


def update_verdicts(settings: Settings, store: Store, embed: Callable[[Sequence[Any]], Any]) -> bool:
    """Embed the newest posts of a batch of changed blogs, rejected ones too. Returns whether there may be more.

    `embed` takes rows of posts, and returns a unit vector for each.
    """
    if not settings.spam_filter:
        return False
    with store.read() as connection:
        waiting = evidence.unembedded(connection, BLOGS_AT_ONCE)
        rows = [row for key in waiting for row in posts.newest(connection, key, POSTS_A_BLOG)]
    if not waiting:
        return False
    vectors: dict[int, list[PostVector]] = {key: [] for key in waiting}
    for row, vector in zip(rows, embed(rows) if rows else (), strict=True):
        vectors[row.feed_id].append(PostVector.of(row.title[:200], row.edited or row.seen, vector))
    policy = judging.policy_of(settings)
    with store.write() as connection:
        for feed in feeds.get_many(connection, waiting).values():
            # Retaking a sample asks for new vectors, so it comes first.
            judging.stored_sample(connection, feed)
            evidence.keep_vectors(connection, feed.id, vectors[feed.id])
            judging.judge_stored(connection, feed, policy, time.time())
    return len(waiting) == BLOGS_AT_ONCE
