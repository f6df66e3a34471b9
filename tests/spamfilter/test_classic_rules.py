from dataclasses import replace
from itertools import product

import pytest

from spamfilter import Blog, Policy, Sample, judge, take_sample
from tests.spamfilter.blogs import DAY, HOME, HOUR, MINUTE, NOW, blog, honest_posts, post, signals

TOPICS = ["gardens", "rivers", "bread", "trains", "chess", "winter", "maps", "bees", "jazz", "kites", "tides", "owls"]
BLAND = {
    "numbered": lambda n: (f"Post {n}", f"This is post number {n} on this blog, with a few plain words in it."),
    "numbered within": lambda n: (f"Entry {n} of my diary", "Nothing much happened today, but the weather was fine."),
    "on topics": lambda n: (f"Notes on {TOPICS[n]}", f"Some thoughts about {TOPICS[n]} that came to me this morning."),
}


@pytest.mark.parametrize("style", BLAND)
@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize(("bursts", "hyphenated", "free"), list(product([False, True], repeat=3)))
def test_only_all_three_together_reject(bursts, hyphenated, free, listed, style):
    name = "cheap-pills-online" if hyphenated else "pills"
    posts = [post(*BLAND[style](n), NOW - n * (4 * MINUTE if bursts else 3 * DAY)) for n in range(12)]
    judged = blog(posts, f"http://{name}.{'blogspot.com' if free else 'com'}/", name, listed=listed)
    assert (judge(judged).label == "rejected") == (bursts and hyphenated and free)
    assert [signal in signals(judged) for signal in ("burst", "hyphens", "free_host")] == [bursts, hyphenated, free]


def test_no_good_name_outweighs_the_three():
    judged = blog(honest_posts(10, 9 * MINUTE), "http://a-b.blogspot.com/", listed=True, inlinks=1000)
    assert judge(judged).label == "rejected"


@pytest.mark.parametrize(
    ("url", "name", "expected"),
    [
        ("http://my-blog.example/", "Blog", True),
        ("http://blog.example/", "cheap-pills", True),
        ("http://blog.example/", "Best buy-cheap-pills offers", True),
        ("http://xn--bcher-welt-9db.example/", "Bücher", True),
        ("http://xn--bcher-kva.example/", "Bücher", False),
        ("http://xn--e1afmkfd.xn--p1ai/", "Пример", False),
        ("http://marie.over-blog.com/", "Marie", False),
        ("http://blog.example/a-long-path/", "Notes of a part-time baker", False),
        ("http://blog.example/", "Ann - notes - 2020-01-02", False),
    ],
)
def test_hyphens_are_those_that_the_owner_chose(url, name, expected):
    assert ("hyphens" in signals(Blog(url, name, Sample()))) == expected


def test_a_host_and_name_alone_raise_no_doubt():
    assert judge(Blog("http://a-b-c-d-e.blogspot.com/", "buy-cheap-pills-online-now", Sample())).label == "accepted"


@pytest.mark.parametrize(
    ("url", "expected"),
    [("http://Ann.FreeSpace.example:81/", True), ("http://notfreespace.example/", False), ("http://a.web.app/", False)],
)
def test_the_free_hosts_are_a_setting(url, expected):
    verdict = judge(Blog(url, "Ann", Sample()), Policy(free_hosts=[" *.Freespace.example"]))
    assert bool(verdict.reasons) == expected


@pytest.mark.parametrize(
    ("signal", "judged"),
    [
        ("hyphens", blog(honest_posts(), "http://my-blog.example/")),
        ("free_host", blog(honest_posts(), "http://ann.blogspot.com/")),
        ("burst", blog(honest_posts(gap=5 * MINUTE))),
    ],
)
def test_any_signal_can_be_set_to_reject(signal, judged):
    policy = Policy(reject_on=[signal], weights={signal: 0})
    verdict = judge(judged, policy)
    assert (verdict.label, verdict.reasons[0].signal) == ("rejected", signal)
    assert judge(judged).label == judge(blog(honest_posts()), policy).label == "accepted"


@pytest.mark.parametrize("seconds_apart", [0, 1, 3])
def test_the_dates_of_an_import_are_no_burst(seconds_apart):
    posts = [replace(p, published=NOW - n * seconds_apart) for n, p in enumerate(honest_posts(20))]
    assert "burst" not in signals(blog(posts))


@pytest.mark.parametrize(
    ("count", "after", "live", "expected"),
    [(10, HOUR, True, True), (20, 90 * DAY, True, True), (6, DAY, True, False), (20, HOUR, False, False)],
)
def test_a_burst_is_seen_between_polls_whatever_its_dates(count, after, live, expected):
    backdated = [replace(p, arrived=NOW + after, live=live) for p in honest_posts(count, seed=9)]
    sample = take_sample(honest_posts()).extended(take_sample(backdated))
    assert ("burst" in signals(Blog(HOME, "", sample))) == expected
