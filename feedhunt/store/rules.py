"""The operator's allow and block rules."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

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


def add(connection: Connection, action: str, targets: Iterable[Target], note: str, now: float) -> None:
    shared = {"action": action, "made_at": now, "note": note}
    for chunk in chunked(targets, 10_000):
        connection.execute(insert(rules), [{"scope": scope, "target": name, **shared} for scope, name in chunk])


def latest(connection: Connection, limit: int | None) -> Sequence[Any]:
    return connection.execute(select(rules).order_by(rules.c.id.desc()).limit(limit)).all()


def all_targets(connection: Connection) -> set[Target]:
    return {(scope, name) for scope, name in connection.execute(select(rules.c.scope, rules.c.target))}


def remove_latest(connection: Connection) -> list[Target]:
    """Delete the rules that the latest decision made."""
    return _remove(connection, rules.c.made_at == select(func.max(rules.c.made_at)).scalar_subquery())


def remove_list(connection: Connection, file_name: str) -> list[Target]:
    """Delete the rules that were imported from a file."""
    return _remove(connection, (rules.c.note == file_name) & (rules.c.note != ""))


def remove_on(connection: Connection, names: Collection[str]) -> list[Target]:
    return _remove(connection, rules.c.target.in_(names))


def _remove(connection: Connection, which: ColumnElement[bool]) -> list[Target]:
    removed = connection.execute(delete(rules).where(which).returning(rules.c.scope, rules.c.target))
    return [(scope, name) for scope, name in removed]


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


def ruling_for(connection: Connection, *urls: str) -> str:
    """`allow`, `block` or '' for a blog known by these URLs. The narrowest rule decides, then the latest."""
    hosts = [bare_host(url) for url in urls]
    domains = sorted({domain for host in hosts for domain in host_and_parents(host)}, key=len, reverse=True)
    narrowest_first = [
        *(("feed", site_key(url)) for url in urls),
        *(("host", host) for host in hosts),
        *(("domain", domain) for domain in domains),
    ]
    actions: dict[tuple[str, str], str] = {}
    for scope, target, action in direct.run(connection, _MATCHING, {"targets": [name for _, name in narrowest_first]}):
        actions.setdefault((scope, target), action)
    return next((actions[key] for key in narrowest_first if key in actions), "")
