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
        carried(title="Jane: Otters", text=TEXT[:100]),
        carried(text="An otter teaser"),
        carried(url="http://www.blog5.example/5/?utm_source=planet", text=TEXT[:100]),
        carried(url="https://proxy.example/1"),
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
