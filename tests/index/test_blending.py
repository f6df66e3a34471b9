"""Words and meaning in one ranking. The cosines are given, so that each rule can be seen alone."""

from dataclasses import replace

import pytest

from index import Request, Standing
from tests.index.shelf import empty_shelf, post

FILLER = " ".join(f"filler{n}" for n in range(30))
SPANISH = post(1, f"{FILLER}. El cumpleaños más común es en septiembre.", "Cumpleaños", language="es")
POSTS = [
    SPANISH,
    post(2, f"A common cold. {FILLER}"),
    post(3, f"{FILLER} error: cannot open shared object file {FILLER * 5}"),
    post(4, f"Why a library will not load: an error, a shared file. {FILLER}", "Shared object errors"),
    post(5, f"Geburtstag. {FILLER}", language="de"),
    replace(SPANISH, id=6, blog=6, seen=10**6),
    *(post(id, f"{FILLER} number{id}", "Otters" if id < 30 else "Seals") for id in range(10, 50)),
]


class Cosines:
    """A Probe with the same answers for every text."""

    def __init__(self, cosines):
        self.known, self.asked = {each.id: 0.1 for each in POSTS} | cosines, []

    def __call__(self, text):
        self.asked.append(text)
        return self

    def nearest(self, count, hidden, among, blog):
        return dict(sorted(self.cosines(self.known if among is None else among).items(), key=lambda x: -x[1])[:count])

    def cosines(self, ids):
        return {id: self.known[id] for id in ids if self.known[id] is not None}

    def blogs(self, count, hidden):
        return {id: (cosine, 1) for id, cosine in self.known.items()}

    def best_passage(self, text):
        return max(text.find("El cumple"), 0), len(text)


@pytest.fixture(scope="module")
def shelf(request, engine_kind):
    with empty_shelf(request, engine_kind) as shelf:
        shelf.add(*POSTS)
        yield shelf


def ranked(shelf, query, cosines, standing=None, **options):
    return shelf.ranked(query, standing, match="best", meaning=Cosines(cosines), **options)


def test_meaning_alone_finds_a_post_once_and_shows_its_passage(shelf):
    results = shelf.search("the most common birthday", match="best", meaning=Cosines({1: 0.7, 6: 0.7}))
    assert (results.total, results.near, results.hits[0].id, results.hits[0].match) == (0, 1, 1, "near")
    assert results.hits[0].snippet == "… El cumpleaños más común es en septiembre."


def test_filters_exclusions_and_hidden_blogs_bind(shelf):
    near = {1: 0.7, 6: 0.7, 5: 0.6}
    assert ranked(shelf, "usual birthday date", near) == [1, 5]
    assert ranked(shelf, "usual birthday date lang:de", near) == [5]
    assert ranked(shelf, "usual birthday date -septiembre", near) == [5]
    assert ranked(shelf, 'usual date "birthday"', near) == []
    assert ranked(shelf, "usual birthday date", near, blog=5) == [5]
    assert ranked(shelf, "usual birthday date", near, Standing(hidden=frozenset({1, 6}))) == [5]
    assert ranked(shelf, "usual birthday date", near, Standing(suspect=frozenset({1, 6}))) == [5]


def test_nothing_is_offered_when_nothing_is_close(shelf):
    assert ranked(shelf, "a common cold birthday", {5: 0.35}) == [2]
    assert ranked(shelf, "qzx vbnk wrtp", {5: 0.5}) == []


@pytest.mark.parametrize(
    ("query", "first"), [("cannot open shared object file", 3), ("number12 otters", 12), ("septiembre", 1)]
)
def test_what_words_answer_well_comes_first_and_needs_no_model(shelf, query, first):
    meaning = Cosines({4: 0.9})
    assert (shelf.ranked(query, match="best", meaning=meaning)[0], meaning.asked) == (first, [])


def test_the_model_is_given_the_words_without_operators_or_typos(shelf):
    meaning = Cosines({})
    shelf.search("a commmon cold birthday lang:en -seals", match="best", meaning=meaning)
    assert meaning.asked == ["a common cold birthday"]


def test_a_post_without_a_vector_yet_keeps_its_place(shelf):
    assert ranked(shelf, "library load error quickly", {4: None, 3: 0.3})[0] == 4


def test_similar_posts_and_blogs_use_meaning(shelf):
    near = Cosines({1: 1.0, 6: 1.0, 5: 0.7})
    assert [hit.id for hit in shelf.index.similar(SPANISH, shelf.load, probe=near).hits] == [5]
    assert [hit.blog for hit in shelf.index.blogs(Request("birthday lang:de", match="best", meaning=near))] == [5]
