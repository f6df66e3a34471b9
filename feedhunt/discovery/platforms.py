"""Where a site's feed is likely to be when its page names none."""

import re
from urllib.parse import urlsplit

from feedhunt.discovery.findings import Page
from feedhunt.urls import bare_host, clean_url, host_and_parents, origin_of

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
WELL_KNOWN = ["feed/", "feed.xml", "index.xml", "atom.xml", "rss.xml", "rss/"]

_NOT_A_BLOG_FOLDER = re.compile(
    r"\d+|.*[.].*|(.*-){2}.*|p|posts?|articles?|archives?|entry|entries|tags?|categor(y|ies)|authors?|page|about|wiki",
    re.IGNORECASE,
)


def likely_home(url: str) -> str:
    """The blog that a page seems to belong to: its host, or the first folder there."""
    folder, slash, _ = urlsplit(url).path[1:].partition("/")
    is_account = folder.startswith(("~", "@")) or bare_host(url) in BY_ACCOUNT
    if folder and (is_account or ((slash or folder == "blog") and not _NOT_A_BLOG_FOLDER.fullmatch(folder))):
        return f"{origin_of(url)}/{folder}/"
    return f"{origin_of(url)}/"


def implied_feeds(page: Page) -> list[str]:
    """Feeds that the page's platform or generator is known to publish."""
    host, account = bare_host(page.url), urlsplit(page.url).path[1:].partition("/")[0]
    if account and host in BY_ACCOUNT:
        return [clean_url(BY_ACCOUNT[host].format(account), page.url)]
    if paths := [BY_DOMAIN[domain] for domain in host_and_parents(host)[1:] if domain in BY_DOMAIN]:
        return [clean_url(paths[0], page.url)]
    if account.startswith("@"):  # Mastodon and its relatives
        return [clean_url(f"/{account}.rss", page.url)]
    generator = page.generator.lower()
    paths = [path for name, paths in BY_GENERATOR.items() if name in generator for path in paths]
    homes = dict.fromkeys([likely_home(page.url), f"{origin_of(page.url)}/"])
    return [home + path for home in homes for path in paths]


def guessed_feeds(page: Page) -> list[str]:
    return [likely_home(page.url) + path for path in WELL_KNOWN]
