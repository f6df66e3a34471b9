"""Which addresses belong to a site crawl."""

import fnmatch
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from feedhunt.discovery.lists import address_from
from feedhunt.errors import UsageError
from feedhunt.sites.addresses import extension_of, is_runaway, page_url
from feedhunt.store.site_records import SitePage
from feedhunt.store.site_rules import SiteRules
from feedhunt.urls import bare_host, folder_of, redact, site_key


class Scope:
    """`url` is as the operator gave it, and `home` is where it has been seen to lead."""

    def __init__(self, url: str, rules: SiteRules, home: str = "") -> None:
        self.url, self.rules, self.start = url, rules, page_url(url)
        self.home = home or top_of(self.start)
        self._top = _place(top_of(self.start))
        self._include, self._exclude = _compiled(rules.include), _compiled(rules.exclude)

    def is_on_site(self, url: str) -> bool:
        return f"{_place(url.partition('?')[0])}/".startswith((_place(self.home), self._top))

    def widen_if_a_page(self, url: str, links: Sequence[str]) -> None:
        """/en/intro may be a folder or a page of /en/. It is a page if it links to nothing below itself."""
        has_children = any(self.is_on_site(link) and not self.is_start(link) for link in links)
        if not has_children and urlsplit(folder_of(url)).path != "/":
            self.home = folder_of(url)

    def is_own_host(self, url: str) -> bool:
        return bare_host(url) in (bare_host(self.start), bare_host(self.home))

    def allows(self, url: str) -> bool:
        """Whether the patterns let an address in."""
        return (not self._include or _matches(self._include, url)) and not self.excludes(url)

    def excludes(self, url: str) -> bool:
        return _matches(self._exclude, url) or is_runaway(url)

    def covers(self, entry: SitePage) -> bool:
        """Whether today's rules would let in an address that an earlier crawl reached."""
        is_near = self.is_on_site(entry.url) or 0 < entry.away <= self.rules.beyond
        return is_near and self.allows(entry.url)

    def is_start(self, url: str) -> bool:
        return site_key(url) in (site_key(self.start), site_key(self.home))


def site_address(text: str) -> str:
    if not (url := address_from(text)):
        raise UsageError(f"{redact(text)!r} is not an http(s) URL")
    return url


def top_of(url: str) -> str:
    """The folder that a start page stands for: /docs, /docs/ and /docs/index.html all give /docs/."""
    is_file = extension_of(url).isalpha() or extension_of(url).startswith("php")
    return folder_of(url) if is_file else url.partition("?")[0].rstrip("/") + "/"


@lru_cache(maxsize=4096)  # the links off a site are the same on page after page
def _place(url: str) -> str:
    return unquote(url.partition("://")[2].removeprefix("www."))


def _compiled(patterns: Sequence[str]) -> list[tuple[bool, re.Pattern[str]]]:
    """As in robots.txt, with one addition: a pattern that starts with no slash may match anywhere in the URL."""
    compiled = []
    for pattern in patterns:
        glob = re.sub(r"[?\[]", r"[\g<0>]", unquote(pattern))
        glob = glob.removesuffix("$") if glob.endswith("$") else f"{glob}*"
        is_path = glob.startswith("/")
        compiled.append((is_path, re.compile(fnmatch.translate(glob if is_path else f"*{glob}"), re.IGNORECASE)))
    return compiled


def _matches(patterns: list[tuple[bool, re.Pattern[str]]], url: str) -> bool:
    if not patterns:
        return False
    whole = unquote(url)
    path = "/" + whole.partition("://")[2].partition("/")[2]
    return any(pattern.match(path if is_path else whole) for is_path, pattern in patterns)
