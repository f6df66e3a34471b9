import pytest

from feedhunt.errors import ParseError
from tests.feeds.samples import at, read

ARTICLE = """<article class="h-entry h-full"><a class="p-name u-url" href="/1">Locks</a>
    <time class="dt-published" datetime="2024-03-14T10:00:00Z">March</time> <a class="p-category" href="/t">canals</a>
    <div class="e-content"><p>Eleven <a href="/map">locks</a>.</p><p>One boat.</p></div>
    <div class="h-entry"><p class="e-content">A reply</p></div></article>"""
NOTE = """<li class="h-entry"><p class="p-name p-content">Geese again</p><a class="u-url" href="2">#</a>
    <a class="p-author h-card" href="/bo">Bo</a></li>"""


def test_a_page_of_entries_is_a_feed():
    card = '<a class="h-card" href="/">Ann</a>'
    feed = read(f'<html><title>Canal Days</title>{card}<div class="h-screen">{ARTICLE}{NOTE}</div>')
    assert (feed.title, feed.is_page) == ("Canal Days", True)
    assert [(post.url, post.title, post.text, post.author, post.published, post.tags) for post in feed.posts] == [
        ("http://blog.test/1", "Locks", "Eleven locks.\nOne boat.", "Ann", at("2024-03-14 10:00"), ("canals",)),
        ("http://blog.test/notes/2", "", "Geese again", "Bo", None, ()),
    ]


def test_bare_entries_and_dates_in_two_parts():
    date = '<span class="dt-published"><time class="value">2024-03-14</time> at <time class="value">10:00</time></span>'
    feed = read(
        f'<html><li class="h-entry"><a href="/1">Locks</a> {date}</li><li><a class="h-entry" href="/2">Geese</a>'
    )
    assert [(post.url, post.title) for post in feed.posts] == [
        ("http://blog.test/1", "Locks"),
        ("http://blog.test/2", "Geese"),
    ]
    assert feed.posts[0].published == at("2024-03-14 10:00")


def test_only_the_new_entry_is_read_at_the_next_poll():
    first = read(f'<html><main class="h-feed">{ARTICLE}')
    later = read(f'<html><main class="h-feed">{NOTE}{ARTICLE}', known=first.item_hashes)
    assert [post.text for post in later.posts] == ["Geese again"]


@pytest.mark.parametrize(
    "body",
    [
        ARTICLE,
        f'<link rel="alternate" type="application/rss+xml" href="/rss">{ARTICLE}{NOTE}',
        '<div class="h-entry e-content p-name">' * 5_000,
    ],
    ids=["a post's own page", "a page with a real feed", "endless nesting"],
)
def test_other_pages_are_not(body):
    with pytest.raises(ParseError, match="not a feed"):
        read(f"<html>{body}")
