"""robots.txt (RFC 9309), and the robots directives of headers and pages."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, unquote_to_bytes

AGENT = "feedhunt"
MAX_BYTES = 512 * 1024
MAX_LINE = 2100
MAX_CRAWL_DELAY = 600.0
SMALL_FILE = 8 * 1024

_RULES = {"allow", "disallow", "crawl-delay"}
_DIRECTIVES_WITH_VALUES = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}
_NEEDS_NORMALISING = re.compile(r"[^\w.~/*?=&-]", re.ASCII)
_ESCAPED_SLASH_OR_PERCENT = re.compile("%(2[F5])", re.IGNORECASE)


def our_part(text: str) -> str:
    """The lines of a robots.txt that apply to us, as a file of one group. Sitemap lines are kept."""
    groups: dict[str, list[str]] = {}
    sitemaps, agents, in_rules = [], set[str](), False
    for line in text.splitlines():
        name, colon, value = line[:MAX_LINE].partition("#")[0].partition(":")
        name, value = name.strip().lower() if colon else "", value.strip()
        if name in _RULES:
            in_rules = True
            for agent in agents:
                groups[agent].append(f"{name}: {value}")
        elif name == "sitemap":
            sitemaps.append(f"sitemap: {value}")
        elif name.replace("-", "").replace(" ", "") == "useragent":
            token = re.split(r"[^a-z_*-]", value.lower())[0]
            agents = (set() if in_rules else agents) | ({token} & {AGENT, "*"})
            in_rules = False
            for agent in agents:
                groups.setdefault(agent, [])
    rules = groups.get(AGENT, groups.get("*", []))
    return "\n".join((["user-agent: *", *rules] if rules else []) + sitemaps)


class Robots:
    """The rules that `our_part` gave. They are kept as one string, as an object for each takes 80 times the room."""

    def __init__(self, text: str) -> None:
        self.delay = 0.0
        self.sitemaps: list[str] = []
        rules = set()
        for line in text.split("\n"):
            name, _, value = line.partition(": ")
            if name in ("allow", "disallow") and value:
                pattern = _normalised(value.removesuffix("$")) + "$" * value.endswith("$")
                rules.add(("+" if name == "allow" else "-") + pattern)
                if name == "allow" and pattern.endswith("/index.html"):  # as Google reads it
                    rules.add(f"+{pattern.removesuffix('index.html')}$")
            elif name == "sitemap" and value:
                self.sitemaps.append(value)
            elif name == "crawl-delay":
                with suppress(ValueError):
                    self.delay = min(max(0.0, float(value)), MAX_CRAWL_DELAY)
        # The longest match decides, and Allow wins a tie.
        self._rules = " ".join(sorted(sorted(rules), key=len, reverse=True))

    def allows(self, url: str) -> bool:
        path = _normalised("/" + url.partition("://")[2].partition("/")[2]).replace("*", "%2A")
        return next((rule[0] == "+" for rule in self._rules.split() if _matches(rule[1:], path)), True)


def _normalised(path: str) -> str:
    """One spelling for a path or a pattern, however it was percent-encoded."""
    if not _NEEDS_NORMALISING.search(path):
        return path
    kept = _ESCAPED_SLASH_OR_PERCENT.sub(lambda found: f"%25{found[1].upper()}", path)
    return "*".join(quote(unquote_to_bytes(part), "/%?=&") for part in kept.split("*"))


def _matches(pattern: str, path: str) -> bool:
    """`*` stands for any characters, and a final `$` for the end. A regular expression could take exponential time."""
    first, *others = pattern.split("*")
    path += "$"  # any other was escaped
    if not path.startswith(first):
        return False
    end = len(first)
    for part in others:
        if (start := path.find(part, end)) < 0:
            return False
        end = start + len(part)
    return True


_parse_small, _parse_large = lru_cache(maxsize=256)(Robots), lru_cache(maxsize=8)(Robots)


def robots_from(text: str) -> Robots:
    """Cached. Few large files are kept, which bounds the cache's size."""
    return _parse_small(text) if len(text) <= SMALL_FILE else _parse_large(text)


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
