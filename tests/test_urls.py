import random
import string
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedhunt.domains import LANES_A_DOMAIN, domain_of, lane_of, owner_of
from feedhunt.urls import clean_url, holds_secret, host_of, is_below, redact, token_parts


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (" HTTP://Example.TEST:80 ", "http://example.test/"),
        ("feed://a.test/rss", "http://a.test/rss"),
        ("feed:https://a.test/rss#top", "https://a.test/rss"),
        ("http://bücher.test/a b/é?q=ü", "http://xn--bcher-kva.test/a%20b/%C3%A9?q=%C3%BC"),
        ("http://[::1]:8080/x", "http://[::1]:8080/x"),
        ("http://a.test/x\r\nHost: b", "http://a.test/xHost:%20b"),
        ("javascript:alert(1)", ""),
        ("file:///etc/hosts", ""),
        ("http://[your-site]/feed", ""),
        ("http://a.test:port/", ""),
        ("http://a.test/" + "x" * 3000, ""),
    ],
)
def test_clean_url(typed, clean):
    assert clean_url(typed) == clean


@given(st.text(), st.sampled_from(["", "http://", "https://a.test/", "http://u:p@"]))
def test_cleaning_is_total_and_settles(text, prefix):
    url = clean_url(prefix + text, "http://base.test/a/")
    assert url.isascii()
    assert " " not in url
    assert not url or clean_url(url) == url
    assert host_of(url) == (urlsplit(url).hostname or "")


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@a.test/feed",
        "https://a.test/feed?token=hunter2",
        "https://a.test/feed?page=1&api_key=hunter2",
        "https://a.test/feed.xml?k=hunter2",
        "https://a.test/feed.xml?hunter2&format=rss",
        "https://a.test/private/hunter2hunter2hunter2x/feed",
    ],
)
def test_secrets_are_starred_out(url):
    assert holds_secret(url)
    assert "hunter2" not in redact(f"failed at {url} today")


@pytest.mark.parametrize(
    "url",
    [
        "https://a.test/2024/03/a-long-title-about-32-things/feed/",
        "https://www.blogger.com/feeds/1234567890123456789012/posts/default",
        "https://a.test/?feed=rss2&author=3",
        "https://a.test/videos.xml?channel_id=UC1a2b3c&id=4538138&atom",
        "https://a.test/convert?url=https%3A%2F%2Fb.test%2F&full",
        "https://medium.com/feed/@somebody",
    ],
)
def test_ordinary_addresses_hold_no_secret(url):
    assert not holds_secret(url)


def test_below_means_whole_path_segments():
    assert is_below("https://www.a.test/~ann/feed", "http://a.test/~ann/index.html")
    assert not is_below("http://a.test/~anne/feed", "http://a.test/~ann")


def test_a_platform_shares_a_few_lanes_but_each_blog_has_its_owner():
    assert len({lane_of(f"http://b{n}.blogspot.com/") for n in range(100)}) == LANES_A_DOMAIN
    assert lane_of("http://www.a.test/") == lane_of("https://a.test/feed")
    assert owner_of("ann.tumblr.com") != owner_of("bob.tumblr.com")
    assert owner_of("x.y.example.co.uk") == "example.co.uk"


@pytest.mark.parametrize(
    ("path", "is_secret"),
    [
        ("rss/x9Y_hQ2t-Qp3Zr_8kLm2-Nw5vT/feed.xml", True),
        ("feed?u=Zk3-pW8qLx_T0aBv7-RmYc", True),
        ("feed?auth_code=letmein", True),
        ("feed?open=sesame", True),
        ("Windows-10-Tips-And-Tricks-2024/feed", False),
        ("TheJavaScriptAndTypeScriptShow", False),
        ("feed?author=ann&lang_code=en", False),
    ],
)
def test_a_token_with_dashes_is_a_secret_and_a_slug_is_not(path, is_secret):
    assert holds_secret(f"http://blog.test/{path}") == is_secret


def test_a_public_suffix_is_known_in_punycode_too():
    assert owner_of("www.shop.xn--55qx5d.cn") == domain_of("www.shop.xn--55qx5d.cn") == "shop.xn--55qx5d.cn"
    assert owner_of("www.shop.com.cn") == domain_of("www.shop.com.cn") == "shop.com.cn"


@pytest.mark.parametrize(
    "alphabet", [string.ascii_lowercase, string.ascii_letters, string.ascii_lowercase + string.digits]
)
def test_nearly_every_random_token_is_told_from_a_word(alphabet):
    chance = random.Random(0)
    urls = [f"http://a.test/{''.join(chance.choices(alphabet, k=16))}.rss" for _ in range(1000)]
    assert sum(map(bool, map(token_parts, urls))) > 970
    assert token_parts("http://a.test/softwareengineering/2024-03/MyGreatTechBlog/ubuntu2204.xml") == []
