import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedhunt.errors import UsageError
from feedhunt.meaning import codes
from feedhunt.sources.pings import Pings, ping_from
from feedhunt.store import vectors
from feedhunt.stories import service
from feedhunt.stories.clustering import clusters
from feedhunt.times import day_of
from tests.stories.news import BRIDGE, DAY, NOW, POET, aside, blog, chatter, crawl, item, two_stories
from tests.support.blogs import link
from tests.support.cluster import embedded_only

PAPER = "https://journal.test/2031/tides"


def found(app, *query, **options):
    return [
        (story.blogs, {post.title for post in story.posts}) for story in app.stories.find(*query, **options).stories
    ]


def titles(reports):
    return {title for title, _ in reports}


def test_stories_are_ranked_by_blogs_and_follow_what_visitors_may_see(app, web):
    feeds = two_stories(app, web)
    assert found(app) == found(app, period="today", public=True) == [(4, titles(BRIDGE)), (3, titles(POET))]
    assert found(app, "marshes") == [(3, titles(POET))]
    assert found(app, before="2d") == []
    first = app.stories.find(limit=1).stories[0]
    assert first.title == first.posts[0].title
    assert {"Karsten", "Bridge"} <= set(first.words)

    app.feeds.make_private(feeds[0])
    assert found(app, period="today", public=True) == [(3, titles(BRIDGE[1:])), (2, titles(POET[1:]))]
    assert found(app)[0] == (4, titles(BRIDGE))
    app.spam.decisions.decide("block", feeds[1])
    assert found(app, public=True) == [(2, titles(BRIDGE[2:]))]


def test_a_sampled_period_is_filled_up_from_the_index_and_the_links(app, web, monkeypatch):
    monkeypatch.setattr(service, "MOST_POSTS", 6)
    feeds = [blog(web, f"http://paper{n}.test/", BRIDGE[n], age=60 if n < 2 else DAY, asides=4) for n in range(4)]
    homes = [f"http://reader{n}.test/" for n in range(3)]
    crawl(app, *feeds, *(blog(web, home, more=[aside(home, 9, link(PAPER), age=5 * DAY)]) for home in homes))
    answer = app.stories.find()
    assert (answer.is_sampled, answer.total, [story.blogs for story in answer.stories]) == (True, 29, [4, 3])


@embedded_only
@pytest.mark.parametrize("homes", ["http://paper.test/section{}/", "http://section{}.paper.test/"])
def test_one_owner_makes_no_story(app, web, homes):
    crawl(app, *(blog(web, homes.format(n), BRIDGE[n]) for n in range(4)), blog(web, "http://solo.test/", *POET))
    assert found(app) == []


@embedded_only
def test_copies_of_one_text_count_once(app, web):
    wire = " ".join(text for _, text in BRIDGE)
    copies = [blog(web, f"http://copy{n}.test/", (BRIDGE[n][0], f"{wire} {chatter(n, 3)}")) for n in range(4)]
    crawl(app, *copies)
    assert found(app) == []
    crawl(app, blog(web, "http://own.test/", ("A barge has shut Karsten Bridge", "I saw the pier from the ferry.")))
    assert [blogs for blogs, _ in found(app)] == [2]


@embedded_only
def test_a_network_that_respins_its_texts_makes_no_story(app, web):
    def spun(n, subject, kept):
        words = chatter(subject, 30).rstrip(".").split()
        return chatter(f"{n} {subject}", 3), " ".join(
            [*random.Random(n).sample(words, kept), chatter(f"{subject} {n}", 31 - kept)]
        )

    shuffled = [blog(web, f"http://shuffler{n}.test/", spun(n, "casino", 30)) for n in range(3)]
    in_step = [blog(web, f"http://ring{n}.test/", *(spun(n, k, 20) for k in range(7)), asides=0) for n in range(3)]
    crawl(app, *shuffled, *in_step)
    assert found(app) == []
    crawl(app, blog(web, "http://other.test/", spun(9, 0, 27)))
    assert [blogs for blogs, _ in found(app)] == [2]


@embedded_only
def test_blogs_that_are_known_by_pings_alone_count_as_one(app, web):
    pings = Pings(app.settings, app.store)
    for n in range(4):
        pings.receive(ping_from(home := f"http://pinger{n}.test/", blog(web, home, BRIDGE[n])))
    app.crawl()
    assert app.posts.search("karsten").total == 4
    assert found(app) == []


@embedded_only
def test_a_shared_link_makes_a_story_and_a_shared_footer_does_not(app, web):
    footer = f"Thank you for reading this newsletter, and please support my work. {link('https://tips.test/jar')}"
    homes = [f"http://reader{n}.test/" for n in range(3)]
    spellings = [PAPER, f"{PAPER}/?utm_source=rss", PAPER.replace("https://", "http://www.")]
    citing = [aside(home, 9, link(url), age=60) for home, url in zip(homes, spellings, strict=True)]
    older = [[aside(home, n, footer, age=n * 30 * DAY) for n in range(10, 14)] for home in homes]
    crawl(app, *(blog(web, homes[n], asides=1, footer=footer, more=[citing[n], *older[n]]) for n in range(3)))
    assert found(app) == [(3, {post["title"] for post in citing})]


@embedded_only
def test_names_and_vectors_join_languages(app, web):
    german = ("Frachter rammt die Karsten Bridge", "Nach dem Unfall bleibt die Karsten Bridge für Wochen gesperrt.")
    russian = ("Баржа врезалась в мост", "Движение по мосту закрыто на несколько недель, пока идёт проверка опоры.")
    crawl(
        app, *(blog(web, f"http://paper{n}.test/", report) for n, report in enumerate([*BRIDGE[:2], german, russian]))
    )
    assert found(app) == [(3, titles([*BRIDGE[:2], german]))]

    # Only some posts have their vectors.
    ids = [app.posts.search(word).hits[0].id for word in ("gravel", "commuters", "frachter", "баржа")]
    vectors.choose_model(app.store, "invented", "invented", 64)
    made = codes.encode(np.ones((4, 64), np.float32) + np.eye(4, 64, dtype=np.float32))
    with vectors.writing(app.store) as connection:
        vectors.save(connection, vectors.models(connection)[0].id, {key: (0, made.pop()) for key in ids})
    [story] = app.stories.find(period="today").stories
    assert (story.blogs, story.language) == (4, "en")


@embedded_only
def test_text_without_spaces_is_grouped(app, web):
    reports = [
        ("青岚大桥遭货船撞击", "今天清晨一艘货船撞上青岚大桥的桥墩，交通已经中断。"),
        ("货船撞击后青岚大桥封闭", "工程师正在检查桥墩，市民需要绕行数周。"),
        ("青岚大桥为何封闭", "港务局表示货船在桥墩附近失去控制。"),
    ]
    crawl(app, *(blog(web, f"http://paper{n}.test/", report) for n, report in enumerate(reports)))
    assert found(app) == [(3, titles(reports))]


@embedded_only
def test_a_title_is_whole_and_without_the_name_of_its_site(app, web):
    cut, named = (
        ("Barge hits Karsten Bridge and...", BRIDGE[0][1]),
        ("Barge hits Karsten Bridge | b.test", BRIDGE[1][1]),
    )
    untitled = item("http://c.test/", "", "A barge has hit a pier of Karsten Bridge, I hear.")
    crawl(
        app,
        blog(web, "http://a.test/", cut),
        blog(web, "http://b.test/", named),
        blog(web, "http://c.test/", more=[untitled]),
    )
    assert [story.title for story in app.stories.find().stories] == ["Barge hits Karsten Bridge"]


@embedded_only
@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"after": "soon"}, "after takes a date"),
        ({"after": "2024-03-05", "before": "2024-03-01"}, "period is empty"),
        ({"period": "year"}, "today, week or month"),
        ({"limit": 101}, "from 0 to 100"),
    ],
)
def test_bad_input_is_named(app, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        app.stories.find(**options)


@embedded_only
def test_the_command(app, web, cli):
    two_stories(app, web)
    first, second = cli.rows("stories", "--after", day_of(NOW - 2 * DAY))
    assert (first["blogs"], second["blogs"], second["title"] in titles(POET)) == (4, 3, True)
    assert {"url", "title", "feed", "language", "published", "snippet", "score", "match"} <= first["posts"][0].keys()


def test_neighbours_do_not_make_a_chain():
    places = np.arange(30)
    similarity = np.where(np.abs(places[:, None] - places) == 1, 1.5, 0).astype(np.float32)
    assert max(map(len, clusters(similarity, places[:, None] != places, 1))) == 2


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(0, 25))
def test_no_two_clusters_are_alike_enough_to_be_one(seed, size):
    chance = np.random.default_rng(seed)
    half, owners = chance.random((size, size), np.float32) ** 3, chance.integers(8, size=size)
    similarity, counted = 1.5 * (half + half.T), owners[:, None] != owners
    made = clusters(similarity, counted, 1)
    assert len({row for group in made for row in group}) == sum(map(len, made))
    for group in made:
        assert similarity[np.ix_(group, group)][counted[np.ix_(group, group)]].mean() >= 0.999
        for other in made:
            pairs = similarity[np.ix_(group, other)][counted[np.ix_(group, other)]]
            assert other is group or not len(pairs) or pairs.mean() < 1.001
