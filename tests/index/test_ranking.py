from dataclasses import replace

import pytest

from index import Request, Standing
from tests.index.shelf import DAY, NOW, post

FILLER = "one two three four five six seven eight"


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("otter", {"title": "otter", "text": "river"}, {"title": "river", "text": "otter"}),
        ("otters", {"text": "otters swim"}, {"text": "otter swim"}),
        ("sea otter", {"text": f"sea otter {FILLER}"}, {"text": f"sea {FILLER} otter"}),
        ("sea otter", {"text": "sea otter"}, {"text": "otter sea"}),
        ("otter otter OR seal", {"text": "otter otter seal"}, {"text": "otter seal seal"}),
        ("otter", {"text": "otter", "published": NOW - DAY}, {"text": "otter", "published": NOW - 400 * DAY}),
        ("otter", {"text": "otter", "published": NOW - 90 * DAY}, {"text": "otter", "seen": NOW}),
        ("otter", {"text": "otter", "published": NOW - 90 * DAY}, {"text": "otter", "published": NOW + 9 * DAY}),
        ("otter", {"title": "otter", "published": 0}, {"text": "otter", "published": NOW}),
    ],
)
def test_order(shelf, query, better, worse):
    shelf.add(post(1, **better), post(2, **worse))  # A tie would put 2 first.
    assert shelf.ranked(query) == [1, 2]


@pytest.mark.parametrize("step", [1, 10**12])
def test_linked_blogs_rise_and_suspect_ones_sink(shelf, step):
    shelf.add(*(post(id, "otter", blog=id * step) for id in range(300)))
    standing = Standing(suspect=frozenset({299 * step}), inlinks={7 * step: 3, 299 * step: 50, 400 * step: 9})
    ranked = shelf.ranked("otter", standing, limit=300)
    assert (ranked[0], ranked[-1]) == (7, 299)


def test_one_blog_does_not_fill_the_first_page(shelf):
    shelf.add(*(post(id, f"otter otter {id}", "Otter", blog=0) for id in range(100, 400)))
    shelf.add(*(post(id, f"an otter, {FILLER}") for id in range(1, 9)))
    ranked = shelf.ranked("otter")
    assert ranked[0] >= 100
    assert sum(id < 100 for id in ranked) >= 5


def test_similar_posts_share_rare_words_and_are_not_copies(shelf):
    original = post(1, f"sourdough starter and rye flour {FILLER} {FILLER}", "Baking")
    shelf.add(original, replace(original, id=2, blog=2), post(3, "my rye sourdough"), post(4, "flour one"))
    shelf.add(*(post(id, FILLER) for id in range(5, 40)))
    assert [hit.id for hit in shelf.index.similar(original, shelf.load, Standing(), 2).hits] == [3, 4]


def test_blogs_rank_by_number_and_share_of_posts_on_the_subject(shelf):
    shelf.add(*(post(id, "otter", blog=1) for id in range(6)), post(6, "otter", blog=2))
    shelf.add(*(post(id, "otter" if id < 107 else "news", blog=3) for id in range(100, 300)))
    hits = shelf.index.blogs(Request("otter"))
    assert (hits[0].blog, hits[0].matches, hits[0].posts) == (1, 6, 6)
    assert {hit.blog for hit in hits} == {1, 2, 3}


@pytest.mark.parametrize(
    ("language", "padding", "passage", "query", "highlighted"),
    [
        (
            "en",
            "Nothing but a lone otter here. " + "More words. " * 40,
            "Sea otters eat.",
            "sea otter",
            {"Sea", "otters"},
        ),
        ("fr", "Rien de rien. " * 300, "Un éclair.", "eclair", {"éclair"}),
        ("zh", "今天天气很好。" * 100, "我的猫睡了。", "猫", {"猫"}),
    ],
    ids=["en", "fr", "zh"],
)
def test_snippet_shows_the_best_passage(shelf, language, padding, passage, query, highlighted):
    shelf.add(post(1, padding + passage + padding[40:], language=language))
    [hit] = shelf.search(query).hits
    assert passage in hit.snippet
    assert len(hit.snippet) < 240
    assert {hit.snippet[start:end] for start, end in hit.highlights} == highlighted


def test_a_post_with_no_text_and_repeats_of_a_title_are_kept_from_the_top(shelf):
    shelf.add(post(1, "", "Otter"), post(2, f"An otter. {FILLER} {FILLER}", "An otter"))
    assert shelf.ranked("otter") == [2, 1]
    shelf.add(*(post(id, f"seal seal {id} {FILLER}", "Seal news", blog=3) for id in (3, 4)))
    shelf.add(post(5, f"a seal and more {FILLER}", "My seal"))
    assert shelf.ranked("seal") == [4, 5, 3]


def test_the_small_words_of_a_small_language_do_not_outweigh_the_subject(shelf):
    shelf.add(*(post(id, f"{FILLER} {'docker' * (id < 60)}") for id in range(600)))
    shelf.add(*(post(id, f"como um de para {id}", language="pt") for id in range(600, 630)))
    assert shelf.ranked("como um docker de para", any_word=True, limit=1)[0] < 60


def test_similar_posts_share_more_than_a_languages_small_words(shelf):
    small = "o que não se pode para uma com mais como"
    shelf.add(*(post(id, FILLER) for id in range(100, 400)))
    shelf.add(*(post(id, f"{small} assunto{id}", language="pt") for id in range(3, 40)))
    original = post(1, f"{small} bolo de cenoura", language="pt")
    shelf.add(original, post(2, "receita: bolo com cenouras", language="pt"))
    assert [hit.id for hit in shelf.index.similar(original, shelf.load).hits] == [2]
    assert not shelf.index.similar(shelf.documents[3], shelf.load).hits


def test_blogs_need_the_word_in_the_form_typed(shelf):
    shelf.add(*(post(id, f"Tim Cook spoke {id}", blog=1) for id in range(20)))
    shelf.add(post(20, "cooking rice", blog=2), post(21, "I cook beans", blog=2), post(22, "walking", blog=2))
    assert [hit.blog for hit in shelf.index.blogs(Request("cooking"))] == [2, 1]


def test_posts_can_be_sorted_by_when_they_were_stored(shelf):
    shelf.add(post(1, "otter", published=1, seen=NOW), post(2, "otter", published=NOW - DAY, seen=NOW - DAY))
    assert (shelf.ranked("otter", sort="seen"), shelf.ranked("otter", sort="newest")) == ([1, 2], [2, 1])
