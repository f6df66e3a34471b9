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
