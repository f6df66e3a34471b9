import time

import pytest
from sqlalchemy import update

from feedhunt.errors import UsageError
from feedhunt.store import arrivals, tables, tasks
from feedhunt.store.records import task_id
from feedhunt.subject import applying
from feedhunt.times import DAY
from tests.crawl.helpers import age_tasks, crawl, statuses, total
from tests.support.blogs import START, link, page, ping_list, post, publish, spam_posts
from tests.support.cluster import embedded_only
from tests.support.command import eventually

QUINCE, MIXED, MEDLAR, OWN = (f"http://{name}.test/" for name in ("jelly", "mixed", "bletted", "own"))
PINGS = "http://pings.test/changes.xml"


def blog(web, home, *texts, **feed):
    return publish(web, home, posts=[post(home, n, text) for n, text in enumerate(texts)], **feed)


def kept(app):
    counts = {}
    for one in app.posts.export():
        home = one.feed.removesuffix("feed.xml")
        counts[home] = counts.get(home, 0) + 1
    assert sum(counts.values()) == total(app, "") == app.subject.summary().posts
    return counts


def discover(app, web, *homes):
    web[PINGS] = ping_list(*({"name": "A blog", "url": home} for home in homes))
    return crawl(app, PINGS)


@pytest.fixture
def three(web):
    blog(web, QUINCE, "quince", "quince", "quince", "")
    blog(web, MIXED, "quince", "medlar", "", "", "")
    blog(web, MEDLAR, "medlar", "medlar", "medlar")
    return QUINCE, MIXED, MEDLAR


def test_a_blog_joins_whole_in_part_or_not_and_a_change_of_subject_can_be_taken_back(app, web, three, open_app):
    app.subject.apply("quince")
    app = open_app()
    app.sources.add(blog(web, OWN, "", ""), depth=0)
    assert discover(app, web, *three).counts["posts added"] == 7
    first = {QUINCE: 4, MIXED: 1, OWN: 2}
    assert kept(app) == first
    assert [app.subject.why(home).blog.outcome for home in three] == ["whole", "part", "left"]
    assert app.subject.why(MIXED).blog.why.startswith("1 of its 5 posts is on the subject")

    preview = app.subject.preview("medlar")
    assert (preview.posts, preview.shown, preview.hidden, kept(app)) == (6, 4, 5, first)
    app.subject.apply("medlar")
    assert kept(app) == {MEDLAR: 3, MIXED: 1, OWN: 2}
    assert (statuses(app)[f"{QUINCE}feed.xml"], statuses(app)[f"{MEDLAR}feed.xml"]) == ("off-subject", "active")
    app.subject.apply("")
    assert kept(app) == {QUINCE: 4, MIXED: 5, MEDLAR: 3, OWN: 2}
    app.subject.apply("quince")
    assert (kept(app), app.subject.summary().hidden) == (first, 7)


@embedded_only
def test_a_crawl_takes_up_a_subject_that_was_changed_in_the_settings(open_app, web, three):
    discover(open_app(), web, *three)
    app = open_app(subject="medlar")
    app.crawl()
    assert kept(app) == {MEDLAR: 3, MIXED: 1}
    with pytest.raises(UsageError, match="cannot be changed here"):
        app.subject.apply("quince")


@embedded_only
def test_later_posts_and_edits_are_graded_and_can_change_the_decision(open_app, web, three):
    app = open_app(subject="quince")
    discover(app, web, *three)
    blog(web, MIXED, "quince", "Now with more on the quince tree.", "", "", "", "")
    blog(web, MEDLAR, "medlar", "medlar", "medlar", "quince")
    app.crawl(force=True)
    assert kept(app) == {QUINCE: 4, MIXED: 2}
    blog(web, MIXED, "quince", "Now with more on the quince tree.", "", "", "", "", *["quince"] * 4)
    assert app.feeds.get(MEDLAR).next_poll
    with app.store.write() as connection:
        for home in (MIXED, MEDLAR):
            tasks.reschedule(connection, task_id(f"{home}feed.xml"), 1)
    app.crawl()
    assert kept(app) == {QUINCE: 4, MIXED: 10, MEDLAR: 1}


@embedded_only
def test_the_operator_s_word_outlasts_the_subject(app, web, three, open_app):
    discover(app, web, *three)
    app.subject.apply("quince")
    app.subject.add(MEDLAR)
    app.subject.leave(QUINCE)
    assert kept(app) == {MEDLAR: 3, MIXED: 1}
    app.subject.apply("")
    assert kept(app) == {MEDLAR: 3, MIXED: 5}
    assert app.feeds.get(QUINCE).next_poll is None
    app.subject.apply("quince")
    for home in (MEDLAR, QUINCE):
        app.subject.undo(home)
    assert kept(app) == {QUINCE: 4, MIXED: 1}


@pytest.mark.parametrize("suffix", ["", "feed.xml"])
@embedded_only
def test_naming_a_known_blog_takes_it_whole(open_app, web, three, suffix):
    app = open_app(subject="quince")
    discover(app, web, *three)
    crawl(app, MEDLAR + suffix)
    crawl(app, MIXED + suffix)
    assert kept(app) == {QUINCE: 4, MIXED: 5, MEDLAR: 3}


@embedded_only
def test_held_blogs_are_suggested_only_if_they_write_on_the_subject(open_app, web, three):
    app = open_app(subject="quince", hold_for_approval=True)
    discover(app, web, *three)
    assert [case.blog.home for case in app.subject.blogs("suggested")] == [QUINCE, MIXED]
    assert kept(app) == {}
    app.subject.add(QUINCE)
    app.subject.leave(MIXED)
    assert (kept(app), app.subject.blogs("suggested")) == ({QUINCE: 4}, [])


@embedded_only
def test_no_subject_brings_back_spam_and_allowing_spam_brings_back_nothing_off_the_subject(app, web, open_app):
    pills = "http://cheap-pills-online.test/"
    publish(web, pills, posts=spam_posts(pills))
    app.subject.apply("quince")
    discover(app := open_app(), web, pills)
    app.subject.apply("pills")
    assert kept(app) == {}
    app.subject.apply("quince")
    app.spam.decisions.decide("allow", f"{pills}feed.xml")
    assert kept(app) == {}
    app.subject.apply("pills")
    assert kept(app) == {pills: 15}


@pytest.mark.parametrize("subject", ["Blogs about the quince and how to preserve it", "blogs like my sources"])
def test_a_sentence_or_the_sources_serve_from_the_first_crawl(open_app, web, subject):
    app, about = open_app(subject=subject), "Quince preserves need pectin."
    app.sources.add(blog(web, OWN, *[about] * 3), depth=0)
    others = [f"http://other{n}.test/" for n in range(6)]
    for home in others:
        blog(web, home, *[""] * 8)
    blog(web, QUINCE, about, about, about, "")
    discover(app, web, QUINCE, *others)
    assert kept(app) == {OWN: 3, QUINCE: 4}


@embedded_only
def test_a_small_budget_goes_to_the_links_that_promise_most(open_app, web):
    app = open_app(subject="quince")
    dull = [f"http://blog.dull{n}.test/" for n in range(30)]
    for home in (*dull, QUINCE, MIXED):
        blog(web, home, "quince")
    texts = [*map(link, dull), f"Quince: {link(QUINCE)}"]
    web["http://links.test/"] = page("".join(map(link, dull)) + f'<a href="{MIXED}">All about quinces</a>')
    app.sources.add(blog(web, OWN, *texts), "http://links.test/", depth=1)
    app.crawl(max_pages=2)
    app.crawl(max_pages=2)
    assert set(kept(app)) == {OWN, QUINCE, MIXED}


@embedded_only
def test_a_ping_has_a_blog_that_was_left_out_read_again_after_a_week(open_app, web, three):
    app = open_app(subject="quince")
    discover(app, web, MEDLAR)
    blog(web, MEDLAR, "medlar", "medlar", "medlar", "quince")
    age_tasks(app, fetched_at=time.time() - 8 * DAY)
    web[PINGS] = ping_list({"name": "A blog", "url": MEDLAR}, updated=START + 100)
    app.crawl(force=True)
    assert kept(app) == {MEDLAR: 1}


@embedded_only
def test_links_from_hidden_posts_count_for_nothing_until_they_are_shown(app, web, open_app):
    target = "http://elsewhere.test/essay"
    blog(web, MIXED, "quince", f"medlar {link(target)}", "", "")
    app.subject.apply("quince")
    discover(app := open_app(), web, MIXED)
    assert total(app, f"link:{target}") == 0
    app.subject.apply("medlar")
    assert total(app, f"link:{target}") == 1


@embedded_only
def test_the_service_finishes_a_change_of_subject_that_ran_out_of_time(app, web, three, open_app, monkeypatch):
    monkeypatch.setattr(applying, "BLOGS_A_TRANSACTION", 1)
    discover(app, web, *three)
    assert app.subject.apply("quince", seconds=0).waiting == 2
    with open_app().service():
        eventually(lambda: not app.subject.summary().waiting)
    app.index.catch_up()
    assert kept(app) == {QUINCE: 4, MIXED: 1}


@embedded_only
def test_an_old_post_that_a_change_of_subject_brings_back_is_no_news(app, web, three, open_app):
    app.subject.apply("quince")
    discover(app := open_app(), web, MIXED)
    blog(web, MIXED, "quince", "medlar", "", "", "", "A later medlar.", "A later quince.")
    app.crawl(force=True)
    with app.store.write() as connection:
        connection.execute(update(tables.posts).values(seen=tables.posts.c.seen - 2 * DAY))
    app.subject.apply("")
    assert kept(app) == {MIXED: 7}
    with app.store.read() as connection:
        assert len(arrivals.after(connection, 0, 0, 10)[0]) == 1
