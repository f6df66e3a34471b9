"""A whole crawl over real TLS, with dead IPv6, a platform that limits us, and sites made for browsers."""

import pytest

from feedhunt.fetch import rate_limits
from tests.support.blogs import publish
from tests.support.web import RateLimit, Reply, Web, certify, resolve_to, silent_address

ON_THE_PLATFORM = [f"https://b{number}.platform.test/" for number in range(24)]
PLAIN, HINTED, GATED, UNCACHED = OTHERS = [f"https://{name}.test/" for name in ("plain", "hinted", "gated", "uncached")]
CHALLENGED = "https://challenged.test/"


def after_early_hints(reply):
    return lambda handler: handler.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n") and reply


def behind_a_cookie(url, reply):
    gate = Reply(status=302, headers={"Location": url, "Set-Cookie": "seen=1; Secure"})
    return lambda handler: reply if handler.headers["Cookie"] == "seen=1" else gate


def build(web):
    web.otherwise = platform = RateLimit(most=10, window=1, ban=1.5)
    for home in ON_THE_PLATFORM:
        publish(platform, home)
    for home in (*OTHERS, CHALLENGED):
        publish(web, home, headers={"Cache-Control": "no-cache, max-age=315360000"} if home == UNCACHED else {})
        web[f"{home}robots.txt"] = Reply(status=404)
    for url in (HINTED, f"{HINTED}feed.xml"):
        web[url] = after_early_hints(web.pages[url])
    for url in (GATED, f"{GATED}feed.xml"):
        web[url] = behind_a_cookie(url, web.pages[url])
    web[CHALLENGED] = Reply(status=403, headers={"cf-mitigated": "challenge"})
    return platform


@pytest.mark.parametrize("is_proxied", [False, True])
def test_every_blog_arrives(open_app, tmp_path, monkeypatch, is_proxied):
    # The platform's minutes pass in seconds, and so do ours.
    monkeypatch.setattr(rate_limits, "FIRST_PAUSE", 2)
    monkeypatch.setattr(rate_limits, "FIRST_SPACING", 0.125)
    context, bundle = certify(tmp_path, "*.platform.test", *(home[8:-1] for home in (*OTHERS, CHALLENGED)))
    monkeypatch.setenv("SSL_CERT_FILE", bundle)
    with Web(tunnel_tls=context) if is_proxied else Web(tls=context) as web, silent_address("::1") as dead:
        platform = build(web)
        resolve_to(monkeypatch, *[dead] * 4, web.server_address)
        if is_proxied:
            monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test:3128")
        app = open_app(proxy="", allow_networks="127.0.0.1,::1")
        app.sources.add(*ON_THE_PLATFORM, *OTHERS, CHALLENGED, depth=0)
        summary = app.crawl()

    assert {feed.url for feed in app.feeds.all() if feed.posts == 2} == {
        f"{home}feed.xml" for home in ON_THE_PLATFORM + OTHERS
    }
    assert [(url, "Cloudflare challenge" in cause) for url, cause in summary.failures] == [(CHALLENGED, True)]
    assert 3 <= platform.refused <= 14
    assert bool(web.tunnels) == is_proxied
    assert len({seen.connection for seen in web.log if seen.url.startswith(PLAIN)}) == 1
    assert len([seen for seen in web.log if seen.url.startswith(PLAIN)]) == 3
    assert all(".platform." in seen.url for seen in web.log[-10:])  # the others did not wait for it


def test_a_crawl_does_not_wait_for_ever_for_a_host_that_never_relents(app, web):
    web.otherwise = Reply(status=429, headers={"Retry-After": "1"})
    app.sources.add(*(f"http://a.test/{number}.xml" for number in range(30)), depth=0)
    summary = app.crawl()
    assert len(web.log) == 4
    assert (summary.counts["failed"] + summary.waiting, summary.counts["failed"]) == (30, len(summary.failures))
    assert "a.test asked us to wait" in summary.stopped_by


def test_blogs_that_share_one_host_all_arrive_too(app, web):
    web.otherwise = platform = RateLimit(most=5, window=1, ban=1, headers={"Retry-After": "1"})
    app.sources.add(*(publish(platform, f"http://a.test/@{name}/") for name in "abcdefgh"), depth=0)
    summary = app.crawl()
    assert (summary.counts["feeds found"], summary.counts["failed"], summary.waiting) == (8, 0, 0)
    assert platform.refused <= 2
