"""Keeps and counts citations. Whether a blog is shown and accepted is applied when they are read."""

import struct
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    and_,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    update,
)

from feedhunt.store import direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store.direct import among
from feedhunt.store.link_tables import backlinks, post_links, shared_links
from feedhunt.store.records import digest_of
from feedhunt.store.tables import feeds, posts

POPULAR = 50  # owners


class Citing(NamedTuple):
    """A post that cites something."""

    feed_id: int
    owner: int
    at: int
    url_hash: int | None
    targets: Sequence[int]


class Citation(NamedTuple):
    target: int
    post_id: int
    feed_id: int
    owner: int
    at: int


class Scope(NamedTuple):
    """Which posts count: those from `start` and before `end`, and, if `ids` are given, only those."""

    public: bool
    start: int = -(2**62)
    end: int = 2**62
    ids: Collection[int] | None = None


def target_of(key: str) -> int:
    return digest_of(key.encode(errors="replace"))


def owner_hash(owner: str) -> int:
    return target_of(owner) % 2**31


def replace(connection: Connection, changed: Collection[int], citing: Mapping[int, Citing]) -> None:
    """Make the rows of the `changed` posts agree with `citing`, which has those of them that cite anything."""
    if not changed:
        return
    write = _writes()
    stored = {key: tuple(row) for key, *row in direct.run(connection, write.stored, {"ids": changed})}
    rows = {key: (post.at, post.owner, _pack(post.targets)) for key, post in citing.items()}
    stale = {key: _unpack(row[-1]) for key, row in stored.items() if rows.get(key) != row}
    fresh = {key: row for key, row in rows.items() if stored.get(key) != row}
    if stale:
        direct.run(connection, write.drop_posts, {"ids": stale})
        pairs = [{"key": key, "link": target} for key, targets in stale.items() for target in targets]
        direct.run_many(connection, write.drop_backlink, pairs)
    names = post_links.c.keys()
    direct.run_many(
        connection, write.add_post, [dict(zip(names, (key, *row), strict=True)) for key, row in fresh.items()]
    )
    added = [
        {"target": target, "post_id": key, "feed_id": feed, "owner": owner, "at": at, "url_hash": url}
        for key, (feed, owner, at, url, targets) in citing.items()
        if key in fresh
        for target in targets
    ]
    direct.run_many(connection, write.add_backlink, added)
    _update_shared(connection, set[int]().union(*stale.values()), added)


def _update_shared(connection: Connection, lost: set[int], added: Sequence[Mapping[str, Any]]) -> None:
    """Count the owners of targets again, save that a popular one is taken to gain an owner with each citation."""
    write, gained = _writes(), {row["target"] for row in added}
    popular = {target for (target,) in direct.run(connection, write.popular, {"targets": gained - lost})}
    raised = [{"link": row["target"], "date": row["at"]} for row in added if row["target"] in popular]
    direct.run_many(connection, write.raise_shared, raised)
    for statement in (write.drop_shared, write.add_shared):
        direct.run(connection, statement, {"targets": sorted(lost | (gained - popular))})


def count_owners(connection: Connection, targets: Collection[int], scope: Scope) -> dict[int, int]:
    """How many owners cite each target. Those that nobody cites are left out."""
    values = {"targets": targets, **scope._asdict()}
    return dict(direct.run(connection, _reads(scope.public, scope.ids is not None).counts, values))


def of(connection: Connection, target: int, scope: Scope, most: int) -> list[Citation]:
    """The citations of a target that were stored last, newest first."""
    values = {"target": target, "most": most, **scope._asdict()}
    found = map(Citation._make, direct.run(connection, _reads(scope.public, scope.ids is not None).latest, values))
    return sorted(found, key=lambda citation: -citation.at)


def citing_owners(connection: Connection, scope: Scope, most: int) -> list[tuple[int, Sequence[int]]] | None:
    """The owner and targets of each post in scope, whether it is shown or not; None if there are over `most`."""
    which = _in_period(post_links.c.at, scope.start, scope.end)
    if scope.ids is not None:
        which &= among(post_links.c.post_id, "ids")
    elif connection.scalar(select(post_links.c.at).where(which).offset(most).limit(1)) is not None:
        return None
    rows = connection.execute(select(post_links.c.owner, post_links.c.targets).where(which), {"ids": scope.ids})
    return [(owner, _unpack(targets)) for owner, targets in rows]


def most_shared(connection: Connection, scope: Scope, start: int, stop: int) -> list[tuple[int, int]]:
    """A slice of the targets that may be cited in a period, with their owners of all time, most first."""
    link = shared_links.c
    query = select(link.target, link.owners).where(link.first_at < scope.end, link.last_at >= scope.start)
    order = (column.desc() for column in (link.owners, link.first_at, link.last_at, link.target))
    return [(key, count) for key, count in connection.execute(query.order_by(*order).slice(start, stop))]


def targets_of(connection: Connection, ids: Collection[int]) -> dict[int, Sequence[int]]:
    """What each of these posts cites. Those that cite nothing are left out."""
    return {key: _unpack(row[-1]) for key, *row in direct.run(connection, _writes().stored, {"ids": ids})}


def _pack(targets: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(targets)}q", *targets)


def _unpack(packed: bytes) -> Sequence[int]:
    return struct.unpack(f"<{len(packed) // 8}q", packed)


def _in_period(column: ColumnElement[int], start: Any, end: Any) -> ColumnElement[bool]:
    return and_(column >= start, column < end)


@cache
class _reads:
    """The queries for one kind of scope, built on first use."""

    def __init__(self, public: bool, by_ids: bool) -> None:
        link, other = backlinks.c, backlinks.alias("other").c
        # An aggregator's copy of a post is no second voice.
        original = select(posts.c.id).where(
            posts.c.url_hash == link.url_hash,
            (other.target == link.target) & (other.post_id == posts.c.id),
            other.url_hash.is_(None) | (other.post_id < link.post_id),
        )
        counted = (
            select(*(link[name] for name in Citation._fields))
            .join_from(backlinks, feeds, feeds.c.id == link.feed_id)
            .where(_in_period(link.at, bindparam("start"), bindparam("end")))
            .where(feed_rows.IS_ACCEPTED, feed_rows.IS_PUBLIC if public else ~feed_rows.IS_HIDDEN)
            .where(link.url_hash.is_(None) | ~original.exists())
        )
        if by_ids:  # `+ 0` keeps SQLite from looking up every pair of target and post.
            counted = counted.where(among(link.post_id + 0, "ids"))
        counts = counted.with_only_columns(link.target, func.count(link.owner.distinct())).group_by(link.target)
        self.counts = counts.where(among(link.target, "targets"))
        latest = counted.where(link.target == bindparam("target")).order_by(link.post_id.desc())
        self.latest = latest.limit(bindparam("most"))


@cache
class _writes:
    """The statements that `replace` runs, built on first use."""

    def __init__(self) -> None:
        link, owners = backlinks.c, func.count(backlinks.c.owner.distinct())
        self.stored = select(post_links).where(among(post_links.c.post_id, "ids"))
        self.drop_posts = delete(post_links).where(among(post_links.c.post_id, "ids"))
        self.drop_backlink = delete(backlinks).where(link.target == bindparam("link"), link.post_id == bindparam("key"))
        self.add_post, self.add_backlink = insert(post_links), insert(backlinks)
        known, date = shared_links.c, bindparam("date", type_=BigInteger)
        self.popular = select(known.target).where(among(known.target, "targets"), known.owners + 0 >= POPULAR)
        self.raise_shared = (
            update(shared_links)
            .where(known.target == bindparam("link"))
            .values(
                owners=known.owners + 1,
                first_at=case((known.first_at > date, date), else_=known.first_at),
                last_at=case((known.last_at < date, date), else_=known.last_at),
            )
        )
        self.drop_shared = delete(shared_links).where(among(shared_links.c.target, "targets"))
        shared = select(link.target, owners, func.min(link.at), func.max(link.at)).where(among(link.target, "targets"))
        self.add_shared = insert(shared_links).from_select(
            shared_links.c.keys(), shared.group_by(link.target).having(owners > 1)
        )
