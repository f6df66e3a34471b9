"""One spelling for each URL, and what can be said of a URL without fetching it."""

import ipaddress
import re
from urllib.parse import quote, unquote, urljoin, urlsplit

MAX_LENGTH = 2048
DEFAULT_PORTS = {"http": 80, "https": 443}

_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_HOST_IN_URL = re.compile(r"[^:/?#]+://(?:[^/?#]*@)?(?:\[([^\]/?#]+)\]|([^:/?#]*))")
_FEED_SCHEME = re.compile(r"(?:feed|pcast|itpc):(?://)?(?P<inner>https?://)?", re.IGNORECASE)
# Stored link hashes leave these out, so a further one needs a migration of those.
_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk)_\w*|mc_[ce]id|at_(?:medium|campaign)|(?:fb|g|d|y)clid|msclkid|[gw]braid|igshid|srsltid|mkt_tok"
    r"|_g[al]|_hs\w+|xtor|ncid|cmpid|ocid|wt[._]mc\w*|phpsessid|j?sessionid|ref_src)="
    r"|(?:ref|source|from|src)=(?:rss|feed|atom)",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"https?://(?:www\.)?", re.IGNORECASE)
_USERINFO = re.compile(r"(?<=://)[^/\s]*@")
_SECRET_PARAMETER = re.compile(
    r"([?&;](?:[\w.-]{0,30}(?:token|key|secret|passw(?:or)?d|signature|credential)s?"
    r"|(?:auth|access|pass)[_-]?code|auth|authorization|pass|pwd?|sig|code|hash|jwt|session|sid|access|private)=)[^&\s]+",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"(?<=[?&])(?:([^&=\s]*)=)?([^&\s]*)")
# The parameters that choose what a feed holds. Any other may be what unlocks it.
_ORDINARY_PARAMETER = re.compile(
    r"feed|format|fmt|alt|output|(post_)?type|kind|mode|view|option|task|action|paged?|limit|count|max-results"
    r"|lang(uage)?|cat(egory)?|tags?|author|user|q|s|search|sort|orderby|(channel|playlist)_id|utm_\w+|rss2?|atom",
    re.IGNORECASE,
)
_POSSIBLE_TOKEN = re.compile(r"[\w-]{6,}")
# A UUID, or a long run of letters and digits; base64 for URLs breaks one with - and _.
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_RUN = re.compile(r"(?<![\w%-])[\w-]{20,}", re.ASCII)
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[A-Za-z])")
_CHARACTERS_A_CHANGE = 4
_COMMON_LETTERS = frozenset("etaoinsrhldcum")
_HEX = re.compile("[0-9a-f]+")
_UNPRONOUNCEABLE = re.compile(r"[a-z]\d+[a-z]|q[^u]|[jvxz][^aeiouy\d]{2}|[^aeiouyhs\d]{5}", re.IGNORECASE)
_URL_IN_TEXT = re.compile(r"(\w{1,20}://[^/\s]*)(\S*)")


def clean_url(text: str, base: str = "") -> str:
    """The absolute http(s) form of a link, without its fragment; '' if it has none."""
    text = text.strip()
    if scheme := _FEED_SCHEME.match(text):
        text = (scheme["inner"] or "http://") + text[scheme.end() :]
    try:
        parts = urlsplit(urljoin(base, text) if base else text)
        host, port = clean_host(parts.hostname or ""), parts.port
        if parts.scheme not in DEFAULT_PORTS or not host:
            return ""
        user = _escape(parts.netloc.rpartition("@")[0], "%:!$&'()*+,;=")
        path, query = _escape(parts.path or "/"), _escape(parts.query)
    except ValueError:
        return ""
    netloc = f"[{host}]" if ":" in host else host
    if port not in (None, DEFAULT_PORTS[parts.scheme]):
        netloc += f":{port}"
    url = f"{parts.scheme}://{user}{'@' if user else ''}{netloc}{path}{'?' if query else ''}{query}"
    return url if len(url) <= MAX_LENGTH else ""


def clean_host(name: str) -> str:
    """A host name in lower-case ASCII; '' if it is no host name."""
    name = name.lower().removesuffix(".")
    try:
        if ":" in name:
            return str(ipaddress.IPv6Address(name.partition("%")[0]))
        if not name.isascii():
            import idna

            name = idna.encode(name, uts46=True).decode()
    except ValueError:
        return ""
    return name if len(name) <= 253 and _HOST.fullmatch(name) else ""


def _escape(text: str, safe: str = "%/:?@!$&'()*+,;=[]") -> str:
    return quote(text, safe)


def host_of(url: str) -> str:
    """As `urlsplit(url).hostname`, which is too slow for something asked of every link and every result."""
    found = _HOST_IN_URL.match(url)
    return (found[1] or found[2]).lower() if found else ""


def bare_host(url: str) -> str:
    return host_of(url).removeprefix("www.")


def endpoint_of(url: str) -> str:
    """`host:port`, the unit in which the operator's trust is given."""
    parts = urlsplit(url)
    return f"{parts.hostname}:{parts.port or DEFAULT_PORTS.get(parts.scheme, 0)}"


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def folder_of(url: str) -> str:
    """The URL up to the last slash of its path."""
    return origin_of(url) + urlsplit(url).path.rpartition("/")[0] + "/"


def site_key(url: str) -> str:
    """A home page's address without what varies freely: scheme, www, index file, final slash."""
    parts = urlsplit(url)
    path = re.sub(r"/(index\.\w+)?$", "", parts.path)
    key = parts.netloc.rpartition("@")[2].removeprefix("www.") + path
    return f"{key}?{parts.query}" if parts.query else key


def is_below(url: str, home: str) -> bool:
    """Whether a URL is the home page or lies under it."""
    if bare_host(url) != bare_host(home):  # as with most links, which spares them the slow `site_key`
        return False
    return (site_key(url).partition("?")[0] + "/").startswith(site_key(home).partition("?")[0] + "/")


def host_and_parents(host: str) -> list[str]:
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def is_on_host(url: str, host: str) -> bool:
    """Whether a URL is on a host or on one of its subdomains."""
    return f".{host_of(url)}".endswith(f".{host}")


def is_tracking(parameter: str) -> bool:
    """Whether a `name=value` says only where a reader came from, and not which page is meant."""
    return bool(_TRACKING.match(parameter))


def without_tracking(url: str) -> str:
    address, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not is_tracking(pair))
    return f"{address}?{kept}" if kept else address


def comparable(url: str) -> str:
    """A link without what varies while the page stays the same: scheme, "www.", last slash, tracking."""
    rest, _, fragment = _SCHEME.sub("", url, count=1).partition("#")
    page, _, query = rest.partition("?")
    host, _, path = page.partition("/")
    address = f"{host.lower()}/{path.rstrip('/')}" if url else ""
    if not (query or fragment):
        return address
    return "&".join([address, *(part for part in (*query.split("&"), fragment) if part and not is_tracking(part))])


def without_credentials(url: str) -> str:
    return _USERINFO.sub("", url, count=1) if "@" in url else url


def with_credentials_of(known: str, url: str) -> str:
    """A URL with the credentials of another, if it is on the same origin or on that origin's https."""
    origin = origin_of(known)
    if origin_of(url) not in (origin, origin.replace("http:", "https:", 1)) or without_credentials(known) == known:
        return url
    return urlsplit(url)._replace(netloc=urlsplit(known).netloc).geturl()


def holds_secret(url: str, *, in_path: bool = True) -> bool:
    """With `in_path`, which is for addresses that we were given, any unusual parameter may be one too."""
    return redact(url, in_path=in_path) != url or (in_path and any(map(_possible_token, _PARAMETER.finditer(url))))


def redact(text: str, *, in_path: bool = True) -> str:
    """Text with the passwords and tokens of any URLs in it starred out; with `in_path`, random-looking runs too."""

    def starred(url: re.Match[str]) -> str:
        rest = _SECRET_PARAMETER.sub(r"\1***", url[2])
        if in_path:
            rest = _RUN.sub(lambda run: "***" if _looks_random(run[0]) else run[0], rest)
            rest = _PARAMETER.sub(_without_token, rest)
        return _USERINFO.sub("***@", url[1]) + rest

    return _URL_IN_TEXT.sub(starred, text)


def token_parts(url: str) -> list[str]:
    """The parts of a URL's path and unusual parameters that look made by a machine, however short of a password."""
    parts = urlsplit(url)
    values = [found[2] for found in _PARAMETER.finditer(f"?{parts.query}") if _possible_token(found)]
    pieces = re.findall(r"[\w-]{8,}", unquote(f"{parts.path} {' '.join(values)}"), re.ASCII)
    return [piece for piece in pieces if _looks_random(piece) or any(map(_is_no_word, re.split("[-_]", piece)))]


def _is_no_word(run: str) -> bool:
    if run.isdigit():
        return len(run) > len("20240305")
    changes = len(_CHANGE_OF_KIND.findall(run))
    if len(run) >= 8 and (changes * _CHARACTERS_A_CHANGE > len(run) or _HEX.fullmatch(run)):
        return True
    if len(run) < 12:
        return False
    is_mostly_common = sum(letter in _COMMON_LETTERS for letter in run.lower()) >= 0.7 * len(run)
    return bool(_UNPRONOUNCEABLE.search(run)) or (len(run) >= 16 and not is_mostly_common) or len(run) >= 20


def _possible_token(parameter: re.Match[str]) -> str:
    name, value = parameter.groups()
    is_ordinary = _ORDINARY_PARAMETER.fullmatch(name or value) or (name == "id" and value.isdigit())
    return token[0] if not is_ordinary and (token := _POSSIBLE_TOKEN.match(value)) else ""


def _without_token(parameter: re.Match[str]) -> str:
    """A word or a number stays, so that the operator can still tell addresses apart."""
    token = _possible_token(parameter)
    is_mixed = any(map(str.isdigit, token)) and any(map(str.isalpha, token))
    return parameter[0].replace(token, "***") if is_mixed else parameter[0]


def _looks_random(run: str) -> bool:
    """Unlike a slug or a name with a number in it, a token keeps changing between letter cases and digits."""
    if run not in (run.lower(), run.upper()) and len(_CHANGE_OF_KIND.findall(run)) * _CHARACTERS_A_CHANGE >= len(run):
        return True
    unbroken = (piece for piece in re.split("[-_]", run) if len(piece) >= 20)
    return bool(_UUID.search(run)) or any(len(re.findall(r"\d+|\D+", piece)) > 3 for piece in unbroken)
