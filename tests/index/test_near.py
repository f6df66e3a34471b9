"""`match="best"`: near matches, typos, blogs' names and completions."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index import BlogNames, QueryError, Request, Standing
from tests.index.shelf import DAY, NOW, empty_shelf, post

FILLER = "one two three four five six seven eight nine ten eleven twelve"
NAMES = BlogNames(
    [(40, "daringfirefly.example", "Daring Firefly"), (41, "janeroe.example", "Notes"), (9, "x.example", "Attic")]
)
POSTS = [
    post(1, f"Rebase, then squash the commits. {FILLER}", "Squash commits in Git", published=NOW - DAY),
    *(post(id, f"how do I {FILLER * 9} squash {id} {FILLER * 9} commits in {FILLER * 9} git") for id in (2, 3, 4)),
    post(5, f"Roast the squash with sage. {FILLER}", "Supper", published=NOW),
    post(6, f"Peach jam sets without sugar. {FILLER}"),
    post(7, f"My homelab runs on ice cream. {FILLER}"),
    post(8, f"Une crème brûlée. {FILLER}", language="fr"),
    post(9, f"The confidential merger. {FILLER}"),
    post(10, "番茄终于发芽了，种番茄要多浇水", language="zh"),
    post(11, f"I like pyhton. {FILLER}"),
    post(12, f"The economy slows. {FILLER}", blog=40, author="John Grubb"),
    post(13, f"The economy grows. {FILLER}", blog=41),
    post(14, f"The economy, the economy. {FILLER}", "Economy"),
    *(post(id, f"A python speech, number {id}. {FILLER}", f"Python {id}") for id in range(100, 180)),
]
PRIVATE = Standing(hidden=frozenset({9}))


@pytest.fixture(scope="module")
def blogs(request, engine_kind):
    with empty_shelf(request, engine_kind) as shelf:
        shelf.add(*POSTS)
        yield shelf


def best(shelf, query, standing=None, **options):
    return shelf.search(query, standing, match="best", blog_names=NAMES, **options)


def ids(results):
    return [hit.id for hit in results.hits]


def test_long_posts_with_every_word_do_not_bury_the_answer(blogs):
    results = best(blogs, "how do I squash commits in git?")
    assert (results.total, results.near) == (3, 1)
    assert [(hit.id, hit.match) for hit in results.hits[:1]] == [(1, "near")]
    assert {hit.id for hit in results.hits if hit.match == "full"} == blogs.found("how do I squash commits in git?")


def test_many_good_matches_get_no_near_ones(blogs):
    assert (best(blogs, "python speech").total, best(blogs, "python speech").near) == (80, 0)


@pytest.mark.parametrize("query", ["zxqv", "blorf the snarfle", "flurble wibbet python", "夏威夷滑雪"])
def test_nonsense_finds_nothing(blogs, query):
    assert not best(blogs, query).hits


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rebase commits quickly", {1}),
        ('rebase commits "quickly"', set()),
        ("rebase commits title:quickly", set()),
        ("rebase commits AND quickly", set()),
        ("rebase commits quickly -git", set()),
        ("rebase commits quickly lang:de", set()),
        ("rebase commits quickly (sage OR jam)", set()),
        ('"squash the commits" quickly', {1}),
        ("home lab", {7}),
        ("icecream", {7}),
        ("如何种番茄", {10}),
    ],
)
def test_quotes_exclusions_and_filters_bind(blogs, query, expected):
    assert set(ids(best(blogs, query))) == expected


@pytest.mark.parametrize(
    ("typed", "corrected", "first"),
    [
        ("rebaes", "rebase", 1),
        ("peech jam", "peach jam", 6),  # though `speech` is far commoner
        ("sqush sage lang:en", "squash sage lang:en", 5),
        ("cremme", "crème", 8),
    ],
)
def test_a_typo_is_corrected_and_searched_at_once(blogs, typed, corrected, first):
    results = best(blogs, typed)
    assert (results.total, results.corrected, results.hits[0].id) == (0, corrected, first)
    assert results.hits[0].highlights
    assert not blogs.found(typed)


def test_a_typo_that_a_post_shares_is_corrected_too(blogs):
    results = best(blogs, "pyhton", limit=100)
    assert (results.total, results.near, results.corrected) == (1, 80, "python")
    assert [hit.id for hit in results.hits if hit.match == "full"] == [11]
    assert best(blogs, '"pyhton"').near == 0


@pytest.mark.parametrize(
    ("query", "first"), [("daring firefly economy", 12), ("grubb economy", 12), ("jane roe economy", 13), ("grubb", 12)]
)
def test_a_blogs_name_host_and_author_count(blogs, query, first):
    results = best(blogs, query)
    assert (results.total, results.hits[0].id, results.corrected) == (0, first, None)


@pytest.mark.parametrize("query", ["Daring Firefly", '"daring firefly"', "daringfirefly", "john grubb"])
def test_blogs_are_found_by_name(blogs, query):
    assert [hit.blog for hit in blogs.index.blogs(Request(query, match="best", blog_names=NAMES))] == [40]


def test_near_matches_sort_by_date_and_are_counted(blogs):
    results = best(blogs, "squash rebase sage", sort="newest", facets=True)
    assert (ids(results), results.near, results.blogs) == ([5, 1], 2, {1: 1, 5: 1})


def test_an_unknown_filter_is_pointed_out(blogs):
    assert best(blogs, 'Language:de lang:en "a:b note:c" std::vector http://x.example').unknown_filters == ["language"]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("pyt", "python"),
        ("squash com", "squash commits"),
        ("une cre", "une crème"),
        ("lang:en eco", "lang:en economy"),
        ('"peach jam set', '"peach jam sets'),
        ('"peach sug', None),
        ("lang:de eco", None),
        ("after:ban", None),
        ("py", None),
    ],
)
def test_completions_suit_the_rest_of_the_query(blogs, typed, first):
    assert next(iter(blogs.index.complete(Request(typed), blogs.load)), None) == first


def test_nothing_shows_a_hidden_posts_words(blogs):
    def traces(standing):
        near, typo = best(blogs, "confidential merger talks", standing), best(blogs, "confidental", standing)
        completions = blogs.index.complete(Request("confid"), blogs.load, standing)
        named = blogs.index.blogs(Request("attic", blog_names=NAMES), standing)
        return [near.near, typo.corrected, typo.suggestion, completions, named, best(blogs, "attic", standing).near]

    assert all(traces(Standing()))
    assert not any(traces(PRIVATE))


PIECES = ["squash", "commits", "pyhton", "speech", "grubb", "economy", "the", "-git", '"one two"', "OR", "番茄", "eco*"]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=4).map(" ".join), st.sampled_from(["relevance", "newest"]))
def test_pages_hold_every_full_match_once_and_the_near_ones(blogs, query, sort):
    whole = best(blogs, query, limit=200, sort=sort)
    assert len(set(ids(whole))) == len(whole.hits) == whole.total + whole.near
    assert {hit.id for hit in whole.hits if hit.match == "full"} == blogs.found(query)
    pages = [best(blogs, query, limit=45, offset=offset, sort=sort) for offset in range(0, len(whole.hits), 45)]
    assert [id for page in pages for id in ids(page)] == ids(whole)
    assert best(blogs, query, limit=0, sort=sort).near == whole.near


@given(st.text() | st.lists(st.sampled_from([*PIECES, *' "(*:\0\ud800']), max_size=12).map("".join))
def test_no_text_crashes_a_search_or_a_completion(blogs, query):
    with contextlib.suppress(QueryError):
        results = best(blogs, query, limit=200)
        assert len(results.hits) == results.total + results.near
        blogs.index.blogs(Request(query, match="best", blog_names=NAMES))
    for completion in blogs.index.complete(Request(query), blogs.load):
        assert best(blogs, completion).hits
