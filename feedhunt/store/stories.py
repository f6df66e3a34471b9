"""Posts as stories and rising words need them: only those of accepted blogs."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from feedhunt.store import direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store.link_tables import backlinks
from feedhunt.store.posts import IS_SEARCHABLE
from feedhunt.store.records import Origin
from feedhunt.store.tables import feeds, posts, samples


class StoryRow(NamedTuple):
    id: int
    feed_id: int
    url: str
    title: str
    text: str
    language: str
    published: int
    seen: int
    blog: str
    site: str
    home: str
    is_trusted: bool  # the operator's sources lead to its blog, which is not known by pings alone


_IS_TRUSTED = (
    feeds.c.listed
    | (feeds.c.ruling == "allow")
    | (feeds.c.found_by == Origin.OPERATOR.value)
    | (feeds.c.found_by == Origin.LIST.value)
    | ((feeds.c.found_by != Origin.PING.value) & feeds.c.source_id.is_not(None))
    | (func.coalesce(samples.c.trust, 0) > 0)
)
_OF_FEED = {"blog": feeds.c.title, "site": feeds.c.site, "home": feeds.c.home, "is_trusted": _IS_TRUSTED}
_ACCEPTED = (
    select(posts.c.id)
    .join_from(posts, feeds, feeds.c.id == posts.c.feed_id)
    .where(direct.among(posts.c.id, "ids"), IS_SEARCHABLE, feed_rows.IS_ACCEPTED)
)
_IS_SHOWN = {True: feed_rows.IS_PUBLIC, False: ~feed_rows.IS_HIDDEN}
_IDS = {public: _ACCEPTED.where(is_shown) for public, is_shown in _IS_SHOWN.items()}
_COLUMNS = [(dict(posts.c) | _OF_FEED)[name].label(name) for name in StoryRow._fields]
_ROWS = {
    public: ids.with_only_columns(*_COLUMNS)
    .outerjoin(samples, samples.c.feed_id == feeds.c.id)
    .where(posts.c.published.is_not(None))
    for public, ids in _IDS.items()
}
_CITATIONS = {
    public: select(backlinks.c.feed_id, backlinks.c.at)
    .join_from(backlinks, feeds, feeds.c.id == backlinks.c.feed_id)
    .where(backlinks.c.target == bindparam("target"), backlinks.c.post_id <= bindparam("last"), is_shown)
    .order_by(backlinks.c.post_id.desc())
    .limit(bindparam("most"))
    for public, is_shown in _IS_SHOWN.items()
}


def citations_up_to(
    connection: Connection, target: int, last: int, most: int, *, public: bool
) -> list[tuple[int, int]]:
    """The blog and date of the last few posts that cite a target, up to the post whose id is `last`."""
    return direct.run(connection, _CITATIONS[public], {"target": target, "last": last, "most": most})


def rows(connection: Connection, ids: Collection[int], *, public: bool) -> list[StoryRow]:
    """Those of these posts that are dated, searchable, and in a blog that is accepted and shown."""
    return list(map(StoryRow._make, direct.run(connection, _ROWS[public], {"ids": ids})))


def are_all_shown(connection: Connection, ids: Collection[int], *, public: bool) -> bool:
    """Whether each of these posts is still searchable, and in a blog that is accepted and shown."""
    return len(direct.run(connection, _IDS[public], {"ids": ids})) == len(ids)
