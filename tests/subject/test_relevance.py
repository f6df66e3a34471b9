from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import index
from feedhunt.subject import fitting, relevance
from feedhunt.subject.model import Relevance, Subject
from feedhunt.subject.words import kind_of
from tests.support.blogs import prose

NONE, MENTION, ABOUT = Relevance
LONG = prose("filler", 900)


def document(text="", title="", language="en", **fields):
    return index.Document(0, 0, "http://a.test/1", title, text, language, **fields)


@pytest.mark.parametrize(
    ("query", "post", "expected"),
    [
        ("rust", document(LONG, "Why I chose Rust"), ABOUT),
        ("rust", document(LONG, tags=("rust", "code")), ABOUT),
        ("rust", document(LONG, tags=("rust", *map(str, range(20)))), MENTION),
        ("rust", document(f"{LONG} I may learn Rust."), MENTION),
        ("rust", document(LONG + " Rust has traits." * 4), ABOUT),
        ("rust", document("A new parser in Rust."), ABOUT),
        ("rust", document("A tractor, quietly rusting.", "Rusted"), MENTION),
        ("rust", document("I trust my crust."), NONE),
        ("rust -game", document("The game.", "Rust"), NONE),
        ("rust lang:en", document("Na rust.", language="nl"), NONE),
        ("title:rust", document("Rust, rust."), NONE),
        ("lang:nl", document("Na rust.", language="nl"), ABOUT),
        ("rust OR zig", document(LONG + " Rust and Zig." * 2), ABOUT),
        ("machine learning", document(LONG + " Machine learning." * 4), ABOUT),
        ("machine learning", document("The machine. " * 4 + LONG + " Learning." * 4), MENTION),
        ("велосипед", document("Катаемся на велосипедах.", language="ru"), ABOUT),
        ("自転車", document("新しい自転車を買った。", language="ja"), ABOUT),
    ],
)
def test_a_post_is_on_the_subject_if_it_dwells_on_it(query, post, expected):
    assert relevance.of_document(Subject(query), post) is expected


WORDS = st.sampled_from(["rust", "rusting", "zig", "wi-fi", "wifi", "café", "猫"])
PIECES = st.sampled_from(["OR", "-zig", '"rust zig"', "ru*", "title:rust", "lang:en", "(", ")"])


@given(st.lists(WORDS | PIECES, min_size=1, max_size=4), st.lists(WORDS, max_size=2), st.lists(WORDS, max_size=5))
def test_a_post_touches_on_a_query_just_if_a_search_would_find_it(query, title, text):
    query, post = " ".join(query), document(" ".join(text), " ".join(title))
    assert bool(relevance.of_document(Subject(query), post)) == index.matches(query, post)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("rust", "query"),
        ("machine learning", "query"),
        ('sourdough OR levain OR "wild yeast" -pizza', "query"),
        ("机器学习", "query"),
        ("the who", "query"),
        ("history of Japan", "sentence"),
        ("knitting, crochet", "sentence"),
        ("关于机器学习的文章", "sentence"),
        ("Blogs like my sources", "sources"),
    ],
)
def test_the_kind_of_subject_is_told_from_its_text(text, kind):
    assert kind_of(text) == kind


def test_the_rare_words_of_a_sentence_count_for_most():
    text = "Blogs about sourdough in the kitchen"
    others = [replace(document(prose(n)), blog=n) for n in range(100)]
    subject = Subject(text, "sentence", fitting.of_sentence(text, others))
    assert relevance.of_document(subject, document(LONG, "My sourdough")) is ABOUT
    assert relevance.of_document(subject, document(LONG, "A blog about the kitchen")) is NONE


def test_a_store_that_is_full_of_the_subject_does_not_make_its_words_everyday():
    def post(blog, number):
        words = "Sourdough." * (blog % 2) + " Baking." * (number < 2)
        return index.Document(0, blog, "", "", f"{words} {prose(f'{blog} {number}')}", "en")

    sample = [post(blog, number) for blog in range(20) for number in range(6)]
    assert fitting.of_sentence("baking with sourdough", sample)[0][0] == "sourdough"
