"""`migrate`."""

import click

from feedhunt.cli.common import Command, counted, current_settings, say
from feedhunt.errors import UsageError


@click.command(cls=Command)
def migrate() -> None:
    """Move the embedded data to a cluster. If it is interrupted, run it again to go on.

    \b
    export FEEDHUNT_DATABASE_URL=postgresql://feedhunt@db.example.org/feedhunt
    export FEEDHUNT_SEARCH_URL=https://search.example.org:9200
    feedhunt migrate
    """
    from rich.console import Console
    from rich.progress import Progress, TaskID

    settings = current_settings()
    if not settings.is_cluster:
        raise UsageError("name the cluster to move to, with FEEDHUNT_DATABASE_URL and FEEDHUNT_SEARCH_URL")
    from feedhunt.admin import cluster

    console, bars = Console(stderr=True), dict[str, TaskID]()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:

        def show(what: str, more: int, total: int) -> None:
            if what not in bars:
                bars[what] = progress.add_task("Copying" if what == "rows" else "Indexing", total=total)
            progress.advance(bars[what], more)

        indexed = cluster.migrate(settings, show)
    say(f"Moved everything to the cluster, and indexed {counted(indexed, 'post')}.")
    say(f"The embedded copy in {settings.data} is no longer used; delete feedhunt.db and index/ when you like.")
