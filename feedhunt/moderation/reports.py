"""Reports on the spam filter's verdicts and their reasons."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from feedhunt.crawl.judging import policy_of, stored_sample
from feedhunt.domains import owner_of
from feedhunt.errors import UsageError
from feedhunt.naming import find_blog
from feedhunt.settings import Settings
from feedhunt.store import evidence, posts
from feedhunt.store import verdicts as stored_verdicts
from feedhunt.store.database import Store
from feedhunt.store.records import Feed, PostState
from feedhunt.times import MINUTE, day_of
from feedhunt.urls import bare_host, redact
from spamfilter import SIGNALS, Reason
from spamfilter.learning import likenesses

VERDICTS = ("accepted", "suspect", "rejected")
DOUBTFUL = ("suspect", "rejected")
SAMPLE_POSTS, SAMPLED_FROM = 5, 1000
EXCERPT = 240
# A reason that adds less than this to the log-odds is not counted against a blog.
NOTABLE_WEIGHT = 0.5
MOST_COMPARED = 500
LEAST_LIKENESS = 0.25
PAIRS_KEPT_FOR = 5 * MINUTE

_RULINGS = {"allow": "you allowed it", "block": "you blocked it"}


@dataclass(frozen=True)
class Case:
    """A blog and its verdict. Where the operator has ruled, that is the verdict, and the first reason says so."""

    id: int
    feed: str
    title: str
    home: str
    verdict: str
    score: float
    ruling: str
    reasons: list[Reason]
    posts: int
    rejected_posts: int
    source: str
    judged: float

    @property
    def signals(self) -> list[str]:
        """The signals that weigh notably against it; at least the strongest."""
        against = [reason for reason in self.reasons if reason.weight > 0 or reason.signal == "operator"]
        return [reason.signal for rank, reason in enumerate(against) if not rank or reason.weight >= NOTABLE_WEIGHT]


@dataclass(frozen=True)
class SamplePost:
    title: str
    url: str
    published: int | None
    rejected: bool
    excerpt: str


@dataclass(frozen=True)
class Report:
    """`totals` and `by_source` count every blog judged in the period; the rest, the cases listed."""

    cases: list[Case]
    totals: dict[str, int]
    by_source: dict[str, dict[str, int]]
    by_signal: dict[str, int]
    by_day: dict[str, dict[str, int]]


class Reports:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._pairs: tuple[frozenset[int], float, list[tuple[int, int]]] = frozenset(), 0, []

    def report(
        self,
        verdicts: Iterable[str] = DOUBTFUL,
        *,
        signal: str | None = None,
        since: float | None = None,
        until: float | None = None,
        closest_first: bool = False,
    ) -> Report:
        """List blogs by verdict: the highest scores first, or with `closest_first` the closest calls."""
        if signal is not None and signal not in (*SIGNALS, "operator"):
            raise UsageError(f"there is no signal {signal!r}; the signals are {', '.join(SIGNALS)}")
        with self._store.read() as connection:
            counts = stored_verdicts.count(connection, since, until)
            names = _source_names(connection, (source_id for _, source_id, _ in counts))
            by_source: dict[str, Counter[str]] = defaultdict(Counter)
            for verdict, source_id, count in counts:
                by_source[names.get(source_id, "")][verdict] += count
            cases = [_case(feed, names) for feed in stored_verdicts.blogs_with(connection, verdicts, since, until)]
        cases = [case for case in cases if signal is None or signal in case.signals]
        line = policy_of(self._settings).reject_at
        cases.sort(key=lambda case: (abs(case.score - line) if closest_first else -case.score, case.id))
        by_day: dict[str, Counter[str]] = defaultdict(Counter)
        for case in cases:
            by_day[day_of(case.judged)][case.verdict] += 1
        signals = Counter(name for case in cases if case.verdict != "accepted" for name in case.signals)
        return Report(
            cases,
            totals={verdict: sum(own[verdict] for own in by_source.values()) for verdict in VERDICTS},
            by_source={source: _by_verdict(own) for source, own in by_source.items()},
            by_signal=dict(signals.most_common()),
            by_day={day: _by_verdict(by_day[day]) for day in sorted(by_day)},
        )

    def why(self, name: str | int) -> tuple[Case, list[SamplePost]]:
        with self._store.read() as connection:
            feed = find_blog(connection, name)
            rows = posts.newest(connection, feed.id, SAMPLE_POSTS, of_last=SAMPLED_FROM)
            (case,) = _cases(connection, [feed])
        return case, [
            SamplePost(
                row.title, row.url, row.published, row.state == PostState.REJECTED, " ".join(row.text[:EXCERPT].split())
            )
            for row in rows
        ]

    def queue(self, report: Report | None = None) -> list[list[Case]]:
        """The doubtful blogs that the operator has not ruled on, closest calls first, each network as one group.

        A caller who has `report(closest_first=True)` already can pass it.
        """
        cases = {case.id: case for case in (report or self.report(closest_first=True)).cases if not case.ruling}
        pairs = self._sharing_text(frozenset(cases))
        # One owner's subdomains are a network; the blogs in the folders of one host need not be.
        first_of_owner: dict[str, int] = {}
        for key, case in cases.items():
            if (owner := owner_of(host := bare_host(case.home))) != host:
                pairs.append((key, first_of_owner.setdefault(owner, key)))
        return [[cases[key] for key in group] for group in _connected(list(cases), pairs)]

    def _sharing_text(self, blogs: frozenset[int]) -> list[tuple[int, int]]:
        """It takes a pass over every fingerprint, so it is kept during a review, in which blogs only leave."""
        if len(blogs) < 2:
            return []
        known, until, pairs = self._pairs
        if not blogs <= known or until < time.monotonic():
            with self._store.read() as connection:
                pairs = evidence.doubtful_pairs(connection)
            self._pairs = blogs, time.monotonic() + PAIRS_KEPT_FOR, pairs
        return list(pairs)

    def top_accepted(self, limit: int = 100) -> list[Case]:
        """The accepted blogs that score highest, among those that the operator has not ruled on."""
        with self._store.read() as connection:
            return _cases(connection, stored_verdicts.top_accepted(connection, limit))

    def most_like(self, name: str | int, limit: int = 5) -> list[Case]:
        """The accepted blogs whose wording is most like this one's, among the highest scores in its language."""
        with self._store.read() as connection:
            feed = find_blog(connection, name)
            others = stored_verdicts.top_accepted(connection, MOST_COMPARED, feed.language)
            own, *theirs = (stored_sample(connection, one, keep=False) for one in (feed, *others))
            ranked = sorted(zip(likenesses(own, theirs), others, strict=True), key=lambda pair: -pair[0])
            alike = [other for likeness, other in ranked if likeness >= LEAST_LIKENESS and other.id != feed.id]
            return _cases(connection, alike[:limit])


def _connected(keys: list[int], pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Groups keys that pairs join, keeping their order. Two keys may be joined through one that is not among them."""
    parent = {key: key for key in keys}

    def find(key: int) -> int:
        while parent[key] != key:
            parent[key] = parent[parent[key]]
            key = parent[key]
        return key

    for one, other in pairs:
        parent.setdefault(one, one)
        parent.setdefault(other, other)
        parent[find(one)] = find(other)
    groups = defaultdict(list)
    for key in keys:
        groups[find(key)].append(key)
    return list(groups.values())


def _by_verdict(counts: Counter[str]) -> dict[str, int]:
    return {verdict: counts[verdict] for verdict in VERDICTS}


def _source_names(connection: Connection, ids: Iterable[int | None]) -> dict[int | None, str]:
    locations = stored_verdicts.source_locations(connection, {key for key in ids if key is not None})
    return {key: redact(name) for key, name in locations.items()}


def _cases(connection: Connection, blogs: list[Feed]) -> list[Case]:
    names = _source_names(connection, (feed.source_id for feed in blogs))
    return [_case(feed, names) for feed in blogs]


def _case(feed: Feed, source_names: dict[int | None, str]) -> Case:
    ruled = [Reason("operator", 0.0, _RULINGS[feed.ruling])] if feed.ruling else []
    return Case(
        id=feed.id,
        feed=feed.shown_url,
        title=feed.title or feed.host,
        home=redact(feed.site, in_path=feed.private),
        verdict=feed.effective_verdict,
        score=feed.score,
        ruling=feed.ruling,
        reasons=ruled + [Reason(**reason) for reason in feed.reasons],
        posts=feed.posts,
        rejected_posts=feed.rejected_posts,
        source=source_names.get(feed.source_id, ""),
        judged=feed.judged_at or feed.found_at,
    )
