from feedhunt import Feedhunt
from feedhunt.store import pgvector
from tests.meaning.conftest import crawl, nearest
from tests.support.cluster import cluster_only

pytestmark = cluster_only


def test_vectors_move_to_a_cluster_and_are_searched_there_at_once(place, web, blog, cli, open_app):
    with Feedhunt.open(place["data"], proxy=web.url, host_delay=0, workers=1) as embedded:
        crawl(embedded, blog("ann", "volcano", "chess"))
        embedded.meaning.update()
    cli("migrate")
    app = open_app()
    assert (app.meaning.status().embedded, nearest(app, "ajedrez")) == (2, ["ann no1"])


def test_the_index_answers(app, blog):
    crawl(app, blog("ann", "volcano", "chess"))
    app.meaning.update()
    scans = "SELECT pg_stat_get_xact_numscans('vectors_signs_256'::regclass)"
    with app.store.read() as connection:
        connection.exec_driver_sql("BEGIN; SET LOCAL enable_sort = off")  # Two rows are too few to need it.
        assert len(app.meaning.searcher(connection).about_text("volcán").nearest(1, hidden={9})) == 1
        assert connection.exec_driver_sql(scans).scalar() == 1


def test_status_says_what_the_server_lacks(postgres, place, open_app, blog, monkeypatch):
    database = place["database_url"].rpartition("/")[2]
    postgres.sql(f"CREATE ROLE {database} LOGIN; ALTER DATABASE {database} OWNER TO {database}")
    app = open_app(database_url=place["database_url"].replace("feedhunt@", f"{database}@"))
    crawl(app, blog("ann", "volcano"))
    app.meaning.update()
    assert app.meaning.status().in_words.endswith("as a superuser, run CREATE EXTENSION vector")
    assert app.posts.search("volcano").total == 1
    postgres.sql("CREATE EXTENSION vector", database)
    app.meaning.update()
    assert nearest(app, "volcán") == ["ann no0"]
    monkeypatch.setattr(pgvector, "OLDEST_VERSION", (99, 0))
    assert "upgrade it" in app.meaning.status().problem
