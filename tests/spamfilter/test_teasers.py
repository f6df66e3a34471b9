import random
from dataclasses import replace

import pytest

from spamfilter import judge
from tests.spamfilter.blogs import BY_FORM, DAY, HOUR, NOW, blog, honest_posts, prose, signals


def feed(titles, characters=300, links=()):
    chance = random.Random(8)
    posts = zip(honest_posts(len(titles), gap=9 * HOUR), titles, strict=True)
    return [replace(p, title=title, text=prose(chance, 900)[:characters], links=links) for p, title in posts]


def words(count, length):
    chance = random.Random(length)
    return [prose(chance, 30)[:length] for _ in range(count)]


GUIDES = [f"Best {product} for small kitchens: tested" for product in words(15, 12)]


def test_teasers_under_titles_from_a_template_are_rejected():
    assert judge(blog(feed(GUIDES))).label == "rejected"
    assert {"teasers", "uniform_titles"} <= signals(blog(feed(GUIDES)))


@pytest.mark.parametrize(
    "posts",
    [feed(GUIDES, 3000), feed(GUIDES, 60), feed(GUIDES, links=["https://github.com/ann"])],
    ids=["whole posts", "one line", "with links"],
)
def test_only_teasers_are_judged_as_teasers(posts):
    assert "teasers" not in signals(blog(posts))


def test_headlines_of_one_length_are_accepted():
    judged = blog(feed(words(20, 60)))
    assert judge(judged, BY_FORM).label == "accepted"
    assert judge(judged).label != "rejected"


def test_a_daily_schedule_is_not_held_against_teasers_more_than_against_posts():
    posts = [
        replace(p, published=NOW - n * DAY)
        for n, p in enumerate(feed([t for n in range(20) for t in words(1, 9 + 4 * n)]))
    ]
    assert "clockwork" in signals(blog(posts))
    assert judge(blog(posts)).label == "accepted"


def test_titles_that_the_software_cuts_are_not_uniform():
    assert "uniform_titles" not in signals(blog(feed([f"{title}…" for title in words(15, 50)])))


def test_a_series_is_known_by_its_rising_numbers():
    def titled(numbers):
        return blog(feed([f"Episode {number}: {title}" for number, title in zip(numbers, GUIDES, strict=True)]))

    assert judge(titled(range(60, 45, -1))).label == "accepted"
    assert judge(titled([7, 10, 5] * 5)).label == "rejected"
