"""What a URL or a content type says before anything is downloaded."""

import re
from enum import Enum
from urllib.parse import urlsplit

from feedhunt.domains import BLOG_PLATFORMS
from feedhunt.urls import bare_host, host_and_parents


class Hint(Enum):
    FEED = "feed"
    PAGE = "page"
    SKIP = "skip"
    UNKNOWN = "unknown"


SKIPPED_EXTENSIONS = frozenset(
    "7z aac apk avi avif bin bmp bz2 css csv deb dmg doc docx eot epub exe flac flv gif gz heic ico iso jar jpeg jpg "  # noqa: SIM905
    "js m4a m4v map mkv mobi mov mp3 mp4 mpeg mpg msi odp ods odt oga ogg ogv opus otf pdf pkg png ppt pptx ps psd rar "
    "rpm svg swf tar tgz tif tiff torrent ttf wasm wav webm webp whl wma wmv woff woff2 xls xlsx xz zip zst".split()
)
FEED_EXTENSIONS = frozenset({"rss", "atom", "rdf", "xml", "rss2", "opml"})
PAGE_EXTENSIONS = frozenset({"html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp"})
FEED_HOSTS = frozenset({"feedburner.com", "feedpress.me", "feedblitz.com", "feedproxy.google.com"})

# Blogs link to these all the time, and they are not blogs.
NOT_BLOGS = frozenset({
    "amazon.com", "amzn.to", "apple.com", "archive.org", "arxiv.org", "bit.ly", "bsky.app", "creativecommons.org",
    "discord.gg", "doi.org", "facebook.com", "feedly.com", "flickr.com", "github.com", "gitlab.com", "google.com",
    "googleusercontent.com", "gravatar.com", "imdb.com", "imgur.com", "instagram.com", "linkedin.com",
    "news.ycombinator.com", "patreon.com", "paypal.com", "pinterest.com", "reddit.com", "spotify.com",
    "stackoverflow.com", "t.co", "t.me", "tiktok.com", "twitter.com", "vimeo.com", "w3.org", "weibo.com",
    "whatsapp.com", "wikimedia.org", "wikipedia.org", "x.com", "youtu.be", "youtube.com",
})  # fmt: skip

_FEED_WORD = re.compile(r"(?<![a-z])(rss\d*|atom|feeds?|(rss|atom|news)feeds?)(?![a-z])", re.IGNORECASE)
_COMMENTS = re.compile(r"(^|[/=_.-])comments?([/&_.-]|$)|[?&]withcomments=|/(commits|recentchanges)\b", re.IGNORECASE)
_SECTION = re.compile(
    r"/(by[_-])?(tags?|tagged|categor(y|ies)|authors?|topics?|labels?|series|search)/|/-/|[?&](cat|tag|author|s)=",
    re.IGNORECASE,
)
_BLOG_WORD = re.compile(r"blog|journal|diary|/~|/(19|20)\d\d/", re.IGNORECASE)
_BLOGROLL = re.compile(r"blog-?roll|\.opml$|/(links?|friends|following|webring)(/|\.\w+)?$", re.IGNORECASE)


def hint_of(url: str) -> Hint:
    parts = urlsplit(url)
    name = parts.path.rpartition("/")[2].lower()
    extension = name.rpartition(".")[2] if "." in name else ""
    if extension in SKIPPED_EXTENSIONS or name.startswith("sitemap"):
        return Hint.SKIP
    if extension in FEED_EXTENSIONS or _FEED_WORD.search(f"{parts.hostname}{parts.path}?{parts.query}"):
        return Hint.FEED
    return Hint.PAGE if not name or extension in PAGE_EXTENSIONS else Hint.UNKNOWN


def may_be_readable(content_type: str) -> bool:
    """Whether a body of this type may be a page, a feed or a list. Servers mislabel feeds, so most types may."""
    family, _, kind = content_type.partition(";")[0].strip().lower().partition("/")
    if family in ("image", "audio", "video", "font", "model"):
        return False
    if family == "application":
        return any(word in kind for word in ("xml", "rss", "atom", "json", "html", "opml", "octet-stream", "php"))
    return kind not in ("css", "javascript", "csv", "calendar")


def _after_host(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.path}?{parts.query}" if parts.query else parts.path


def is_comment_feed(url: str) -> bool:
    return bool(_COMMENTS.search(_after_host(url)))


def is_section_feed(url: str) -> bool:
    """Whether a feed holds one tag, category or author of a blog."""
    return bool(_SECTION.search(_after_host(url)))


def is_on_feed_host(url: str) -> bool:
    return not FEED_HOSTS.isdisjoint(host_and_parents(bare_host(url)))


def is_never_a_blog(host: str) -> bool:
    return not NOT_BLOGS.isdisjoint(host_and_parents(host))


def is_blogroll(url: str) -> bool:
    return bool(_BLOGROLL.search(urlsplit(url).path))


def looks_like_blog_home(url: str) -> bool:
    return bool(re.fullmatch(r"/[^/]*(blog|journal|diary|notes)[^/]*/", urlsplit(url).path, re.IGNORECASE))


def looks_like_blog(url: str) -> bool:
    return bool(_BLOG_WORD.search(url)) or bare_host(url).partition(".")[2] in BLOG_PLATFORMS
