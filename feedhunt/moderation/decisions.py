"""The operator's allow and block rules. Each takes effect at once, lasts, and can be undone."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection

from feedhunt import files
from feedhunt.crawl import judging
from feedhunt.discovery.lists import address_from
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.moderation.blocklists import read_domains
from feedhunt.naming import find_blog
from feedhunt.store import feeds, rules
from feedhunt.store.database import Store
from feedhunt.store.rules import Target
from feedhunt.store.sql import is_id
from feedhunt.urls import bare_host, clean_host, redact, site_key

Action = Literal["allow", "block"]
Scope = Literal["feed", "host", "domain"]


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
    def __init__(self, store: Store, index: StoreIndex) -> None:
        self._store, self._index = store, index

    def decide(self, action: Action, *names: str | int, scope: Scope | None = None) -> Outcome:
        """Allow or block. Without a scope, a bare host name means that host, and anything else one blog."""
        with self._store.write() as connection:
            outcome = _add_rules(connection, action, [_target(connection, str(name), scope) for name in names], "")
        self._index.catch_up(wait=False)
        return outcome

    def block_list(self, path: Path) -> tuple[Outcome, list[str]]:
        """Block the names in a domain list or hosts file. Also returns the lines that held none."""
        targets, skipped = read_domains(files.read_text(path))
        if not targets:
            raise UsageError(f"{path} holds no domain names")
        with self._store.write() as connection:
            ruled = rules.all_targets(connection)
            # A list never overrules what the operator has decided, and importing it again adds only what is new.
            return _add_rules(
                connection, "block", [target for target in targets if target not in ruled], path.name
            ), skipped

    def undo(self, *names: str | int) -> Outcome:
        """Take back the rules on these blogs, hosts, domains or imported lists; with no name, the latest decision."""
        with self._store.write() as connection:
            targets: list[Target] = []
            for name in names or [""]:
                taken = _remove_rules(connection, str(name)) if names else rules.remove_latest(connection)
                if not taken:
                    on = f" on {redact(str(name))}" if names else ""
                    raise NotFoundError(f"there is no rule{on} to undo; `feedhunt spam rules` lists them")
                targets += taken
            outcome = Outcome(len(targets), _apply_rules(connection, targets))
        self._index.catch_up(wait=False)
        return outcome

    def rules(self, limit: int | None = None) -> list[Rule]:
        """The operator's rules, the latest first."""
        with self._store.read() as connection:
            rows = rules.latest(connection, limit)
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


def _remove_rules(connection: Connection, name: str) -> list[Target]:
    if removed := rules.remove_list(connection, Path(name).name):
        return removed
    targets = {_target(connection, name, None)[1], name.strip().lower()}
    if url := address_from(name):
        targets.add(site_key(url))
    return rules.remove_on(connection, targets)


def _add_rules(connection: Connection, action: Action, targets: Sequence[Target], note: str) -> Outcome:
    rules.add(connection, action, dict.fromkeys(targets), note, time.time())
    return Outcome(len(set(targets)), _apply_rules(connection, targets))


def _apply_rules(connection: Connection, targets: Iterable[Target]) -> int:
    """Bring the blogs that these rules touch into line with all the rules. Returns how many changed."""
    hosts = {target.partition("/")[0].partition("?")[0].removeprefix("www.") for _, target in targets}
    hosts |= {host.rpartition(":")[0].strip("[]") for host in hosts}
    touched = rules.feeds_under(connection, hosts)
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
