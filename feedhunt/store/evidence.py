"""What the spam filter is shown of a blog: its sample, the text that it shares, and who links to it."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select, update

from feedhunt.domains import owner_of
from feedhunt.store import direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store.records import RULED, Feed, FeedState
from feedhunt.store.sql import insert_new, insert_or_set
from feedhunt.store.tables import citations, feeds, fingerprints, links, samples
from spamfilter import Sample, Sighting

MOST_SIGHTINGS = 2000
MOST_ALERTED = 200
NETWORK_PASSAGES = 3

_SAMPLE = select(samples.c.sample).where(samples.c.feed_id == bindparam("feed"))
_SIGHTINGS = (
    select(fingerprints.c.fingerprint, feeds.c.site, fingerprints.c.published, feed_rows.IS_REJECTED.label("rejected"))
    .join_from(fingerprints, feeds, feeds.c.id == fingerprints.c.feed_id)
    .where(direct.among(fingerprints.c.fingerprint, "prints"), feeds.c.id != bindparam("feed"))
    .limit(MOST_SIGHTINGS)
)
_DROP_PRINT = delete(fingerprints).where(
    fingerprints.c.fingerprint == bindparam("print"), fingerprints.c.feed_id == bindparam("feed")
)
_keep_sample = insert_or_set(samples, "sample")
_add_print = insert_new(fingerprints)
_add_link = insert_new(links)
_add_citation = insert_new(citations)
_linking = feeds.alias("linking")
_INLINKS = (
    select(feeds.c.id, feeds.c.host, links.c.feed_id, _linking.c.host.label("linking_host"))
    .join_from(feeds, links, links.c.host == feeds.c.host)
    .join(_linking, _linking.c.id == links.c.feed_id)
    .where(
        (feeds.c.folder == "") | (feeds.c.folder == links.c.folder),
        links.c.feed_id != feeds.c.id,
        (_linking.c.ruling == "allow") | ((_linking.c.ruling == "") & (_linking.c.verdict == "accepted")),
    )
)


def sample(connection: Connection, feed_id: int) -> Sample:
    stored = direct.scalar(connection, _SAMPLE, {"feed": feed_id})
    return Sample.from_bytes(stored) if stored else Sample()


def keep_sample(connection: Connection, feed_id: int, old: Sample, new: Sample) -> None:
    direct.run(connection, _keep_sample(connection), {"feed_id": feed_id, "sample": new.to_bytes()})
    before, after = old.fingerprints, new.fingerprints
    direct.run_many(connection, _DROP_PRINT, [{"print": mark, "feed": feed_id} for mark in before if mark not in after])
    rows = [{"fingerprint": mark, "feed_id": feed_id, "published": after[mark]} for mark in after if mark not in before]
    direct.run_many(connection, _add_print(connection), rows)


def sightings(connection: Connection, feed_id: int, marks: Iterable[int]) -> list[Sighting]:
    """Where else a blog's text stands."""
    return [Sighting(*row) for row in direct.run(connection, _SIGHTINGS, {"prints": marks, "feed": feed_id})]


def hand_over(connection: Connection, old_feed: int, new_feed: int) -> bool:
    """Let a blog's new feed be the only holder of the text that it brought along. Returns whether there was any."""
    brought = sample(connection, old_feed).fingerprints.keys() & sample(connection, new_feed).fingerprints.keys()
    direct.run_many(connection, _DROP_PRINT, [{"print": mark, "feed": old_feed} for mark in brought])
    return bool(brought)


def alert_holders(connection: Connection, feed_id: int, marks: Collection[int]) -> None:
    """The other blogs with this text were judged before it turned up here, and must be judged again."""
    if marks:
        holders = select(fingerprints.c.feed_id).where(fingerprints.c.fingerprint.in_(marks)).limit(MOST_ALERTED)
        others = select(feeds.c.id).where(feeds.c.id.in_(holders), feeds.c.id != feed_id).correlate(None)
        # Two copies that are recorded at once would each wait for the other. Their next posts have them judged.
        free = others.with_for_update(skip_locked=True)
        connection.execute(update(feeds).where(feeds.c.id.in_(free)).values(needs_judging=True))


def judged_between(since: float | None, until: float | None) -> ColumnElement[bool]:
    """Selects the blogs that the filter or the operator has judged, in a period that may be open at either end."""
    which = (feeds.c.judged_at.is_not(None) | (feeds.c.ruling != "")) & (feeds.c.state != FeedState.REMOVED)
    moment = func.coalesce(feeds.c.judged_at, feeds.c.found_at)
    return which & (moment >= (since or 0)) & (moment < (until or 2**62))


def count_verdicts(
    connection: Connection, since: float | None, until: float | None
) -> list[tuple[str, int | None, int]]:
    """How many blogs have each verdict, by source."""
    groups = feeds.c.ruling, feeds.c.verdict, feeds.c.source_id
    rows = connection.execute(select(*groups, func.count()).where(judged_between(since, until)).group_by(*groups))
    return [(RULED.get(ruling, verdict), source_id, count) for ruling, verdict, source_id, count in rows]


def doubtful_pairs(connection: Connection) -> list[tuple[int, int]]:
    """Pairs of doubtful blogs that share several passages."""
    doubtful = select(feeds.c.id).where(~feed_rows.IS_ACCEPTED)
    first = func.min(fingerprints.c.feed_id).over(partition_by=fingerprints.c.fingerprint).label("first")
    held = select(fingerprints.c.feed_id, first).where(fingerprints.c.feed_id.in_(doubtful)).subquery()
    pairs = (
        select(held).where(held.c.feed_id != held.c.first).group_by(*held.c).having(func.count() >= NETWORK_PASSAGES)
    )
    return [(one, other) for one, other in connection.execute(pairs)]


def add_links(
    connection: Connection, feed_id: int, places: Iterable[tuple[str, str]], cited: Mapping[str, int]
) -> None:
    linked = [{"host": host, "folder": folder, "feed_id": feed_id} for host, folder in places]
    direct.run_many(connection, _add_link(connection), linked)
    recent = [{"url": url, "feed_id": feed_id, "at": at} for url, at in cited.items()]
    direct.run_many(connection, _add_citation(connection), recent)


def linking_to(connection: Connection, feed: Feed) -> set[int]:
    """The accepted blogs whose posts link to this one."""
    return {row.feed_id for row in connection.execute(_INLINKS.where(feeds.c.id == feed.id))}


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
    connection.execute(
        statement, [{"key": key, "inlinks": count, "needs_judging": True} for key, count in counts.items()]
    )
