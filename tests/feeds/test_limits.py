"""Large, hostile and random input."""

import json
import re
from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedhunt.errors import ParseError
from feedhunt.feeds import limits
from feedhunt.feeds.formats import looks_like_feed
from feedhunt.feeds.text import html_to_text
from feedhunt.feeds.tidy import BODIES, CHANNEL_FIELDS, ITEM_FIELDS
from feedhunt.feeds.urls import absolute_url
from tests.feeds.samples import NOW, URL, atom, cdata, item, json_feed, read, rss, rss_post, titles


@pytest.mark.parametrize(
    ("start", "unit", "count", "complaint"),
    [
        ("<rss>", " ", limits.MAX_FEED_BYTES, "larger than 64 MiB"),
        ("<rss>", "<item></item>", limits.MAX_ITEMS + 1, "more than 50,000 items"),
        ("<rss>", "<a>", limits.MAX_TAGS, "more than 2,000,000 tags"),
        ("", '{"a":', 200_000, "nested too deeply"),
    ],
)
def test_past_a_limit(start, unit, count, complaint):
    with pytest.raises(ParseError, match=complaint):
        read(start + unit * count)


def test_a_long_feed_is_read_whole():
    assert len(read(rss(*(item(title=number, link=f"/{number}") for number in range(5_000)))).posts) == 5_000


def test_an_entity_bomb_is_not_expanded():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    assert titles(f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>' + rss(item(title="&e12;"))) == ["&e12;"]


def test_an_external_entity_is_not_read(tmp_path):
    (file := tmp_path / "private.txt").write_text("private")
    assert titles(f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{file.as_uri()}">]>' + rss(item(title="&x;"))) == ["&x;"]


def test_a_body_that_is_a_path_is_not_opened(tmp_path):
    (file := tmp_path / "feed.xml").write_text(rss())
    with pytest.raises(ParseError):
        read(str(file))


def test_deep_html_keeps_its_words():
    assert html_to_text("<b>" * 50_000 + "deep" + "</i>" * 50_000 + " down") == "deep down"
    assert html_to_text("<p>next</p>") == "next"


@pytest.mark.parametrize("unit", ["<", "<a ", '<a "', "<div>", "</x>", "<!--", "<![CDATA[", "]", "&", "&#1", " ", "a@"])
def test_long_runs_of_broken_markup_spare_the_next_item(unit):
    run = unit * 50_000
    assert titles(rss(item(description=run, author=run, pubDate=run), item(title="Next")))[-1] == "Next"


def test_long_fields_are_cut():
    links = cdata("".join(f'<a href="/{number}">x</a>' for number in range(1_000)))
    post = rss_post("".join(f"<category>{n}</category>" for n in range(99)), title="x" * 9_000, description=links)
    assert (len(post.title), len(post.links)) == (limits.MAX_TITLE_CHARS, limits.MAX_LINKS)
    assert len(post.tags) == limits.MAX_CATEGORIES


def check(document):
    """A document is refused in one line, or else gives clean posts and is known at the next poll."""
    body = document if isinstance(document, bytes) else document.encode("utf-8", "surrogatepass")
    looks_like_feed(body)
    try:
        feed = read(body)
    except ParseError as error:
        assert str(error).isprintable()
        return
    texts = [feed.title, feed.description, feed.generator]
    for post in feed.posts:
        texts += [post.guid, post.title, post.text, post.author, post.url, post.enclosure_type, *post.tags]
        for url in filter(None, (feed.home, post.url, post.enclosure, *post.links)):
            assert urlsplit(url).scheme in ("http", "https")
        assert post.published is None or 0 < post.published < NOW + 3 * 86_400
        assert all(-(2**63) <= part < 2**63 for part in post.identity)
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "".join(texts))
    assert read(body, known=feed.item_hashes).posts == []


SCRAPS = st.sampled_from(
    [
        *"<>&\"' \n\x00\x0b\x85é²,/[]\ud800\uffff",
        *("<![CDATA[", "]]>", "<!--", "-->", "<item>", "</item>", "<p>", "</p>", "<script>", "<name>", "</name>"),
        *("&#0;", "&#55357;", "&#xdc00;", "&#99999999;", "&#1;", "&lt;", "&amp;", "Ã©", "http://", "//[", "word"),
        *('<a href="', "14 Mar 2024", "a@b.test", "9" * 30, "daily", "<?x?>", "<!DOCTYPE x>", "</html>"),
    ]
)
TEXT = st.lists(SCRAPS, max_size=6).map("".join)
ATTRIBUTES = st.dictionaries(
    st.sampled_from(["href", "url", "rel", "type", "mode", "term", "label", "xml:base", "xmlns:dc", "duration"]),
    TEXT | st.sampled_from(["html", "xhtml", "base64", "enclosure", "alternate", "self", "audio/mpeg"]),
    max_size=3,
).map(lambda pairs: "".join(f' {name}="{value}"' for name, value in pairs.items()))
NAMES = st.sampled_from(sorted({*ITEM_FIELDS, *CHANNEL_FIELDS, *BODIES, "media:group"}))
FIELDS = st.lists(st.builds("<{0}{1}>{2}</{0}>".format, NAMES, ATTRIBUTES, TEXT) | TEXT, max_size=8).map("".join)
JSON_KEYS = st.sampled_from(
    ["id", "url", "title", "content_html", "content_text", "tags", "authors", "name", "attachments", "date_published"]
)
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(JSON_KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(FIELDS, FIELDS, FIELDS)
def test_fuzzed_xml(head, first, second):
    check(rss(head, item(first), item(second)))
    check(atom(head, f"<entry>{first}</entry>"))


@given(st.lists(st.dictionaries(JSON_KEYS, JSON_VALUES), max_size=3), JSON_VALUES)
def test_fuzzed_json(items, value):
    check(json_feed(*items, title=value, description=value, hubs=value, home_page_url=value))
    check(json.dumps(value))


@given(st.integers(0, 330), st.integers(0, 330), st.binary(max_size=8))
def test_damaged_bytes(start, end, patch):
    post = item(title="Żółw", link="/1", pubDate="14 Mar 2024", description=cdata('<p><a href="/2">Sea</a></p>'))
    body = rss(post, item(guid="2")).encode()
    check(body[:start] + patch + body[end:])


@given(st.lists(st.sampled_from([*"/./?#;a%", "..", "//"]), max_size=8))
def test_the_quick_way_to_join_a_url_agrees_with_urljoin(parts):
    link = "/a" + "".join(parts)
    assert absolute_url(link, URL).rstrip("?#").replace("?#", "#") == urljoin(URL, link).rstrip("?#").replace("?#", "#")
