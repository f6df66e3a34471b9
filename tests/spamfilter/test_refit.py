from dataclasses import replace

from spamfilter import Policy, judge, refit
from tests.spamfilter.blogs import HOUR, blog, honest_posts, stuffed_posts


def reviewer(seed):
    posts = [replace(p, links=["https://amzn.to/book"]) for p in honest_posts(gap=9 * HOUR, seed=seed)]
    return blog(posts, "http://book-reviews.blogspot.com/")


ALLOWED = [(reviewer(seed), False) for seed in range(20)]


def test_decisions_carry_over_to_like_blogs_and_no_further():
    policy = Policy(weights=refit(ALLOWED, Policy()))
    assert judge(reviewer(99)).label == "rejected"
    assert judge(reviewer(99), policy).label != "rejected"
    assert judge(blog(stuffed_posts("online casino bonus")), policy).label == "rejected"


def test_blocking_raises_the_weights_that_showed():
    flooder = blog(honest_posts(), pings=500)
    assert refit([(flooder, True)] * 5, Policy())["ping_flood"] > Policy().weight("ping_flood")


def test_one_decision_moves_little():
    weights = refit(ALLOWED[:1], Policy())
    assert weights
    assert all(abs(weight - Policy().weight(signal)) < 0.5 for signal, weight in weights.items())


def test_priors_and_switched_off_signals_are_untouched():
    weights = refit(ALLOWED, Policy(weights={"hyphens": 2.5, "affiliate_links": 0}))
    assert (weights["hyphens"], weights["affiliate_links"]) == (2.5, 0)
    assert "free_host" not in weights


def test_no_weight_changes_sign():
    weights = refit(ALLOWED * 50, Policy())
    assert all(weight * Policy().weight(signal) > 0 for signal, weight in weights.items())


def test_no_decisions_change_nothing():
    assert refit([], Policy(weights={"burst": 2})) == {"burst": 2}
