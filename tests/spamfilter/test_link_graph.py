import random

import pytest

from spamfilter.link_graph import spread_doubt, spread_trust

SOURCE, TARGET = 0, 1


def test_trust_halves_with_each_link():
    assert spread_trust({0: [1], 1: [2], 2: [3]}, {SOURCE}) == {1: 1, 2: 0.5, 3: 0.25}


def test_a_farm_that_no_source_links_to_gives_nothing():
    assert spread_trust({member: [TARGET, member + 1] for member in range(2, 999)}, {SOURCE}) == {}


@pytest.mark.parametrize("seed", range(20))
def test_no_farm_makes_one_link_worth_more_than_two(seed):
    chance = random.Random(seed)
    farm = range(1, chance.randint(3, 200))
    links = {member: {TARGET, *chance.sample(farm, chance.randint(0, len(farm)))} - {member} for member in farm}
    assert sum(spread_trust(links | {SOURCE: [chance.choice(farm)]}, {SOURCE}).values()) <= 2


def test_doubt_falls_on_those_who_link_to_a_blocked_blog_and_not_on_those_that_it_links_to():
    doubt = spread_doubt({1: [8, 9], 2: [1], 3: [9, *range(20, 60)], 9: [4], 4: [5]}, blocked={8, 9})
    assert doubt[1] > doubt[2] > doubt[3] > 0
    assert 4 not in doubt
