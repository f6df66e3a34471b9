import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedhunt.meaning import codes, models, passages, scan, searcher
from feedhunt.meaning.embedder import Embedder
from feedhunt.store import vector_blocks
from tests.meaning.conftest import crawl, nearest
from tests.support.blogs import prose
from tests.support.cluster import embedded_only


@pytest.fixture
def small_steps(monkeypatch):
    """So that a few posts take every path that a million do."""
    monkeypatch.setattr(scan, "BLOCK", 32)
    monkeypatch.setattr(scan, "COLUMNS_A_PASS", 50)
    monkeypatch.setattr(scan, "SHORTLIST", 2)
    monkeypatch.setattr(searcher, "EXTRA_CANDIDATES", 20)
    monkeypatch.setattr(searcher, "EXTRA_ON_A_CLUSTER", 40)


def test_a_code_keeps_a_vector_and_starts_with_its_signs():
    vectors = codes.normalised(np.random.default_rng(0).normal(size=(50, 384)).astype(np.float32))
    stored = codes.encode(vectors)
    assert {len(code) for code in stored} == {384}
    assert (codes.decode(stored, 384) * vectors).sum(axis=1).min() > 0.9999
    assert (codes.signs(stored, 384) == np.packbits(vectors >= 0, axis=1)).all()


def test_the_nearest_are_those_of_an_exact_search_under_each_filter(app, blog, small_steps):
    crawl(app, *(blog(f"b{b}", *(prose(f"{b} {n}", 6) for n in range(50))) for b in range(4)))
    app.meaning.update()
    blog_of = {post.id: post.feed_id for post in app.posts.export()}
    filters = [
        ({}, lambda key: True),
        ({"hidden": {1}}, lambda key: blog_of[key] != 1),
        ({"hidden": {1, 2, 3}}, lambda key: blog_of[key] == 4),
        ({"among": np.arange(0, 300, 2)}, lambda key: key % 2 == 0),
        ({"among": range(0, 200, 10), "hidden": {2}}, lambda key: key % 10 == 0 and key < 200 and blog_of[key] != 2),
        ({"blog": 2, "among": range(1, 300, 2)}, lambda key: blog_of[key] == 2 and key % 2),
    ]
    with app.store.read() as connection:
        probes = [app.meaning.searcher(connection).about_text(prose(seed, 3)) for seed in range(10)]
        for given_filters, allows in filters:
            shared = 0
            for probe in probes:
                exact, found = probe.cosines([key for key in blog_of if allows(key)]), probe.nearest(5, **given_filters)
                assert found.keys() <= exact.keys()
                shared += len(found.keys() & sorted(exact, key=exact.get)[-5:])
            assert shared >= 48, given_filters
        assert probes[0].nearest(5, among=[]) == probes[0].nearest(5, hidden={1, 2, 3, 4}) == {}


def test_it_looks_past_many_nearer_posts_that_are_gone(app, blog, small_steps):
    crawl(app, blog("ann", *(f"volcano {n}" for n in range(70))), blog("bob", "volcano chess"))
    app.meaning.update()
    app.feeds.remove("ann.test")
    assert nearest(app, "volcán", 1) == ["bob no0"]


@embedded_only
def test_blocks_are_packed_again_once_many_of_their_vectors_are_gone(app, blog, small_steps):
    crawl(
        app, *(blog(name, *(f"{word} {n}" for n in range(40))) for name, word in [("ann", "chess"), ("bob", "violin")])
    )
    app.meaning.update()
    assert len(nearest(app, "ajedrez")) == 10
    app.feeds.remove("ann.test")
    crawl(app, blog("cy", "chess"))
    app.meaning.update()
    with app.store.read() as connection:
        packed, stored = vector_blocks.count_packed_and_stored(connection)
    assert scan.BLOCK <= packed <= stored == 41
    assert (nearest(app, "ajedrez"), len(nearest(app, "fiddle", 50))) == (["cy no0"], 40)


@embedded_only
def test_blogs_on_a_subject_and_blogs_like_a_blog(app, blog):
    feeds = [
        blog("ann", "volcano island", "volcano valley", "volcano thunder"),
        blog("bob", "volcán island", "volcán river", "chess"),
        blog("cy", "violin", "sourdough"),
    ]
    for feed in feeds:
        crawl(app, feed)
    app.meaning.update()
    with app.store.read() as connection:
        vectors = app.meaning.searcher(connection)
        found = vectors.about_text("volcano").blogs(5)
        assert [(key, match.close_posts) for key, match in found.items()] == [(1, 3), (2, 2)]
        assert list(vectors.about_text("volcano").blogs(5, {1})) == [2]
        assert list(vectors.blogs_like(1, 5, ())) == [2]
        assert vectors.blogs_like(1, 5, {2}) == vectors.blogs_like(3, 5, ()) == vectors.blogs_like(9, 5, ()) == {}


def test_the_best_passage_holds_the_sentence_that_means_the_query(model):
    embedder = Embedder(models.prepare(str(model)))
    text = f"{prose(1, 30)} {prose(2, 30)}\nEl cumpleaños más común. {prose(3, 50)} {prose(4, 30)}"
    assert "El cumpleaños más común." in text[slice(*passages.best_passage(embedder, "common birthday", text))]

    @given(
        st.text(), st.lists(st.sampled_from([*"a.。 \n\t!", "x" * 300, "chess ", "\ud800"]), max_size=40).map("".join)
    )
    def any_text_gives_a_short_span(query, text):
        start, end = passages.best_passage(embedder, query, text)
        assert 0 <= start <= end <= min(start + passages.LENGTH, len(text))

    any_text_gives_a_short_span()
