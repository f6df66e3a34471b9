import os
import plistlib
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import xmlrpc.client
from pathlib import Path

import psutil
import pytest

from feedhunt.cli.install import launchd_plan
from tests.support.blogs import post, publish
from tests.support.command import Command, eventually
from tests.support.web import Reply
from tests.web.site import Client, address_printed_by

HOME = "http://orchard.test/"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGTERM, pytest.param(9, marks=pytest.mark.slow)])
def test_the_service_goes_from_ping_to_alert_and_leaves_no_process(app, web, cli, number):
    web["http://hook.test/"] = Reply()
    feed = publish(web, HOME, posts=[post(HOME, 1)])
    app.sources.add(feed, depth=0)
    app.alerts.save("quince", "http://hook.test/")
    with cli.started("run", "--port", 0) as service:
        site = Client(address_printed_by(service), app)
        assert site.address.startswith("http://127.0.0.1:")
        eventually(lambda: site.total("") == 1)
        publish(web, HOME, posts=[post(HOME, 1), post(HOME, 2, "quince")])
        xmlrpc.client.ServerProxy(f"{site.address}/RPC2").weblogUpdates.extendedPing("Orchard", HOME, feed)
        eventually(lambda: web.asked("POST"))
        children = psutil.Process(service.pid).children(recursive=True)
        service.send_signal(number)
        assert service.wait(15) == (0 if number == signal.SIGTERM else -number)
        eventually(lambda: all(map(has_ended, children)), 15)
        assert "Traceback" not in service.stderr.read()


def test_serve_fetches_nothing_and_login_knows_its_port(app, web, cli):
    app.sources.add(publish(web, HOME))
    with cli.started("serve", "--port", 0) as server:
        site = Client(address_printed_by(server), app)
        assert "not crawling" in site.get(cli("login").stdout.strip()).text
    assert web.log == []


def test_the_data_is_not_replaced_under_a_web_server(tmp_path):
    cli = Command(tmp_path)
    with cli.started("serve", "--port", 0) as server:
        address_printed_by(server)
        assert "stop it first" in cli("reset", "--yes", status=1).stderr


def test_the_command_that_a_server_prints_works_elsewhere(cli):
    with cli.started("serve", "--port", 0) as server:
        address = address_printed_by(server)
        advice, _, command = next(line for line in server.stdout if "login" in line).partition(": ")
        named = {name: cli.settings[key.lower()] for name, key in re.findall(r"(FEEDHUNT_(\w+))", advice)}
        link = subprocess.check_output(shlex.split(command), env=os.environ | named, text=True)
        assert link.startswith(f"{address}login?")


def test_a_port_in_use_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (line,) = cli("run", "--port", port, status=1).stderr.splitlines()
    assert f"port {port}" in line
    assert "--port" in line


@on_linux
def test_a_user_service_is_installed_and_removed(cli, tmp_path, monkeypatch):
    systemctl = tmp_path / "systemctl"
    systemctl.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
    systemctl.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("FEEDHUNT_CONTACT", 'http://me.test/a%20"b"')
    cli("service", "install", "--port", 9000)
    unit = tmp_path / "systemd/user/feedhunt.service"
    for setting in ("PORT=9000", f"DATA={cli.data}", r"CONTACT=http://me.test/a%%20\"b\""):
        assert f'Environment="FEEDHUNT_{setting}"' in unit.read_text()
    cli("service", "uninstall")
    assert not unit.exists()
    calls = (tmp_path / "calls").read_text().replace("--user ", "").splitlines()
    assert calls == ["daemon-reload", "enable feedhunt", "restart feedhunt", "disable --now feedhunt"]


def test_a_launchd_agent_holds_the_command_and_settings():
    agent = plistlib.loads(launchd_plan(["python", "run"], {"FEEDHUNT_DATA": "a & b"}).text.encode())
    assert (agent["ProgramArguments"], agent["EnvironmentVariables"]) == (["python", "run"], {"FEEDHUNT_DATA": "a & b"})


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_both_units(cli, tmp_path):
    own = tmp_path / "feedhunt.service"
    own.write_text(cli("service", "install", "--print").stdout)
    for unit in (own, Path(__file__).parents[2] / "deploy/feedhunt.service"):
        done = subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", unit], capture_output=True)
        assert done.returncode == 0, done.stderr
