"""Finds blogs by their verdicts and rulings."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, func, or_, select

from feedhunt.store import direct
from feedhunt.store import feeds as feed_rows
from feedhunt.store.records import RULED, Feed, FeedState
from feedhunt.store.tables import feeds, sources

_BY_VERDICT = {"accepted": feed_rows.IS_ACCEPTED, "suspect": feed_rows.IS_SUSPECT, "rejected": feed_rows.IS_REJECTED}
_LOCATIONS = select(sources.c.id, sources.c.location).where(direct.among(sources.c.id, "ids"))
_HAS_BEEN_READ = feeds.c.updated_at.is_not(None) & ~feeds.c.is_site


def blogs_with(connection: Connection, verdicts: Iterable[str], since: float | None, until: float | None) -> list[Feed]:
    """The blogs that came to one of these verdicts in a period, which may be open at either end."""
    chosen = or_(False, *(_BY_VERDICT[verdict] for verdict in verdicts))
    return list(feed_rows.where(connection, _judged_between(since, until) & chosen))


def count(connection: Connection, since: float | None, until: float | None) -> list[tuple[str, int | None, int]]:
    """How many blogs came to each verdict in a period: the verdict, the blogs' source and their number."""
    groups = feeds.c.ruling, feeds.c.verdict, feeds.c.source_id
    rows = connection.execute(select(*groups, func.count()).where(_judged_between(since, until)).group_by(*groups))
    return [(RULED.get(ruling, verdict), source_id, number) for ruling, verdict, source_id, number in rows]


def _judged_between(since: float | None, until: float | None) -> ColumnElement[bool]:
    is_judged = feeds.c.judged_at.is_not(None) & ~feed_rows.IS_LEFT_OUT
    which = (is_judged | (feeds.c.ruling != "")) & (feeds.c.state != FeedState.REMOVED)
    moment = func.coalesce(feeds.c.judged_at, feeds.c.found_at)
    return which & (moment >= (since or 0)) & (moment < (until or 2**62))


def source_locations(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    return dict(direct.run(connection, _LOCATIONS, {"ids": list(ids)}))


def blog_ids(connection: Connection) -> list[int]:
    """The blogs that have had posts, and so can be judged."""
    return list(connection.scalars(select(feeds.c.id).where(_HAS_BEEN_READ).order_by(feeds.c.id)))


def ruled_blogs(connection: Connection) -> list[Feed]:
    """The blogs that have had posts, and that the operator has allowed or blocked."""
    return list(feed_rows.where(connection, _HAS_BEEN_READ & (feeds.c.ruling != "")))


def top_accepted(connection: Connection, most: int, language: str | None = None) -> list[Feed]:
    """The accepted blogs that score highest, among those that the operator has not ruled on."""
    which = _judged_between(None, None) & (feeds.c.verdict == "accepted") & (feeds.c.ruling == "") & (feeds.c.posts > 0)
    if language:
        which &= feeds.c.language == language
    return list(feed_rows.where(connection, which, feeds.c.score.desc(), limit=most))


def trusted_and_blocked(connection: Connection) -> tuple[set[int], set[int], set[int]]:
    """The blogs that the operator listed or allowed, unless they are doubtful; the blocked; and all the doubtful."""
    trusted = feed_rows.IS_ACCEPTED & (feeds.c.listed | (feeds.c.ruling == "allow"))

    def ids(which: ColumnElement[bool]) -> set[int]:
        return set(connection.scalars(select(feeds.c.id).where(which)))

    return ids(trusted), ids(feeds.c.ruling == "block"), ids(~feed_rows.IS_ACCEPTED)
