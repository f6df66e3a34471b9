"""`alerts`: saved searches, and where their matches go."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from feedhunt.cli import common
from feedhunt.cli.common import Group, counted, json_option, open_app, print_json, print_table, say, warn
from feedhunt.cli.search import QueryCommand, any_option
from feedhunt.times import relative

if TYPE_CHECKING:
    from feedhunt.alerts.service import SavedSearch

Function = TypeVar("Function", bound=Callable[..., Any])


def _read_if_dash(context: click.Context, parameter: click.Parameter, value: str) -> str:
    """An address on standard input stays out of the shell's history and the list of processes."""
    if value != "-":
        return value
    return str(click.prompt("URL", hide_input=True, err=True)) if sys.stdin.isatty() else sys.stdin.readline()


def destination_options(command: Function) -> Function:
    for name, meaning in (
        ("--webhook", "Where to POST each match, as JSON."),
        ("--to", "E-mail, Slack, Discord, Telegram, ntfy, Matrix or another of Apprise's URLs; - asks for it."),
    ):
        command = click.option(name, default="", metavar="URL", callback=_read_if_dash, help=meaning)(command)
    return command


name_option = click.option("--name", help="What to call it, here and in its messages.")
digest_option = click.option(
    "--digest",
    type=click.Choice(["daily", "weekly", "none"], case_sensitive=False),
    help="Gather the matches into one message a day, or one each Monday.",
)
at_option = click.option("--at", metavar="HH:MM", help="When the digest goes, in this machine's time (default: 08:00).")
private_option = click.option(
    "--private/--no-private", default=None, help="Send private blogs' posts too. A webhook always gets them."
)


@click.group(cls=Group, params=common.shared_options(), invoke_without_command=True)
@json_option
@click.pass_context
def alerts(context: click.Context, as_json: bool) -> None:
    """List the saved searches, which send new matches to e-mail, a chat or a webhook.

    \b
    feedhunt alerts add "night train" --name trains --to ntfys://my-topic
    feedhunt alerts test trains
    feedhunt alerts remove trains
    """
    if context.invoked_subcommand:
        return
    saved = open_app().alerts.all()
    if as_json:
        print_json(saved)
        return
    rows = ((one.id, one.name, one.query, one.to, _when(one), one.sent, one.waiting, _trouble(one)) for one in saved)
    headings = ("id", "name", "query", "to", "when", "sent", "waiting", "error")
    print_table(headings, rows, "No search is saved; `feedhunt alerts add` saves one.")
    for one in (one for one in saved if one.needs_attention):
        warn(f"Alert {one.id} needs mending. `feedhunt alerts edit {one.id} --to URL` keeps what is waiting.")


@alerts.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@destination_options
@name_option
@digest_option
@at_option
@private_option
@any_option
@json_option
def add(words: Sequence[str], as_json: bool, **options: Any) -> None:
    """Save a search. Only posts that become searchable from now on are sent.

    \b
    feedhunt alerts add sourdough --to https://hooks.slack.com/services/T0/B0/TOKEN
    feedhunt alerts add link:example.org --to tgram://BOT_TOKEN/CHAT_ID
    feedhunt alerts add rust --digest weekly --to 'mailtos://me:PASSWORD@example.org'
    feedhunt alerts add "night train" --webhook https://example.org/hook

    https://appriseit.com/services/ gives each service's URL.
    """
    given = {name: value for name, value in options.items() if value is not None}
    saved = open_app().alerts.save(" ".join(words), **given)
    if as_json:
        print_json([saved])
        return
    say(f"Saved as search {saved.id}. `feedhunt run` sends its new matches {_described(saved)}")
    say(f"To try it: feedhunt alerts test {saved.id}")


@alerts.command()
@click.argument("key", metavar="ALERT")
@destination_options
@name_option
@digest_option
@at_option
@private_option
@json_option
def edit(key: str, as_json: bool, **options: Any) -> None:
    """Change an alert's destination, name or digest. The matches that are waiting stay."""
    saved = open_app().alerts.edit(key, **options)
    if as_json:
        print_json([saved])
    else:
        say(f"{saved.label}: new matches are sent {_described(saved)}")


@alerts.command()
@click.argument("key", metavar="[ALERT]", required=False)
@destination_options
def test(key: str | None, webhook: str, to: str) -> None:
    """Send a test message now, for an alert or to a destination that is not saved yet."""
    if key is None and not (webhook or to):
        raise click.UsageError("Give an alert's id or name, or --to URL.")
    say(f"The test message was accepted: {open_app().alerts.test(key, webhook=webhook, to=to)}")


@alerts.command()
@click.argument("key", metavar="ALERT")
def remove(key: str) -> None:
    """Delete a saved search, given its id or name, and any matches that are still waiting."""
    say(f"Removed the search for {open_app().alerts.remove(key).query}")


@alerts.command()
@click.option("--digests", is_flag=True, help="Send the digests too, before their time.")
def deliver(digests: bool) -> int:
    """Send what is due now, as after `feedhunt crawl`. The service does this by itself."""
    saved = open_app().alerts
    saved.retry()
    for search in saved.all() if digests else ():
        if search.digest != "none":
            saved.hasten_digest(search.id)
    say(f"Delivered: {saved.deliver():,}.")
    searches = saved.all()
    if held := sum(search.waiting for search in searches if search.next_try is None):
        say(f"Held for digests: {counted(held, 'post')}.")
    failing = [search for search in searches if search.error]
    for search in failing:
        warn(f"search {search.id}: {search.waiting:,} waiting for {search.to}: {_trouble(search)}")
    return 1 if failing else 0


def _when(search: "SavedSearch") -> str:
    return {"none": "at once", "daily": f"daily at {search.at}", "weekly": f"on Mondays at {search.at}"}[search.digest]


def _described(search: "SavedSearch") -> str:
    return f"{_when(search)}{'' if search.private else ', without private blogs'}: {search.to}"


def _trouble(search: "SavedSearch") -> str:
    next_try = f"; next try {relative(search.next_try, time.time())}" if search.next_try else ""
    return search.error and f"{search.state}: {search.error}{next_try}"
