import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from protego import Protego

from feedhunt.fetch import robots


def allows(text, path):
    return robots.Robots(robots.our_part(text)).allows(f"http://a.test{path}")


@pytest.mark.parametrize(
    ("text", "is_allowed"),
    [
        ("User-agent: *\nDisallow: /", False),
        ("User-agent: *\nDisallow: /\nAllow: /feed", True),
        ("User-agent: *\nDisallow: /*.xml$", False),
        ("User-agent: *\n\nDisallow: /feed # not this: either", False),
        ("User-agent: *\nDisallow: /a\nUser-agent: *\nDisallow: /feed", False),
        ("User-agent: feed\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nUser-agent: FeedHunt/1.0\nDisallow:", True),
        ("User-agent: feedhunt\nUser-agent: other\nSitemap: http://a.test/s.xml\nDisallow: /", False),
        ("Disallow: /", True),
    ],
)
def test_groups(text, is_allowed):
    assert allows(text, "/feed.xml") == is_allowed


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("/ツ", "/%E3%83%84", True),
        ("/%e3%83%84", "/%E3%83%84", True),
        ("/%62%61r", "/bar", True),
        ("/a%2fb", "/a/b", False),
        ("/a-%2A.html", "/a-*.html", True),
        ("/a-%2A.html", "/a-b.html", False),
        ("/a-%24", "/a-$", True),
        ("/a$", "/a$", False),
        ("/my page", "/my%20page", True),
        ("/*?feed=", "/?feed=rss", True),
        ("/" + "*a" * 500 + "b", "/" + "a" * 2000, False),
    ],
)
def test_patterns(pattern, path, matches):
    assert allows(f"User-agent: *\nDisallow: {pattern}", path) != matches


def pieces(*choices):
    return st.lists(st.sampled_from(choices), max_size=4).map(lambda chosen: "/" + "".join(chosen))


@given(
    st.lists(st.tuples(st.sampled_from(["Allow", "Disallow"]), pieces(*"ab/*.", "%61"), st.sampled_from(["", "$"]))),
    pieces(*"ab/.", "?a", "%62"),
)
def test_rules_are_read_as_protego_reads_them(rules, path):
    text = "User-agent: *\n" + "".join(f"{name}: {pattern}{end}\n" for name, pattern, end in rules)
    assert allows(text, path) == Protego.parse(text).can_fetch(f"http://a.test{path}", robots.AGENT)


def test_large_files_cannot_fill_the_memory():
    lines = "".join(f"disallow: /*{number:x}/{'x' * 200}\n" for number in range(2000))
    tracemalloc.start()
    for number in range(24):
        assert not robots.robots_from(f"{lines}disallow: /{number}").allows(f"http://a.test/{number}")
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 20 * len(lines)
