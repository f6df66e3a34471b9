"""Keeps and counts citations. Whether a blog is shown and accepted is applied when they are read."""

import struct
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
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
PACKED = "<i8"  # how `post_links` holds a target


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
    direct.run_many(connection, write.add_backlink, sorted(added, key=itemgetter("target")))
    if stale or fresh:
        _update_shared(connection, set[int]().union(*stale.values()), added)


def _update_shared(connection: Connection, lost: set[int], added: Sequence[Mapping[str, Any]]) -> None:
    """Count the owners of targets again, save that a popular one is taken to gain an owner with each citation."""
    write, gained = _writes(), {row["target"] for row in added}
    known = dict(direct.run(connection, write.known, {"targets": gained | lost}))
    popular = {target for target, owners in known.items() if owners >= POPULAR} - lost
    raised = [{"link": row["target"], "date": row["at"]} for row in added if row["target"] in popular]
    direct.run_many(connection, write.raise_shared, raised)
    direct.run(connection, write.drop_shared, {"targets": known.keys() - popular})
    direct.run(connection, write.add_shared, {"targets": (gained | lost) - popular})


def count_owners(
    connection: Connection, targets: Collection[int], scope: Scope, *, is_bulk: bool = False
) -> dict[int, int]:
    """How many owners cite each target, if any does. `is_bulk` says that they may have thousands of citations."""
    reads = _reads(scope.public, scope.ids is not None, is_bulk and connection.dialect.name == "sqlite")
    return dict(direct.run(connection, reads.counts, {"targets": targets, **scope._asdict()}))


def of(connection: Connection, target: int, scope: Scope, most: int) -> list[Citation]:
    """The citations of a target that were stored last, newest first."""
    values = {"target": target, "most": most, **scope._asdict()}
    found = map(Citation._make, direct.run(connection, _reads(scope.public, scope.ids is not None).latest, values))
    return sorted(found, key=lambda citation: -citation.at)


def has_more_posts(connection: Connection, scope: Scope, most: int) -> bool:
    """Whether over `most` posts of a period cite something. This and the next three take in hidden posts too."""
    dates = select(post_links.c.at).where(_in_period(post_links.c.at, scope.start, scope.end))
    return connection.scalar(dates.offset(most).limit(1)) is not None


def posts_in(connection: Connection, scope: Scope) -> Sequence[tuple[int, int, bytes]]:
    """The id, owner and packed targets of each post. If the scope has ids, its period is not checked."""
    which = (
        _in_period(post_links.c.at, scope.start, scope.end) if scope.ids is None else among(post_links.c.post_id, "ids")
    )
    query = select(post_links.c.post_id, post_links.c.owner, post_links.c.targets).where(which)
    return connection.execute(query, {"ids": scope.ids}).all()


def count(connection: Connection, targets: Collection[int], scope: Scope, most: int) -> int:
    """How many citations these targets have in a period, up to `most`."""
    return connection.scalar(select(func.count()).select_from(_pairs(targets, scope).limit(most).subquery())) or 0


def pairs(connection: Connection, targets: Collection[int], scope: Scope) -> Sequence[tuple[int, int]]:
    """The target and the post of each of those citations."""
    return connection.execute(_pairs(targets, scope)).all()


def _pairs(targets: Collection[int], scope: Scope) -> Select[int, int]:
    link = backlinks.c
    return select(link.target, link.post_id).where(
        link.target.in_(targets), _in_period(link.at, scope.start, scope.end)
    )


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

    def __init__(self, public: bool, by_ids: bool, by_exclusion: bool = False) -> None:
        link, other = backlinks.c, backlinks.alias("other").c
        # An aggregator's copy of a post is no second voice.
        same_address = select(posts.c.id).where(posts.c.url_hash == link.url_hash).correlate(backlinks)
        original = select(other.post_id).where(
            (other.target == link.target) & other.post_id.in_(same_address),
            other.url_hash.is_(None) | (other.post_id + 0 < link.post_id),
        )
        counted = (
            select(*(link[name] for name in Citation._fields))
            .where(_in_period(link.at, bindparam("start"), bindparam("end")))
            .where(link.url_hash.is_(None) | ~original.exists())
        )
        is_counted = feed_rows.IS_ACCEPTED & feed_rows.is_shown(public)
        if by_exclusion:  # One pass over a covering index, where SQLite's join would read a feed for each citation.
            counted = counted.where(link.feed_id.not_in(select(feeds.c.id).where(~is_counted)))
        else:
            counted = counted.join_from(backlinks, feeds, feeds.c.id == link.feed_id).where(is_counted)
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
        self.known = select(known.target, known.owners).where(among(known.target, "targets"))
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
