"""Lists and searches the operator's rules, with the blogs that each covers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection

from feedhunt.discovery.lists import address_from
from feedhunt.store import rules
from feedhunt.urls import bare_host, host_and_parents, redact, site_key


@dataclass(frozen=True)
class Covered:
    id: int
    title: str


@dataclass(frozen=True)
class Rule:
    action: str
    scope: str
    target: str
    made: float
    note: str  # the list that it was imported from
    id: int
    replaced: bool  # a later rule on the same target holds in its place
    blogs: list[Covered] = field(default_factory=list)

    @property
    def subject(self) -> str:
        """What it is about, in words."""
        if self.scope == "feed":
            return self.blogs[0].title[:100] if self.blogs else self.target
        return f"the {self.scope} {self.target}"

    @property
    def description(self) -> str:
        return f"{self.action}ing {self.subject}"


def search(connection: Connection, text: str, action: str) -> rules.Selection:
    """The rules with this text in their target or list, and those that cover a blog with it in its name or address."""
    text = text.strip()
    if not text:
        return rules.Selection(action)
    url = address_from(text)
    text = site_key(url) if url and "://" in text else text
    targets = set(rules.targets_for(url)) if url else set()
    for blog in rules.ruled_feeds(connection):
        if text.casefold() in f"{blog.title}\n{blog.url}\n{blog.site}".casefold():
            targets.update(rules.targets_for(blog.url, blog.site))
    return rules.Selection(action, text, [row.id for row in rules.on(connection, targets)])


def described(connection: Connection, rows: Sequence[Any]) -> list[Rule]:
    if not rows:
        return []
    targets = {(row.scope, row.target) for row in rows}
    latest = {(row.scope, row.target): row.id for row in rules.on(connection, targets)}
    hosts = {bare_host(f"x://{name}") for _, name in targets} | {name for _, name in targets}
    covered = defaultdict(list)
    for blog in rules.ruled_feeds(connection):
        if any(not hosts.isdisjoint(host_and_parents(name)) for name in {blog.host, bare_host(blog.url)}):
            for target in targets.intersection(rules.targets_for(blog.url, blog.site)):
                covered[target].append(Covered(blog.id, blog.title or blog.host))
    return [
        Rule(
            row.action, row.scope, redact(f"x://{row.target}")[4:], row.made_at, row.note, row.id,
            latest[row.scope, row.target] != row.id, covered[row.scope, row.target],
        )
        for row in rows
    ]  # fmt: skip
