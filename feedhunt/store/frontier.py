"""How new URLs become tasks, wait their turn, and are let in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select, update

from feedhunt import privacy
from feedhunt.domains import lane_of, owner_of
from feedhunt.fetch.guard import PUBLIC_ONLY
from feedhunt.privacy import Privacy
from feedhunt.store import direct, lanes, subject, tables, tasks, visibility
from feedhunt.store.records import Lead, Origin, Role, Task
from feedhunt.store.sql import chunked, insert_new, insert_or_set, is_concurrent
from feedhunt.store.tables import quotas, trails
from feedhunt.urls import endpoint_of, host_of

_RANKS = 5  # that a link can have by its looks alone, from 0 on

_USED = select(quotas.c.owner, quotas.c.links).where(direct.among(quotas.c.owner, "owners"))
_ANY_WAITING = select(tables.tasks.c.rank).where(tables.tasks.c.rank.is_not(None)).limit(1)
_add_task = insert_new(tables.tasks)
_add_trail = insert_new(trails)
_set_quota = insert_or_set(quotas, "links")
_lock_quota = insert_or_set(quotas, "owner")


class Referrer(NamedTuple):
    """Where leads come from."""

    task_id: int | None
    url: str
    source_id: int | None
    privacy: Privacy = Privacy.OPEN

    @classmethod
    def of(cls, task: Task) -> "Referrer":
        return cls(task.id, task.url, task.source_id, task.privacy)

    def privacy_of(self, lead: Lead) -> Privacy:
        return privacy.of_found(lead.url, self.privacy) if lead.privacy is None else lead.privacy


def add(
    connection: Connection, leads: Iterable[Lead], referrer: Referrer, now: float, site_pages: int | None = None
) -> dict[int, Task]:
    """Take leads in, at most `site_pages` of them for one site. Returns the tasks that existed already."""
    by_id = {lead.id: lead for lead in leads if lead.id != referrer.task_id}
    known = tasks.get_many(connection, by_id)
    new = {key: lead for key, lead in by_id.items() if key not in known}
    if site_pages is not None:
        new = _within_quota(connection, new, site_pages, now)
    # In order of id, so that two transactions with leads in common queue, rather than deadlock.
    for chunk in chunked(sorted(new.items()), 10_000):
        rows = [_row(key, lead, referrer, now) for key, lead in chunk]
        direct.run_many(connection, _add_task(connection), rows)
        lanes.wake(connection, {row["lane"]: now for row in rows if row["due"]})
    # Another visit may have added the same URL a moment sooner, with less authority.
    raced = tasks.get_many(connection, new) if is_concurrent(connection) else {}
    for key, task in sorted((known | raced).items()):
        _promote(connection, task, by_id[key], now)
        _update_privacy(connection, task, referrer.privacy_of(by_id[key]))
    if referrer.task_id is not None:
        add_trails(connection, referrer.task_id, [*new, *known])
    return known


def pass_on(connection: Connection, task: Task, feed_url: str, now: float, *, is_named: bool) -> None:
    """Give a feed the authority and depth of a task that led to it.

    `is_named` says that the task gave this very address, which may therefore be as public as the task.
    """
    level = None if is_named else Privacy.PRIVATE
    lead = Lead(feed_url, task.origin, task.reach, task.trust, 0, Role.FEED, privacy=level, via=task.via)
    add(connection, [lead], Referrer.of(task), now)


def put_back(connection: Connection, task: Task) -> None:
    """Return a task to the head of the frontier."""
    tasks.change(connection, task, due=None, rank=0)


def add_trails(connection: Connection, parent: int, children: Sequence[int]) -> None:
    direct.run_many(
        connection, _add_trail(connection), [{"parent": parent, "child": child} for child in sorted(children)]
    )


def _row(key: int, lead: Lead, referrer: Referrer, now: float) -> dict[str, Any]:
    return {
        "id": key,
        "url": lead.url,
        "lane": lane_of(lead.url),
        "role": lead.role,
        "origin": lead.origin,
        "reach": lead.reach,
        "trust": lead.trust,
        "source_id": referrer.source_id,
        "via": lead.via or referrer.url,
        "privacy": referrer.privacy_of(lead),
        "due": now if lead.rank is None else None,
        "rank": lead.rank,
        "memo": lead.memo,
    }


def _promote(connection: Connection, task: Task, lead: Lead, now: float) -> None:
    """A known URL named again, with more authority or more reach than before, is visited again."""
    changes: dict[str, Any] = {}
    if lead.origin.outranks(task.origin) and (lead.origin.is_named or task.fetched_at is None):
        changes |= {"origin": lead.origin, "rank": lead.rank if task.rank is not None else None}
        if lead.origin is Origin.OPERATOR:
            changes |= {"trust": lead.trust}
        if task.role is not Role.FEED:
            changes |= {"url": lead.url, "memo": lead.memo}
    gains_access = task.trust != lead.trust and lead.trust == endpoint_of(task.url)
    if gains_access or task.trust == PUBLIC_ONLY != lead.trust:
        changes |= {"trust": lead.trust}
    if lead.reach > task.reach:
        changes |= {"reach": lead.reach}
    if task.rank is not None and lead.rank is not None and lead.rank < min(task.rank, 0):
        changes |= {"rank": lead.rank}
    if not changes:
        return
    is_polled = task.role is Role.FEED and task.due is not None
    if "reach" in changes or (not is_polled and (lead.origin.is_named or (gains_access and task.error))):
        changes |= tasks.FORGET_CONTENT
        if lead.rank is None or is_polled:
            changes |= {"due": now, "rank": None}
        elif task.due is None:
            changes |= {"rank": lead.rank}
    tasks.change(connection, task, **changes)
    if changes.get("origin") is Origin.OPERATOR:
        subject.take_named(connection, task.id)


def _update_privacy(connection: Connection, task: Task, level: Privacy) -> None:
    if level < task.privacy < Privacy.SECRET or (task.privacy, level) == (Privacy.PRIVATE, Privacy.SECRET):
        visibility.change(connection, task, level)


def _within_quota(connection: Connection, leads: dict[int, Lead], most: int, now: float) -> dict[int, Lead]:
    owners = {key: owner_of(host_of(lead.url)) for key, lead in leads.items()}
    if is_concurrent(connection):
        unused = [{"owner": owner, "links": 0, "since": now} for owner in sorted(set(owners.values()))]
        direct.run_many(connection, _lock_quota(connection), unused)
    used = Counter[str](dict(direct.run(connection, _USED, {"owners": set(owners.values())})))
    kept = {}
    for key, lead in sorted(leads.items(), key=lambda item: item[1].rank or 0):
        if used[owners[key]] < most:
            used[owners[key]] += 1
            kept[key] = lead
    rows = [{"owner": owner, "links": links, "since": now} for owner, links in sorted(used.items())]
    direct.run_many(connection, _set_quota(connection), rows)
    return kept


def admit(connection: Connection, most: int, now: float) -> int:
    """Make the likeliest blogs of the frontier due."""
    column = tables.tasks.c
    best = select(column.id).where(column.rank.is_not(None)).order_by(column.rank).limit(most)
    return tasks.change_all(connection, column.id.in_(best), now)


def promoted(rank: int, promise: int) -> int:
    """The rank of a link that shows some promise of being on the subject: before all that show less."""
    return rank - _RANKS * promise


def drop_promise(connection: Connection) -> None:
    """Rank the waiting links by their looks again, as their promise was for another subject."""
    rank = tables.tasks.c.rank
    connection.execute(update(tables.tasks).where(rank < 0).values(rank=(rank % _RANKS + _RANKS) % _RANKS))


def size(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(tables.tasks.c.rank.is_not(None))) or 0


def is_empty(connection: Connection) -> bool:
    return not direct.run(connection, _ANY_WAITING, {})
