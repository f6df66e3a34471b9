"""Applying changed settings to what is stored, and learning from the operator's decisions."""

import time
from dataclasses import dataclass

import spamfilter
from feedhunt.crawl import judging
from feedhunt.errors import UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.settings import Settings
from feedhunt.store import feeds, verdicts
from feedhunt.store.database import Store
from feedhunt.store.sql import chunked

BATCH = 200
LEAST_DECISIONS = 2


@dataclass(frozen=True)
class Change:
    feed: str
    title: str
    before: str
    after: str
    score: float


class Tuning:
    def __init__(self, settings: Settings, store: Store, index: StoreIndex) -> None:
        self._settings, self._store, self._index = settings, store, index

    def rescore(self, *, dry_run: bool = False) -> list[Change]:
        """Judge every stored blog under the present settings. Returns the verdicts that change."""
        settings = self._settings
        policy, changes = judging.policy_of(settings), []
        with self._store.read() as connection:
            ids = verdicts.blog_ids(connection)
        for chunk in chunked(ids, BATCH):
            with self._store.read() if dry_run else self._store.write() as connection:
                now = time.time()
                for feed in feeds.get_many(connection, chunk).values():
                    columns = judging.UNJUDGED
                    if settings.spam_filter:
                        sample = judging.stored_sample(connection, feed, keep=not dry_run)
                        verdict = spamfilter.judge(judging.blog_of(connection, feed, sample, now), policy)
                        columns = judging.verdict_columns(feed, verdict, now)
                    if columns["verdict"] != feed.verdict:
                        changes.append(
                            Change(feed.shown_url, feed.title, feed.verdict, columns["verdict"], columns["score"])
                        )
                    if not dry_run:
                        judging.apply_verdict(connection, feed, columns, now)
        self._index.catch_up(wait=False)
        return changes

    def refit(self) -> dict[str, float]:
        """Weights that agree better with the blogs that the operator has allowed and blocked, for `spam_weights`."""
        now = time.time()
        with self._store.read() as connection:
            examples = [
                (
                    judging.blog_of(connection, feed, judging.stored_sample(connection, feed, keep=False), now),
                    feed.ruling == "block",
                )
                for feed in verdicts.ruled_blogs(connection)
            ]
        if len(examples) < LEAST_DECISIONS:
            raise UsageError(f"refitting needs at least {LEAST_DECISIONS} blogs that you have allowed or blocked")
        return spamfilter.refit(examples, judging.policy_of(self._settings))
