import zipfile
from contextlib import closing

import pytest
from sqlalchemy import select

from feedhunt import Feedhunt
from feedhunt.config import load_settings
from feedhunt.store import tables, transfer
from feedhunt.store.sqlite import SqliteStore
from tests.crawl.helpers import crawl
from tests.support.blogs import link, page, post, publish, spam_posts
from tests.support.command import Command

pytestmark = pytest.mark.cluster

A, B, SITE, SPAM = "http://a.test/", "http://b.test/", "http://site.test/", "http://spam.test/"


@pytest.fixture
def embedded(place, web):
    web[SITE] = page("<p>A page about a quince tree, and nothing else.</p>")
    feeds = publish(web, A, f"quince {link(B)}", count=9), publish(web, SPAM, posts=spam_posts(SPAM))
    with Feedhunt.open(place["data"], proxy=web.url, host_delay=0, workers=1) as app:
        app.sites.add(SITE)
        crawl(app, *feeds, publish(web, B))
        app.posts.forget(f"{A}posts/9")
        app.alerts.save("medlar", "http://hook.test/")
    return Command(place["data"], proxy=web.url, host_delay=0, workers=1)


def rows_in(**settings):
    kept = [table for table in tables.metadata.tables.values() if table not in (tables.meta, tables.crawlers)]
    with Feedhunt.open(**settings) as app, app.store.read() as connection:
        return {table.name: sorted(map(repr, connection.execute(select(table)))) for table in kept}


def test_an_installation_moves_whole_and_goes_on_where_it_was(embedded, cli, place, web):
    secret = embedded("login", "--secret").stdout
    assert "`feedhunt migrate` moves it" in cli("search", "quince", status=2).stderr
    assert "indexed 11 posts" in cli("migrate").stdout
    assert rows_in(**place) == rows_in(data=place["data"])
    assert cli("login", "--secret").stdout == secret
    assert cli.rows("search", "quince")[0]["total"] == 2
    publish(web, A, posts=[post(A, n, "medlar" * (n == 10)) for n in range(8, 11)])
    cli("crawl", "--force")
    assert len(cli.rows("search", "medlar")[0]["hits"]) == 1
    assert f"{A}posts/9" not in cli("export", "posts").stdout
    assert [seen.status for seen in web.log if seen.url == f"{B}feed.xml"][-1] == 304


@pytest.mark.parametrize("is_changed_meanwhile", [False, True])
def test_an_interrupted_move_is_resumed(embedded, cli, place, monkeypatch, is_changed_meanwhile):
    from feedhunt.admin.cluster import migrate

    def interrupt(what, more, total):
        steps.append(more)
        if sum(steps) > total / 2:
            raise KeyboardInterrupt

    steps, resumed = [], []
    monkeypatch.setattr(transfer, "BATCH", 4)
    with pytest.raises(KeyboardInterrupt):
        migrate(load_settings(**place), interrupt)
    assert "unfinished" in cli("feeds", status=2).stderr
    if is_changed_meanwhile:
        embedded("add", "http://late.test/")
    migrate(load_settings(**place), lambda what, more, total: resumed.append(more))
    assert resumed[0] == (0 if is_changed_meanwhile else sum(steps))
    assert rows_in(**place) == rows_in(data=place["data"])


def test_a_cluster_that_holds_data_is_not_moved_into(embedded, cli, cluster, tmp_path):
    Command(tmp_path / "other", **cluster)("add", "http://theirs.test/")
    assert "holds data already" in cli("migrate", status=2).stderr
    assert [source["url"] for source in cli.rows("sources")] == ["http://theirs.test/"]


def test_a_clusters_backup_restores_as_an_embedded_installation(embedded, cli, place, tmp_path):
    cli("migrate")
    (place["data"] / "config.toml").write_text(f'database_url = "{place["database_url"]}"')
    cli("backup", tmp_path / "backup.zip")
    assert "config.toml" in zipfile.ZipFile(tmp_path / "backup.zip").namelist()
    assert "not in use" in Command(tmp_path / "laptop")("restore", tmp_path / "backup.zip").stdout
    assert rows_in(data=tmp_path / "laptop") == rows_in(**place)


def test_long_posts_are_copied_a_few_at_a_time(app, web, tmp_path, monkeypatch):
    crawl(app, publish(web, A, count=5))

    def steps_to(name):
        steps = []
        with closing(SqliteStore(tmp_path / name)) as copy:
            transfer.copy_in_steps(app.store, copy, "1", steps.append)
            with app.store.read() as one, copy.read() as other:
                assert one.execute(select(tables.posts)).all() == other.execute(select(tables.posts)).all()
        return len(steps)

    usual = steps_to("whole.db")
    monkeypatch.setattr(transfer, "BATCH_BYTES", 1)
    assert steps_to("piecemeal.db") == usual + 4
