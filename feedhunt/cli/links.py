"""`cited`."""

from collections.abc import Sequence

import click

from feedhunt.cli.common import counted, json_option, open_app, print_json, shortened, warn
from feedhunt.cli.search import QueryCommand
from feedhunt.plain import one_line


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option(
    "--period",
    type=click.Choice(["today", "week", "month", "year", "all"], case_sensitive=False),
    help="How far back to look (default: week, or all if there is a query or a date).",
)
@click.option("--after", default="", metavar="DATE", help="Only posts from this date on: 2024-03-05, or 7d.")
@click.option("--before", default="", metavar="DATE", help="Only posts before this date.")
@click.option("--limit", "-n", default=10, metavar="N", help="How many links (default: 10).")
@json_option
def cited(words: Sequence[str], period: str | None, after: str, before: str, limit: int, as_json: bool) -> None:
    """List the links that the most blogs cite, in a period or in the posts that match a query.

    \b
    feedhunt cited
    feedhunt cited rust --period year
    feedhunt cited --after 2024-03 --before 2024-04

    `feedhunt search link:URL` finds the posts that cite one.
    """
    query = " ".join(words).strip()
    found = open_app().links.most_cited(query, period=period or "", after=after, before=before, limit=limit)
    if as_json:
        print_json(found)
        return
    for link in found:
        if link.title:
            click.secho(one_line(link.title), bold=True)
        click.secho(one_line(link.url), fg="blue")
        names = [shortened(blog.title, 30) for blog in link.blogs] + ["…"] * (link.citations > len(link.blogs))
        click.secho(one_line(f"  {counted(link.citations, 'blog')}: {', '.join(names)}") + "\n", dim=True)
    if any(link.is_sampled for link in found):
        warn("So many posts match that only a sample of them was counted. A shorter period gives exact counts.")
    if limit and not found:
        is_this_week = not (query or period or after or before)
        hint = " this week. `--period all` looks further back." if is_this_week else " in those posts."
        warn(f"No page is cited by two or more blogs{hint}")
