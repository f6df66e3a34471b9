"""Decides which site a feed speaks for, and whether it duplicates a feed that we follow. Pure functions.

Anyone can claim any home page, and on a shared host anyone can publish beside anyone else. So a claim counts only
where the page, or the place of the feed itself, agrees with it.
"""

from dataclasses import dataclass
from enum import Enum, auto

from feedhunt.discovery import hints
from feedhunt.discovery.platforms import likely_home
from feedhunt.feeds.model import ParsedFeed
from feedhunt.store.records import Feed, FeedState
from feedhunt.urls import folder_of, is_below, site_key, without_credentials


@dataclass(frozen=True)
class NewFeed:
    url: str
    home: str
    speaks_for_home: bool
    advertised: bool  # by a page of that home
    is_named: bool  # this very feed, by the operator or a list
    is_sought: bool  # this feed or its page

    @property
    def site(self) -> str:
        return self.home if self.speaks_for_home else without_credentials(self.url)


@dataclass(frozen=True)
class Comparison:
    """How a new feed's posts compare with those stored for a known one."""

    is_same_blog: bool
    has_more_posts: bool
    is_fuller: bool
    is_dying: bool  # the stored feed
    has_other_posts: bool  # the stored feed
    is_mirror: bool  # the same document, served at another address


class Relation(Enum):
    NONE = auto()
    REPEATS = auto()  # another feed of the same site
    MIRRORS = auto()  # the same feed at another address, which may one day go its own way
    REPLACES = auto()


def home_of(url: str, feed: ParsedFeed, page: str) -> str:
    """The home page that a feed declares, unless its own place shows that to be stale or too wide."""
    folder, around_page = folder_of(url), page and likely_home(page)
    if page and not is_below(page, feed.home) and is_below(url, around_page):
        return around_page
    is_deeper = is_below(folder, feed.home) and site_key(folder) != site_key(feed.home)
    holds_its_posts = bool(feed.posts) and all(is_below(post.url, folder) for post in feed.posts)
    return folder if is_deeper and holds_its_posts and is_below(page or folder, folder) else feed.home


def relation(new: NewFeed, old: Feed, posts: Comparison) -> Relation:
    same_site = old.speaks_for_home and site_key(old.site) == site_key(new.home)
    same_folder = site_key(folder_of(new.url)) == site_key(folder_of(old.url))
    may_take_over = same_site and new.speaks_for_home and (new.advertised or same_folder)
    if posts.is_dying:
        return Relation.REPLACES if may_take_over and (new.advertised or posts.is_same_blog) else Relation.NONE
    if posts.is_mirror and not same_site:
        is_at_home = new.advertised or site_key(folder_of(new.url)) == site_key(new.home)
        if not (is_at_home and new.speaks_for_home):
            return Relation.MIRRORS
        return Relation.NONE if posts.has_other_posts else Relation.REPLACES  # It may have planted those.
    if new.is_named:
        return Relation.MIRRORS if posts.is_mirror else Relation.NONE
    if old.state is FeedState.REMOVED or old.is_screened_out:  # so it has no posts to compare
        return Relation.REPEATS if may_take_over else Relation.NONE
    if not posts.is_same_blog:
        return Relation.NONE
    is_only_a_section = hints.is_section_feed(old.url) and not hints.is_section_feed(new.url)
    is_better = is_only_a_section or posts.is_fuller or (new.advertised and posts.has_more_posts)
    if is_better and may_take_over and old.is_polled and not old.was_named:
        return Relation.REPLACES
    lies_within = same_folder or (is_below(new.url, folder_of(old.url)) and not new.is_sought)
    is_outranked = new.advertised and not old.advertised and not same_folder
    if not is_only_a_section and (lies_within or (same_site and not is_outranked)):
        return Relation.REPEATS
    return Relation.NONE
