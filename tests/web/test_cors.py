import pytest

from feedhunt import UsageError, load_settings
from tests.support.blogs import publish
from tests.support.cluster import embedded_only
from tests.support.web import Reply, Web

FRIEND = "https://friend.test"
READ = """async ([url, options]) => {
    try { return (await (await fetch(url, options)).json()).total } catch { return 'blocked' }
}"""


@pytest.fixture
def posts(app, web):
    private = publish(web, "http://members.test/", "A quince for members.").replace("//", "//ann:hunter2@")
    app.sources.add(private, publish(web, "http://orchard.test/", "The quince is ripe."), depth=0)
    app.crawl()


@embedded_only
def test_a_named_origin_reads_the_public_api_as_a_visitor(posts, serve):
    site = serve(api_origins="HTTPS://Friend.test:443/")
    assert site.total("quince") == 2
    for client in (site, site.as_admin(), site.as_program()):
        answer = client.get("/api/search?q=quince", headers={"Origin": FRIEND})
        assert (answer.json()["total"], answer.headers["Vary"]) == (1, "Origin")
        assert answer.headers["Access-Control-Allow-Origin"] == FRIEND
        assert "Access-Control-Allow-Credentials" not in answer.headers
        for method, path, origin in (
            ("GET", "/api/search", f"{FRIEND}.evil.test"),
            ("GET", "/api/search", "null"),
            ("OPTIONS", "/api/search", "http://friend.test"),
            ("GET", "/api/status", FRIEND),
            ("OPTIONS", "/api/alerts", FRIEND),
            ("POST", "/api/alerts", FRIEND),
            ("GET", "/?q=quince", FRIEND),
        ):
            assert "Access-Control-Allow-Origin" not in client.request(method, path, headers={"Origin": origin}).headers
    assert site.get("/api/search?limit=x", headers={"Origin": FRIEND}).headers["Access-Control-Allow-Origin"] == FRIEND


@pytest.mark.parametrize("origin", ["*", "null", "friend.test", "https://*.friend.test", f"{FRIEND}/page"])
def test_only_an_origin_can_be_named(tmp_path, origin):
    with pytest.raises(UsageError, match="api_origins"):
        load_settings(data=tmp_path, api_origins=origin)


@pytest.mark.browser
@embedded_only
def test_in_a_browser(posts, serve, new_page):
    with Web() as friend, Web() as stranger:
        friend.otherwise = stranger.otherwise = Reply("<p>Another site")
        site, page = serve(api_origins=friend.url), new_page()
        search = f"{site.address}/api/search?q=quince"
        page.goto(site.link())
        assert page.evaluate(READ, [search, {}]) == 2
        page.goto(friend.url)
        assert page.evaluate(READ, [search, {"cache": "force-cache"}]) == 1
        assert page.evaluate(READ, [search, {"headers": {"Content-Type": "application/json"}}]) == 1
        assert page.evaluate(READ, [search, {"credentials": "include"}]) == "blocked"
        assert page.evaluate(READ, [f"{site.address}/api/status", {"credentials": "include"}]) == "blocked"
        page.goto(stranger.url)
        assert page.evaluate(READ, [search, {}]) == "blocked"
