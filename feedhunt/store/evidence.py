"""Stores what the spam filter knows of a blog: its sample, the text that it shares, and who links to it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from msgspec import msgpack
from sqlalchemy import Connection, bindparam, delete, func, select, tuple_, update

from feedhunt.domains import owner_of
from feedhunt.store import direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store.records import Feed, FeedState
from feedhunt.store.sql import insert_new, insert_or_set
from feedhunt.store.tables import feeds, fingerprints, links, samples
from spamfilter import PostVector, Sample, Sighting

MOST_SIGHTINGS = 2000
MOST_ALERTED = 200
NETWORK_PASSAGES = 3

_SAMPLE = select(samples.c.sample).where(samples.c.feed_id == bindparam("feed"))
_SIGHTINGS = (
    select(
        fingerprints.c.fingerprint,
        feeds.c.site,
        fingerprints.c.published,
        feed_rows.IS_REJECTED.label("rejected"),
        fingerprints.c.seen,
        (tuple_(feeds.c.found_at, feeds.c.id) > tuple_(bindparam("found"), bindparam("feed"))).label("found_later"),
        feeds.c.title,
    )
    .join_from(fingerprints, feeds, feeds.c.id == fingerprints.c.feed_id)
    .where(direct.among(fingerprints.c.fingerprint, "prints"), feeds.c.id != bindparam("feed"))
    .limit(MOST_SIGHTINGS)
)
_DROP_PRINT = delete(fingerprints).where(
    fingerprints.c.fingerprint == bindparam("print"), fingerprints.c.feed_id == bindparam("feed")
)
_CONTEXT = select(samples.c.trust, samples.c.doubt, samples.c.vectors).where(samples.c.feed_id == bindparam("feed"))
_SET_SAMPLE = update(samples).where(samples.c.feed_id == bindparam("key"))
_keep_sample = insert_or_set(samples, "sample", "embedded")
_add_print = insert_new(fingerprints)
_add_link = insert_new(links)
_linking = feeds.alias("linking")
_LINKS = (
    select(feeds.c.id, feeds.c.host, links.c.feed_id, _linking.c.host.label("linking_host"))
    .join_from(feeds, links, links.c.host == feeds.c.host)
    .join(_linking, _linking.c.id == links.c.feed_id)
    .where((feeds.c.folder == "") | (feeds.c.folder == links.c.folder), links.c.feed_id != feeds.c.id)
)
_INLINKS = _LINKS.where(
    (_linking.c.ruling == "allow") | ((_linking.c.ruling == "") & (_linking.c.verdict == "accepted")),
    _linking.c.state != FeedState.OFF_SUBJECT,
)


def sample(connection: Connection, feed_id: int) -> Sample:
    stored = direct.scalar(connection, _SAMPLE, {"feed": feed_id})
    return Sample.from_bytes(stored) if stored else Sample()


def keep_sample(connection: Connection, feed_id: int, old: Sample, new: Sample) -> None:
    direct.run(connection, _keep_sample(connection), {"feed_id": feed_id, "sample": new.to_bytes(), "embedded": None})
    before, after = old.fingerprints, new.fingerprints
    direct.run_many(connection, _DROP_PRINT, [{"print": mark, "feed": feed_id} for mark in before if mark not in after])
    added = {mark: post for post in new.traces for mark in post.fingerprints if mark not in before}
    rows = [
        {"fingerprint": mark, "feed_id": feed_id, "published": post.published, "seen": post.arrived}
        for mark, post in added.items()
    ]
    direct.run_many(connection, _add_print(connection), rows)


def trust_doubt_and_vectors(connection: Connection, feed_id: int) -> tuple[float, float, list[PostVector]]:
    [(trust, doubt, vectors)] = direct.run(connection, _CONTEXT, {"feed": feed_id}) or [(0, 0, None)]
    return trust or 0, doubt or 0, msgpack.decode(vectors, type=list[PostVector]) if vectors else []


def unembedded(connection: Connection, most: int) -> list[int]:
    """Blogs whose sample has changed since their vectors were stored."""
    waiting = select(samples.c.feed_id).where(samples.c.embedded.is_(None)).order_by(samples.c.feed_id)
    return list(connection.scalars(waiting.limit(most)))


def keep_vectors(connection: Connection, feed_id: int, vectors: list[PostVector]) -> None:
    connection.execute(_SET_SAMPLE, {"key": feed_id, "vectors": msgpack.encode(vectors), "embedded": True})


def sightings(connection: Connection, feed: Feed, marks: Iterable[int]) -> list[Sighting]:
    """The other blogs that have any of these fingerprints."""
    rows = direct.run(connection, _SIGHTINGS, {"prints": marks, "feed": feed.id, "found": feed.found_at})
    return [Sighting(*row) for row in rows]


def hand_over(connection: Connection, old_feed: int, new_feed: int) -> bool:
    """Delete the fingerprints that a blog's old feed shares with its new one. Returns whether there were any.

    If so the new feed counts as found when the old one was, so that those who copied the blog do not come before it.
    """
    brought = sample(connection, old_feed).fingerprints.keys() & sample(connection, new_feed).fingerprints.keys()
    if brought:
        direct.run_many(connection, _DROP_PRINT, [{"print": mark, "feed": old_feed} for mark in brought])
        found = connection.scalar(select(func.min(feeds.c.found_at)).where(feeds.c.id.in_((old_feed, new_feed))))
        connection.execute(update(feeds).where(feeds.c.id == new_feed).values(found_at=found))
    return bool(brought)


def alert_holders(connection: Connection, feed_id: int, marks: Collection[int]) -> None:
    """Mark the other blogs that have these fingerprints to be judged again."""
    if marks:
        holders = select(fingerprints.c.feed_id).where(fingerprints.c.fingerprint.in_(marks)).limit(MOST_ALERTED)
        others = select(feeds.c.id).where(feeds.c.id.in_(holders), feeds.c.id != feed_id).correlate(None)
        # Two copies that are recorded at once would each wait for the other. Their next posts have them judged.
        free = others.with_for_update(skip_locked=True)
        connection.execute(update(feeds).where(feeds.c.id.in_(free)).values(needs_judging=True))


def doubtful_pairs(connection: Connection) -> list[tuple[int, int]]:
    """Pairs of doubtful blogs that share several passages."""
    doubtful = select(feeds.c.id).where(~feed_rows.IS_ACCEPTED)
    first = func.min(fingerprints.c.feed_id).over(partition_by=fingerprints.c.fingerprint).label("first")
    held = select(fingerprints.c.feed_id, first).where(fingerprints.c.feed_id.in_(doubtful)).subquery()
    pairs = (
        select(held).where(held.c.feed_id != held.c.first).group_by(*held.c).having(func.count() >= NETWORK_PASSAGES)
    )
    return [(one, other) for one, other in connection.execute(pairs)]


def add_links(connection: Connection, feed_id: int, places: Iterable[tuple[str, str]]) -> None:
    linked = [{"host": host, "folder": folder, "feed_id": feed_id} for host, folder in places]
    direct.run_many(connection, _add_link(connection), linked)


def changed_inlinks(connection: Connection) -> dict[int, int]:
    """The feeds whose count of linking blogs is out of date. One owner's blogs count once, and not for each other."""
    counts: dict[int, int] = {}
    owners: set[str] = set()
    for row in connection.execute(_INLINKS.order_by(feeds.c.id)):
        if row.id not in counts:
            owners = {owner_of(row.host)}
        owners.add(owner_of(row.linking_host))
        counts[row.id] = len(owners) - 1
    stored = connection.execute(select(feeds.c.id, feeds.c.inlinks))
    return {key: counts.get(key, 0) for key, inlinks in stored if inlinks != counts.get(key, 0)}


def set_inlinks(connection: Connection, counts: Mapping[int, int]) -> None:
    statement = update(feeds).where(feeds.c.id == bindparam("key"))
    connection.execute(statement, [{"key": key, "inlinks": count} for key, count in counts.items()])


def link_graph(connection: Connection) -> dict[int, list[int]]:
    """For each blog, the blogs of other owners that it links to."""
    graph = defaultdict(list)
    for target, host, source, source_host in connection.execute(_LINKS.distinct()):
        if owner_of(host) != owner_of(source_host):
            graph[source].append(target)
    return dict(graph)


def link_scores(connection: Connection) -> dict[int, tuple[float, float]]:
    """The stored trust and doubt of each blog that has a sample."""
    rows = connection.execute(select(samples.c.feed_id, samples.c.trust, samples.c.doubt))
    return {key: (trust or 0, doubt or 0) for key, trust, doubt in rows}


def set_link_scores(connection: Connection, scores: Mapping[int, tuple[float, float]]) -> None:
    """Store blogs' trust and doubt, and mark them to be judged again."""
    connection.execute(_SET_SAMPLE, [{"key": key, "trust": pair[0], "doubt": pair[1]} for key, pair in scores.items()])
    connection.execute(update(feeds).where(feeds.c.id.in_(scores)).values(needs_judging=True))
