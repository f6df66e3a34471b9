"""Where a site's feed is likely to be when its page names none."""

import re
from urllib.parse import urlsplit

from feedhunt.discovery.findings import Page
from feedhunt.urls import bare_host, clean_url, folder_of, host_and_parents, origin_of, site_key

BY_DOMAIN = {
    "bearblog.dev": "/feed/", "blogspot.com": "/feeds/posts/default", "dreamwidth.org": "/data/atom",
    "ghost.io": "/rss/", "hashnode.dev": "/rss.xml", "hatenablog.com": "/feed", "livejournal.com": "/data/atom",
    "mataroa.blog": "/rss/", "medium.com": "/feed", "micro.blog": "/feed.xml", "substack.com": "/feed",
    "tistory.com": "/rss", "tumblr.com": "/rss", "wordpress.com": "/feed/",
}  # fmt: skip
# Hosts whose blogs are told apart by the first part of the path.
BY_ACCOUNT = {"medium.com": "/feed/{}", "dev.to": "/feed/{}", "write.as": "/{}/feed/", "note.com": "/{}/rss"}
BY_GENERATOR = {
    "astro": ["rss.xml"], "blogger": ["feeds/posts/default"], "docusaurus": ["blog/rss.xml"],
    "dotclear": ["feed/atom"], "drupal": ["rss.xml"], "eleventy": ["feed.xml", "feed/feed.xml"], "gatsby": ["rss.xml"],
    "ghost": ["rss/"], "hexo": ["atom.xml"], "hugo": ["index.xml"], "jekyll": ["feed.xml", "atom.xml"],
    "joomla": ["?format=feed"], "mkdocs": ["feed_rss_created.xml"], "movable type": ["atom.xml"], "nikola": ["rss.xml"],
    "pelican": ["feeds/all.atom.xml"], "publii": ["feed.xml"], "quarto": ["index.xml"], "squarespace": ["?format=rss"],
    "typecho": ["feed/"], "wix": ["blog-feed.xml"], "wordpress": ["feed/", "?feed=rss2"], "zola": ["atom.xml"],
}  # fmt: skip
# Many themes name their generator only in the footer, by a link.
CREDITS = {
    "getpelican.com": "pelican", "blog.getpelican.com": "pelican", "ghost.org": "ghost", "gohugo.io": "hugo",
    "hexo.io": "hexo", "jekyllrb.com": "jekyll", "octopress.org": "jekyll", "wordpress.org": "wordpress",
}  # fmt: skip
FOOTER_LINKS = 15
WELL_KNOWN = ["feed/", "feed.xml", "index.xml", "atom.xml", "rss.xml", "rss/"]

_USER_FOLDER = re.compile(r"/(?:u|users?|members?|people|profiles?|accounts?|blogs|c|channels?)/@?([^/]+)")
_NOT_A_BLOG_FOLDER = re.compile(
    r"\d+|.*[.].*|(.*-){2}.*|p|posts?|articles?|archives?|entry|entries|tags?|categor(y|ies)|authors?|page|about|wiki",
    re.IGNORECASE,
)


def is_account(url: str) -> bool:
    """Whether the first folder of a URL is plainly one user's, on a host of many."""
    return urlsplit(url).path.startswith(("/~", "/@")) or bare_host(url) in BY_ACCOUNT


def account_of(url: str) -> str:
    """The name, in lower case, of the user that a page belongs to; '' if its address does not say."""
    path = urlsplit(url).path.lower()
    if is_account(url):
        return path.split("/")[1].lstrip("@~")
    return found[1] if (found := _USER_FOLDER.match(path)) else ""


def wider_home(url: str) -> str:
    """Where to look for a feed if a linked page has none: its blog's home, then the host's; '' if nowhere."""
    homes = [likely_home(url)] if is_account(url) else [likely_home(url), f"{origin_of(url)}/"]
    return next((home for home in homes if site_key(home) != site_key(url)), "")


def likely_home(url: str) -> str:
    """The blog that a page seems to belong to: its host, or the first folder there."""
    folder, slash, _ = urlsplit(url).path[1:].partition("/")
    if folder and (is_account(url) or ((slash or folder == "blog") and not _NOT_A_BLOG_FOLDER.fullmatch(folder))):
        return f"{origin_of(url)}/{folder}/"
    return f"{origin_of(url)}/"


def implied_feeds(page: Page, home: str) -> list[str]:
    """Feeds that the page's platform or generator is known to publish."""
    host, account = bare_host(page.url), urlsplit(page.url).path[1:].partition("/")[0]
    if account and host in BY_ACCOUNT:
        return [clean_url(BY_ACCOUNT[host].format(account), page.url)]
    if paths := [BY_DOMAIN[domain] for domain in host_and_parents(host)[1:] if domain in BY_DOMAIN]:
        return [clean_url(paths[0], page.url)]
    if account.startswith("@"):  # Mastodon and its relatives
        return [clean_url(f"/{account}.rss", page.url)]
    credited = (CREDITS.get(bare_host(anchor.url), "") for anchor in page.anchors[-FOOTER_LINKS:])
    generator = page.generator.lower() or " ".join(credited)
    paths = [path for name, paths in BY_GENERATOR.items() if name in generator for path in paths]
    homes = dict.fromkeys([home, likely_home(page.url), f"{origin_of(page.url)}/"])
    return [folder + path for folder in homes for path in paths]


def guessed_feeds(home: str) -> list[str]:
    return [home + path for path in WELL_KNOWN]


def named_home(url: str) -> str:
    """The home of a blog whose address was given: that folder itself, unless it is a file or a date's folder."""
    is_folder = site_key(url) == site_key(folder_of(url)) and not re.search(r"/(19|20)\d\d/", url)
    return folder_of(url) if is_folder else likely_home(url)
