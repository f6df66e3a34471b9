"""Reaching the servers: credentials, TLS, and the mixes that are refused."""

import ssl
from base64 import b64encode
from urllib.parse import urlsplit

import pytest
import requests
import trustme

from tests.support.blogs import publish
from tests.support.cluster import empty_cluster
from tests.support.command import Command
from tests.support.postgres import Postgres, free_port
from tests.support.web import Reply, Web

pytestmark = pytest.mark.cluster

A = "http://a.test/"
PASSWORD, ESCAPED = "hunter2@/,", "hunter2%40%2F,"


def guarding(opensearch, web):
    """The test nodes have no security plugin, so a TLS proxy checks the password for them."""

    def forward(request):
        if request.headers["Authorization"] != f"Basic {b64encode(f'me:{PASSWORD}'.encode()).decode()}":
            return Reply(status=401)
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Content-Type": request.headers["Content-Type"]}
            url = opensearch.urls[0] + request.path
            answer = session.request(request.command, url, data=request.body, headers=headers)
        return Reply(answer.content, "application/json", answer.status_code, etag=False)

    web.otherwise = forward


def test_tls_and_passwords_are_used_and_never_shown(opensearch, web, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate, bundle = authority.issue_cert("127.0.0.1"), tmp_path / "ca.pem"
    certificate.configure_cert(tls)
    authority.cert_pem.write_to_path(bundle)
    files = {
        "postgresql.auto.conf": b"ssl = on",
        "pg_hba.conf": b"host all feedhunt all trust\nhostssl all me all scram-sha-256",
        "server.crt": certificate.cert_chain_pems[0].bytes(),
        "server.key": certificate.private_key_pem.bytes(),
    }
    with Postgres(files) as postgres, Web(tls=tls) as front, empty_cluster(postgres, opensearch) as plain:
        guarding(opensearch, front)
        postgres.sql(f"CREATE ROLE me LOGIN PASSWORD '{PASSWORD}'")
        postgres.sql(f"ALTER DATABASE {urlsplit(plain['database_url']).path[1:]} OWNER TO me")
        right = {
            "database_url": plain["database_url"].replace("feedhunt@", f"me:{ESCAPED}@")
            + f"?sslmode=verify-full&sslrootcert={bundle}",
            "search_url": front.url.replace("//", f"//me:{ESCAPED}@") + urlsplit(plain["search_url"]).path,
            "ca_bundle": bundle,
        }
        cli = Command(tmp_path / "data", **right, proxy=web.url, host_delay=0, workers=1)
        runs = [cli("crawl", publish(web, A, "quince"), "-v"), cli("status"), cli("config"), cli("config", "--json")]
        assert cli.rows("search", "quince")[0]["total"] == 1
        for wrong, cause in (
            ({"database_url": right["database_url"].replace("%40", "")}, "password authentication failed"),
            ({"search_url": right["search_url"].replace("%40", "")}, "refuses the user name and password"),
            ({"ca_bundle": ""}, "certificate verify failed"),
        ):
            runs.append(Command(tmp_path / "data", **right | wrong)("search", "quince", "-v", status=1))
            assert cause in runs[-1].stderr
    assert "hunter2" not in "".join(run.stdout + run.stderr for run in runs)


@pytest.mark.parametrize("name", ["database_url", "search_url"])
def test_a_server_that_is_down_gets_one_clear_line(cli, name):
    port = free_port()
    cli.settings[name] = cli.settings[name].replace(f":{urlsplit(cli.settings[name]).port}/", f":{port}/")
    (said,) = cli("search", "quince", status=1).stderr.splitlines()
    assert f"127.0.0.1:{port}" in said
    assert "refused" in said


def test_an_index_of_another_database_is_left_alone(cli, web, postgres, opensearch, tmp_path):
    cli("crawl", publish(web, A, "quince"))
    with empty_cluster(postgres, opensearch) as other:
        sharing = Command(tmp_path / "other", **other | {"search_url": cli.settings["search_url"]})
        assert "belongs to another database" in sharing("search", "quince", status=2).stderr
        sharing("reset", "--yes")
        straying = Command(**cli.settings | {"search_url": other["search_url"]})
        assert "is not at" in straying("search", "quince", status=2).stderr
    assert "rebuilding" not in cli("search", "quince").stderr


def test_an_index_that_feedhunt_did_not_make_is_left_alone(cli, opensearch):
    name = urlsplit(cli.settings["search_url"]).path
    opensearch.ask("PUT", f"{name}/_doc/1", theirs=True)
    assert "did not make" in cli("reindex", status=1).stderr
    assert opensearch.ask("GET", f"{name}/_doc/1")["found"]


def test_a_lost_index_is_rebuilt_and_reindexing_swaps_the_alias(cli, web, opensearch):
    def indexes():
        return list(opensearch.ask("GET", f"{urlsplit(cli.settings['search_url']).path}*/_alias"))

    cli("crawl", publish(web, A, "quince"))
    (first,) = indexes()
    cli.settings["search_shards"] = 2
    cli("reindex")
    (second,) = indexes()
    assert second != first
    assert len(opensearch.ask("GET", f"/{second}/_search_shards")["shards"]) == 2
    opensearch.ask("DELETE", f"/{second}")
    assert cli.rows("search", "quince")[0]["total"] == 1


def test_a_database_that_cannot_hold_every_language_is_refused(cli, postgres):
    postgres.sql("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    cli.settings["database_url"] = postgres.url("latin")
    assert "LATIN1" in cli("feeds", status=2).stderr
