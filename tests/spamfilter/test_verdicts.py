import math
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamfilter import SIGNALS, Blog, Policy, Post, Sample, judge, take_sample
from spamfilter.weights import BIAS
from tests.spamfilter.blogs import (
    BY_FORM,
    DAY,
    HOUR,
    NOW,
    SCRIPTS,
    blog,
    honest_posts,
    polled,
    post,
    prose,
    signals,
    spun_posts,
    stuffed_posts,
)


@pytest.mark.parametrize("keyword", ["cheap viagra pills", "online casino bonus", "payday loans"])
@pytest.mark.parametrize("url", ["http://best-deals-4u.blogspot.com/", "https://example.org/"])
@pytest.mark.parametrize("gap", [5 * HOUR, 10 * DAY])
def test_the_classic_kinds_are_rejected_wherever_they_live(keyword, url, gap):
    verdict = judge(blog(stuffed_posts(keyword, gap=gap), url, listed=True))
    assert verdict.label == "rejected"
    stuffing = next(reason for reason in verdict.reasons[:2] if reason.signal == "stuffing")
    assert any(word in stuffing.detail for word in keyword.split())


@pytest.mark.parametrize("url", ["http://fast-cash-now.weebly.com/", "https://example.org/"])
def test_spun_text_is_rejected(url):
    judged = blog(spun_posts(), url)
    assert judge(judged).label == "rejected"
    assert {"lookalike_posts", "lookalike_titles", "concentrated_links"} <= signals(judged)


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("characters", [200, 10_000])
def test_every_script_is_judged_alike_in_full_and_in_teasers(script, characters):
    def label(posts, *policy):
        return judge(blog([replace(p, text=p.text[:characters]) for p in posts]), *policy).label

    keyword = prose(random.Random(5), 3, script)
    assert label(honest_posts(gap=7 * HOUR, script=script), BY_FORM) == "accepted"
    assert label(honest_posts(gap=7 * HOUR, script=script)) != "rejected"
    assert label(stuffed_posts(keyword, script=script, link=None)) == "rejected"


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_a_small_blog_is_accepted(count):
    posts = [post("Hello world", "Hello world! Welcome to my world.", NOW - n * 60) for n in range(count)]
    assert judge(blog(posts, "http://my-new-blog.wordpress.com/", "my-new-blog")).label == "accepted"


def test_a_weekly_numbered_newsletter_is_accepted():
    chance = random.Random(3)
    welcome = "Welcome to another issue of our weekly summary, gathered from across the whole community. "
    posts = [post(f"Gardening Weekly #{90 - n}", welcome + prose(chance, 400), NOW - n * 7 * DAY) for n in range(20)]
    assert judge(blog(posts)).label == "accepted"


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("https://www.amazon.co.uk/dp/B01?tag=ann-21", {"affiliate_links", "concentrated_links"}),
        ("https://ann.hop.clickbank.net/", {"affiliate_links", "concentrated_links"}),
        ("https://shop.example/?x=1&AFF_ID=7", {"affiliate_links", "concentrated_links"}),
        ("https://shop.example/?tag=shoes", {"concentrated_links"}),
        ("https://photos.example.org/album", set()),
        ("https://cdn.example/large.JPG", set()),
        ("https://github.com/ann/project", set()),
    ],
)
def test_what_a_link_in_every_post_shows(link, expected):
    judged = blog([replace(p, links=[link]) for p in honest_posts()])
    assert signals(judged) & {"affiliate_links", "concentrated_links"} == expected


def test_a_blog_served_from_another_address_is_judged_the_same():
    posts = [replace(p, links=["https://example.org/about"]) for p in honest_posts()]
    assert judge(blog(posts, "http://mirror.example/")) == judge(blog(posts))


def test_clockwork_names_the_interval():
    posts = [replace(p, published=NOW - n * 6 * HOUR + n % 3) for n, p in enumerate(honest_posts())]
    details = {reason.signal: reason.detail for reason in judge(blog(posts)).reasons}
    assert details["clockwork"].startswith("14 of 14 gaps between posts last 6 hours;")


def test_pings_are_a_flood_only_beyond_the_posts():
    assert "ping_flood" in signals(blog(honest_posts(), pings=100))
    assert "ping_flood" not in signals(blog(honest_posts(30, gap=HOUR // 2), pings=100))


def test_those_who_vouch_lower_the_score():
    posts = honest_posts()
    scores = [judge(blog(posts, **known)).score for known in ({}, {"inlinks": 1}, {"inlinks": 9})]
    assert scores[0] > scores[1] > scores[2] > judge(blog(posts, inlinks=9, listed=True)).score


@pytest.mark.parametrize("spam", [stuffed_posts("online casino bonus", 19), spun_posts(19)], ids=["stuffed", "spun"])
def test_a_hijack_is_caught_within_five_posts_and_dated_to_its_start(spam):
    verdicts = [judge(judged) for judged in polled(honest_posts(25), spam, inlinks=50, listed=True)]
    assert [verdict.label for verdict in verdicts[:2]] == ["accepted"] * 2
    assert {(verdict.label, verdict.since) for verdict in verdicts[4:]} == {("rejected", NOW + DAY + 7919)}


def test_a_hijacker_never_inherits_the_good_name():
    *_, last = polled(honest_posts(), spun_posts(20), inlinks=50, listed=True)
    hijacked = replace(last, hijacked_since=NOW + DAY)
    assert (signals(last) - signals(hijacked), judge(hijacked).label) == ({"inlinks", "listed"}, "rejected")


def test_a_blog_recovers_when_its_owner_returns():
    *_, last = polled(honest_posts(), stuffed_posts("online casino bonus", 6) + honest_posts(12, seed=7))
    assert judge(last).label == "accepted"


@pytest.mark.parametrize("first", [2, 10])
def test_a_blog_that_was_always_spam_is_rejected_from_its_first_post(first):
    posts = stuffed_posts("online casino bonus", first + 8)
    *_, last = polled(posts[:first], posts[first:])
    assert (judge(last).label, judge(last).since) == ("rejected", NOW)


def test_an_honest_blog_stays_accepted_through_an_odd_post():
    later = honest_posts(20, seed=4) + stuffed_posts("charity fun run", 1) + honest_posts(20, seed=5)
    assert {judge(judged).label for judged in polled(honest_posts(), later)} == {"accepted"}


def test_thresholds_and_weights_are_settings():
    judged = blog(honest_posts(), "http://ann.blogspot.com/")
    score = judge(judged).score
    assert judge(judged, Policy(suspect_at=score)).label == "suspect"
    assert judge(judged, Policy(suspect_at=score, reject_at=score)).label == "rejected"
    assert judge(judged, Policy(weights={"free_host": 1e9})).score == 1


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"weights": {"hyphen": 1}}, "'hyphen'"),
        ({"reject_on": ["bursts"]}, "'bursts'"),
        ({"reject_on": ["listed"]}, "listed"),
        ({"weights": {"burst": math.nan}}, "burst"),
        ({"reject_at": 70}, "reject_at"),
        ({"suspect_at": math.nan}, "suspect_at"),
        ({"suspect_at": 0.9, "reject_at": 0.5}, "suspect_at"),
    ],
)
def test_a_bad_setting_is_named(setting, named):
    with pytest.raises(ValueError, match=named):
        Policy(**setting)


def test_the_docs_give_every_signal_with_its_weight():
    page = (Path(__file__).parents[2] / "docs/spam-model.md").read_text("utf-8").partition("## Accuracy")[0]
    listed = {name: float(weight) for name, weight in re.findall(r"^\| `(\w+)` \| (-?[\d.]+)", page, re.MULTILINE)}
    assert listed == {name: Policy().weight(name) for name in SIGNALS}


texts = st.text(st.characters(), max_size=60) | st.just("\ud800 lone surrogate, many more words " * 9)
urls = texts | texts.map("http://xn--{}/".format) | st.just("http://[::1]:80/")
times = st.integers(-(2**40), 2**40) | st.integers(NOW, NOW + 9)
any_posts = st.builds(Post, texts, texts, urls, st.none() | times, st.lists(urls, max_size=3), times, st.booleans())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(any_posts, max_size=10), urls, texts)
def test_any_posts_give_a_score_that_its_reasons_add_up_to(posts, url, name):
    sample = take_sample(posts)
    assert Sample.from_bytes(sample.to_bytes()) == sample
    verdict = judge(Blog(url, name, sample, pings=50))
    weights = [reason.weight for reason in verdict.reasons]
    assert verdict.score == pytest.approx(1 / (1 + math.exp(-BIAS - sum(weights))))
    assert weights == sorted(weights, key=lambda weight: (weight > 0, abs(weight)), reverse=True)
