"""Applying changed settings to what is stored, and learning from the operator's decisions."""

import time
from dataclasses import dataclass, replace

from sqlalchemy import Connection

import spamfilter
from feedhunt.crawl import judging
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.settings import Settings
from feedhunt.store import feeds, learned, verdicts
from feedhunt.store.database import Store
from feedhunt.store.records import Feed
from feedhunt.store.sql import chunked
from spamfilter import ContentModel

BATCH = 200
LEAST_DECISIONS = 2
MOST_DECISIONS = 2000
# Blogs that score below this stand for ordinary ones while the filter learns.
ORDINARY_SCORE = 0.05
MOST_OTHERS = 1000


@dataclass(frozen=True)
class Change:
    feed: str
    title: str
    before: str
    after: str
    score: float
    ruling: str  # the operator's, which overrides both verdicts


@dataclass(frozen=True)
class Learning:
    decisions: int  # the allowed and blocked blogs that it learned from
    changes: list[Change]  # among the other blogs


class Tuning:
    def __init__(self, settings: Settings, store: Store, index: StoreIndex) -> None:
        self._settings, self._store, self._index = settings, store, index

    def rescore(self, *, dry_run: bool = False) -> list[Change]:
        """Judge every stored blog under the present settings. Returns the verdicts that change."""
        with self._store.read() as connection:
            policy = judging.with_learned(connection, judging.policy_of(self._settings))
        return self._rescore(policy, dry_run=dry_run)

    def refit(self) -> dict[str, float]:
        """Weights that agree better with the blogs that the operator has allowed and blocked, for `spam_weights`."""
        return spamfilter.refit(self._decisions(), judging.policy_of(self._settings))

    def learn(self, *, dry_run: bool = False) -> Learning:
        """Refit the weights and the content model to the operator's decisions, store them, and judge every blog."""
        policy, decisions = judging.policy_of(self._settings), self._decisions()
        with self._store.read() as connection:
            ids = verdicts.blog_ids(connection)
            drawn = feeds.get_many(connection, ids[:: len(ids) // MOST_OTHERS + 1]).values()
            others = [_blog(connection, feed) for feed in drawn if not feed.ruling and feed.score < ORDINARY_SCORE]
        refitted = spamfilter.refit(decisions, policy)
        weights = {name: weight for name, weight in refitted.items() if name not in policy.weights}
        # Storing rounds the model, and a preview must use the same one.
        content = ContentModel.from_bytes(spamfilter.refit_content(decisions, others).to_bytes())
        if not dry_run:
            with self._store.write() as connection:
                learned.write(connection, weights, content)
        changes = self._rescore(
            replace(policy, weights={**weights, **policy.weights}, content=content), dry_run=dry_run
        )
        return Learning(len(decisions), [change for change in changes if not change.ruling])

    def has_learned(self) -> bool:
        with self._store.read() as connection:
            return learned.read(connection) is not None

    def unlearn(self) -> list[Change]:
        """Take back the latest `learn`, and judge every blog. Returns the verdicts that change."""
        if not self.has_learned():
            raise NotFoundError("the filter has learned nothing, so there is nothing to undo")
        with self._store.write() as connection:
            learned.undo(connection)
        return [change for change in self.rescore() if not change.ruling]

    def _decisions(self) -> list[tuple[spamfilter.Blog, bool]]:
        with self._store.read() as connection:
            ruled = verdicts.ruled_blogs(connection)[-MOST_DECISIONS:]
            decisions = [(_blog(connection, feed), feed.ruling == "block") for feed in ruled]
        if len(decisions) < LEAST_DECISIONS:
            raise UsageError(f"the filter needs at least {LEAST_DECISIONS} blogs that you have allowed or blocked")
        return decisions

    def _rescore(self, policy: spamfilter.Policy, *, dry_run: bool) -> list[Change]:
        changes = []
        with self._store.read() as connection:
            ids = verdicts.blog_ids(connection)
        for chunk in chunked(ids, BATCH):
            with self._store.read() if dry_run else self._store.write() as connection:
                now = time.time()
                for feed in feeds.get_many(connection, chunk).values():
                    if not self._settings.spam_filter:
                        columns = judging.UNJUDGED
                    elif sample := judging.stored_sample(connection, feed, keep=not dry_run):
                        verdict = spamfilter.judge(judging.blog_of(connection, feed, sample, now), policy)
                        columns = judging.verdict_columns(feed, verdict, now)
                    else:
                        continue
                    if (after := columns["verdict"]) != feed.verdict:
                        changes.append(
                            Change(feed.shown_url, feed.title, feed.verdict, after, columns["score"], feed.ruling)
                        )
                    if not dry_run:
                        judging.apply_verdict(connection, feed, columns, now)
        self._index.catch_up(wait=False)
        return changes


def _blog(connection: Connection, feed: Feed) -> spamfilter.Blog:
    return judging.blog_of(connection, feed, judging.stored_sample(connection, feed, keep=False), time.time())
