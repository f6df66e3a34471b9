import pytest

from feedhunt.errors import RefusedError
from feedhunt.fetch.guard import PUBLIC_ONLY, Guard, is_private
from tests.support.web import Reply, Web, redirect


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "127.1", "0x7f.1", "2130706433", "0.0.0.0", "10.1.2.3", "100.64.0.1", "224.0.0.1", "::1", "fd00::1",
     "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::", "localhost", "intranet", "nas.local", "db.internal"],
)  # fmt: skip
def test_private_in_any_spelling(host):
    assert is_private(host)


def test_public_names_pass():
    assert not is_private("blog.example.org")
    assert not is_private("10.example.org")


def test_the_address_that_a_name_resolves_to_is_what_counts():
    with pytest.raises(RefusedError):
        Guard("", ()).check("http://looks-public.test/", resolved="127.0.0.1")


def test_a_refusal_names_the_setting_and_sends_nothing(fetcher, web):
    with pytest.raises(RefusedError, match="allow_networks"):
        fetcher(trust="")(f"{web.url}/")
    assert not web.log


def test_trust_ends_at_the_port_even_through_a_redirect(fetcher, web):
    with Web() as other:
        web[f"{web.url}/"] = redirect(f"{other.url}/")
        with pytest.raises(RefusedError):
            fetcher()(f"{web.url}/")
        assert not other.log


def test_an_allowed_network_is_open_to_all_but_pings(fetcher, web):
    web[f"{web.url}/"] = Reply("hello")
    assert fetcher(trust="", allow_networks="127.0.0.0/8")(f"{web.url}/").private
    with pytest.raises(RefusedError):
        fetcher(trust=PUBLIC_ONLY, allow_networks="127.0.0.0/8")(f"{web.url}/")


def test_an_allowed_network_may_be_reached_by_name(fetcher, web):
    url = f"http://localhost:{web.server_port}/"
    web[url] = Reply("hello")
    assert fetcher(trust="", allow_networks="127.0.0.0/8")(url).body == b"hello"
    with pytest.raises(RefusedError):
        fetcher(trust="")(url)


def test_local_names_are_refused_behind_a_proxy(fetcher, web):
    with pytest.raises(RefusedError):
        fetcher(proxy=web.url)("http://printer.local/")
    assert not web.log
