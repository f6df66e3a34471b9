"""What can be told from an address: its host, its owner, and whether a click on it pays."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

FREE_HOSTS = frozenset(
    """
    000webhostapp.com 20m.com 50megs.com altervista.org angelfire.com bearblog.dev beehiiv.com bitbucket.io blog.com
    blog.fc2.com blog.free.fr blog.jp blogdrive.com blogfa.com blogger.com blogsky.com blogsome.com blogspot.com
    bravenet.com canalblog.com codeberg.page edublogs.org egloos.com exblog.jp firebaseapp.com freehostia.com
    geocities.com github.io gitlab.io glitch.me godaddysites.com hashnode.dev hatenablog.com herokuapp.com
    jimdofree.com jimdosite.com livejournal.com medium.com mystrikingly.com narod.ru neocities.org netlify.app
    onrender.com over-blog.com pages.dev pixnet.net seesaa.net site123.me substack.com surge.sh tistory.com
    tripod.com tumblr.com ucoz.ru vercel.app web.app webflow.io webnode.page weebly.com wixsite.com wordpress.com
    workers.dev xanga.com yolasite.com
    """.split()  # noqa: SIM905
)

# These give each customer a subdomain, but are not all on the public suffix list.
BLOG_PLATFORMS = frozenset(
    """
    bearblog.dev blog.fc2.com blogspot.com dreamwidth.org ghost.io hashnode.dev hatenablog.com livejournal.com
    mataroa.blog medium.com micro.blog neocities.org over-blog.com pixnet.net substack.com tistory.com tumblr.com
    typepad.com weebly.com wordpress.com
    """.split()  # noqa: SIM905
)

# Where everyone's code, references, videos, share buttons and redirects live: linking there often promotes nobody.
COMMON_SITES = frozenset(
    """
    apple.com archive.org arxiv.org bsky.app codeberg.org creativecommons.org doi.org facebook.com feedblitz.com
    feedburner.com feedsportal.com flickr.com github.com gitlab.com google.com instagram.com linkedin.com
    patreon.com reddit.com skimresources.com spotify.com substack.com technorati.com twitter.com viglink.com
    wikipedia.org wordpress.com x.com ycombinator.com youtu.be youtube.com
    """.split()  # noqa: SIM905
)

SHORTENERS = frozenset({"bit.ly", "buff.ly", "goo.gl", "is.gd", "ow.ly", "t.co", "tinyurl.com"})

_HOST = re.compile(r"//(?:[^/?#@]*@)?([^/?#:\ud800-\udfff]{0,253})")
_AFFILIATE_PARAMETER = re.compile(
    r"[?&](?:aff(?:iliate)?(?:_?(?:id|code|sub))?|a_aid|campid|clickid|fpr|irclickid|lptag|partner_?id|ref_?id)="
)
_AMAZON_TAG = re.compile(r"[?&]tag=")
_AFFILIATE_NETWORKS = frozenset(
    """
    a8.net accesstrade.net admitad.com amzn.to anrdoezrs.net awin1.com clickbank.net digistore24.com dpbolvw.net
    jdoqocy.com kqzyfj.com linksynergy.com moshimo.com pxf.io shareasale.com sjv.io tkqlhce.com
    tradedoubler.com valuecommerce.com
    """.split()  # noqa: SIM905
)


def host_of(url: str) -> str:
    """A URL's host in lower case, or "" if it has none."""
    match = _HOST.search(url)
    return match[1].lower().rstrip(".") if match else ""


def is_address(host: str) -> bool:
    """Whether a host is an IP address."""
    return ":" in host or host.rpartition(".")[2].isdigit()


@lru_cache(maxsize=8192)
def owner_of(host: str) -> str:
    """The part of a host name that one person controls: example.co.uk, someone.github.io."""
    if is_address(host) or host.partition(".")[2] in BLOG_PLATFORMS:
        return host
    return _public_suffixes().privatesuffix(host) or host


def decode_host(host: str) -> str:
    """A host with its punycode decoded, since the hyphens of that encoding are not the owner's."""
    return ".".join(map(_decode_label, host.split(".")))


def free_host_of(host: str, free_hosts: Collection[str]) -> str | None:
    """The free host that this host is, or lies under."""
    while host and host not in free_hosts:
        host = host.partition(".")[2]
    return host or None


def is_affiliate_link(url: str, domain: str) -> bool:
    """Whether a link to this domain goes through an affiliate network or carries an affiliate's id."""
    if domain in _AFFILIATE_NETWORKS:
        return True
    pattern = _AMAZON_TAG if domain.startswith("amazon.") else _AFFILIATE_PARAMETER
    return "?" in url and pattern.search(url.lower()) is not None


def _decode_label(label: str) -> str:
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            return label.removeprefix("xn--").encode().decode("punycode")
    return label


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # slow to load, and most commands never judge a blog

    return PublicSuffixList()
