import json
import pickle
import subprocess
import sys

import pytest

from feedhunt.errors import ParseError
from feedhunt.feeds.formats import looks_like_feed
from tests.feeds.samples import DECLARATION, HOME, at, atom, item, json_feed, only_post, read, rss, rss_post, titles

ONE = rss(item(title="Tides"))
RDF = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{}">'
    '<channel><title>Notes</title><items><rdf:Seq><rdf:li rdf:resource="/1"/></rdf:Seq></items></channel>'
    '<image><title>Logo</title></image><item rdf:about="http://blog.test/1"><title>Tides</title></item></rdf:RDF>'
)
FEEDS = {
    "rss 2.0": ONE,
    "rss 0.91": '<!DOCTYPE rss SYSTEM "http://dtd.test/rss-0.91.dtd">' + ONE.replace("2.0", "0.91"),
    "rss 0.90": RDF.format("http://my.netscape.com/rdf/simple/0.9/"),
    "rss 1.0": RDF.format("http://purl.org/rss/1.0/"),
    "atom": atom("<entry><title>Tides</title></entry>"),
    "atom 0.3": atom("<entry><title>Tides</title></entry>", root='version="0.3" xmlns="http://purl.org/atom/ns#"'),
    "atom without a namespace": atom("<entry><title>Tides</title></entry>", root=""),
    "atom under a prefix": '<a:feed xmlns:a="https://www.w3.org/2005/Atom"><a:title>Notes</a:title>'
    "<a:entry><a:title>Tides</a:title></a:entry></a:feed>",
    "rss in capitals": "<RSS><CHANNEL><TITLE>Notes</TITLE><ITEM><TITLE>Tides</TITLE></ITEM></CHANNEL></RSS>",
    "items outside the channel": "<rss><channel><title>Notes</title></channel><item><title>Tides</title></item></rss>",
    "blank lines first": f"\r\n\r\n  {DECLARATION}{ONE}",
    "two byte order marks": f"\ufeff\ufeff{DECLARATION}{ONE}",
    "php warning first": f"<br />\n<b>Warning</b>: oops in <b>a.php</b><br />\n{ONE}",
    "error page first": f"<html><body><h1>Slow query</h1></body></html>{DECLARATION}{ONE}",
    "script first": f"<script>if (a<b) write('<feed>')</script>{ONE}",
    "wrapped in an empty page": f'{DECLARATION}<!DOCTYPE html>\n<html lang="en">\n<body>\n{ONE}</body></html>',
    "comment and stylesheet first": f'{DECLARATION}<!-- <html> --><?xml-stylesheet href="a.xsl"?>{ONE}',
    "junk after": f"{ONE}<script>count()</script><!-- cached -->",
    "json": json_feed({"id": "1", "title": "Tides"}),
    "json with escaped slashes": json_feed({"title": "Tides"}).replace("/", "\\/"),
    "json between junk": "Notice: oops\n" + json_feed({"title": "Tides"}) + "<!-- cached -->",
    "json with its version last": json.dumps(
        json.loads(json_feed({"title": "Tides", "content_text": "sea " * 30_000})), sort_keys=True
    ),
}
OTHERS = {
    "nothing": "",
    "text": "Service unavailable",
    "page": "<!doctype html><title>Home</title><p>Hello",
    "page that quotes a feed": f"<html><body><p>Mine:</p>{DECLARATION}{ONE}</body></html>",
    "page without an html tag": f"<!DOCTYPE html><p>{ONE}",
    "fragment that quotes a feed": f"<div><pre>{ONE}</pre></div>",
    "page that quotes json": "<html><pre>\n" + json_feed(),
    "opml": '<opml version="2.0"><body><outline type="rss"/></body></opml>',
    "sitemap": "<urlset><url><loc>http://blog.test/</loc></url></urlset>",
    "ping list": '<weblogUpdates><weblog url="http://blog.test/"/></weblogUpdates>',
    "tv listings": '<tv><channel id="1"/></tv>',
    "other rdf": '<rdf:RDF xmlns:foaf="http://xmlns.com/foaf/0.1/"><foaf:Person/></rdf:RDF>',
    "other json": '{"version": "1.0", "items": [{"id": 1}]}',
    "json that holds a feed": json.dumps({"contents": ONE}),
}


@pytest.mark.parametrize("name", FEEDS)
def test_is_a_feed(name):
    assert looks_like_feed(FEEDS[name].encode())
    assert read(FEEDS[name]).title == "Notes"
    assert titles(FEEDS[name]) == ["Tides"]


@pytest.mark.parametrize("name", OTHERS)
def test_is_no_feed(name):
    assert not looks_like_feed(OTHERS[name].encode())
    with pytest.raises(ParseError, match=r"^not a feed: .*$"):
        read(OTHERS[name])


@pytest.mark.parametrize("document", ["<feed><product/></feed>", "<rss/>", json_feed()[:-5]])
def test_what_only_begins_like_a_feed_is_refused(document):
    with pytest.raises(ParseError, match="not a feed"):
        read(document)


@pytest.mark.parametrize("document", [rss(), atom(), json_feed(), "<rss><channel></channel></rss>"])
def test_an_empty_feed_is_a_feed(document):
    assert read(document).posts == []


@pytest.mark.parametrize(
    ("encoding", "declared", "content_type", "title"),
    [
        ("utf-8-sig", "utf-8", "text/xml; charset=iso-8859-1", "Ærø’s ferry"),
        ("utf-16", "utf-16", "", "Ærø’s ferry"),
        ("utf-16-be", "utf-16", "", "Ærø’s ferry"),
        ("utf-8", "utf-16", "", "Ærø’s ferry"),
        ("cp1252", "iso-8859-1", "", "Ærø’s ferry"),
        ("utf-8", "iso-8859-1", "", "Ærø’s ferry, voilà"),
        ("utf-8", "utf-8", "text/xml; charset=iso-8859-1", "Ærø’s ferry"),
        ("utf-8", "windows-1251", "", "Паром опоздал"),
        ("koi8-r", "koi8-r", "", "Паром опоздал"),
        ("cp1251", "utf-8", "text/xml; charset=windows-1251", "Паром опоздал"),
        ("gb18030", "gb2312", "", "渡輪晚點"),
        ("utf-8", "no-such-thing", "", "渡輪晚點"),
    ],
)
def test_encodings(encoding, declared, content_type, title):
    body = (f'<?xml version="1.0" encoding="{declared}"?>' + rss(item(title=title))).encode(encoding)
    assert looks_like_feed(body)
    assert only_post(body, content_type).title == title


def test_a_letter_cut_in_half_spoils_nothing_else():
    body = (DECLARATION + rss(item(title="Żółw", description="żółć#"))).encode().replace(b"#", b"\xc5")
    assert (only_post(body).title, only_post(body).text) == ("Żółw", "żółć\ufffd")


def test_text_that_was_encoded_twice_is_mended():
    assert rss_post(title="Itâ€™s a cafÃ©").title == "It’s a café"


def test_json_feed_fields():
    files = [{"url": "a.png", "mime_type": "image/png"}, {"url": "1.mp3", "mime_type": "audio/mpeg"}]
    entry = {"id": 7, "url": "/7", "content_text": "1 <b> 2\nthree", "tags": ["a", None], "attachments": files}
    entry |= {"date_modified": "2024-03-05T09:30:00+01:00"}
    hubs = [{"type": "WebSub", "url": "http://hub.test/"}, {"type": "rssCloud", "url": "http://cloud.test/"}]
    feed = read(json_feed(entry, authors=[{"name": "Ann"}], home_page_url=HOME, next_url="2.json", hubs=hubs))
    (post,) = feed.posts
    assert (post.guid, post.url, post.text, post.tags) == ("7", "http://blog.test/7", "1 <b> 2\nthree", ("a",))
    assert (post.author, post.published, post.enclosure) == ("Ann", at("2024-03-05 08:30"), HOME + "1.mp3")
    assert (feed.home, feed.older, feed.hubs) == (HOME, HOME + "2.json", ("http://hub.test/",))


def test_json_values_of_the_wrong_type_are_absent():
    assert titles(json_feed(None, [], {"title": "Tides", "url": {}, "tags": "x", "authors": 3})) == ["Tides"]


def test_a_parsed_feed_can_be_pickled():
    assert pickle.loads(pickle.dumps(read(ONE))) == read(ONE)


def test_the_light_modules_load_no_parser():
    code = "import sys, feedhunt.feeds.identity, feedhunt.feeds.formats; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"feedparser", "numpy", "langdetect", "lxml", "dateparser"} & set(loaded)
