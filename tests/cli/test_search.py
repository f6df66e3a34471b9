from tests.support.blogs import publish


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
