"""What every command shares: its options, its settings and its ways of printing."""

import difflib
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from feedhunt.plain import json_line, one_line
from feedhunt.urls import redact

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt
    from feedhunt.settings import Settings

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def keep_flag(context: click.Context, parameter: click.Parameter, value: object) -> None:
    """The callback of an option that stands for the setting of the same name."""
    if value is not None:
        context.meta.setdefault("flags", {})[parameter.name] = value


def _keep_verbose(context: click.Context, _: click.Parameter, value: bool) -> None:
    context.meta["verbose"] = value or context.meta.get("verbose", False)


def shared_options() -> list[click.Parameter]:
    """These are taken before or after a command's name."""
    return [
        click.Option(["--data"], metavar="DIR", expose_value=False, callback=keep_flag, help="The data directory."),
        click.Option(["--verbose", "-v"], is_flag=True, expose_value=False, callback=_keep_verbose, help="Log more."),
    ]


class Command(click.Command):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.params += shared_options()


class Group(click.Group):
    command_class = Command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """People type `feedhunt help search` and `feedhunt feeds list`."""
        if args[:1] == ["help"]:
            args = [*args[1:], "--help"]
        elif args[:1] == ["list"] and self.invoke_without_command and "list" not in self.commands:
            args = args[1:]
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each command's whole first sentence, which click would cut to one line."""
        commands = ((name, self.get_command(ctx, name)) for name in self.list_commands(ctx))
        with formatter.section("Commands"):
            formatter.write_dl([(name, one.get_short_help_str(sys.maxsize)) for name, one in commands if one])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and not self.get_command(ctx, args[0]):
            close = difflib.get_close_matches(args[0], self.list_commands(ctx), 1)
            ctx.fail(f"There is no command {args[0]!r}" + (f"; did you mean {close[0]!r}?" if close else "."))
        return super().resolve_command(ctx, args)


def flags() -> dict[str, Any]:
    return dict(click.get_current_context().meta.get("flags", {}))


def current_settings() -> "Settings":
    from feedhunt.config import load_settings
    from feedhunt.logs import log_to_terminal

    log_to_terminal(verbose=click.get_current_context().meta.get("verbose", False))
    return load_settings(**flags())


def open_app() -> "Feedhunt":
    from feedhunt.app import Feedhunt

    return click.get_current_context().with_resource(Feedhunt(current_settings()))


def confirm(question: str, yes: bool) -> None:
    if not yes and not click.confirm(question, err=True):
        raise click.Abort


def say(line: str = "") -> None:
    click.echo(one_line(line))


def warn(line: str) -> None:
    click.echo(one_line(redact(line)), err=True)


def warn_some(lines: Sequence[str], total: int | None = None, most: int = 10) -> None:
    for line in lines[:most]:
        warn(line)
    if (more := (total or len(lines)) - min(len(lines), most)) > 0:
        warn(f"... and {more:,} more")


def print_json(rows: Iterable[object]) -> None:
    sys.stdout.writelines(f"{json_line(row)}\n" for row in rows)
    sys.stdout.flush()


def print_fields(fields: Mapping[str, object]) -> None:
    """One a line, save those that are empty."""
    for label, value in fields.items():
        if value:
            say(f"{label:10} {value}")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """Numbers stand to the right. Nothing is cut, so that addresses can be copied."""
    from rich.cells import cell_len

    rows = list(rows)
    if not rows:
        warn(empty)
        return
    is_number = [isinstance(value, int | float) for value in rows[0]]
    lines = [
        list(headings),
        *([f"{value:,}" if type(value) is int else one_line(str(value)) for value in row] for row in rows),
    ]
    lengths = [[len(cell) if cell.isascii() else cell_len(cell) for cell in line] for line in lines]
    widths = [min(max(column), 60) for column in zip(*lengths, strict=True)]
    printed = []
    for line, taken in zip(lines, lengths, strict=True):
        gaps = (" " * (width - length) for width, length in zip(widths, taken, strict=True))
        cells = (gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, is_number, strict=True))
        printed.append("  ".join(cells).rstrip())
    click.echo("\n".join([click.style(printed[0], bold=True), *printed[1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
