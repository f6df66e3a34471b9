import pytest

from feedhunt.config import load_settings
from feedhunt.discovery.hints import Hint, hint_of
from feedhunt.sources.discover import discover
from tests.support.blogs import page, post, prose, rss
from tests.support.web import Reply

HOME = "http://a.test/"
POSTS = [post(HOME, 1), post(HOME, 2)]


@pytest.fixture
def find(web, tmp_path):
    def chosen(url=HOME):
        found = discover(url, load_settings(data=tmp_path / "unused", proxy=web.url, host_delay=0))
        assert not (tmp_path / "unused").exists()
        return next((candidate.url for candidate in found if candidate.chosen), None)

    return chosen


@pytest.mark.parametrize(
    ("reply", "feed"),
    [
        (page(head='<LINK REL="Alternate" TYPE="Application/Atom+XML" href=x>'), "x"),
        (page(head='<base href="/sub/">', feed="x"), "sub/x"),
        (page(headers={"Link": '</s.css>; rel=preload, </x>; rel="alternate"; type="application/rss+xml"'}), "x"),
        (page('<a href="feed://a.test/x">subscribe</a>'), "x"),
        (page('<a href="/x" title="RSS"><img src=i.png></a>'), "x"),
        (page('<map><area href="/out.atom"></map>'), "out.atom"),
        (page(head='<meta name="generator" content="Hugo 0.1">'), "index.xml"),
        (page(head='<meta name="generator" content="Ghost 5">'), "rss/"),
        (page('Powered by <a href="https://getpelican.com/">Pelican</a>'), "feeds/all.atom.xml"),
        (page('<img src="/wp-content/a.png">'), "feed/"),
    ],
)
def test_one_request_after_the_page(find, web, reply, feed):
    web[HOME], web[HOME + feed] = reply, rss(HOME, POSTS)
    assert find() == HOME + feed
    assert web.asked() == [HOME, HOME + feed]


@pytest.mark.parametrize(
    ("home", "feed"),
    [
        ("http://ann.blogspot.com/", "http://ann.blogspot.com/feeds/posts/default"),
        ("http://ann.substack.com/p/hello", "http://ann.substack.com/feed"),
        ("http://medium.com/@ann", "http://medium.com/feed/@ann"),
        ("http://social.test/@ann", "http://social.test/@ann.rss"),
        ("http://uni.test/~ann/2020/hello.html", "http://uni.test/~ann/feed/"),
    ],
)
def test_what_a_platform_implies(find, web, home, feed):
    web[home], web[feed] = page(), rss(home, POSTS)
    assert find(home) == feed
    assert web.asked() == [home, feed]


def test_meta_refresh_is_followed_but_not_for_ever(find, web):
    web[HOME] = page(head='<meta http-equiv="Refresh" content="0; URL=\'/blog/\'">')
    web[f"{HOME}blog/"], web[f"{HOME}blog/x"] = page(feed="x"), rss(HOME, POSTS)
    assert find() == f"{HOME}blog/x"
    web[f"{HOME}blog/"] = page(head='<meta http-equiv="refresh" content="0;url=/">')
    assert find() is None


def declaring(*feeds):
    return page(head="".join(f'<link rel="alternate" type="application/rss+xml" href="{feed}">' for feed in feeds))


def test_the_fullest_format_wins_and_comment_and_tag_feeds_are_not_fetched(find, web):
    web[HOME] = declaring("/comments/feed/", "/tag/cats/feed/", "/short", "/full")
    web[f"{HOME}short"] = rss(HOME, POSTS)
    web[f"{HOME}full"] = rss(HOME, [post(HOME, n, prose(n, 300)) for n in (1, 2)])
    assert find() == f"{HOME}full"
    assert web.asked() == [HOME, f"{HOME}short", f"{HOME}full"]


def test_a_longer_feed_of_other_posts_is_not_the_blogs(find, web):
    web[HOME] = declaring("/main", "/podcast")
    web[f"{HOME}main"], web[f"{HOME}podcast"] = rss(HOME, POSTS), rss(HOME, [post(HOME, 9, prose(9, 300))])
    assert find() == f"{HOME}main"


def test_a_dead_declared_feed_gives_way_to_guesses(find, web):
    web[HOME], web[f"{HOME}atom.xml"] = page(feed="/dead"), rss(HOME, POSTS)
    assert find() == f"{HOME}atom.xml"


def test_another_sites_feed_is_not_this_ones(find, web):
    web[HOME], web["http://b.test/rss"] = page('<a href="http://b.test/rss">RSS</a>'), rss("http://b.test/", POSTS)
    assert find() is None


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("blog.rss", Hint.FEED), ("?feed=rss2", Hint.FEED), ("atom/", Hint.FEED), ("rss.PNG", Hint.SKIP),
        ("all.tar.gz", Hint.SKIP), ("anatomy/", Hint.PAGE), ("feedback.html", Hint.PAGE), ("x7", Hint.UNKNOWN),
    ],
)  # fmt: skip
def test_hints(path, hint):
    assert hint_of(HOME + path) is hint


@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0"?>'])
def test_an_xml_redirect_document(find, web, prolog):
    moved = f"{prolog}<redirect>\n<newLocation>\n{HOME}new?a=1&amp;b=2</newLocation></redirect>"
    web[HOME + "old.xml"] = Reply(moved.encode(), "text/xml")
    web[HOME + "new?a=1&b=2"] = rss(HOME, POSTS)
    assert find(HOME + "old.xml") == HOME + "new?a=1&b=2"


def with_feed_links(*links, language="en"):
    tags = "".join(f'<link rel="alternate" type="application/rss+xml" {link}>' for link in links)
    return Reply(f'<html lang="{language}"><head>{tags}</head><body></body></html>')


@pytest.mark.parametrize(
    ("other", "marks"),
    [("a", 'hreflang="de"'), ("a", 'title="Feed (de)"'), ("a", 'title="Deutsch"'), ("de/a", ""), ("a.de.xml", "")],
)
def test_the_feed_in_the_page_s_language(find, web, other, marks):
    web[HOME + other], web[HOME + "b"] = rss(HOME, POSTS), rss(HOME, POSTS)
    web[HOME] = with_feed_links(f'href="/{other}" {marks}', 'href="/b"', language="en-GB")
    assert find() == HOME + "b"
    web[HOME] = with_feed_links(f'href="/{other}" {marks}', 'href="/b"', language="de")
    assert find() == HOME + other


@pytest.mark.parametrize(
    ("path", "own", "wanted"),
    [
        ("@ann", "@ann/feed.xml", True),
        ("@ann/posts/1", "users/ann.atom", True),
        ("u/ann", "feeds?user=ann", True),
        ("cooking/", "cooking/index.xml", True),
        ("@ann", "@anna.rss", False),
        ("contact/", "contact/feed/", False),
    ],
)
def test_an_account_s_feed_comes_before_its_host_s(find, web, path, own, wanted):
    web[HOME + path] = with_feed_links('href="/all.xml"', f'href="/{own}"')
    web[HOME + own], web[HOME + "all.xml"] = rss(HOME, POSTS), rss(HOME, POSTS)
    assert find(HOME + path) == HOME + (own if wanted else "all.xml")


@pytest.mark.parametrize(
    "frames",
    [
        '<frameset><frame src="/gone"><frame src="/menu"><frame src="/cms/"></frameset>',
        '<body><iframe src="/cms/" style="height: 100vh"></iframe>',
    ],
)
def test_a_framed_page_s_feed(find, web, frames):
    web[HOME], web[HOME + "menu"], web[HOME + "cms/"] = Reply(f"<html>{frames}"), page(), page(feed="posts")
    web[HOME + "cms/posts"] = rss(HOME, POSTS)
    assert find() == HOME + "cms/posts"


def test_a_frame_may_mask_another_host_but_a_small_one_is_not_fetched(find, web):
    web["http://b.test/"], web["http://b.test/x"] = page(feed="x"), rss("http://b.test/", POSTS)
    web[HOME] = Reply('<html><body><iframe src="http://b.test/" height="0"></iframe>')
    assert find() is None
    web[HOME] = Reply('<html><frameset><frame src="http://b.test/"></frameset>')
    assert find() == "http://b.test/x"


def test_an_h_feed_is_the_last_resort(find, web):
    entries = "".join(f'<p class="h-entry"><a class="p-name u-url" href="/{n}">Tide {n}</a></p>' for n in (1, 2))
    web[HOME] = web[HOME + "feed/"] = page(entries)  # as where every address gives the home page
    assert find() == HOME
    web[HOME + "atom.xml"] = rss(HOME, POSTS)
    assert find() == HOME + "atom.xml"
