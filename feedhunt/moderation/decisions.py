"""The operator's allow and block rules. Each takes effect at once, lasts, and can be undone."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection

from feedhunt import files
from feedhunt.crawl import judging
from feedhunt.discovery.lists import address_from
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.indexing import StoreIndex
from feedhunt.moderation import rule_list
from feedhunt.moderation.blocklists import read_domains
from feedhunt.moderation.rule_list import Rule
from feedhunt.naming import find_blog
from feedhunt.store import feeds, rules
from feedhunt.store.database import Store
from feedhunt.store.rules import Target
from feedhunt.store.sql import is_id
from feedhunt.urls import bare_host, clean_host, redact, site_key

Action = Literal["allow", "block"]
Scope = Literal["feed", "host", "domain"]

MOST_TOLD = 5


@dataclass(frozen=True)
class Outcome:
    rules: int  # made or taken back
    blogs: int  # whose standing changed
    undone: list[str] = field(default_factory=list)  # such as `blocking the host pills.example`, if they are few
    restored: list[str] = field(default_factory=list)  # the earlier decisions on those, which hold again


class Decisions:
    def __init__(self, store: Store, index: StoreIndex) -> None:
        self._store, self._index = store, index

    def decide(self, action: Action, *names: str | int, scope: Scope | None = None) -> Outcome:
        """Allow or block. Without a scope, a bare host name means that host, and anything else one blog.

        A decision that is made again takes the place of the first.
        """
        with self._store.write() as connection:
            targets = [_target(connection, str(name), scope) for name in names]
            latest = {(row.scope, row.target): row for row in rules.on(connection, set(targets))}
            rules.remove(connection, (row.id for row in latest.values() if row.action == action and not row.note))
            outcome = _add_rules(connection, action, targets, "")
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

    def undo(self, *names: str | int, every: bool = False) -> Outcome:
        """Take back the latest decision: of all, or on each of these blogs, hosts and domains.

        With `every`, the earlier decisions on them go too. An imported list is taken back whole, by its file's name.
        """

        def find(connection: Connection) -> Iterator[Any]:
            for name in map(str, names or [""]):
                found = _rules_on(connection, name, every) if names else rules.of_latest_decision(connection)
                if not found:
                    on = f" on {redact(name)}" if names else ""
                    raise NotFoundError(f"there is no rule{on} to undo; `feedhunt spam rules` lists them")
                yield from found

        return self._undo(find)

    def undo_rule(self, *ids: int) -> Outcome:
        """Take back the rules with these ids."""
        return self._undo(lambda connection: [_row(connection, key) for key in ids])

    def rules(self, limit: int | None = None, *, offset: int = 0, text: str = "", action: str = "") -> list[Rule]:
        """The operator's rules, the latest first. `text` finds them by a blog's name, an address or a list's name."""
        with self._store.read() as connection:
            rows = rules.latest(connection, rule_list.search(connection, text, action), limit, offset)
            return rule_list.described(connection, rows)

    def count(self, *, text: str = "", action: str = "") -> int:
        with self._store.read() as connection:
            return rules.count(connection, rule_list.search(connection, text, action))

    def rule(self, key: int) -> Rule:
        with self._store.read() as connection:
            return rule_list.described(connection, [_row(connection, key)])[0]

    def deciding(self, name: str | int) -> Rule | None:
        """The rule that holds for a blog, if any does."""
        with self._store.read() as connection:
            return next(iter(rule_list.described(connection, _deciding(connection, name)[-1:])), None)

    def _undo(self, find: Callable[[Connection], Iterable[Any]]) -> Outcome:
        with self._store.write() as connection:
            rows = list({row.id: row for row in find(connection)}.values())
            targets = {(row.scope, row.target) for row in rows}
            told = rule_list.described(connection, rows if len(rows) <= MOST_TOLD else [])
            rules.remove(connection, (row.id for row in rows))
            changed = _apply_rules(connection, targets)
            left = rules.on(connection, targets) if any(not rule.replaced for rule in told) else []
            restored = [rule.description for rule in rule_list.described(connection, left) if not rule.replaced]
        self._index.catch_up(wait=False)
        return Outcome(len(rows), changed, [rule.description for rule in told], restored)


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


def _row(connection: Connection, key: int) -> Any:
    for row in rules.get(connection, key):
        return row
    raise NotFoundError(f"there is no decision {key}; it may have been undone")


def _rules_on(connection: Connection, name: str, every: bool) -> Sequence[Any]:
    """Those that undoing a name takes back. For a blog with no rule of its own, it is the rule that covers it."""
    if listed := rules.of_list(connection, Path(name).name):
        return listed
    names = {_target(connection, name, None)[1], name.strip().lower()}
    if url := address_from(name):
        names.add(site_key(url))
    found = rules.named(connection, names)
    if not found:
        with suppress(NotFoundError):
            found = _deciding(connection, name)
    if every or not found:
        return found
    # Format 1 stored a decision again each time that it was repeated.
    last = found[-1]
    same = takewhile(lambda row: (row.scope, row.action, row.note) == (last.scope, last.action, last.note), found[::-1])
    return list(same)


def _deciding(connection: Connection, name: str | int) -> list[Any]:
    """The rules on the narrowest target that covers a blog, the earliest first."""
    feed = find_blog(connection, name)
    return next(filter(None, (rules.on(connection, {target}) for target in rules.targets_for(feed.url, feed.site))), [])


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
