import random
from dataclasses import replace

import numpy as np
import pytest

from spamfilter import ContentModel, Policy, PostVector, judge, refit_content
from spamfilter.content import BUCKETS, DIMENSIONS, default_model, wording_features
from spamfilter.learning import likenesses
from tests.spamfilter.blogs import HOUR, NOW, blog, honest_posts, signals

SUBJECTS = {
    "poker": "poker casino bonus slots jackpot betting online tournament blinds river bankroll odds players best table",
    "finance": "best credit loans mortgage rates savings investing guide financial budget money score debt tips your",
    "recipes": "easy recipe chicken garlic oven minutes best homemade healthy dinner sauce ingredients butter your",
    "reviews": "best review budget top picks features buying guide tested laptop price quality compare tools your",
}
PLAIN = "we went to the on my and then it was a but I had of in that with so for at she he they not when as by"
SPAM_DIRECTION = default_model().meaning[:DIMENSIONS] / np.linalg.norm(default_model().meaning[:DIMENSIONS])
ALL_SPAM = ContentModel(np.ones(BUCKETS), np.append(np.zeros(DIMENSIONS), 9))


def about(words, seed=0, **options):
    """An honest blog's posts, in each of which all the words of a subject come up."""
    chance, posts = random.Random(seed), []
    for post in honest_posts(seed=seed, **options):
        opening = [*words.split(), *PLAIN.split()]
        chance.shuffle(opening)
        posts.append(replace(post, text=f"{' '.join(opening)} {post.text}"))
    return posts


def vectors(direction):
    return [PostVector.of(f"Post {n}", NOW, direction) for n in range(5)]


def reason(verdict, signal):
    return next(reason for reason in verdict.reasons if reason.signal == signal)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_an_honest_blog_on_a_spammer_s_subject_stays(subject):
    assert judge(blog(about(SUBJECTS[subject]), vectors=vectors(SPAM_DIRECTION))).label == "accepted"


@pytest.mark.parametrize("weight", [5, 500])
def test_what_a_blog_says_never_rejects_it_alone(weight):
    posts = [replace(post, published=None, title=post.title[:15]) for post in honest_posts()]
    judged = blog(posts, "http://my-own-blog.blogspot.com/", vectors=vectors(SPAM_DIRECTION))
    assert judge(judged, Policy(content=ALL_SPAM, weights={"wording": weight, "meaning": weight})).label == "accepted"


def test_wording_tips_a_blog_of_doubtful_form_and_quotes_its_words():
    def judged(posts):
        return judge(blog([replace(post, links=["https://shop.example/"]) for post in posts]))

    assert judged(about("", gap=9 * HOUR)).label != "rejected"
    verdict = judged(about(SUBJECTS["reviews"], gap=9 * HOUR))
    assert verdict.label == "rejected"
    assert "“best”" in reason(verdict, "wording").detail


def test_vectors_speak_against_or_for_a_blog_and_name_its_posts():
    posts = [replace(post, links=["https://shop.example/"]) for post in honest_posts()]
    against, favour = (judge(blog(posts, vectors=vectors(sign * SPAM_DIRECTION))) for sign in (1, -1))
    assert reason(against, "meaning").weight > 0 > reason(favour, "meaning").weight
    assert "“Post 0”" in reason(against, "meaning").detail
    assert "100% alike" in reason(against, "one_subject").detail


def test_a_year_is_no_evidence():
    then, now = (wording_features(blog(about(f"guide {year}")).sample.traces) for year in (2004, 2026))
    assert np.array_equal(then.indices, now.indices)


def test_one_title_over_one_line_is_rejected_but_a_column_and_bare_titles_are_not():
    posts = honest_posts(20, gap=20 * HOUR)
    stubs = [replace(post, title="Magic Sponge, Pack of 4", text="Buy it here", links=()) for post in posts]
    assert {"repeated_titles", "stub_posts"} <= signals(blog(stubs))
    assert judge(blog(stubs)).label == "rejected"
    assert judge(blog([replace(post, title="Daily links") for post in posts])).label == "accepted"
    assert "stub_posts" not in signals(blog([replace(post, text="") for post in posts]))


def test_a_post_whose_own_address_pays_is_an_affiliate_link():
    assert "affiliate_links" in signals(
        blog([replace(p, url=f"https://amzn.to/{p.published}") for p in honest_posts()])
    )


NEW_SPAM = "zorblax quintessa vroomly plixiform gadzookery snarfle wumpus blorptastic fizzgig yonderly"


def test_decisions_teach_the_wording_of_new_spam_and_not_its_language():
    def score(judged, model):
        return wording_features(judged.sample.traces).score(model.wording)

    blocked = [(blog(about(NEW_SPAM, seed)), True) for seed in range(3)]
    model = refit_content(blocked, [blog(about("", seed)) for seed in range(10, 20)])
    spam, honest = blog(about(NEW_SPAM, 98)), blog(about("", 99))
    assert score(spam, model) - score(spam, default_model()) > 0.1
    assert (
        abs(score(honest, model) - score(honest, default_model()))
        < (score(spam, model) - score(spam, default_model())) / 2
    )


def test_an_allowed_blog_teaches_that_its_meaning_is_honest():
    allowed = blog(
        [replace(p, links=["https://shop.example/"]) for p in honest_posts()], vectors=vectors(SPAM_DIRECTION)
    )
    policy = Policy(content=ContentModel.from_bytes(refit_content([(allowed, False)], []).to_bytes()))
    assert reason(judge(allowed, policy), "meaning").weight < reason(judge(allowed), "meaning").weight / 4


def test_blogs_of_one_wording_are_most_alike():
    others = [blog(about(words, seed)).sample for seed, words in enumerate([NEW_SPAM, *SUBJECTS.values()], start=1)]
    alike, *unlike = likenesses(blog(about(NEW_SPAM)).sample, others)
    assert alike > 1.5 * max(unlike)


def test_a_podcast_s_sponsors_are_neither_stuffing_nor_one_destination():
    links = [f"http://bit.ly/{name}" for name in ("ant", "bee", "cat", "dog", "elk", "fox")]
    posts = [replace(p, text=f"{' '.join(links * 2)} {p.text}", links=links) for p in honest_posts()]
    assert signals(blog(posts)).isdisjoint({"stuffing", "concentrated_links"})
