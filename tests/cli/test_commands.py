import csv
import io
import sys
import time
import zipfile

import pytest

from feedhunt import Feedhunt
from feedhunt.discovery.lists import read_opml
from feedhunt.store import meta
from feedhunt.times import DAY
from tests.support.blogs import post, publish, spam_posts
from tests.support.command import eventually
from tests.support.web import redirect

A, SPAM = "http://a.test/", "http://spam.test/"


@pytest.fixture
def filled(cli, web):
    publish(web, A, posts=[post(A, 1, "quince jam"), post(A, 2, "quince tart", author="Ann")], title="Fruit")
    publish(web, SPAM, posts=spam_posts(SPAM), title="=1+1 <script>\x9b31m\u202e")
    assert "2 new feeds" in cli("crawl", A, SPAM, "--depth", 0).stdout
    return cli


def test_searching_and_reading(filled):
    printed = filled("search", "quince", "-tart").stdout
    assert all(part in printed for part in ("Fruit", "2023-11-", " en ", f"{A}posts/1", "quince jam", "1 result in"))
    answers = filled.rows("search", "-", "--author", "Ann", stdin="\ufeffquince\r\njam\nafter:banana\n", status=2)
    assert [answer["total"] for answer in answers] == [1, 0, 0]
    assert answers[0]["hits"][0]["published"].endswith("Z")
    assert "Showing results for: quince" in filled("search", "quinse").stdout
    assert "quince tart" in filled("show", f"{A}posts/2").stdout
    assert filled.rows("similar", f"{A}posts/1")[0]["hits"][0]["url"] == f"{A}posts/2"
    assert read_opml(filled("blogs", "quince", "--opml").stdout).urls == [f"{A}feed.xml"]


def test_spam_reports_keep_a_blogs_name_inert(filled):
    table, page = filled("spam", "report").stdout, filled("spam", "report", "--html").stdout
    (row,) = csv.DictReader(io.StringIO(filled("spam", "report", "--csv", "--since", "1d").stdout))
    assert "1 accepted, 0 suspect, 1 rejected" in table
    assert not {"\x9b", "\u202e"} & set(table + page)
    assert "<script" not in page
    assert row["title"].startswith("'=1+1")
    assert filled.rows("spam", "report", "--until", "2020-01-01") == []
    assert len(filled.rows("spam", "why", "spam.test")[0]["samples"]) == 5


def test_reviewing_spam(filled):
    assert "Allowed" in filled("spam", "review", stdin="a\n").stdout
    assert filled.rows("search", "pills")[0]["total"] == 15
    assert [rule["action"] for rule in filled.rows("spam", "rules")] == ["allow"]


def test_backup_reset_and_restore(filled, tmp_path):
    backup, before = tmp_path / "backup.zip", filled("export", "posts").stdout
    with filled.started("run", "--port", 0):
        eventually(lambda: filled.rows("status")[0]["service"] == "running")
        filled("backup", backup)
        assert "stop it first" in filled("reset", "--yes", status=1).stderr
    filled("reset", stdin="n\n", status=130)
    with zipfile.ZipFile(tmp_path / "broken.zip", "w") as broken:
        broken.writestr("feedhunt.db", "nonsense")
    filled("restore", tmp_path / "broken.zip", status=2)
    assert filled("export", "posts").stdout == before
    filled("reset", stdin="y\n")
    assert filled.rows("feeds") == []
    filled("restore", backup, "--yes")
    assert filled("export", "posts").stdout == before
    assert filled.rows("search", "quince")[0]["total"] == 2


def test_credentials_are_never_shown(cli, web):
    publish(web, A)
    cli.settings["proxy"] = web.url.replace("//", "//me:hunter2@")
    runs = [cli("crawl", "http://me:hunter2@a.test/feed.xml", f"{A}gone?token=hunter2", "-v")]
    runs += [
        cli(*line.split()) for line in ("feeds", "sources", "status", "config", "export posts", "spam report --all")
    ]
    assert "hunter2" not in "".join(run.stdout + run.stderr for run in runs)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("serch x", "did you mean 'search'"),
        ("add missing.opml", "neither a file nor"),
        ("add --pack nope", "the packs are"),
        ("backup empty.zip", "no data to back up"),
        ("search after:banana", "banana"),
        ("search x --page 0", "--page"),
        ("feeds pause nobody.test", "no blog is known"),
        ("spam report --since someday", "neither a date"),
    ],
)
def test_a_mistake_gets_one_clear_line(cli, line, message):
    (said,) = cli(*line.split(), status=2).stderr.splitlines()
    assert message in said


def test_the_exit_status_of_a_crawl(cli, web):
    assert "HTTP 404" in cli("crawl", A, status=1).stderr
    cli("crawl")


def test_packs_are_added_without_fetching(cli, web):
    assert len(cli.rows("add", "--pack", "starter", "--pack", "smallweb")) == len(cli.rows("sources")) > 10
    assert not web.log


def test_the_starter_pack_is_added_once_only(app):
    assert app.sources.start_off()
    for source in app.sources.all():
        app.sources.remove(source.id)
    assert not app.sources.start_off()
    assert app.sources.all() == []


def test_restoring_keeps_the_settings_that_it_replaces(cli, tmp_path):
    cli("add", A)
    (config := cli.data / "config.toml").write_text("keep_days = 1")
    cli("backup", tmp_path / "backup.zip")
    config.write_text("keep_days = 2")
    assert "config.toml." in cli("restore", tmp_path / "backup.zip", "--yes").stdout
    assert {path.read_text() for path in cli.data.glob("config.toml*")} == {"keep_days = 1", "keep_days = 2"}


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_the_data_is_private_in_a_directory_that_is_not(cli):
    cli.data.mkdir(mode=0o755)
    cli("add", A)
    assert [path for path in cli.data.iterdir() if path.stat().st_mode & 0o077] == []


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_a_store_made_by_the_library_is_private_too(tmp_path):
    with Feedhunt.open(tmp_path):
        assert {path.stat().st_mode & 0o077 for path in tmp_path.glob("feedhunt.db*")} == {0}


def test_a_file_that_is_not_text_is_no_source(cli, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "takeout.zip", "w") as packed:
        packed.writestr("feeds.txt", A)
    assert "holds no URLs" in cli("add", path, status=2).stderr


def test_help_and_list_as_people_type_them(cli):
    assert "..." not in cli("help").stdout.partition("Commands:")[2]
    assert "feedhunt feeds pause [OPTIONS]" in cli("help", "feeds", "pause").stdout
    assert [cli.rows(group, "list") for group in ("feeds", "sources", "alerts")] == [[], [], []]


def test_growth_is_judged_by_whole_days_after_the_first(app, web):
    app.sources.add(publish(web, A, count=10))
    app.crawl()
    assert app.status().growth_bytes_a_day == 0
    with app.store.write() as connection:
        for age, added in ((2, 9), (1, 1)):
            meta.count(connection, {"posts added": added}, time.time() - age * DAY)
    status = app.status()
    assert status.growth_bytes_a_day == status.disk_bytes // 10


def test_muting_a_blog_that_has_moved_hides_its_older_posts_too(app, web):
    app.sources.add(old := publish(web, A, "quince"), depth=0)
    app.crawl()
    web[old] = redirect(publish(web, "http://b.test/", posts=[post(A, 2)]), 301)
    app.crawl(force=True)
    assert app.posts.search("quince").total == 1
    app.feeds.mute("b.test")
    assert app.posts.search("quince").total == 0


def test_a_private_blog_stays_so_when_it_moves(app, web):
    app.sources.add(old := publish(web, A), depth=0)
    app.crawl()
    app.feeds.make_private(old)
    web[old] = redirect(publish(web, "http://b.test/", "quince"), 301)
    app.crawl(force=True)
    assert (app.posts.search("quince").total, app.posts.search("quince", public=True).total) == (1, 0)
