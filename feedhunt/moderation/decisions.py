"""The operator's allow and block rules. Each takes effect at once, lasts, and can be undone."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from feedhunt import files
from feedhunt.crawl import judging
from feedhunt.discovery.lists import address_from
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.moderation.blocklists import read_domains
from feedhunt.naming import find_blog
from feedhunt.store import feeds, rules, tables
from feedhunt.store.records import FeedState
from feedhunt.store.sql import chunked, is_id
from feedhunt.urls import bare_host, clean_host, host_and_parents, redact, site_key

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt

Action = Literal["allow", "block"]
Scope = Literal["feed", "host", "domain"]
Target = tuple[str, str]  # a scope, and what it names

_RULE = tables.rules.c


@dataclass(frozen=True)
class Rule:
    action: str
    scope: str
    target: str
    made: float
    note: str


@dataclass(frozen=True)
class Outcome:
    rules: int  # made or taken back
    blogs: int  # whose standing changed


class Decisions:
    def __init__(self, app: "Feedhunt") -> None:
        self._app, self._store = app, app.store

    def decide(self, action: Action, *names: str | int, scope: Scope | None = None) -> Outcome:
        """Without a scope, a bare host name means that host, and anything else one blog."""
        with self._store.write() as connection:
            outcome = _make(connection, action, [_target(connection, str(name), scope) for name in names], "")
        self._app.index.catch_up(wait=False)
        return outcome

    def block_list(self, path: Path) -> tuple[Outcome, list[str]]:
        """Block the names in a domain list or hosts file. Also returns the lines that held none."""
        targets, skipped = read_domains(files.read_text(path))
        if not targets:
            raise UsageError(f"{path} holds no domain names")
        with self._store.write() as connection:
            ruled = set(map(tuple, connection.execute(select(_RULE.scope, _RULE.target))))
            # A list never overrules what the operator has decided, and importing it again adds only what is new.
            return _make(connection, "block", [target for target in targets if target not in ruled], path.name), skipped

    def undo(self, *names: str | int) -> Outcome:
        """Take back the rules on these blogs, hosts, domains or imported lists; with no name, the latest decision."""
        with self._store.write() as connection:
            latest = _RULE.made_at == select(func.max(_RULE.made_at)).scalar_subquery()
            targets: list[Target] = []
            for name in names or [""]:
                which = _rules_on(connection, str(name)) if names else latest
                taken = connection.execute(delete(tables.rules).where(which).returning(_RULE.scope, _RULE.target)).all()
                if not taken:
                    on = f" on {redact(str(name))}" if names else ""
                    raise NotFoundError(f"there is no rule{on} to undo; `feedhunt spam rules` lists them")
                targets += [(scope, target) for scope, target in taken]
            outcome = Outcome(len(targets), _enforce(connection, targets))
        self._app.index.catch_up(wait=False)
        return outcome

    def rules(self, limit: int | None = None) -> list[Rule]:
        """The latest first."""
        with self._store.read() as connection:
            rows = connection.execute(select(tables.rules).order_by(_RULE.id.desc()).limit(limit)).all()
        return [Rule(row.action, row.scope, redact(f"x://{row.target}")[4:], row.made_at, row.note) for row in rows]


def _target(connection: Connection, name: str, scope: Scope | None) -> Target:
    host = "" if is_id(name) else clean_host(name.strip().lstrip("*."))
    if host and scope != "feed":
        return scope or ("domain" if name.startswith(("*.", ".")) else "host"), host.removeprefix("www.")
    try:
        feed = find_blog(connection, name)
        url = feed.url if scope in (None, "feed") else feed.site
    except NotFoundError:
        if not (url := address_from(name)):
            raise
    return ("feed", site_key(url)) if scope in (None, "feed") else (str(scope), bare_host(url))


def _rules_on(connection: Connection, name: str) -> ColumnElement[bool]:
    if connection.scalar(select(_RULE.id).where(_RULE.note == Path(name).name, _RULE.note != "").limit(1)):
        return _RULE.note == Path(name).name
    targets = {_target(connection, name, None)[1], name.strip().lower()}
    if url := address_from(name):
        targets.add(site_key(url))
    return _RULE.target.in_(targets)


def _make(connection: Connection, action: Action, targets: Sequence[Target], note: str) -> Outcome:
    now = time.time()
    for chunk in chunked(dict.fromkeys(targets), 10_000):
        rows = [
            {"scope": scope, "target": target, "action": action, "made_at": now, "note": note}
            for scope, target in chunk
        ]
        connection.execute(insert(tables.rules), rows)
    return Outcome(len(set(targets)), _enforce(connection, targets))


def _enforce(connection: Connection, targets: Iterable[Target]) -> int:
    """Bring the blogs that these rules touch into line with all the rules. Returns how many changed."""
    hosts = {target.partition("/")[0].partition("?")[0].removeprefix("www.") for _, target in targets}
    hosts |= {host.rpartition(":")[0].strip("[]") for host in hosts}
    column = tables.feeds.c
    everyone = connection.execute(select(column.id, column.url, column.host).where(column.state != FeedState.REMOVED))
    touched = {
        key
        for key, url, host in everyone
        if any(not hosts.isdisjoint(host_and_parents(name)) for name in {host, bare_host(url)})
    }
    # A blog that has moved has left posts with its former feeds, and a rule on it covers those too.
    successors = feeds.successors(connection)
    touched |= {key for key, successor in successors.items() if successor.id in touched}
    changed = set()
    for feed in feeds.get_many(connection, touched).values():
        blog = successors.get(feed.id, feed)
        if (ruling := rules.ruling_on(connection, feed, blog)) != feed.ruling:
            judging.apply_ruling(connection, feed, ruling, time.time())
            changed.add(blog.id)
    return len(changed)
