"""The operator's allow and block rules."""

from sqlalchemy import Connection, select, update

from feedhunt.store import direct
from feedhunt.store.records import Feed
from feedhunt.store.tables import rules
from feedhunt.urls import bare_host, host_and_parents, site_key

_MATCHING = (
    select(rules.c.scope, rules.c.target, rules.c.action)
    .where(direct.among(rules.c.target, "targets"))
    .order_by(rules.c.id.desc())
)


def follow_move(connection: Connection, old_url: str, new_url: str) -> None:
    """A rule on one feed stays with it at its new address."""
    on_old = (rules.c.scope == "feed") & (rules.c.target == site_key(old_url))
    connection.execute(update(rules).where(on_old).values(target=site_key(new_url)))


def ruling_on(connection: Connection, *feeds: Feed) -> str:
    """The ruling for a blog that has had these feeds."""
    return ruling_for(connection, *(url for feed in feeds for url in (feed.url, feed.site)))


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
