"""Random posts, edits, merges and queries, checked against a search that reads every post."""

import math
import random
import re

import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st

from index import Standing
from index.ranking import K1, TITLE, B
from tests.index.shelf import NOW, empty_shelf, post

WORDS = ["cat", "cats", "catalog", "dog", "dogs", "run", "running", "haus", "hauses", "zebra"]
STEM = {"en": Stemmer.Stemmer("english").stemWord, "de": Stemmer.Stemmer("german").stemWord, "und": str}

words = st.sampled_from(WORDS)
terms = st.one_of(
    words,
    words.map("title:{}".format),
    words.map(lambda word: word[:3] + "*"),
    st.lists(words, min_size=1, max_size=3).map(lambda phrase: f'"{" ".join(phrase)}"'),
)
leaves = terms | st.sampled_from(["lang:en", "lang:de", "site:blog1.example", "after:2d"])
trees = st.recursive(
    leaves,
    lambda inner: st.tuples(st.just("NOT"), inner) | st.tuples(st.sampled_from(["AND", "OR"]), inner, inner),
    max_leaves=5,
)


def typed(tree):
    if isinstance(tree, str):
        return tree
    return f"(NOT {typed(tree[1])})" if tree[0] == "NOT" else f"({typed(tree[1])} {tree[0]} {typed(tree[2])})"


def frequency(term, text, language):
    if term.startswith('"'):
        return len(re.findall(rf"(?=\b{term[1:-1]}\b)", text))
    if term.endswith("*"):
        return sum(word.startswith(term[:-1]) for word in text.split())
    return sum(STEM[language](word) == STEM[language](term) for word in text.split())


def holds(tree, document):
    if not isinstance(tree, str):
        truths = [holds(part, document) for part in tree[1:]]
        return {"NOT": not truths[0], "AND": all(truths), "OR": any(truths)}[tree[0]]
    match tree.split(":"):
        case ["lang", language]:
            return document.language == language
        case ["site", _]:
            return document.blog == 1
        case ["after", _]:
            return (document.published or 0) >= NOW - 2 * 86_400
        case ["title", word]:
            return frequency(word, document.title, document.language) > 0
    return frequency(tree, f"{document.title} | {document.text}", document.language) > 0


def bm25(sought, document, documents):
    lengths = {other.id: len(f"{other.title} {other.text}".split()) for other in documents}
    norm = K1 * (1 - B + B * lengths[document.id] / max(sum(lengths.values()) / len(lengths), 1))
    score = 0
    for term in sought:
        holders = sum(holds(term, other) for other in documents)
        in_title, in_text = (frequency(term, text, document.language) for text in (document.title, document.text))
        share = (in_title + in_text) / (in_title + in_text + norm) + TITLE * bool(in_title)
        score += math.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5)) * (K1 + 1) * share
    return score


def random_post(chance, id):
    title, text = (" ".join(chance.choices(WORDS, k=chance.randrange(most))) for most in (4, 19))
    published = chance.choice([None, NOW - chance.randrange(5) * 86_400])
    language = chance.choice(list(STEM))
    return post(id, text, title, blog=chance.randrange(6), language=language, published=published, seen=NOW - id)


@pytest.fixture(scope="module", params=[(1, 40), (2, 150), (3, 600)], ids=str)
def grown(request, engine_kind):
    """An index after many small commits of additions, edits and deletions, and the merges that they cause."""
    seed, ids = request.param
    chance = random.Random(seed)
    with empty_shelf(request, engine_kind) as shelf:
        for _ in range(33):
            batch = [random_post(chance, chance.randrange(ids)) for _ in range(chance.randrange(ids // 10))]
            shelf.add(*batch, deleted=chance.sample(range(ids), chance.randrange(4)))
        yield shelf


def test_holds_exactly_the_live_posts(grown):
    assert sorted(grown.index.ids()) == sorted(grown.documents)
    assert grown.index.count() == len(grown.documents)


@settings(max_examples=60)
@given(trees, st.frozensets(st.integers(0, 5), max_size=2))
def test_matches_counts_and_date_order(grown, tree, hidden):
    expected = [each for each in grown.documents.values() if each.blog not in hidden and holds(tree, each)]
    expected.sort(key=lambda document: (document.published or document.seen, document.id), reverse=True)
    results = grown.search(typed(tree), Standing(hidden), sort="newest", limit=30, facets=True)
    assert results.total == len(expected) == sum(results.blogs.values())
    assert [hit.id for hit in results.hits] == [document.id for document in expected[:30]]


@settings(max_examples=15)
@given(st.lists(terms.filter(lambda term: ":" not in term), min_size=1, max_size=3), st.booleans())
def test_bm25_scores_and_order(grown, engine_kind, sought, any_word):
    documents = list(grown.documents.values())
    matching = [each for each in documents if (any if any_word else all)(holds(term, each) for term in sought)]
    hits = grown.search(" ".join(sought), any_word=any_word, rerank=False, limit=1000).hits
    assert {hit.id for hit in hits} == {document.id for document in matching}
    assert [(hit.score, hit.id) for hit in hits] == sorted(((hit.score, hit.id) for hit in hits), reverse=True)
    assert grown.ranked(" ".join(sought), any_word=any_word, rerank=False) == [hit.id for hit in hits[:10]]
    # OpenSearch's mean length takes in deleted posts, and it does not count how often a prefix occurs.
    error = 1e-4 if engine_kind == "embedded" else 0.7 if "*" in "".join(sought) else 0.15
    for hit in hits[:: len(hits) // 3 + 1]:
        assert hit.score == pytest.approx(bm25(sought, grown.documents[hit.id], documents), rel=error)


@settings(max_examples=12)
@given(trees, st.integers(7, 60))
def test_pages_neither_repeat_nor_skip(grown, tree, size):
    whole = grown.search(typed(tree), limit=1000)
    pages = [grown.ranked(typed(tree), limit=size, offset=offset) for offset in range(0, whole.total + size, size)]
    assert [id for page in pages for id in page] == [hit.id for hit in whole.hits]
    assert len({hit.id for hit in whole.hits}) == whole.total
    assert [hit.score for hit in whole.hits] == sorted((hit.score for hit in whole.hits), reverse=True)
