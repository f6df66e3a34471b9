import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index import QueryError, Standing, check_query, matches
from index.parser import unknown_filters
from tests.index.shelf import DAY, NOW, empty_shelf, post

POSTS = [
    post(1, "red apples and pears", "Orchard notes", author="Jane O’Doe", tags=("Fruit Trees",), published=NOW - DAY),
    post(
        2, "green apples", "Red barn", url="https://www.farm.example/blog/2", has_audio=True, published=NOW - 40 * DAY
    ),
    post(3, "rote Birnen, red pears", language="de", url="https://shop.farm.example/3", published=1_600_000_000),
    post(4, "about the orchard", url="https://bücher.example/about", is_page=True, seen=NOW),
]


@pytest.fixture(scope="module")
def orchard(request, engine_kind):
    with empty_shelf(request, engine_kind) as shelf:
        shelf.add(*POSTS)
        yield shelf


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", {1, 2, 3, 4}),
        ("red apples", {1, 2}),
        ("red AND apples", {1, 2}),
        ('"red apples"', {1}),
        ("“red apples”", {1}),
        ('"barn green"', set()),
        ("green OR pears", {1, 2, 3}),
        ("apples green OR pears", {1, 2}),
        ("(apples green) OR birnen", {2, 3}),
        ("red -apples", {3}),
        ("red NOT apples", {3}),
        ("NOT NOT green", {2}),
        ('red -"red apples"', {2, 3}),
        ("-(apples OR pears)", {4}),
        ("red - apples", {1, 2}),
        ("orch*", {1, 4}),
        ("title:orchards", {1}),
        ("TITLE:orch*", {1}),
        ('title:"red barn"', {2}),
        ('title:"red apples"', set()),
        ("title:(red OR orchard)", {1, 2}),
        ("author:jane", {1}),
        ("author:odoe", {1}),
        ('author:"Jane Roe"', set()),
        ("tag:fruit-trees", {1}),
        ("tag:fruit", set()),
        ("site:farm.example", {2, 3}),
        ("site:arm.example", set()),
        ("site:https://SHOP.farm.example/", {3}),
        ("site:farm.example/blog", {2}),
        ("site:xn--bcher-kva.example", {4}),
        ("red -site:farm.example", {1}),
        ("lang:de-AT", {3}),
        ("lang:(de OR fr)", {3}),
        ("after:7d", {1}),
        ("after:2020-09-13 before:2020-09-14", {3}),
        ("before:2023", {3}),
        ("has:audio", {2}),
        ("is:page", {4}),
        ("orchard is:post", {1}),
        ('((red "apples', {1, 2}),
        (") green OR", {2}),
        ("AND", {1}),
        ("green:apples", {2}),
        ("green NOT ?! apples", {2}),
        ("?!*", set()),
    ],
)
def test_query(orchard, query, expected):
    assert orchard.found(query) == expected
    assert {document.id for document in POSTS if matches(query, document, NOW)} == expected


def test_any_word_still_obeys_filters_and_exclusions(orchard):
    assert orchard.found("green pears", any_word=True) == {1, 2, 3}
    assert orchard.found("green pears -barn lang:en", any_word=True) == {1}


def test_any_word_finds_part_of_an_unspaced_sentence(shelf):
    shelf.add(post(1, "番茄终于发芽了", language="zh"), post(2, "新来的邻居", language="zh"))
    assert shelf.found("如何种番茄", any_word=True) == {1}


def test_request_narrows_to_a_blog_or_to_ids(orchard):
    assert orchard.found("red", blog=2) == {2}
    assert orchard.found("red", ids={3, 4}) == {3}
    assert orchard.found("red", ids=[]) == set()


def test_browsing_is_newest_first_with_undated_posts_by_when_seen(orchard):
    assert orchard.ranked("") == [4, 1, 2, 3]


def test_counts(orchard):
    results = orchard.search("red OR Orchard -green", facets=True, limit=0)
    assert (results.total, results.hits) == (3, [])
    assert results.word_counts == {"red": 3, "Orchard": 2}
    assert results.languages == {"en": 2, "de": 1}
    assert results.blogs == {1: 1, 3: 1, 4: 1}
    assert results.months == {"2020-09": 1, "2023-11": 1}


def test_hidden_blogs_leave_no_trace(orchard):
    standing = Standing(hidden=frozenset({3}))
    results = orchard.search("red", standing, facets=True)
    assert (results.total, results.word_counts, results.languages) == (2, {"red": 2}, {"en": 2})
    assert orchard.search("birnne").suggestion == "birnen"
    assert orchard.search("birnne", standing).suggestion is None


@pytest.mark.parametrize(
    ("typed", "suggestion"),
    [
        ("berreis", "berries"),
        ("fresh beries lang:en", "fresh berries lang:en"),
        ('"fresh berires"', '"fresh berries"'),
        ("refridgerater", "refrigerator"),
        ("cremme", "crème"),
        ("каробки", "коробки"),
        ("berreis lang:de", None),
        ("zzzzzz", None),
        ("机器学习入门", "机器学习 入门"),
    ],
)
def test_suggests_real_words_that_have_results(shelf, typed, suggestion):
    shelf.add(post(1, "Fresh berries and crème in the refrigerator"), post(2, "коробки", language="ru"))
    shelf.add(post(3, "入门指南：什么是机器学习", language="zh"))
    assert shelf.search(typed).suggestion == suggestion


def test_suggests_past_a_typo_that_some_post_shares(shelf):
    shelf.add(post(0, "pyhton"), *(post(id, "python tutorial") for id in range(1, 30)))
    assert shelf.search("pyhton tutorial").suggestion == "python tutorial"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("after:banana", "after: takes a date"),
        ("before:2024-13-01", "before: takes a date"),
        ("lang:german", "language code"),
        ("has:wings", "audio"),
        ("is:red", "post or page"),
        ("site:/", "a host"),
        ("x" * 5000, "4,000 characters"),
        ("a " * 301, "300 words"),
        ("a-b " * 41, "40 phrases"),
        ("a* " * 11, "10 words that end in"),
        ("(" * 21, "20 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause(query, cause):
    with pytest.raises(QueryError, match=cause):
        check_query(query)


def test_names_written_like_filters_are_listed():
    query = 'from:jane -Year:2020 site:a.example "re:this" https://a.example std::vector 10:30 from:joe'
    assert unknown_filters(query) == ["from", "year"]


PIECES = [*'()"-* :|\0\ud800猫', " OR ", " NOT ", " AND ", "red", "title:", "site:", "tag:", "after:", "7d", "[", "%"]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=15).map("".join), st.booleans())
def test_no_text_crashes_a_search(orchard, query, any_word):
    with contextlib.suppress(QueryError):
        results = orchard.search(query, any_word=any_word, facets=True)
        assert results.total == len(results.hits)
