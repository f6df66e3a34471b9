import time
from dataclasses import replace

import pytest

from feedhunt.admin import backup
from feedhunt.meaning import models, scan, updater
from feedhunt.meaning.embedder import Embedder
from feedhunt.meaning.models import ModelError
from feedhunt.meaning.updater import Updater
from feedhunt.store import vector_blocks, vectors
from tests.meaning.conftest import crawl, nearest
from tests.support.cluster import embedded_only
from tests.support.model import make_model


@pytest.fixture
def embedded(monkeypatch):
    """The titles of the posts that the model is run on, in order."""
    titles, embed = [], Embedder.embed_posts

    def embed_and_note(self, posts):
        posts = list(posts)
        titles.extend(title for title, _ in posts)
        return embed(self, posts)

    monkeypatch.setattr(Embedder, "embed_posts", embed_and_note)
    return titles


@pytest.fixture
def one_at_a_time(monkeypatch):
    """Makes an updater whose batches hold one post."""
    monkeypatch.setattr(updater, "POSTS_A_THREAD", 1)
    return lambda app: Updater(app.settings, app.store, app.meaning.download(), 1, None)


def count_vectors(app):
    with app.store.read() as connection:
        return vector_blocks.count_packed_and_stored(connection)[1]


@embedded_only
def test_a_crawl_makes_no_vectors_and_an_update_makes_them_all(app, blog, monkeypatch):
    monkeypatch.setattr(vectors, "QUEUED_AT_ONCE", 2)
    crawl(app, blog("ann", "cumpleaños común", "volcán", "ajedrez"))
    assert (app.meaning.status().embedded, app.meaning.status().searchable) == (0, False)
    app.meaning.update()
    assert app.meaning.status().in_words == "3 of 3 posts have their vectors"
    assert nearest(app, "the most common birthday") == ["ann no0"]


def test_vectors_follow_new_edited_and_deleted_posts(app, blog, embedded):
    long = "violin " * 300
    crawl(app, blog("ann", "volcano", "chess", long, "sourdough"))
    app.meaning.update()
    assert nearest(app, "volcán") == ["ann no0"]
    embedded.clear()
    crawl(app, blog("ann", "kubernetes", "chess", f"{long} and a footnote", "sourdough", "birthday"))
    app.posts.forget("http://ann.test/posts/1")
    assert nearest(app, "ajedrez") == []
    assert app.meaning.status().in_words == "1 of 4 posts have their vectors"
    app.meaning.update()
    assert sorted(embedded) == ["ann no0", "ann no4"]
    found = [nearest(app, word) for word in ("volcán", "k8s", "cumpleaños", "fiddle")]
    assert found == [[], ["ann no0"], ["ann no4"], ["ann no2"]]
    assert count_vectors(app) == 4


def test_the_newest_come_first_and_workers_share_them(app, blog, embedded, one_at_a_time):
    crawl(app, blog("ann", "volcano", "chess", "violin"))
    first, second = one_at_a_time(app), one_at_a_time(app)
    updater.queue_changes(app.store)
    with vectors.writing(app.store) as connection:
        vectors.lease(connection, 1, time.time())  # by a process that is then killed
    assert [first.embed_some(), second.embed_some(), first.embed_some()] == [1, 1, 0]
    assert embedded == ["ann no1", "ann no0"]
    app.meaning.update()
    assert embedded[2:] == ["ann no2"]


def test_a_post_that_is_edited_while_it_is_embedded_ends_with_the_new_meaning(app, blog, monkeypatch, one_at_a_time):
    crawl(app, blog("ann", "volcano"))
    slow, embed = one_at_a_time(app), Embedder.embed_posts

    def embed_while_others_work(self, posts):
        monkeypatch.setattr(Embedder, "embed_posts", embed)
        crawl(app, blog("ann", "chess"))
        app.meaning.update()
        return embed(self, posts)

    monkeypatch.setattr(Embedder, "embed_posts", embed_while_others_work)
    slow.embed_some()
    assert nearest(app, "ajedrez") == ["ann no0"]


def test_the_old_vectors_are_searched_until_a_new_model_has_replaced_all(app, open_app, blog, tmp_path, one_at_a_time):
    crawl(app, blog("ann", "volcano", "chess"))
    old = one_at_a_time(app)
    app.meaning.update()
    changed = open_app(meaning_model=str(make_model(tmp_path / "other", ["volcano etna", "chess"], size=128)))
    new = one_at_a_time(changed)
    new.embed_some()
    assert changed.meaning.status().replacing == app.settings.meaning_model
    assert nearest(changed, "volcán") == nearest(app, "volcán") == ["ann no0"]
    with pytest.raises(ModelError, match="another process has changed the model"):
        old.embed_some()
    changed.meaning.update()
    assert nearest(changed, "etna") == nearest(app, "etna") == ["ann no0"]
    assert (count_vectors(app), changed.meaning.status().replacing) == (2, "")


@embedded_only
def test_going_back_to_the_old_model_costs_only_what_changed_meanwhile(
    app, open_app, blog, tmp_path, embedded, one_at_a_time
):
    crawl(app, blog("ann", "volcano", "chess"))
    app.meaning.update()
    new = one_at_a_time(open_app(meaning_model=str(make_model(tmp_path / "other", seed=1))))
    crawl(app, blog("ann", "volcano", "violin"))
    new.embed_some()
    embedded.clear()
    app.meaning.update()
    assert (embedded, nearest(app, "fiddle"), count_vectors(app)) == (["ann no1"], ["ann no1"], 2)


@embedded_only
def test_neither_a_reindex_nor_a_restore_embeds_again(app, open_app, blog, tmp_path, embedded, monkeypatch):
    monkeypatch.setattr(scan, "BLOCK", 2)
    crawl(app, blog("ann", "volcano", "chess", "violin"))
    app.meaning.update()
    embedded.clear()
    app.index.rebuild()
    backup.back_up(app.settings, app.store, tmp_path / "backup.zip")
    elsewhere = replace(app.settings, data=tmp_path / "restored")
    backup.restore(elsewhere, tmp_path / "backup.zip")
    restored = open_app(data=elsewhere.data, spam_filter=False)
    assert nearest(restored, "volcán") == ["ann no0"]
    crawl(restored, blog("ann", "volcano", "chess", "violin", "birthday"))
    restored.meaning.update()
    assert (embedded, nearest(restored, "cumpleaños")) == (["ann no3"], ["ann no3"])


@embedded_only
def test_blogs_are_judged_only_by_the_model_that_the_filter_was_fitted_to(app, blog, monkeypatch, embedded):
    crawl(app, blog("ann", "volcano", "chess"))
    shapes = []

    def judge(settings, store, embed):
        shapes.append(embed(list(app.posts.export())).shape)

    model = models.prepare(app.settings.meaning_model)
    Updater(app.settings, app.store, model, 1, judge).judge_some()
    assert shapes == []
    monkeypatch.setattr(updater, "DEFAULT_FINGERPRINT", model.fingerprint)
    Updater(app.settings, app.store, model, 1, judge).judge_some()
    app.meaning.update()
    assert (shapes, len(embedded)) == ([(2, 256)], 2)
