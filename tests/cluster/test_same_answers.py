"""The two engines, given the same posts, edits and copies."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index import Request, Standing
from tests.index.shelf import DAY, NOW, empty_shelf, post

pytestmark = pytest.mark.cluster

WORDS = ["cat", "cats", "Häuser", "haus", "crème", "creme", "C++", ".NET", "東京都", "京都", "книги", "книга", "ﷺ"]
WORDS += ["я" * 30, "я" * 31, "a" * 40, "a" * 41]
LANGUAGES = ["en", "de", "fr", "ru", "ja", "und"]

words = st.sampled_from(WORDS)
pieces = st.one_of(
    words,
    words.map("-{}".format),
    words.map("title:{}".format),
    st.tuples(words, st.integers(1, 35)).map(lambda cut: cut[0][: cut[1]] + "*"),
    st.tuples(words, words).map(lambda pair: '"{} {}"'.format(*pair)),
    st.sampled_from(["OR", "lang:de", "tag:häuser", "author:ann", "site:blog2.example", "before:40d", "is:page"]),
)
standings = st.builds(Standing, *[st.frozensets(st.integers(0, 9), max_size=2)] * 2)


def random_post(chance, earlier):
    facts = {
        "id": chance.randrange(300),
        "blog": chance.randrange(10),
        "seen": NOW - chance.randrange(5) * DAY,
        "tags": tuple(chance.sample(WORDS, 1)),
        "is_page": chance.random() < 0.1,
    }
    if earlier and chance.random() < 0.3:
        return replace(chance.choice(earlier), own_site=chance.random() < 0.5, **facts)
    title, text = (" ".join(chance.choices(chance.sample(WORDS, 5), k=size)) for size in (2, chance.randrange(30)))
    published = chance.choice([None, NOW - chance.randrange(90) * DAY])
    language, author = chance.choice(LANGUAGES), chance.choice(["Ann", "Bo"])
    return post(text=text, title=title, language=language, published=published, author=author, **facts)


@pytest.fixture(scope="module")
def shelves(request):
    chance = random.Random(1)
    with empty_shelf(request, "embedded") as embedded, empty_shelf(request, "cluster") as cluster:
        for _ in range(12):
            batch = [random_post(chance, list(embedded.documents.values())) for _ in range(40)]
            deleted = chance.sample(range(300), 5)
            for shelf in (embedded, cluster):
                shelf.add(*batch, deleted=deleted)
        yield embedded, cluster


@settings(max_examples=100)
@given(st.lists(pieces, max_size=3).map(" ".join), standings, st.booleans())
def test_matches_counts_facets_and_blogs_are_equal(shelves, query, standing, any_word):
    def answers(shelf):
        results = shelf.search(query, standing, any_word=any_word, sort="newest", limit=300, facets=True)
        blogs = shelf.index.blogs(Request(query, any_word=any_word, now=NOW), standing)
        return replace(results, suggestion=None), shelf.found(query, standing, any_word=any_word), blogs

    embedded, cluster = map(answers, shelves)
    assert embedded == cluster
