"""The operator's allow and block rules."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, or_, select, true, update

from feedhunt.store import direct
from feedhunt.store.records import Feed, FeedState
from feedhunt.store.sql import chunked
from feedhunt.store.tables import feeds, rules
from feedhunt.urls import bare_host, host_and_parents, site_key

Target = tuple[str, str]  # a scope, and what it names

_MATCHING = (
    select(rules.c.scope, rules.c.target, rules.c.action)
    .where(direct.among(rules.c.target, "targets"))
    .order_by(rules.c.id.desc())
)


class Selection(NamedTuple):
    """Rules with this action, if one is given; and with this text in their target or list, or else among `ids`."""

    action: str = ""
    text: str = ""
    ids: Collection[int] = ()

    def condition(self) -> ColumnElement[bool]:
        which = rules.c.action == self.action if self.action else true()
        if self.text:
            holding = (column.icontains(self.text, autoescape=True) for column in (rules.c.target, rules.c.note))
            # Written out, as they may be more than a statement can bind.
            which &= or_(*holding, rules.c.id.in_(bindparam("ids", list(self.ids), literal_execute=True)))
        return which


def add(connection: Connection, action: str, targets: Iterable[Target], note: str, now: float) -> None:
    shared = {"action": action, "made_at": now, "note": note}
    for chunk in chunked(targets, 10_000):
        connection.execute(insert(rules), [{"scope": scope, "target": name, **shared} for scope, name in chunk])


def latest(connection: Connection, selection: Selection, limit: int | None, offset: int) -> Sequence[Any]:
    query = select(rules).where(selection.condition()).order_by(rules.c.id.desc())
    return connection.execute(query.limit(limit).offset(offset)).all()


def count(connection: Connection, selection: Selection) -> int:
    return connection.scalar(select(func.count()).select_from(rules).where(selection.condition())) or 0


def get(connection: Connection, key: int) -> Sequence[Any]:
    """The rule with this id, if there is one."""
    return connection.execute(select(rules).where(rules.c.id == key)).all()


def named(connection: Connection, names: Iterable[str]) -> list[Any]:
    """The rules of any scope on these names, the earliest first."""
    queries = (select(rules).where(rules.c.target.in_(chunk)) for chunk in chunked(set(names)))
    return sorted((row for query in queries for row in connection.execute(query)), key=lambda row: row.id)


def on(connection: Connection, targets: Collection[Target]) -> list[Any]:
    """The rules on these targets, the earliest first."""
    return [row for row in named(connection, (name for _, name in targets)) if (row.scope, row.target) in targets]


def of_latest_decision(connection: Connection) -> Sequence[Any]:
    is_latest = rules.c.made_at == select(func.max(rules.c.made_at)).scalar_subquery()
    return connection.execute(select(rules).where(is_latest)).all()


def of_list(connection: Connection, file_name: str) -> Sequence[Any]:
    """The rules that were imported from a file."""
    return connection.execute(select(rules).where(rules.c.note == file_name, rules.c.note != "")).all()


def remove(connection: Connection, ids: Iterable[int]) -> None:
    for chunk in chunked(ids):
        connection.execute(delete(rules).where(rules.c.id.in_(chunk)))


def ruled_feeds(connection: Connection) -> Sequence[Any]:
    """The names and addresses of the blogs that a rule covers."""
    query = select(feeds.c.id, feeds.c.title, feeds.c.host, feeds.c.url, feeds.c.site).order_by(feeds.c.id)
    is_a_blog = feeds.c.state.not_in((FeedState.REMOVED, FeedState.MERGED))
    return connection.execute(query.where(feeds.c.ruling != "", is_a_blog)).all()


def all_targets(connection: Connection) -> set[Target]:
    return {(scope, name) for scope, name in connection.execute(select(rules.c.scope, rules.c.target))}


def feeds_under(connection: Connection, hosts: set[str]) -> set[int]:
    """The feeds whose address or site is on one of these hosts, or below it."""
    rows = connection.execute(select(feeds.c.id, feeds.c.url, feeds.c.host).where(feeds.c.state != FeedState.REMOVED))
    return {
        key
        for key, url, host in rows
        if any(not hosts.isdisjoint(host_and_parents(name)) for name in {host, bare_host(url)})
    }


def follow_move(connection: Connection, old_url: str, new_url: str) -> None:
    """Move the rules on a feed to its new address."""
    on_old = (rules.c.scope == "feed") & (rules.c.target == site_key(old_url))
    connection.execute(update(rules).where(on_old).values(target=site_key(new_url)))


def ruling_on(connection: Connection, *known: Feed) -> str:
    """The ruling for a blog that has had these feeds."""
    return ruling_for(connection, *(url for feed in known for url in (feed.url, feed.site)))


def targets_for(*urls: str) -> list[Target]:
    """What a rule may name to cover a blog known by these URLs, the narrowest first."""
    hosts = [bare_host(url) for url in urls]
    domains = sorted({domain for host in hosts for domain in host_and_parents(host)}, key=len, reverse=True)
    return [
        *(("feed", site_key(url)) for url in urls),
        *(("host", host) for host in hosts),
        *(("domain", domain) for domain in domains),
    ]


def ruling_for(connection: Connection, *urls: str) -> str:
    """`allow`, `block` or '' for a blog known by these URLs. The narrowest rule decides, then the latest."""
    narrowest_first = targets_for(*urls)
    actions: dict[tuple[str, str], str] = {}
    for scope, target, action in direct.run(connection, _MATCHING, {"targets": [name for _, name in narrowest_first]}):
        actions.setdefault((scope, target), action)
    return next((actions[key] for key in narrowest_first if key in actions), "")
