import random
from dataclasses import replace

import pytest

from index import Standing
from tests.index.shelf import DAY, NOW, post

TEXT = "the otter " + " ".join(f"word{n}" for n in range(30))
ORIGINAL = post(5, TEXT, "Otters", seen=NOW, published=NOW - DAY)


def carried(**changes):
    """The original, as another blog's feed brought it earlier."""
    return replace(ORIGINAL, **{"id": 1, "blog": 1, "own_site": False, "seen": NOW - 9 * DAY} | changes)


@pytest.mark.parametrize(
    "copy",
    [
        carried(),
        carried(url="https://tagger.example/1", seen=NOW + 1, tags=("Animals",)),
        carried(title="Jane: Otters", text=TEXT[:100]),
        carried(text="An otter teaser"),
        carried(url="http://www.blog5.example/5/?utm_source=planet", address=ORIGINAL.url, text=TEXT[:100]),
        carried(url="https://proxy.example/1", seen=NOW + 1),
        carried(url="https://scraper.example/1", own_site=True, seen=NOW + 2 * DAY, published=0),
        carried(is_page=True, own_site=True, title="Otters | My blog", text="menu otter"),
    ],
)
@pytest.mark.parametrize("together", [True, False])
def test_a_post_shows_once_from_its_own_site(shelf, copy, together):
    for batch in [(copy, ORIGINAL)] if together else [(copy,), (ORIGINAL,)]:
        shelf.add(*batch)
    results = shelf.search("otter", facets=True)
    assert [hit.id for hit in results.hits] == [5]
    assert (results.total, results.word_counts, results.blogs) == (1, {"otter": 1}, {5: 1})


@pytest.mark.parametrize(
    "other",
    [
        carried(title="Worth reading", text="My thoughts on that otter"),
        carried(blog=5, own_site=True, title="More", text="Another otter with the same link"),
        carried(blog=5, own_site=True),
        carried(url="https://blog1.example/1", own_site=True, title="Another title"),
    ],
)
def test_distinct_posts_both_show(shelf, other):
    shelf.add(other, ORIGINAL)
    assert shelf.found("otter") == {1, 5}


@pytest.mark.parametrize("on_a_feed_host", [False, True])
@pytest.mark.parametrize(("id", "later"), [(1, 60), (9, 0)])
def test_a_later_copy_gains_nothing_by_backdating_or_by_rewriting_links(shelf, on_a_feed_host, id, later):
    shelf.add(replace(ORIGINAL, own_site=not on_a_feed_host))
    shelf.add(post(id, TEXT, "Otters", seen=NOW + later, published=ORIGINAL.published - 3600))
    assert shelf.found("otter") == {5}


@pytest.mark.parametrize("text", [TEXT, "A teaser that does not match"])
def test_an_aggregator_seen_first_credits_the_original_against_a_copier(shelf, text):
    for document in carried(text=text), post(3, TEXT, "Otters", seen=NOW - DAY), ORIGINAL:
        shelf.add(document)
    assert shelf.found("otter") == {5}


def test_no_later_copy_displaces_the_first(shelf):
    chance = random.Random(12)
    for arrival in range(6):
        batch = []
        for story in range(40):
            id, source = 10 * story + arrival, chance.randrange(arrival + 1)
            text, url = f"story{story} {TEXT}", f"https://blog{source}.example/{story}"
            owns = source == arrival and chance.random() < 0.5
            batch.append(
                post(id, text, "Otters", url=url, own_site=owns, seen=arrival, published=-chance.randrange(99))
            )
        shelf.add(*batch)
        assert shelf.found("otter") == {10 * story for story in range(40)}


def test_claiming_a_url_hides_no_page(shelf):
    shelf.add(replace(ORIGINAL, is_page=True), carried(text="otter pills for sale"))
    assert 5 in shelf.found("otter")


def test_a_copy_shows_when_the_original_cannot(shelf):
    shelf.add(carried(tags=("planet",)), ORIGINAL)
    assert shelf.found("otter tag:planet") == {1}
    assert shelf.found("otter", Standing(hidden=frozenset({5}))) == {1}
    shelf.add(deleted=[5])
    assert shelf.found("otter") == {1}


def test_a_suspect_blog_never_stands_for_another(shelf):
    shelf.add(carried(url="https://scraper.example/1", own_site=True), ORIGINAL)
    assert shelf.found("otter", Standing(suspect=frozenset({1}))) == {5}


def test_copies_stay_collapsed_through_merges(shelf):
    shelf.add(carried())
    for id in range(10, 30):
        shelf.add(ORIGINAL if id == 18 else post(id, "filler"), deleted=[id - 3])
    assert shelf.found("otter") == {5}
