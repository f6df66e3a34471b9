import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from feedhunt.errors import FetchError
from feedhunt.fetch.transport import MAX_BODY
from tests.support.web import Reply, Web, certify, redirect


def dripping(start, drop, pause=0.05, most=400):
    def answer(handler):
        handler.wfile.write(start)
        for _ in range(most):
            handler.wfile.write(drop)
            time.sleep(pause)

    return answer


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
@pytest.mark.parametrize("is_secure", [False, True])
def test_a_slow_drip_meets_the_deadline(fetcher, tmp_path, start, is_secure):
    context, bundle = certify(tmp_path, "127.0.0.1")
    with Web(tls=context if is_secure else None) as slow:
        slow[f"{slow.url}/"] = dripping(start, b"x")
        with pytest.raises(FetchError, match="the setting timeout"):
            fetcher(timeout=1, allow_networks="127.0.0.1", ca_bundle=bundle)(f"{slow.url}/")


def test_an_endless_body_meets_the_size_limit(fetcher, web):
    web[f"{web.url}/"] = dripping(b"HTTP/1.1 200 OK\r\n\r\n", bytes(2**20), pause=0)
    with pytest.raises(FetchError, match="larger than the limit"):
        fetcher(bandwidth=0)(f"{web.url}/")


def test_a_compression_bomb_meets_the_size_limit(fetcher, web):
    bomb = gzip.compress(gzip.compress(bytes(MAX_BODY + 2**20), 1))
    web[f"{web.url}/"] = Reply(bomb, headers={"Content-Encoding": "gzip, gzip"})
    with pytest.raises(FetchError, match="larger than the limit"):
        fetcher()(f"{web.url}/")


def test_a_cut_body_is_a_failure(fetcher, web):
    web[f"{web.url}/"] = dripping(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n", b"x", pause=0, most=10)
    with pytest.raises(FetchError):
        fetcher()(f"{web.url}/")


@pytest.mark.parametrize("target", ["/", "http://[broken/", "file:///etc/hosts", ""])
def test_redirects_that_lead_nowhere(fetcher, web, target):
    web[f"{web.url}/"] = redirect(target)
    with pytest.raises(FetchError, match="redirect"):
        fetcher()(f"{web.url}/")
    assert len(web.log) <= 10


def test_an_unwanted_body_is_left_unread(fetcher, web):
    web[f"{web.url}/"] = dripping(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n", b"x")
    assert fetcher()(f"{web.url}/", wants=lambda kind: kind != "video/mp4").body == b""


def test_connections_are_capped(fetcher, web):
    inside, peaks = set(), []

    def slowly(handler):
        inside.add(threading.get_ident())
        peaks.append(len(inside))
        time.sleep(0.05)
        inside.discard(threading.get_ident())
        return Reply("hello")

    web.otherwise = slowly
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(fetcher(proxy=web.url, connections=3), [f"http://h{n}.test/" for n in range(12)]))
    assert 1 < max(peaks) <= 3


def test_bandwidth_is_capped(fetcher, web):
    web[f"{web.url}/"] = Reply(bytes(1_500_000))
    started = time.monotonic()
    fetcher(bandwidth=1)(f"{web.url}/")
    assert time.monotonic() - started >= 0.45  # the first second's worth is free
