"""Lists of blogs: OPML, plain lists of URLs, and weblogs.com ping lists.

Real exports hold bare ampersands and stray quotes, at which XML parsers drop entries; so tags are read by pattern.
"""

import csv
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from feedhunt.discovery.findings import Ping, PingList, UrlList
from feedhunt.errors import ParseError
from feedhunt.urls import clean_url

MAX_ENTRIES = 500_000

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(
    r"""(?<![\w:])(xmlurl|htmlurl|rssurl|url|rss|when|ts|updated)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""",
    re.IGNORECASE,
)
_OPML_END = re.compile(r"</(opml|body)\s*>|<opml[^<>]{0,500}/>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")
_URL = re.compile(r"""(?:feed:)?(?:https?|feed)://(?:(?![,;]\w+://)[^\s<>"“”|`])+""", re.IGNORECASE)
_BARE_ADDRESS = re.compile(
    r"(?:(?:[\w-]{1,63}\.){1,10}[^\W\d_]{2,24}(?::\d{1,5})?|(?:localhost|\d{1,3}(?:\.\d{1,3}){3}):\d{1,5})(?:/\S*)?"
)
# In a list whose rows differ in length, a comma parts a title from a URL if a capitalised word follows.
_RAGGED_TITLE = re.compile(r"[,;](?=[A-Z][a-z]+(?:\s|$))")
_FILE_NAME = re.compile(r"[^/]*\.(txt|opml|xml|csv|tsv|json|html?|rss|atom|toml)", re.IGNORECASE)


def address_from(text: str) -> str:
    """The URL that a person means by a typed address, which may lack its scheme; '' if none."""
    text = text.strip()
    is_bare = _BARE_ADDRESS.fullmatch(text) and not _FILE_NAME.fullmatch(text)
    return clean_url(f"http://{text}" if is_bare else text)


def read_opml(text: str) -> UrlList:
    found = UrlList([], is_opml=True, is_cut_off=not _OPML_END.search(text))
    if found.is_cut_off and (last := text.rfind("<")) > text.rfind(">"):
        text = text[:last]  # Half a tag may hold half an address.
    for outline in _elements(text, "outline"):
        if address := outline.get("xmlurl") or outline.get("url") or outline.get("htmlurl"):
            if url := address_from(address):
                found.urls.append(url)
                found.homes[url] = address_from(outline.get("htmlurl", ""))
            else:
                found.skipped.append(f"outline {address[:100]!r}")
    return found


def read_url_list(text: str) -> UrlList:
    """Every URL in a text of one entry a line. Comments, titles and other columns are passed over."""
    lines = [(number, line.strip()) for number, line in enumerate(text.replace("\0", "").splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line.strip(",;\t") and not line.startswith(("#", "//"))]
    _check_size(len(lines))
    delimiter = _delimiter([line for _, line in lines])
    found = UrlList([], is_opml=False)
    for number, line in lines:
        cells = _cells(_RAGGED_TITLE.sub(r"\t", line), delimiter)
        addresses = [_without_closing_marks(url) for cell in cells for url in _URL.findall(cell)]
        addresses = addresses or [cell.partition(" #")[0].strip("-*•\"' ") for cell in cells]
        if urls := [url for url in map(address_from, addresses) if url]:
            found.urls += urls
        else:
            found.skipped.append(f"line {number}: {line[:100]!r}")
    return found


def read_ping_list(text: str) -> PingList:
    root = next(_elements(text, "weblogUpdates"), {})
    updated = _date(root.get("updated", ""))
    pings = []
    for weblog in _elements(text, "weblog"):
        site, feed = clean_url(weblog.get("url", "")), clean_url(weblog.get("rssurl") or weblog.get("rss", ""))
        age = weblog.get("when", "")
        at = updated - int(age) if updated and age.isdecimal() and len(age) < 10 else _date(weblog.get("ts", ""))
        if site or feed:
            pings.append(Ping(site, feed, at))
    return PingList(pings)


def _elements(text: str, name: str) -> Iterator[dict[str, str]]:
    _, *tags = re.split(rf"<{name}(?=[\s/>])", _COMMENT.sub("", text), maxsplit=MAX_ENTRIES + 1, flags=re.IGNORECASE)
    _check_size(len(tags))
    for tag in tags:
        attributes = reversed(_ATTRIBUTE.findall(tag[:20_000]))
        yield {key.lower(): _unescape(double or single or bare).strip() for key, double, single, bare in attributes}


def _unescape(value: str) -> str:
    # Only whole entities: html.unescape alone would turn `?a=1&section=2` into `?a=1§ion=2`.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value) if "&" in value else value


def _check_size(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise ParseError(f"the list has more than the limit of {MAX_ENTRIES:,} entries")


def _delimiter(lines: list[str]) -> str:
    """The column separator. A URL may hold a comma or a semicolon, so these count only if every row has one."""
    rows = [line for line in lines if "://" in line] or lines[1:]
    return next((mark for mark in "\t;," if len(lines) > 1 and all(mark in row for row in rows)), "\t")


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [part for cell in next(csv.reader([line], delimiter=delimiter)) for part in cell.split("\t")]
    except csv.Error:
        return []


def _without_closing_marks(url: str) -> str:
    url = url.partition("](")[0].rstrip(",;'’*.")
    return url.removesuffix(")") if url.count(")") > url.count("(") else url


def _date(text: str) -> int | None:
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            date = parse(text)
            return int(date.replace(tzinfo=date.tzinfo or UTC).timestamp())
    return None
