"""robots.txt (RFC 9309), and the robots directives of headers and pages."""

import re
from functools import lru_cache

from protego import Protego

AGENT = "feedhunt"
MAX_BYTES = 512 * 1024
MAX_CRAWL_DELAY = 600.0

_LINE = re.compile(r"\s*([A-Za-z -]+?)\s*:\s*([^#]*)")
_RULES = {"allow", "disallow", "crawl-delay"}
_DIRECTIVES_WITH_VALUES = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}


def our_part(text: str) -> str:
    """The lines of a robots.txt that bind us, as a file of one group. Sitemap lines are kept.

    Protego picks a group by substring, so that one for `feed` would bind us; the RFC asks for the whole token.
    """
    groups: dict[str, list[str]] = {}
    sitemaps, agents, in_rules = [], set[str](), False
    for line in text.splitlines():
        if not (found := _LINE.match(line[:2100].strip())):
            continue
        name, value = found[1].lower(), found[2].strip()
        if name.replace("-", "").replace(" ", "") == "useragent":
            token = re.split(r"[^a-z_*-]", value.lower())[0]
            agents = (set() if in_rules else agents) | ({token} & {AGENT, "*"})
            in_rules = False
            for agent in agents:
                groups.setdefault(agent, [])
        elif name == "sitemap":
            sitemaps.append(f"sitemap: {value}")
        elif name in _RULES:
            in_rules = True
            for agent in agents:
                groups[agent].append(f"{name}: {value}")
    rules = groups.get(AGENT, groups.get("*", []))
    return "\n".join((["user-agent: *", *rules] if rules else []) + sitemaps)


class Robots:
    def __init__(self, text: str) -> None:
        self._rules = Protego.parse(text)
        self.delay = min(max(0.0, self._rules.crawl_delay(AGENT) or 0.0), MAX_CRAWL_DELAY)
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)


@lru_cache(maxsize=256)
def robots_from(text: str) -> Robots:
    return Robots(text)


def directives(header: str) -> set[str]:
    """The directives for us in an X-Robots-Tag header or a robots meta tag, with `none` spelt out."""
    found, ours = set(), True
    for part in header.lower().split(","):
        name, colon, rest = (word.strip() for word in part.partition(":"))
        if name in _DIRECTIVES_WITH_VALUES:
            continue
        if colon and " " not in name:
            ours, part = name in (AGENT, "*"), rest
        if ours:
            found.update(part.split())
    return found | {"noindex", "nofollow"} if "none" in found else found
