from tests.support.blogs import publish
from tests.support.command import Command
from tests.support.model import use_model


def test_searching_where_there_are_no_posts_says_so(cli, web):
    server = cli.settings.get("database_url", "").partition("@")[2]
    place = f"postgresql://***@{server}" if server else cli.data
    assert f"no posts in {place} yet" in cli("search", "quince").stderr
    cli("crawl", publish(web, "http://a.test/"))
    assert not cli("search", "quince").stderr


def test_forgetting_by_number_shows_the_post_and_asks(cli, web):
    cli("crawl", publish(web, "http://a.test/"))
    (post,) = cli.rows("show", 1)
    assert post["url"] in cli("forget", 1, stdin="n\n", status=130).stderr
    assert cli.rows("show", 1) == [post]
    cli("forget", 1, "--yes")
    cli("show", 1, status=2)


def test_typos_near_matches_and_unknown_filters_are_said(cli, web):
    cli("crawl", publish(web, "http://a.test/", "quince and medlar jelly", title="Orchard Diary"))
    (answer,) = cli.rows("search", "qiunce")
    assert (answer["total"], answer["corrected"], answer["hits"][0]["match"]) == (0, "quince", "near")
    printed = cli("search", "qiunce").stdout
    assert all(note in printed for note in ("Showing results for: quince", "near match", "0 with every word"))
    (exact,) = cli.rows("search", "qiunce", "--match", "all")
    assert (exact["near"], exact["hits"], exact["suggestion"]) == (0, [], "quince")
    assert cli.rows("search", "quince zebra", "--match", "any")[0]["total"] == answer["near"]
    assert "language: is not a filter" in cli("search", "language:de quince").stderr
    assert [blog["title"] for blog in cli.rows("blogs", "orchard diary")] == ["Orchard Diary"]


def test_meaning_joins_search_and_similar_takes_any_text(tmp_path, monkeypatch, web):
    cli = Command(tmp_path / "data", proxy=web.url, host_delay=0)
    cli(
        "crawl", publish(web, "http://a.test/", "volcán ajedrez " * 200), publish(web, "http://b.test/", "medlar jelly")
    )
    assert {hit["feed"] for hit in cli.rows("similar", "-", stdin="my medlar jelly")[0]["hits"]} == {
        "http://b.test/feed.xml"
    }
    assert not cli.rows("search", "chess volcano")[0]["hits"]
    use_model(tmp_path, monkeypatch)
    cli("meaning", "update")
    for command in ("search", "similar"):
        assert {hit["feed"] for hit in cli.rows(command, "chess volcano")[0]["hits"]} == {"http://a.test/feed.xml"}
