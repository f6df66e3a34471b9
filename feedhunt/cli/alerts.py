"""`alerts`: saved searches and their webhooks."""

from collections.abc import Sequence

import click

from feedhunt.cli import common
from feedhunt.cli.common import Group, json_option, open_app, print_json, print_table, say, warn
from feedhunt.cli.search import QueryCommand, any_option


@click.group(cls=Group, params=common.shared_options(), invoke_without_command=True)
@json_option
@click.pass_context
def alerts(context: click.Context, as_json: bool) -> None:
    """List the saved searches, which send each new match to a webhook.

    \b
    feedhunt alerts add "night train" --webhook https://example.org/hook
    feedhunt alerts remove 1
    """
    if context.invoked_subcommand:
        return
    saved = open_app().alerts.all()
    if as_json:
        print_json(saved)
    else:
        rows = ((one.id, one.query, one.webhook, one.sent, one.waiting, one.error) for one in saved)
        headings = ("id", "query", "webhook", "sent", "waiting", "error")
        print_table(headings, rows, "No search is saved; `feedhunt alerts add` saves one.")


@alerts.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--webhook", required=True, metavar="URL", help="Where to POST each match, as JSON.")
@any_option
@json_option
def add(words: Sequence[str], webhook: str, any_word: bool, as_json: bool) -> None:
    """Save a search. Only posts that become searchable from now on are sent."""
    saved = open_app().alerts.save(" ".join(words), webhook, any_word=any_word)
    if as_json:
        print_json([saved])
    else:
        say(f"Saved as search {saved.id}. `feedhunt run` sends its new matches to {saved.webhook}")


@alerts.command()
@click.argument("key", metavar="ID")
def remove(key: str) -> None:
    """Delete a saved search, and any matches that still wait for its webhook."""
    say(f"Removed the search for {open_app().alerts.remove(key).query}")


@alerts.command()
def deliver() -> int:
    """Send what is waiting now, as after `feedhunt crawl`. The service does this by itself."""
    saved = open_app().alerts
    saved.retry()
    say(f"Delivered: {saved.deliver():,}.")
    failing = [search for search in saved.all() if search.waiting and search.error]
    for search in failing:
        warn(f"search {search.id}: {search.waiting:,} waiting for {search.webhook}: {search.error}")
    return 1 if failing else 0
