"""One address for each page, and the addresses that lead a crawler in circles."""

import re
from collections import Counter
from urllib.parse import unquote

from feedhunt.store.records import digest_of
from feedhunt.urls import clean_url, without_credentials, without_tracking

MOST_FOLDERS = 30
MOST_PARAMETERS = 10
MOST_REPEATS = 3

_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sessionid|sid)=[^/?;]*|/\((?:[A-Z]\([\w-]{16,}\))+\)", re.I)
# Short names such as `s` and `sid` also number stories, so their value must look like a token.
_IDLE_PARAMETER = re.compile(
    r"(?:aspsessionid\w*|session[_-]id|sessid|oscsid|zenid|cfid|cftoken|replytocom)="
    r"|(?:s|sid|sess|session)=(?!(?:[a-z]+|\d{1,4})(?:[_-](?:[a-z]+|\d{1,4}))+$)(?=[a-z-]*\d)[\w-]{16,}$",
    re.IGNORECASE,
)
_CALENDAR = re.compile(
    r"(?<![a-z])(?:calendar|kalender|calendrier|calendario|agenda)"
    r"|[?&][\w\[\]%-]{0,30}(?:year|month|week|day|date)\w{0,10}="
    r"|(?:/|=)(?:19|20)\d\d(?:[-/]?w?\d\d?){1,2}(?:/|\.\w+)?(?:$|[?&])|(?:/|=)\d{10}(?:$|&)",
    re.IGNORECASE,
)


def page_url(link: str, base: str = "") -> str:
    """The absolute form of a link, without fragment, password, session id or tracking; '' if it has none."""
    url = without_credentials(clean_url(link, base))
    if ";" in url or "(" in url:
        url = _SESSION_IN_PATH.sub("", url)
    if "?" not in url:
        return url
    address, _, query = without_tracking(url).partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _IDLE_PARAMETER.match(pair))
    return f"{address}?{kept}" if kept else address


def page_key(url: str) -> int:
    """The same whatever the scheme, the `www.`, the escaping and the order of the parameters."""
    address, _, query = url.removeprefix("http://").removeprefix("https://").removeprefix("www.").partition("?")
    return digest_of(unquote(f"{address}?{'&'.join(sorted(query.split('&')))}", "latin-1").encode())


def extension_of(url: str) -> str:
    name = url.partition("?")[0].rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_runaway(url: str) -> bool:
    """Whether an address has grown as they do when each page adds to its own: /a/b/a/b/a/b/a/b/."""
    address, _, query = url.partition("?")
    folders, parameters = address.split("/")[3:], query.split("&")
    if len(folders) > MOST_FOLDERS or len(parameters) > MOST_PARAMETERS:
        return True
    words = [folder for folder in folders if not folder.isdigit()] + parameters
    return len(words) > MOST_REPEATS and max(Counter(words).values()) > MOST_REPEATS


def may_be_calendar(url: str) -> bool:
    return bool(_CALENDAR.search(url, url.find("/", len("https://"))))
