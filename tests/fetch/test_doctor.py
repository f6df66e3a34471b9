import time
from email.utils import formatdate
from importlib import metadata

import pytest

from feedhunt.admin import doctor
from feedhunt.config import load_settings
from tests.support.command import Command
from tests.support.web import Reply, Web, certify

SITE = "https://a.test/"


def faults(checks):
    return [(check.name, check.outcome, f"{check.detail} {check.advice}") for check in checks if check.outcome != "ok"]


@pytest.fixture
def probe(tmp_path, web):
    web.tunnel_tls, bundle = certify(tmp_path, "a.test")
    usual = {"data": tmp_path, "proxy": web.url, "ca_bundle": bundle}
    return lambda *sites, **given: faults(doctor.check_network(load_settings(**usual | given), sites))


def test_a_sound_set_up_is_tried_on_its_own_sources(cli, web):
    cli.settings["contact"] = "me@example.org"
    cli("add", "http://me:hunter2@a.test/feed?token=hunter2")
    rows = [row for row in cli.rows("doctor") if row["name"] != "meaning"]  # the model may not be here
    assert {row["outcome"] for row in rows} == {"ok"}
    assert {"versions", "contact", "disk", "data", "proxy", "certificates", "network"} == {row["name"] for row in rows}
    assert [seen.url for seen in web.log] == ["http://a.test/robots.txt"]


def test_every_fault_is_told_in_one_go(tmp_path):
    with Web() as stopped:
        (tmp_path / "file").touch()
    command = Command(tmp_path / "file/data", proxy=stopped.url.replace("//", "//me:hunter2@"), disk_reserve=10**9)
    done = command("doctor", SITE, status=1)
    said = [line.split()[:2] for line in done.stdout.splitlines() if line.startswith(("failed", "warning"))]
    assert said == [["warning", "contact"], ["failed", "disk"], ["failed", "data"], ["failed", "network"]]
    assert "Check that the proxy" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


def test_faults_of_the_network(probe, web):
    assert probe(SITE) == []
    ((_, outcome, words),) = probe(SITE, ca_bundle="")
    assert (outcome, "inspects TLS" in words) == ("failed", True)
    assert [fault[:2] for fault in probe(SITE, ca_bundle=__file__)] == [("certificates", "failed")]
    assert [fault[:2] for fault in probe(SITE, "https://wrong-name.test/")] == [("network", "warning")]
    web.otherwise = Reply(status=407)
    assert "the proxy answered 407" in probe("http://a.test/")[0][2]


def test_a_wrong_clock(probe, web):
    date = formatdate(time.time() - 7200, usegmt=True)
    web.otherwise = lambda handler: handler.wfile.writelines([f"HTTP/1.0 404 No\r\nDate: {date}\r\n\r\n".encode()])
    ((name, _, words),) = probe(SITE)
    assert (name, "ahead" in words) == ("clock", True)


def test_a_library_that_is_too_old_or_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda name: ["idna>=999", "absent", "other; extra == 'cluster'"])
    old, missing = faults(doctor.check_versions(load_settings(data=tmp_path)))
    assert "pip install 'idna>=999'" in old[2]
    assert "absent is not installed" in missing[2]
