"""`config`."""

from collections.abc import Mapping, Sequence

import click

from feedhunt.cli import common
from feedhunt.cli.common import Group, json_option, print_json, print_table, say, shortened, warn

LONGEST_VALUE = 200


@click.group(cls=Group, params=common.shared_options(), invoke_without_command=True)
@json_option
@click.pass_context
def config(context: click.Context, as_json: bool) -> None:
    """Show each setting, its value and where that came from, or change one.

    Flags come first, then FEEDHUNT_<NAME>, then config.toml in the data directory.
    """
    if context.invoked_subcommand:
        return
    from feedhunt.config import FIELDS, masked, shown
    from feedhunt.errors import StoreError

    settings = common.current_settings()
    if settings.is_cluster:
        try:
            settings = common.open_app().settings
        except StoreError as error:
            warn(f"The settings that the cluster shares are left out: {error}")
    listed = [(name, getattr(settings, name), settings.origins.get(name, "default")) for name in FIELDS]
    if as_json:
        print_json({"name": name, "value": masked(name, value), "origin": origin} for name, value, origin in listed)
    else:
        rows = (
            (name, shortened(shown(name, value), LONGEST_VALUE) or "-", origin, FIELDS[name].metadata["meaning"])
            for name, value, origin in listed
        )
        print_table(("setting", "value", "origin", "meaning"), rows, "")


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="NAME VALUE...")
def set_(words: Sequence[str]) -> None:
    """Save settings in config.toml, whose other lines and comments stay. A running service takes them up.

    \b
    feedhunt config set name "Rust blogs"
    feedhunt config set languages=en,de host_delay=2
    """
    values, rest = {}, iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if (given := value if equals else next(rest, None)) is None:
            raise click.UsageError("Give each setting one value, in quotes if it has spaces.")
        values[name] = given
    _change(values)


@config.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def unset(names: Sequence[str]) -> None:
    """Return settings to their defaults."""
    _change(dict.fromkeys(names))


def _change(values: Mapping[str, object]) -> None:
    from feedhunt.admin import configuration
    from feedhunt.config import load_leniently, load_settings
    from feedhunt.errors import UsageError

    for change in configuration.change(load_leniently(**common.flags()), values):
        say(f"{change.name} is now {shortened(change.value, LONGEST_VALUE) or 'unset'}, in {change.saved_in}.")
        if change.caveat:
            warn(change.caveat)
    try:
        load_settings(**common.flags())
    except UsageError as error:
        warn(f"Another mistake remains: {error}")
