"""How a feed blocks, deletes, ends and moves."""

import pytest

from feedhunt.feeds.identity import identity_of
from tests.feeds.samples import URL, atom, item, json_feed, read, rss

BLOCKS = {
    "<itunes:block>Yes</itunes:block>": True,
    "<itunes:block>No</itunes:block>": False,
    "<itunes:block/>": False,
    "<googleplay:block> yes </googleplay:block>": True,
    '<p:block xmlns:p="https://podcastindex.org/namespace/1.0">yes</p:block>': True,
    '<podcast:block id="spotify">yes</podcast:block>': False,
    '<podcast:block id="feedhunt">yes</podcast:block>': True,
    '<podcast:block>yes</podcast:block><podcast:block id="google">no</podcast:block>': True,
    '<podcast:block>yes</podcast:block><podcast:block id="feedhunt">no</podcast:block>': False,
    "<itunes:block>yes</itunes:block><podcast:block>no</podcast:block>": True,
    "<city:block>yes</city:block>": False,
}


@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_binds_its_channel_or_its_item_alone(block):
    feed = read(rss(block, item(title="One")))
    assert (feed.noindex, feed.posts[0].noindex) == (BLOCKS[block], False)
    feed = read(rss(item(block, title="One"), item(title="Two")))
    assert (feed.noindex, *(post.noindex for post in feed.posts)) == (False, BLOCKS[block], False)


def entry(guid, day):
    return f"<entry><id>{guid}</id><title>One</title><updated>2024-03-0{day}T10:00:00Z</updated></entry>"


def tombstone(guid, day):
    namespace = 'xmlns:t="http://purl.org/atompub/tombstones/1.0"'
    return (
        f'<t:deleted-entry {namespace} ref="{guid}" when="2024-03-0{day}T10:00:00Z"><link href="/x"/></t:deleted-entry>'
    )


@pytest.mark.parametrize("guid", ["tag:blog.test,2024:1", "https://blog.test/?p=1&amp;v=2"])
def test_a_tombstone_names_the_stored_guid_at_every_poll(guid):
    first = read(atom(entry(guid, 1), entry("b", 2)))
    later = read(atom(tombstone(guid, 3), entry("b", 2)), known=first.item_hashes)
    assert later.deleted == {identity_of(first.posts[0]).guid}
    assert later.home == first.home


@pytest.mark.parametrize(("changed", "is_deleted"), [(1, True), (2, True), (3, False)])
def test_an_entry_outlives_only_an_older_tombstone(changed, is_deleted):
    feed = read(atom(tombstone("a", 2), entry("a", changed)))
    assert (bool(feed.deleted), not feed.posts) == (is_deleted, is_deleted)


@pytest.mark.parametrize("value", [True, False, "false", None])
def test_an_expired_json_feed(value):
    assert read(json_feed(expired=value)).expired is (value is True)


@pytest.mark.parametrize(
    ("written", "moved_to"), [(" https://new.test/f ", "https://new.test/f"), (URL, ""), ("no", "")]
)
def test_a_new_feed_url(written, moved_to):
    assert read(rss(f"<itunes:new-feed-url>{written}</itunes:new-feed-url>")).moved_to == moved_to
