"""The command line: a thin face over the services of `feedhunt.app`."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from feedhunt.cli.common import Group, shared_options, warn
from feedhunt.errors import FeedhuntError, UsageError
from feedhunt.version import __version__

GC_THRESHOLD = 100_000
# Each command, and the module that holds it; a module is imported only when its command is called.
COMMANDS = {
    "run": "service", "serve": "service", "demo": "service", "login": "service", "service": "install",
    "add": "sources", "sources": "sources", "crawl": "crawl", "discover": "crawl",
    "site": "sites", "backfill": "sites", "alerts": "alerts", "mcp": "mcp",
    "search": "search", "blogs": "search", "show": "posts", "similar": "search", "meaning": "meaning",
    "stories": "stories", "trend": "stories",
    "cited": "links", "feeds": "feeds", "spam": "spam", "subject": "subject", "forget": "posts", "export": "posts",
    "status": "status", "config": "config", "reindex": "data", "backup": "data", "restore": "data", "reset": "data",
    "migrate": "migrate", "doctor": "doctor",
}  # fmt: skip


class Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{COMMANDS[cmd_name]}"), cmd_name)
        return command


@click.group(cls=Commands, params=shared_options(), context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="feedhunt %(version)s")
def feedhunt() -> None:
    """Find blogs, filter out the spam, and search the rest.

    \b
    feedhunt demo                        try it offline
    feedhunt crawl https://example.org/  crawl a blog and those it links to
    feedhunt search "sourdough starter"
    feedhunt run                         keep crawling, as a service
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    os.umask(0o077)  # The data holds passwords, and a directory that was there already may be open to others.
    # numpy's linear algebra is never used, and starting its threads slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage: collecting less often, and not at all at the exit, saves a tenth.
    gc.set_threshold(GC_THRESHOLD)
    status = _run()
    gc.freeze()
    sys.exit(status)


def _run() -> int:
    try:
        status = feedhunt.main(prog_name="feedhunt", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "feedhunt"
        warn(f"feedhunt: {error.format_message()} See `{command} --help`.")
        return 2
    except (FeedhuntError, OSError) as error:
        warn(f"feedhunt: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except click.Abort:
        warn("feedhunt: stopped")
        return 130
    return status if isinstance(status, int) else 0
