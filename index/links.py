"""Gives all the spellings of an address one key, such as `example.com/post?id=1`.

Indexes and stores hold these keys, so a change to them needs a new index format.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

_PARTS = re.compile(
    r"(?:(?:https?:)?//(?:[^/?#]*@)?)?([^/?#:]*|\[[^\]]*\])(?::(\d+))?(/[^?#]*)?(?:\?([^#]*))?(#.*)?", re.I | re.S
)
_PLAIN = re.compile(r"https?://([a-z0-9.-]++)((?:/(?!index\.)[\w.~@:+,=!()-]*+)*+)(?:#[\w-]*+)?", re.ASCII)
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\]")
_SUBDOMAINS = ("www", "www1", "www2", "m", "mobile", "amp")
_SAME_SITE = {
    "twitter.com": "x.com", "dx.doi.org": "doi.org", "export.arxiv.org": "arxiv.org", "youtu.be": "youtube.com",
    "youtube-nocookie.com": "youtube.com", "old.reddit.com": "reddit.com", "new.reddit.com": "reddit.com",
    "np.reddit.com": "reddit.com",
}  # fmt: skip
_CASELESS = ("doi.org", "github.com", "reddit.com", "x.com")
_INDEX_FILES = ("/index.html", "/index.htm", "/index.php")
# These patterns are compiled on first use, which spares the searches that name no link.
_TRACKING = (
    r"(?i)(?:(?:utm|mtm|pk|_hs|hsa|oly|vero|guce)_?\w*|mc_[ce]id|at_(?:medium|campaign)|(?:fb|g|d|y|tw|tt|ms)clk?id"
    r"|[gw]braid|gad_\w+|igsh(?:id)?|srsltid|mkt_tok|_g[al]|xtor|[no]cid|cmp(?:id)?|wt[._]mc\w*|phpsessid|j?sessionid"
    r"|ref(?:_|_src|_url|errer)?|smid|smtyp|unlocked_article_code|ck_subscriber_id|_bhlid|guccounter|triedredirect"
    r"|__twitter_impression|usp)(?:=|$)"
    r"|(?:source|from|src|via|partner|emc)=(?:rss|feed|atom|twitter|newsletter)|amp(?:=1|=true|=)?$"
)
_TRACKING_BY_DOMAIN = {
    "blogspot.com": ("m", "showComment"), "medium.com": ("source", "sk", "gi"), "spotify.com": ("si",),
    "substack.com": ("r", "s", "showWelcomeOnShare", "publication_id", "post_id", "isFreemail"),
    "youtube.com": ("si", "feature"), "x.com": ("s", "t", "lang"), "github.com": ("tab",),
}  # fmt: skip
# Pages that stand for another: by host, a pattern for the path and query that finds the other's address.
_WRAPPERS = {
    "web.archive.org": r"/web/[\d*]+(?:[a-z]{2}_)?/(.+)",
    "google.com": r"/url\?(?:.*&)?(?:q|url)=(http[^&]+)",
    "l.facebook.com": r"/l\.php\?(?:.*&)?u=(http[^&]+)",
    "youtube.com": r"/redirect\?(?:.*&)?q=(http[^&]+)",
    "t.umblr.com": r"/redirect\?(?:.*&)?z=(http[^&]+)",
    "href.li": r"/\?(http.+)",
}
# Sites that have many addresses for one thing: by host, a pattern that finds its id, and the key's form.
_IDS = {
    "youtube.com": (r"/(?:watch/?\?(?:.*&)?v=|(?:embed|shorts|live|v)/(?!videoseries))([\w-]+)", "/watch?v={}"),
    "arxiv.org": (r"/(?:abs|pdf|html|format)/(\d{4}\.\d{4,5}|[\w.-]+/\d{7})", "/abs/{}"),
    "x.com": (r"/(?:\w+|i/web)/status(?:es)?/(\d+)", "/i/status/{}"),
    "reddit.com": (r"(?:/r/\w+)?/comments/(\w+)(?:/[^/?]*)?/?(?:\?|$)", "/comments/{}"),
    "stackoverflow.com": (r"/q(?:uestions)?/(\d+)", "/questions/{}"),
    "amazon": (r"(?:/[^/?]+)?/(?:dp|gp/product|exec/obidos/ASIN)/(\w{10})\b", "/dp/{}"),
}
_MOST_WRAPPERS = 3


def link_key(url: str, _depth: int = 0) -> str:
    """The key of a web address, which may lack its scheme; '' if it is none. A home page's key is its host."""
    if (plain := _PLAIN.fullmatch(url)) and (host := _ordinary_site(plain[1])):  # as most are
        return host + plain[2].rstrip("/")
    parts = _PARTS.fullmatch(url.strip())
    if not parts or not (host := site_of(parts[1])):
        return ""
    port, path, query, fragment = (part or "" for part in parts.groups()[1:])
    if parts[1].lower().endswith("youtu.be") and path[1:]:
        path, query = f"/v{path}", ""
    rest = f"{path}?{query}" if query else path
    if host in _WRAPPERS and _depth < _MOST_WRAPPERS and (inner := re.match(_WRAPPERS[host], rest)):
        address = inner[1] if "/" in inner[1] else unquote(inner[1])
        if key := link_key(re.sub(r"^(https?:)/*", r"\1//", address), _depth + 1):
            return key
    pattern, form = _IDS.get("amazon" if host.startswith("amazon.") else host, ("", ""))
    if pattern and (found := re.match(pattern, rest)):
        return host + form.format(found[1])
    key = (host if port in ("", "80", "443") else f"{host}:{port}") + _path(host, path)
    if query and (parameters := sorted(map(unquote_plus, filter(_is_needed_on(host), query.split("&"))))):
        key += "?" + "&".join(parameters)
    # Only an application's route names another page.
    return key + unquote(fragment).rstrip("/") if fragment[1:2] in ("!", "/") and fragment[2:] else key


@lru_cache(maxsize=4096)
def site_of(host: str) -> str:
    """A host name in ASCII, without `www.` and the like; '' if it is none."""
    try:
        host = unquote(host).strip(".").lower()
        host = host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return ""
    first, _, rest = host.partition(".")
    host = (rest if first in _SUBDOMAINS and "." in rest else host).replace(".m.wikipedia.", ".wikipedia.")
    return _SAME_SITE.get(host, host) if len(host) <= 253 and _HOST.fullmatch(host) else ""


@lru_cache(maxsize=4096)
def _ordinary_site(host: str) -> str:
    """As `site_of`, but '' for a site whose paths have rules of their own."""
    site = site_of(host)
    is_special = site in _WRAPPERS or site in _IDS or site in _CASELESS or site.startswith("amazon.")
    return "" if is_special else site


def host_of_key(key: str) -> str:
    """The host, with any port."""
    return key.partition("/")[0].partition("?")[0].partition("#")[0]


def without_tracking(url: str) -> str:
    """An address as it was written, less the parameters and the fragment that its key leaves out."""
    if not (parts := _PARTS.fullmatch(url)):
        return url
    query = "&".join(filter(_is_needed_on(site_of(parts[1])), (parts[4] or "").split("&")))
    route = parts[5] if "#" in link_key(url) and parts[5] else ""
    return url.partition("#")[0].partition("?")[0] + (query and f"?{query}") + route


def _path(host: str, path: str) -> str:
    path = unquote(path).partition(";jsessionid=")[0].rstrip("/")
    if path.endswith(_INDEX_FILES):
        path = path.rpartition("/")[0]
    if host == "github.com":
        path = path.removesuffix(".git")
    elif host.endswith(".wikipedia.org"):
        path = path.replace(" ", "_")
    return path.lower() if host in _CASELESS else path


def _is_needed_on(host: str) -> Callable[[str], bool]:
    """A test of whether a `name=value` helps to say which of a host's pages is meant."""
    own, is_tracking = _TRACKING_BY_DOMAIN.get(".".join(host.split(".")[-2:]), ()), re.compile(_TRACKING).match
    return lambda pair: bool(pair) and not is_tracking(pair.removeprefix("amp;")) and pair.partition("=")[0] not in own
