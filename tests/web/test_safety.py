import re
import socket
from email.utils import formatdate

import pytest
from lxml import etree

from feedhunt.admin.access import Access
from feedhunt.web import protocol, server
from feedhunt.web.limits import RateLimit
from tests.support.blogs import link, post, publish, rss
from tests.web.site import Client

ENDPOINTS = [endpoint for module in server.MODULES for endpoint in module.routes]
MARKUP = '"><img src=x onerror=alert(1)>'


def path_of(endpoint):
    return re.sub(r"\{\w+\}", "1", endpoint.path)


def test_operations_and_changes_are_for_the_admin(site):
    open_changes = {endpoint.path for endpoint in ENDPOINTS if endpoint.method != "GET" and not endpoint.admin}
    assert open_changes == {"/RPC2", "/ping", "/login", "/suggest", "/websub/{token}"}
    admin, program = site.as_admin(), site.as_program()
    for endpoint in ENDPOINTS:
        assert endpoint.admin or not endpoint.path.startswith("/admin")
        request = endpoint.method, path_of(endpoint)
        if endpoint.admin:
            assert site.request(*request).status_code == 401
            assert site.request(*request, headers={"Authorization": "Bearer wrong"}).status_code == 401
            assert program.request(*request, headers={"Host": "other.test"}).status_code == 403
        if endpoint.admin and endpoint.method != "GET":
            assert admin.request(*request, data={"csrf": "wrong"}).status_code == 403
            foreign = {"Origin": "http://other.test"}
            assert admin.request(*request, data={"csrf": admin.csrf}, headers=foreign).status_code == 403


def test_signing_in_and_out(app, site):
    link = site.link()
    answer = site.get(f"{link}&to=//other.test/", allow_redirects=False)
    assert answer.headers["Location"] == "/"
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["Set-Cookie"].split("; "))
    other = Client(site.address, app)
    assert other.get(link).status_code == 403
    assert other.post("/login", data={"token": Access(app.store).secret()}).url.endswith("/admin")

    admin = site.as_admin()
    cookies = admin.cookies.get_dict()
    admin.submit("/logout")
    assert admin.get("/admin", cookies=cookies).status_code == 401

    program = site.as_program()
    Access(app.store).reset()
    assert [client.get("/api/status").status_code for client in (site, other, program)] == [401] * 3


def test_a_session_holds_on_every_web_node(serve):
    first, second = serve(), serve()
    admin = first.as_admin()
    cookie = "; ".join(f"{name}={value}" for name, value in admin.cookies.items())
    assert second.get("/admin", headers={"Host": first.address[7:], "Cookie": cookie}).status_code == 200


def test_names_that_the_site_answers_to(serve):
    local, public = serve(), serve(public_url="https://search.test/hunt/")
    assert local.get("/", headers={"Host": "other.test"}).status_code == 403
    assert local.get("/", headers={"Host": "localhost:1"}).status_code == 200
    assert public.get("/", headers={"Host": "other.test"}).status_code == 200
    assert public.as_program().get("/admin", headers={"Host": "search.test"}).status_code == 200
    for path in ("/", "/hunt/"):
        assert public.page(path).select_one("[role=search]")["action"] == "/hunt/"
    assert 'template="https://search.test/hunt/?q=' in public.get("/opensearch.xml").text


@pytest.mark.parametrize(
    "address",
    ["http://me:pw@diary.test/feed", "http://diary.test/feed?token=abc", "http://diary.test/feed?k=a1b2c3", "loopback"],
)
def test_a_private_feed_shows_only_to_the_admin(app, web, serve, address):
    address = f"{web.url}/diary" if address == "loopback" else address
    shared = link("http://open.test/") + link("http://essay.test/")
    entry = post("http://diary.test/", 1, f"Quince, confidential {shared}", pubDate=formatdate())
    web[address.replace("me:pw@", "")] = rss("http://diary.test/", [entry], title="Diary")
    known = post("http://open.test/", 1, f"Quince {shared}", pubDate=formatdate())
    app.sources.add(address, publish(web, "http://open.test/", posts=[known]), depth=0)
    app.crawl()
    (hit,), (other,) = app.posts.search("confidential").hits, app.posts.search("site:open.test").hits
    local, public = serve(), serve(public_url="http://search.test/")

    assert local.total("confidential") == public.as_admin().total("confidential") == 1
    assert local.get("/api/search?q=confidential", headers={"X-Forwarded-For": "192.0.2.1"}).json()["total"] == 0
    assert "diary" not in local.get("/changes.xml").text.lower()
    for endpoint in (endpoint for endpoint in ENDPOINTS if endpoint.method == "GET"):
        for key in {hit.id, hit.feed_id, other.id, other.feed_id} if "{id}" in endpoint.path else [0]:
            for query in ("", "q=quince&facets=1", "q=confidentiel", f"blog={hit.feed_id}"):
                text = public.get(endpoint.path.replace("{id}", str(key)) + f"?{query}").text.lower()
                # The public post shows its own link to the essay, but nothing may count that as shared.
                is_a_post = endpoint.path in ("/post/{id}", "/similar/{id}", "/api/posts/{id}")
                shared = "cited by" if is_a_post else r"essay\.test/\""
                assert not re.search(f"diary|confidential|{shared}", text), (endpoint.path, query)


def test_crawled_and_typed_text_stays_text(app, web, site):
    home, escaped = "http://odd.test/", MARKUP.replace("<", "&lt;")
    entry = post(
        home, 1, f"quince {escaped} \ufffe", title=f"quince {escaped}", link="javascript:alert(1)", author=escaped
    )
    app.sources.add(publish(web, home, posts=[entry], title=escaped), depth=0)
    app.crawl()
    admin = site.as_admin()
    for path in ("/", "/?q=quince", f"/?q={MARKUP}", f"/?site={MARKUP}", "/blog/1", "/similar/1", "/blogs?q=quince"):
        answer = admin.get(path)
        assert "onerror" in answer.text
        assert "<img src=x" not in answer.text
        assert 'href="javascript' not in answer.text
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    for path in ("/search.atom?q=quince%01", "/search.atom", "/changes.xml"):
        assert not etree.fromstring(site.get(path).content).findall(".//{*}img")


def test_sizes_and_rates_are_limited(serve):
    site = serve(rate_limit=0.01)
    assert site.post("/RPC2", data=b"x" * 5_000_000).status_code == 413
    assert site.post("/RPC2", data=iter([b"x" * 20_000])).status_code == 413

    def statuses(path, times, visitor):
        return [site.get(path, headers={"X-Forwarded-For": visitor}).status_code for _ in range(times)]

    assert statuses("/changes.xml", 11, "192.0.2.1") == [200] * 10 + [429]
    assert int(site.get("/", headers={"X-Forwarded-For": "192.0.2.1"}).headers["Retry-After"]) > 0
    assert statuses("/", 1, "192.0.2.2") == [200]
    assert 429 in [site.post("/login", data={"token": "wrong"}).status_code for _ in range(30)]


def test_a_head_must_be_small_and_prompt(site, monkeypatch):
    monkeypatch.setattr(protocol, "HEAD_SECONDS", 1)
    address = "127.0.0.1", int(site.address.rpartition(":")[2])
    for start, answer in ((b"", b""), (b"GET / HT", b""), (b"GET / HTTP/1.1\r\nX: " + b"x" * 65_530, b"HTTP/1.1 400")):
        with socket.create_connection(address, timeout=15) as line:
            line.sendall(start)
            assert line.recv(12) == answer


def test_a_rate_limit_refills():
    limit = RateLimit(per_second=2, burst=3)
    assert [limit.wait("a", 0) for _ in range(4)] == [0, 0, 0, 0.5]
    assert [limit.wait("a", 1) for _ in range(3)] == [0, 0, 0.5]
