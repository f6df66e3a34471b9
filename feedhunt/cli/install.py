"""`service`: has the system keep `feedhunt run` going, as this user."""

import os
import plistlib
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from feedhunt.cli import common
from feedhunt.cli.common import Group, say
from feedhunt.cli.service import host_option, port_option
from feedhunt.errors import FeedhuntError, NotFoundError, UsageError

NETWORK_VARIABLES = (
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
)
LAUNCHD_LABEL = "org.feedhunt.service"


@dataclass(frozen=True)
class Plan:
    """The file that describes the service, and the commands that start and stop it."""

    path: Path
    text: str
    start: list[list[str]]
    stop: list[str]
    advice: str = ""


def systemd_plan(command: Sequence[str], environment: Mapping[str, str]) -> Plan:
    lines = [
        "[Unit]",
        "Description=feedhunt, a blog crawler and search engine",
        "",
        "[Service]",
        "ExecStart=" + " ".join(map(_systemd_word, command)),
        *(f"Environment={_systemd_word(f'{name}={value}')}" for name, value in environment.items()),
        "Restart=on-failure",
        "RestartSec=10",
        "KillMode=mixed",
        "TimeoutStopSec=20",
        "NoNewPrivileges=yes",
        "UMask=0077",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    systemctl = ["systemctl", "--user"]
    return Plan(
        folder / "feedhunt.service",
        "\n".join(lines) + "\n",
        start=[[*systemctl, "daemon-reload"], [*systemctl, "enable", "feedhunt"], [*systemctl, "restart", "feedhunt"]],
        stop=[*systemctl, "disable", "--now", "feedhunt"],
        advice="To keep it running while you are logged out: loginctl enable-linger",
    )


def _systemd_word(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("%", "%%"), ("\n", "\\n"), ("\r", "\\r")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def launchd_plan(command: Sequence[str], environment: Mapping[str, str]) -> Plan:
    agent = {
        "Label": LAUNCHD_LABEL,
        "ProgramArguments": list(command),
        "EnvironmentVariables": dict(environment),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    path = Path.home() / "Library" / "LaunchAgents" / f"{LAUNCHD_LABEL}.plist"
    load, unload = (["launchctl", verb, "-w", str(path)] for verb in ("load", "unload"))
    return Plan(path, plistlib.dumps(agent).decode(), start=[load], stop=unload)


def _plan() -> Plan:
    """The service gets the settings that this command was given."""
    from feedhunt.config import ENV_PREFIX

    plan_for = {"linux": systemd_plan, "darwin": launchd_plan}.get(sys.platform)
    if plan_for is None:
        raise UsageError("this needs systemd or launchd; elsewhere, have the task scheduler start `feedhunt run`")
    given = common.flags() | {"data": common.current_settings().data}
    environment = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(ENV_PREFIX) or name.upper() in NETWORK_VARIABLES
    }
    environment |= {ENV_PREFIX + name.upper(): str(value) for name, value in given.items()}
    return plan_for([sys.executable, "-P", "-m", "feedhunt", "run"], environment)


def _call(command: list[str], context: str) -> None:
    try:
        subprocess.run(command, check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.stderr.strip()
        raise FeedhuntError(f"{context}`{' '.join(command)}` failed: {cause}") from None


@click.group(cls=Group, params=common.shared_options())
def service() -> None:
    """Keep feedhunt running as a service of this user, under systemd or launchd.

    \b
    FEEDHUNT_CONTACT=me@example.org feedhunt service install
    """


@service.command()
@host_option
@port_option
@click.option("--print", "only_print", is_flag=True, help="Print the service's file, and change nothing.")
def install(only_print: bool) -> None:
    """Start the service now and at each login, with the present settings."""
    plan = _plan()
    if only_print:
        click.echo(plan.text, nl=False)
        return
    plan.path.parent.mkdir(parents=True, exist_ok=True)
    plan.path.touch()
    plan.path.chmod(0o600)  # settings may hold passwords
    plan.path.write_text(plan.text, "utf-8")
    for command in plan.start:
        _call(command, f"wrote {plan.path}, but ")
    say(f"Wrote {plan.path} and started the service. {plan.advice}")


@service.command()
def uninstall() -> None:
    """Stop the service and remove it. The data stays."""
    plan = _plan()
    if not plan.path.exists():
        raise NotFoundError(f"no service is installed at {plan.path}")
    try:
        _call(plan.stop, f"removed {plan.path}, but ")
    finally:
        plan.path.unlink()
    say("The service is stopped and removed.")
