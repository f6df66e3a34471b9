import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedhunt.discovery import kinds, lists
from feedhunt.discovery.findings import Ping
from feedhunt.discovery.page import read_page
from feedhunt.errors import ParseError
from feedhunt.fetch import robots
from feedhunt.fetch.response import Response
from feedhunt.moderation.blocklists import read_domains

URLS = ["http://a.test/feed", "https://b.test/?a=1&section=2"]


def urls_in(body):
    return kinds.read_list(kinds.kind_of(body), body).urls


@pytest.mark.parametrize(
    "text",
    [
        "{0}\n{1}",
        "My feeds\r\n\r\n# old\r\n  {0}  \r\n{1} # the best\r\n",
        "url,title\n{0},First\n{1},Second",
        'Title;URL\n"One; two";"{0}"\nSecond;{1}\n;\n',
        "- [First]({0})\n- <{1}>",
        "{0}\r{1}\r",
        "{0},Ann\n{1}",
        "{0},{1}",
        "|Blog|Feed|\n|-|-|\n|Ann|{0}|\n|Bob|**{1}**|",
        "See `{0}`\nand {1}.",
        "a.test/feed\n{1}",
        '<opml><body><outline text="A & B" XMLURL="{0}"/><!-- <outline xmlUrl="http://no.test/"/> -->'
        "<outline text='folder'><outline text=\"say \"hi\" >\" xmlUrl='{1}'/></outline></body></opml>",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_as_people_save_them(text, encoding):
    assert urls_in(text.format(*URLS).encode(encoding)) == URLS


def test_a_comma_in_a_url_is_no_column():
    assert urls_in(b"http://a.test/0,1,2.xml\nhttp://b.test/") == ["http://a.test/0,1,2.xml", "http://b.test/"]


def test_a_line_without_a_url_is_named():
    assert lists.read_url_list("http://a.test/\nhtp:/typo").skipped == ["line 2: 'htp:/typo'"]


def test_ping_list_dialects():
    text = """<weblogUpdates version="2" updated="Mon, 10 Oct 2005 14:10:00 GMT">
        <weblog name="B & B" url="http://a.test/?a=1&b=2" rssUrl="http://a.test/rss" when="60"/>
        <weblog name="b" url="http://b.test/" rss="http://b.test/rss" ts="20041127T22:51:59Z"/>
        <weblog name="c" url="javascript:x" when="soon"/></weblogUpdates>"""
    assert kinds.kind_of(text.encode()) == "weblogupdates"
    assert lists.read_ping_list(text).pings == [
        Ping("http://a.test/?a=1&b=2", "http://a.test/rss", 1128953340),
        Ping("http://b.test/", "http://b.test/rss", 1101595919),
    ]


def test_a_list_past_the_limit_is_refused():
    with pytest.raises(ParseError, match="limit"):
        lists.read_opml("<outline/>" * (lists.MAX_ENTRIES + 1))


PIECES = [
    "<opml>", "<outline ", "xmlUrl=", "<weblogUpdates ", "<weblog ", "url=", "when=", "updated=", "ts=", '"', "'", ">",
    "http://a.test/", "http://[", "<!--", "&#xd800;", "&#9999999;", "\n", ",", ";", "\0", "9" * 30, "²",
    "<link rel=feed href=", "<base href=", "<meta http-equiv=refresh content=", "<a href=",
    "User-agent: *\n", "Disallow: ", "Crawl-delay: ", "nan", "0.0.0.0 ", "||",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join))
def test_no_text_breaks_a_reader(text):
    page = read_page(Response("http://a.test/", 200, {"link": text, "refresh": text}, text.encode()))
    found = [*lists.read_opml(text).urls, *lists.read_url_list(text).urls, *page.declared]
    found += [ping.site or ping.feed for ping in lists.read_ping_list(text).pings]
    assert all(url.startswith(("http://", "https://")) for url in found)
    assert all("." in name for _, name in read_domains(text)[0])
    assert 0 <= robots.Robots(robots.our_part(text)).delay <= robots.MAX_CRAWL_DELAY
