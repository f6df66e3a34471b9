import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
import urllib3

from feedhunt.errors import FetchError, RefusedError, UsageError
from feedhunt.fetch import connection
from feedhunt.fetch.transport import Request
from tests.support.web import Reply, Web, certify, redirect, resolve_to, silent_address

HELLO = Reply("hello")


@pytest.fixture
def secure(tmp_path):
    context, bundle = certify(tmp_path, "127.0.0.1")
    with Web(tls=context) as server:
        server.otherwise, server.bundle = HELLO, bundle
        yield server


def raw(*parts):
    return lambda handler: handler.wfile.writelines(parts)


def test_ipv4_is_reached_past_any_number_of_dead_ipv6_addresses(fetcher, web, monkeypatch):
    web.otherwise = HELLO
    with silent_address("::1") as dead:
        resolve_to(monkeypatch, *[dead] * 9, web.server_address)
        assert fetcher(trust="a.test:80", timeout=10)("http://a.test/").body == b"hello"
        resolve_to(monkeypatch, dead)
        with pytest.raises(FetchError, match=r"cannot connect to a\.test: timed out"):
            fetcher(trust="a.test:80", timeout=0.3)("http://a.test/")


def test_a_private_address_among_allowed_ones_is_not_raced(fetcher, web, monkeypatch):
    web.otherwise = HELLO
    with socket.create_server(("::1", 0), family=socket.AF_INET6) as forbidden:
        resolve_to(monkeypatch, forbidden.getsockname(), web.server_address)
        assert fetcher(allow_networks="127.0.0.1")("http://a.test/").private
        forbidden.setblocking(False)
        with pytest.raises(BlockingIOError):
            forbidden.accept()


def test_nothing_is_sent_if_the_guard_did_not_run(fetcher, web, monkeypatch):
    monkeypatch.delattr(connection._GuardedConnection, "_new_conn")  # as if urllib3 had renamed it
    with pytest.raises(RefusedError, match="guard"):
        fetcher()(f"{web.url}/")
    assert not web.log


def test_an_answer_is_dropped_if_our_pools_were_not_used(fetcher, web, monkeypatch):
    monkeypatch.setattr(connection._Pool, "ConnectionCls", urllib3.connection.HTTPConnection)
    with pytest.raises(RefusedError, match="guard"):
        fetcher()(f"{web.url}/")


@pytest.mark.parametrize("host_delay", [0, 0.05])
def test_a_visit_costs_one_handshake(client, secure, host_delay):
    secure[f"{secure.url}/robots.txt"] = Reply("Not here. " * 5000, status=404)
    secure[f"{secure.url}/old"] = redirect("/")
    with client(allow_networks="127.0.0.1", ca_bundle=secure.bundle, host_delay=host_delay) as visit:
        for request in (Request(f"{secure.url}/old", "HEAD"), Request(f"{secure.url}/old"), Request(f"{secure.url}/f")):
            visit.fetch(request)
    assert [seen.connection for seen in secure.log] == [1] * 6


def test_a_connection_is_not_handed_to_work_that_the_guard_would_refuse(client, web, monkeypatch):
    web.otherwise = HELLO
    resolve_to(monkeypatch, web.server_address)
    with client(trust="a.test:80") as trusted, client(trust="") as other:
        trusted.fetch(Request("http://a.test/"))
        with pytest.raises(RefusedError):
            other.fetch(Request("http://a.test/"))


def test_a_server_may_close_a_kept_connection_as_we_ask(fetcher, web):
    web[f"{web.url}/"] = lambda handler: HELLO if handler.number > 1 else None
    assert fetcher()(f"{web.url}/").body == b"hello"


def test_a_body_left_unread_does_not_spoil_the_next_answer(client, web):
    web[f"{web.url}/video"], web[f"{web.url}/"] = Reply(bytes(500), "video/mp4"), HELLO
    with client() as visit:
        visit.fetch(Request(f"{web.url}/video", wants=lambda kind: False))
        assert visit.fetch(Request(f"{web.url}/")).body == b"hello"


def test_an_error_page_without_end_is_not_waited_for(fetcher, web):
    def stalling(handler):
        handler.wfile.write(b"HTTP/1.1 404 No\r\nContent-Length: 9\r\n\r\n")
        handler.rfile.read(1)

    web[f"{web.url}/robots.txt"], web[f"{web.url}/"] = stalling, HELLO
    assert fetcher(timeout=10)(f"{web.url}/").body == b"hello"


def test_kept_connections_count_against_the_cap_and_give_way(fetcher, web, monkeypatch):
    web.otherwise, opened, peaks, open_socket = HELLO, set(), [], connection.Connection.open_socket

    def counting(self, *args):
        made = open_socket(self, *args)
        opened.add(self)
        peaks.append(sum(other.is_guarded for other in list(opened)))
        return made

    monkeypatch.setattr(connection.Connection, "open_socket", counting)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(fetcher(proxy=web.url, connections=2, host_delay=1), [f"http://h{n}.test/" for n in range(6)]))
    assert max(peaks) == 2
    assert all(seen.url.endswith("robots.txt") for seen in web.log[:6])


def test_early_hints_are_not_the_answer(fetcher, web):
    hint = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n"
    web[f"{web.url}/"] = raw(hint, hint, b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n")
    response = fetcher()(f"{web.url}/")
    assert (response.body, "link" in response.headers) == (b"hi", False)
    web[f"{web.url}/"] = raw(hint * 100)
    with pytest.raises(FetchError, match="interim"):
        fetcher()(f"{web.url}/")


def test_cookies_last_for_one_chain_of_redirects_and_stay_with_their_host(client, web):
    gate = Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    web["http://a.test/"] = lambda handler: redirect("http://b.test/", 302) if handler.headers["Cookie"] else gate
    web["http://b.test/"] = HELLO
    with client(proxy=web.url) as visit:
        for _ in range(2):
            assert visit.fetch(Request("http://a.test/")).body == b"hello"
    assert [seen.headers["Cookie"] for seen in web.log if seen.url.endswith("/")] == [None, "seen=1", None] * 2


@pytest.mark.parametrize(
    ("status", "header", "name"), [(403, "cf-mitigated", "Cloudflare"), (429, "x-vercel-mitigated", "Vercel")]
)
def test_a_challenge_is_named(fetcher, web, status, header, name):
    web.otherwise = Reply(status=status, headers={header: "challenge"})
    with pytest.raises(FetchError, match=f"a {name} challenge"):
        fetcher()(f"{web.url}/")


def test_tls_is_verified(fetcher, secure, monkeypatch):
    resolve_to(monkeypatch, secure.server_address)
    with pytest.raises(FetchError, match=r"TLS certificate.*ca_bundle"):
        fetcher(allow_networks="127.0.0.1")(f"{secure.url}/")
    with pytest.raises(FetchError, match="TLS certificate: Hostname mismatch"):
        fetcher(allow_networks="127.0.0.1", ca_bundle=secure.bundle)("https://other.test/")


def test_a_missing_intermediate_certificate_is_named(fetcher, tmp_path):
    root, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    leaf = root.create_child_ca().issue_cert("127.0.0.1")
    (tmp_path / "leaf.pem").write_bytes(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    context.load_cert_chain(tmp_path / "leaf.pem")
    root.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Web(tls=context) as server, pytest.raises(FetchError, match="intermediate certificate"):
        fetcher(allow_networks="127.0.0.1", ca_bundle=str(tmp_path / "ca.pem"))(f"{server.url}/")


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_authorities_from_the_environment(fetcher, secure, monkeypatch, variable, caplog):
    monkeypatch.setenv(variable, secure.bundle)
    monkeypatch.setenv("CURL_CA_BUNDLE", f"{secure.bundle}.gone")
    assert fetcher(allow_networks="127.0.0.1")(f"{secure.url}/").body == b"hello"
    assert "ca.pem.gone" in caplog.text


def test_proxies_from_the_environment(fetcher, web, monkeypatch, tmp_path):
    context, bundle = certify(tmp_path, "a.test")
    resolve_to(monkeypatch, web.server_address, unknown=["a.test"])
    with Web() as plain, Web(tunnel_tls=context) as tunnelling:
        web.otherwise = plain.otherwise = tunnelling.otherwise = HELLO
        monkeypatch.setenv("http_proxy", plain.url.removeprefix("http://"))
        monkeypatch.setenv("HTTPS_PROXY", tunnelling.url.replace("//", "//me:secret@"))
        monkeypatch.setenv("NO_PROXY", "near.test")
        fetch = fetcher(ca_bundle=bundle)
        for url in ("http://a.test/", "https://a.test/", f"{web.url}/"):
            fetch(url)
        for url in ("http://blog.near.test/", f"{plain.url}/", "http://inside.test/", "https://inside.test/"):
            with pytest.raises(RefusedError, match="private"):
                fetch(url)
        fetcher(proxy=plain.url)("http://near.test/")
    assert (plain.asked(), web.asked()) == (["http://a.test/", "http://near.test/"], [f"{web.url}/"])
    assert (tunnelling.asked(), tunnelling.log[-1].headers["Proxy-Authorization"]) == (["https://a.test/"], None)
    assert [seen.headers["Proxy-Authorization"] for seen in tunnelling.tunnels] == ["Basic bWU6c2VjcmV0"]


@pytest.mark.filterwarnings("error")
def test_a_proxy_may_itself_speak_tls(fetcher, secure):
    assert fetcher(proxy=secure.url, ca_bundle=secure.bundle)("http://a.test/").body == b"hello"


def test_a_proxy_that_we_cannot_speak_to_is_not_bypassed(fetcher, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "socks5://proxy.test:1080")
    with pytest.raises(UsageError, match="HTTPS_PROXY"):
        fetcher()
