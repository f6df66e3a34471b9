import re
from pathlib import Path

import click
import pytest

from feedhunt.cli import COMMANDS, feedhunt
from feedhunt.config import FIELDS

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_and_has_help(name):
    command = feedhunt.get_command(click.Context(feedhunt), name)
    lines = (ROOT / "docs/commands.md").read_text("utf-8").splitlines()
    described = " ".join(line for line in lines if line.startswith(f"| `feedhunt {name}`"))
    subcommands = getattr(command, "commands", {})
    assert described
    assert [sub for sub in subcommands if f"`{sub}`" not in described] == []
    assert all(each.help for each in (command, *subcommands.values()))


def test_the_settings_page_lists_exactly_the_settings():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/settings.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(FIELDS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
