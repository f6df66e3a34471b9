"""Links, people, files and the feed's own details."""

import pytest

from feedhunt.feeds import parse_feed
from tests.feeds.samples import HOME, URL, at, atom, atom_post, cdata, item, only_post, read, rss, rss_post


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("1.html", HOME + "1.html"),
        ("/a/../1", "http://blog.test/1"),
        ("//other.test/1", "http://other.test/1"),
        ("www.other.test/1", "http://www.other.test/1"),
        ("blog.test/1", "http://blog.test/1"),
        ("\n  HTTP://blog.test/a b\n", "http://blog.test/a%20b"),
        (cdata("http://blog.test/?a=1&amp;b=2"), "http://blog.test/?a=1&b=2"),
        ("javascript:alert(1)", HOME),
        ("http://[your-site]/1", HOME),
        ("http://blog.test:port/", HOME),
        ("", HOME),
    ],
)
def test_links(link, url):
    assert rss_post(title="Tides", link=link).url == url


@pytest.mark.parametrize(
    ("element", "guid", "url"),
    [
        ("<guid>http://blog.test/1</guid>", "http://blog.test/1", "http://blog.test/1"),
        ('<guid isPermaLink="false">http://blog.test/1</guid>', "http://blog.test/1", HOME),
        ("<guid> 123 </guid>", "123", HOME),
    ],
)
def test_a_guid_as_the_link(element, guid, url):
    post = rss_post(element, title="Tides")
    assert (post.guid, post.url) == (guid, url)


def test_the_original_link_beats_feedburners():
    assert rss_post(link="http://proxy.test/~3/x", feedburner_origLink="/1").url == "http://blog.test/1"


def test_the_page_is_chosen_among_atom_links():
    others = '<link rel="replies" href="/c"/><link type="application/pdf" href="/p"/>'
    assert atom_post(f'{others}<link href="/1"/><link rel="edit" href="/e"/>').url == "http://blog.test/1"


def test_nested_bases():
    content = '<content type="html" xml:base="/files/">&lt;a href="f">f&lt;/a></content>'
    entry = f'<entry xml:base="2024/"><link xml:base="03/" href="tides"/>{content}</entry>'
    post = only_post(atom(entry, root='xml:base="/journal/"'))
    assert (post.url, post.links) == ("http://blog.test/journal/2024/03/tides", ("http://blog.test/files/f",))


def test_links_in_the_text():
    hrefs = ['"b"', '"b"', '"#top"', '"mailto:a@b.test"', '"http://ad.test/" rel="noopener Sponsored"']
    post = rss_post(link="/2024/a", description=cdata("".join(f"<a href={href}>x</a>" for href in hrefs)))
    assert post.links == ("http://blog.test/2024/b", "http://ad.test/")
    assert post.nofollow == {"http://ad.test/"}


@pytest.mark.parametrize(
    ("element", "author"),
    [
        ("<author>ann@blog.museum (Ann Lee)</author>", "Ann Lee"),
        ("<author>Ann Lee &lt;ann@blog.test&gt;</author>", "Ann Lee"),
        ("<author>ann@blog.test</author>", ""),
        ("<author>@ann@social.test</author>", "@ann@social.test"),
        ("<author><name>Ann (ed.)</name><uri>/ann</uri></author>", "Ann (ed.)"),
        ("<author>ann@blog.test (Ann (ed.))</author>", "Ann (ed.)"),
        ("<author>Ann (ed.) &lt;ann@blog.test&gt;</author>", "Ann (ed.)"),
        ("<dc:creator>Ann</dc:creator><dc:creator>Bo</dc:creator><itunes:author>Ann</itunes:author>", "Ann, Bo"),
    ],
)
def test_authors(element, author):
    assert rss_post(element, title="Tides").author == author


def test_the_feeds_author_is_inherited():
    assert only_post(atom("<author><name>Ann</name></author><entry><title>Tides</title></entry>")).author == "Ann"


def test_tags():
    more = '<category term="c1" label="Boats"/><category>Sea</category><category/>'
    post = rss_post(more, title="Tides", category="Sea", itunes_keywords="moon, salt &amp;amp; sand")
    assert post.tags == ("Sea", "moon", "salt & sand", "Boats")


def test_a_podcast_episode():
    files = '<enclosure url="/1.jpg" type="image/jpeg"/><enclosure url="/1.mp3" type="Audio/MPEG"/>'
    post = rss_post(files, itunes_title="Tides", itunes_duration="1:02:03")
    assert (post.enclosure, post.enclosure_type) == ("http://blog.test/1.mp3", "audio/mpeg")
    assert (post.title, post.duration) == ("Tides", 3723)


def test_media_content_is_an_enclosure_unless_it_is_a_picture():
    video = '<media:group><media:content url="/1.mp4" type="video/mp4" duration="90"/></media:group>'
    assert (rss_post(video).enclosure, rss_post(video).duration) == ("http://blog.test/1.mp4", 90)
    assert rss_post('<media:content url="/1.jpg" medium="image"/>', title="Tides").enclosure == ""


@pytest.mark.parametrize(("published", "expected"), [("2024-03-05", "2024-03-05"), ("0001-01-01", "2024-04-01")])
def test_updated_serves_only_without_a_usable_published(published, expected):
    post = atom_post(f"<title>Tides</title><updated>2024-04-01</updated><published>{published}</published>")
    assert post.published == at(f"{expected} 00:00")


def test_a_date_without_a_zone_is_in_the_feeds():
    built = "<lastBuildDate>Tue, 05 Mar 2024 20:00:00 +0900</lastBuildDate>"
    assert only_post(rss(built, item(title="Tides", pubDate="2024-03-05 17:30"))).published == at("2024-03-05 08:30")


@pytest.mark.parametrize("declared", ["", URL, "about:blank"])
def test_a_feed_that_names_no_site_is_at_home_on_its_host(declared):
    assert read(rss(home=declared)).home == "http://blog.test/"


def test_the_feeds_own_links():
    relations = ["self", "hub", "next", "prev-archive", "blogroll"]
    feed = read(rss(*(f'<atom:link rel="{relation}" href="{relation}"/>' for relation in relations)))
    assert (feed.home, feed.self_url, feed.hubs) == (HOME, HOME + "self", (HOME + "hub",))
    assert (feed.older, feed.blogroll) == (HOME + "prev-archive", HOME + "blogroll")


def test_channel_fields_after_the_items():
    fields = "<generator>Hugo</generator><description>On &lt;b>boats&lt;/b></description>"
    feed = read(rss(item(title="Tides"), fields, "<source:blogroll>/roll.opml</source:blogroll>"))
    assert (feed.generator, feed.description, feed.blogroll) == ("Hugo", "On boats", "http://blog.test/roll.opml")


@pytest.mark.parametrize(
    ("fields", "ttl"),
    [
        ("<ttl> 90 </ttl>", 5400),
        ("<ttl>-1</ttl>", None),
        ("<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>4</sy:updateFrequency>", 21600),
        ("<sy:updatePeriod>\n hourly </sy:updatePeriod><sy:updateFrequency>0</sy:updateFrequency>", 3600),
    ],
)
def test_ttl(fields, ttl):
    assert read(rss(fields)).ttl == ttl


def test_hours_and_days_to_skip():
    hours = "<skipHours><hour>24</hour><hour>7</hour><hour>99</hour></skipHours>"
    feed = read(rss(hours, "<skipDays><day>Monday</day><day>sunday</day></skipDays>"))
    assert (feed.skip_hours, feed.skip_days) == ({0, 7}, {0, 6})


@pytest.mark.parametrize(
    ("document", "noindex"),
    [
        (rss('<xhtml:meta name="robots" content="NOINDEX, follow"/>'), True),
        (rss('<access:restriction relationship="deny"/>'), True),
        (atom(root='xmlns:idx="urn:atom-extension:indexing" idx:index="no"'), True),
        (rss('<meta name="pipes" content="noindex"/><media:restriction relationship="deny"/>'), False),
    ],
)
def test_opting_out_of_indexing(document, noindex):
    assert read(document).noindex is noindex


@pytest.mark.parametrize("origin", ["http://localhost:4000", "http://0.0.0.0:1313", "http://example.com"])
def test_a_site_built_for_another_address_is_moved_to_its_own(origin):
    text = cdata('<a href="/2">Two</a> <a href="http://localhost:9090/">a demo</a>')
    feed = read(rss(item(link=f"{origin}/1?a#b", description=text), home=f"{origin}/notes/"))
    assert (feed.home, feed.posts[0].url) == ("http://blog.test/notes/", "http://blog.test/1?a#b")
    assert feed.posts[0].links == ("http://blog.test/2", "http://localhost:9090/")


def test_a_blog_that_does_live_on_this_machine_keeps_its_links():
    document = rss(item(title="One", link="http://localhost:4000/1")).encode()
    assert parse_feed(document, "http://127.0.0.1:8000/feed", "", 0).posts[0].url == "http://localhost:4000/1"
