"""Where the subject meets the upgrade, the spam filter, approval and backups."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import update

from feedhunt import Feedhunt
from feedhunt.admin import backup
from feedhunt.store import arrivals, tables
from feedhunt.times import DAY
from tests.crawl.helpers import crawl, statuses, total
from tests.subject.test_crawling import MEDLAR, MIXED, QUINCE, blog, discover, kept
from tests.support.blogs import post, publish, spam_posts
from tests.support.cluster import embedded_only

PILLS = "http://cheap-pills-online.test/"


def test_the_upgrade_hides_nothing_until_the_subject_is_applied(tmp_path, web):
    subject = "quince jelly at home"  # a query to 1.0.0, and a sentence now
    with closing(sqlite3.connect(tmp_path / "feedhunt.db")) as database:
        database.executescript((Path(__file__).parents[1] / "store/format-1.sql").read_text("utf-8"))
    (tmp_path / "config.toml").write_text(f'subject = "{subject}"\n')
    home = "http://slowgarden.example/"
    publish(web, home, posts=[post(home, 99, "A medlar.")])
    blog(web, MIXED, "Quince jelly at home.", "", "", "", "")
    with Feedhunt.open(tmp_path, proxy=web.url, host_delay=0, workers=1, spam_filter=False) as app:
        before = {one.id for one in app.posts.export()}
        app.feeds.poll_now(home)
        discover(app, web, MIXED)
        assert before < {one.id for one in app.posts.export()}
        assert (total(app, "medlar"), app.subject.why(MIXED).blog.kept) == (1, 1)
        summary, preview = app.subject.summary(), app.subject.preview(subject)
        assert (summary.kind, summary.waiting, app.subject.why(home).blog.outcome) == ("query", 0, "whole")
        assert summary.earlier
        assert preview.hidden

        summary = app.subject.apply(subject)
        assert (summary.earlier, total(app, "medlar")) == (0, 0)


@embedded_only
def test_the_spam_review_lists_a_blog_only_once_the_subject_takes_it(app, web, open_app):
    publish(web, PILLS, posts=spam_posts(PILLS))
    blog(web, MEDLAR, "medlar", "medlar")
    app.subject.apply("quince")
    discover(app := open_app(), web, PILLS, MEDLAR)
    with app.store.write() as connection:
        connection.execute(update(tables.feeds).where(tables.feeds.c.home == MEDLAR).values(verdict="suspect"))
    report = app.spam.reports.report()
    assert (report.cases, sum(report.totals.values()), app.status().suspect_blogs) == ([], 0, 0)
    app.subject.apply("")
    assert {case.home for case in app.spam.reports.report().cases} == {PILLS, MEDLAR}


@embedded_only
def test_a_held_blog_that_is_found_to_be_no_spam_still_waits_for_approval(open_app, web):
    publish(web, PILLS, posts=spam_posts(PILLS))
    app = open_app(subject="pills", hold_for_approval=True)
    discover(app, web, PILLS)
    app.spam.decisions.decide("allow", f"{PILLS}feed.xml")
    assert (statuses(app)[f"{PILLS}feed.xml"], kept(app)) == ("held", {})
    app.subject.add(PILLS)
    assert kept(app) == {PILLS: 15}


@embedded_only
def test_a_new_subject_shows_no_blog_that_another_setting_keeps_out(app, web, open_app):
    blog(web, MEDLAR, "medlar", "medlar")
    app.subject.apply("quince")
    discover(open_app(), web, MEDLAR)
    app = open_app(domains=("example.org",))
    app.subject.apply("medlar")
    assert (statuses(app)[f"{MEDLAR}feed.xml"], kept(app)) == ("off-subject", {})


@embedded_only
def test_a_block_that_is_undone_leaves_a_blog_to_the_subject_again(app, web, open_app):
    blog(web, MEDLAR, "medlar", "medlar")
    app.subject.apply("quince")
    discover(app := open_app(), web, MEDLAR)
    feed = f"{MEDLAR}feed.xml"
    app.spam.decisions.decide("block", feed)
    app.spam.decisions.undo(feed)
    assert app.feeds.get(feed).next_poll
    app.spam.decisions.decide("block", feed)
    app.subject.apply("medlar")
    assert (kept(app), app.feeds.get(feed).next_poll) == ({}, None)
    app.spam.decisions.undo(feed)
    assert (kept(app), statuses(app)[feed]) == ({MEDLAR: 2}, "active")


@embedded_only
def test_a_paused_blog_that_was_left_out_by_mistake_needs_no_approval(app, web, open_app):
    blog(web, QUINCE, "quince", "quince")
    discover(app, web, QUINCE)
    app = open_app(hold_for_approval=True)
    app.feeds.pause(QUINCE)
    app.subject.leave(QUINCE)
    app.subject.undo(QUINCE)
    assert kept(app) == {QUINCE: 2}


@embedded_only
def test_a_backup_without_the_settings_keeps_its_subject(app, web, open_app, tmp_path):
    blog(web, MIXED, "quince", "", "", "", "")
    app.subject.apply("quince")
    discover(app := open_app(), web, MIXED)
    backup.back_up(app.settings, app.store, tmp_path / "backup.zip", with_settings=False)
    with Feedhunt.open(tmp_path / "restored") as empty:
        settings = empty.settings
    backup.restore(settings, tmp_path / "backup.zip")
    with Feedhunt.open(tmp_path / "restored", proxy=web.url) as restored:
        restored.crawl()
        assert kept(restored) == {MIXED: 1}


@embedded_only
@pytest.mark.parametrize("way", ["added again", "resumed"])
def test_a_source_that_was_left_out_returns_when_the_operator_asks_for_it(app, web, way):
    blog(web, QUINCE, "quince", "quince")
    crawl(app, QUINCE)
    app.subject.leave(QUINCE)
    if way == "resumed":
        app.feeds.pause(QUINCE)
        app.feeds.resume(QUINCE)
    else:
        app.sources.add(QUINCE)
    app.crawl()
    assert kept(app) == {QUINCE: 2}


@embedded_only
def test_a_post_is_news_though_the_index_takes_it_days_late(open_app, web, monkeypatch):
    blog(web, QUINCE, "quince", "quince")
    discover(app := open_app(subject="quince"), web, QUINCE)
    blog(web, QUINCE, "quince", "quince", "quince")
    with monkeypatch.context() as killed:
        killed.setattr(arrivals, "record", lambda *_: None)
        app.crawl(force=True)
    with app.store.write() as connection:
        connection.execute(update(tables.posts).values(seen=tables.posts.c.seen - 2 * DAY))
        arrivals.record(connection, [1, 2, 3])
        assert arrivals.after(connection, 0, 0, 10)[0] == [3]
