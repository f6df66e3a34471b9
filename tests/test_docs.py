import re
import shlex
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


def without_code_blocks(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"\]\(.*?\)|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", without_code_blocks(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_manual_s_index_lists_every_page():
    listed = re.findall(r"\]\(([^)#]+)", (ROOT / "docs/README.md").read_text("utf-8"))
    assert {page.name for page in ROOT.glob("docs/*.md")} - set(listed) == {"README.md"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_shell_examples_use_real_commands_and_options(page):
    scripts = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    for line in re.findall(r"^feedhunt (.*)", "".join(scripts), re.MULTILINE):
        words = shlex.split(line, comments=True)
        command = feedhunt
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        options = {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options, line
