"""One key for all the spellings of an address, and the queries that use it."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

import index
from feedhunt import urls
from feedhunt.links.outbound import links_of
from index.links import link_key, without_tracking

SPELLINGS = [
    """essay.test/time http://essay.test/time/ HTTPS://WWW.Essay.Test:443/time#part-2 //m.essay.test./time?
    https://ann:secret@essay.test/%74ime?utm_source=rss&fbclid=1&ref=news https://essay.test/time/index.html
    https://web.archive.org/web/2020id_/https://essay.test/time https://www.google.com/url?q=https%3A%2F%2Fessay.test%2Ftime&sa=D""",
    "essay.test/Time",
    "essay.test:8080/time",
    "essay.test/time?a=1&b=x+y essay.test/time/?b=x%20y&utm_medium=feed&a=1",
    "essay.test/time?a=2",
    "essay.test https://www.essay.test/ essay.test/index.php",
    "essay.test/?p=1 essay.test?p=1",
    "essay.test/#!/time essay.test#!/time/",
    "https://bücher.test/é http://xn--bcher-kva.test/%C3%A9 xn--bcher-kva.test/%c3%a9",
    """youtu.be/dQw4w9WgXcQ?si=abc https://m.youtube.com/watch?feature=share&v=dQw4w9WgXcQ&t=42s
    https://www.youtube-nocookie.com/embed/dQw4w9WgXcQ youtube.com/shorts/dQw4w9WgXcQ""",
    "youtu.be/dqw4w9wgxcq",
    "arxiv.org/abs/1706.03762 https://arxiv.org/pdf/1706.03762v7.pdf export.arxiv.org/abs/1706.03762v2",
    "arxiv.org/abs/hep-th/9711200 arxiv.org/pdf/hep-th/9711200v3",
    "twitter.com/Ann/status/20?s=21 https://x.com/ann/status/20/photo/1 mobile.twitter.com/i/web/status/20",
    "github.com/Ann/Tool https://github.com/ann/tool.git github.com/ann/tool?tab=readme-ov-file#usage",
    "dx.doi.org/10.1000/ABC https://doi.org/10.1000%2Fabc",
    "en.m.wikipedia.org/wiki/Tea_(meal) https://en.wikipedia.org/wiki/Tea%20%28meal%29",
    "old.reddit.com/r/tea/comments/abc/a_title/ reddit.com/comments/abc",
    "amazon.de/A-Book/dp/0123456789/ref=sr_1?tag=me www.amazon.de/gp/product/0123456789",
    "ann.blogspot.com/2020/01/a.html?m=1 ann.blogspot.com/2020/01/a.html",
    "http://[::1]:8000/a [::1]:8000/a/",
]  # fmt: skip


def test_spellings_of_one_address_share_a_key_and_no_others_do():
    keys = [set(map(link_key, group.split())) for group in SPELLINGS]
    assert [each for each in keys if len(each) != 1 or "" in each] == []
    assert len(set().union(*keys)) == len(SPELLINGS)


@pytest.mark.parametrize(
    "text", ["", "mailto:ann@essay.test", "ftp://essay.test/", "two words", "/time", "http://", "a:b"]
)
def test_what_is_no_web_address_has_no_key(text):
    assert link_key(text) == ""


@given(st.from_regex(urls._TRACKING, fullmatch=True, alphabet=string.printable[:62] + "_.="))
def test_a_key_leaves_out_every_parameter_that_a_posts_identity_does(parameter):
    assert link_key(f"essay.test/time?{parameter}1") == "essay.test/time"


@given(
    st.lists(st.sampled_from([*"/?#&=:@%.[]é \0\ud800", "http://", "a", "youtu.be", "href.li/?http", "utm_a=", "!"]))
)
def test_any_text_is_safe_and_tidying_keeps_the_key(pieces):
    url = "https://" + "".join(pieces).strip()
    assert link_key(without_tracking(url)) == link_key(url)
    index.matches(url, index.Document(1, 1, url, "", "", links=(link_key(url),)))


LINKS = "https://docs.essay.test/a/b/c?id=1", "https://en.wikipedia.org/wiki/Tea_(meal)", "https://diary.test/about"
POST = index.Document(1, 1, "https://diary.test/1", "Quince", "See http://plain.test/x", links=(*map(link_key, LINKS),))


@pytest.mark.parametrize(
    ("query", "is_found"),
    [
        ("link:http://www.docs.essay.test/a/b/c/?id=1#top", True),
        ("link:docs.essay.test/a/b/c", False),
        ("link:docs.essay.test/a", False),
        ("link:docs.essay.test/a/* link:docs.essay.test/a/b/* link:docs.essay.test/*", True),
        ("link:essay.test link:https://www.essay.test/ LINK:*.essay.test", True),
        ("link:say.test", False),
        ("(link:en.wikipedia.org/wiki/Tea_(meal) OR link:other.test) quince", True),
        ("(link:other.test OR link:diary.test/about)", True),
        ("link:diary.test", False),
        ("quince -link:essay.test", False),
        ("https://en.wikipedia.org/wiki/Tea_(meal)", True),
        ("en.wikipedia.org/wiki/Tea_(meal)", True),
        ("http://www.diary.test/1/?utm_source=x", True),
        ("http://plain.test/x", True),
        ("https://diary.test/2", False),
        ('"https://diary.test/1"', False),
    ],
)
def test_queries_for_links(query, is_found):
    assert index.matches(query, POST) is is_found


@pytest.mark.parametrize("query", ['link:"two words"', "link:mailto:ann@essay.test", "link:essay.test/a/b/c/*"])
def test_a_bad_link_filter_is_refused(query):
    with pytest.raises(index.QueryError, match="link: takes"):
        index.check_query(query)


def test_addresses_in_plain_text_are_links():
    text = "Notes (https://a.test/1), https://a.test/Tea_(meal). Cut: https://a.test/lo…\n\thttps://footer.test/"
    assert [*links_of("", "", text).values()] == ["https://a.test/1", "https://a.test/Tea_(meal)"]
    assert [*links_of("", "https://ann:pw@b.test/", text).values()] == ["https://b.test/"]
